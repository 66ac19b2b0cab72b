//! Times `suitecut minimize` on large generated suites, beside a bare parse of the same files.
//!
//! Run it with `cargo bench --bench scale`. It needs GNU time, and 2 GB in the temporary folder.

use std::fs::File;
use std::hint::black_box;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use fastrand::Rng;

const TESTS: [usize; 2] = [10_000, 100_000];
const PAIRS_PER_TEST: usize = 300;
const TESTS_PER_FUNCTION: usize = 10;
const FUNCTIONS_PER_FILE: usize = 20;
const REPEATS: usize = 3;

/// Lines that run together, with the chance that a call of their function reaches them.
struct Block {
    lines: std::ops::Range<usize>,
    chance: f64,
}

/// A program of functions. A test runs start-up code, a few functions of one file, and library
/// functions whose popularity follows Zipf's law. Half the blocks always run, and the rest with a
/// chance between 1 and 1/1000, so that some lines have every test and some only one.
fn for_each_test(tests: usize, mut visit: impl FnMut(usize, &[(usize, usize)])) {
    let mut rng = Rng::with_seed(1);
    let mut function = |number: usize| -> Vec<Block> {
        let mut line = number % FUNCTIONS_PER_FILE * 60 + 1;
        let block = |index| {
            let lines = line..line + rng.usize(1..=6);
            line = lines.end;
            Block { lines, chance: if index % 2 == 0 { 1.0 } else { 1000f64.powf(-rng.f64()) } }
        };
        (0..8).map(block).collect()
    };
    let functions: Vec<_> = (0..tests / TESTS_PER_FUNCTION).map(&mut function).collect();
    for test in 0..tests {
        let own = test / TESTS_PER_FUNCTION;
        let mut wanted = vec![own, own ^ rng.usize(1..4), 0, 1];
        let (mut called, mut lines) = (Vec::new(), Vec::new());
        while lines.len() < PAIRS_PER_TEST - 7 {
            let popular = (functions.len() as f64).powf(rng.f64()) as usize;
            let number = wanted.pop().unwrap_or(popular);
            if !called.contains(&number) {
                called.push(number);
                for block in functions[number].iter().filter(|block| rng.f64() < block.chance) {
                    lines.extend(
                        block.lines.clone().map(|line| (number / FUNCTIONS_PER_FILE, line)),
                    );
                }
            }
        }
        lines.sort_unstable();
        visit(test, &lines);
    }
}

fn write_test(
    out: &mut impl Write,
    layout: &str,
    test: usize,
    lines: &[(usize, usize)],
) -> io::Result<()> {
    match layout {
        "per test" => {
            write!(out, "test_{test},")?;
            lines.iter().try_for_each(|(file, line)| write!(out, "m{file}.c:{line} "))?;
            writeln!(out)
        }
        "per pair" => {
            lines.iter().try_for_each(|(file, line)| writeln!(out, "test_{test},m{file}.c:{line}"))
        }
        _ => lines.chunk_by(|a, b| a.0 == b.0).try_for_each(|record| {
            writeln!(out, "TN:test_{test}\nSF:m{}.c", record[0].0)?;
            record.iter().try_for_each(|(_, line)| writeln!(out, "DA:{line},1"))?;
            writeln!(out, "end_of_record")
        }),
    }
}

/// Splits the file into its fields, and keeps nothing.
fn bare_parse(path: &Path, layout: &str) -> io::Result<()> {
    if layout == "LCOV" {
        let (mut reader, mut line) =
            (BufReader::with_capacity(1 << 16, File::open(path)?), Vec::new());
        while reader.read_until(b'\n', &mut line)? > 0 {
            line.split(|&byte| byte == b':' || byte == b',').for_each(|field| _ = black_box(field));
            line.clear();
        }
        return Ok(());
    }
    let mut reader = csv::ReaderBuilder::new().buffer_capacity(1 << 16).from_path(path)?;
    let mut record = csv::ByteRecord::new();
    while reader.read_byte_record(&mut record)? {
        match layout {
            "per test" => {
                record[1].split(|&byte| byte == b' ').for_each(|goal| _ = black_box(goal))
            }
            _ => _ = black_box(&record[1]),
        }
    }
    Ok(())
}

/// The first line of the report, and the peak memory in bytes.
fn minimize(path: &Path) -> io::Result<(String, f64)> {
    let arguments = ["-f", "%M", env!("CARGO_BIN_EXE_suitecut"), "minimize"];
    let output = Command::new("time").args(arguments).arg(path).output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let kilobytes: f64 = errors.trim().parse().map_err(|_| io::Error::other(errors.to_string()))?;
    let answer =
        String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().to_owned();
    Ok((answer, 1024.0 * kilobytes))
}

fn fastest<T>(mut work: impl FnMut() -> io::Result<T>) -> io::Result<(f64, T)> {
    let mut runs = Vec::new();
    for _ in 0..REPEATS {
        let start = Instant::now();
        let result = work()?;
        runs.push((start.elapsed().as_secs_f64(), result));
    }
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(runs.swap_remove(0))
}

fn main() -> io::Result<()> {
    println!("| Layout | Tests | Pairs | Bare parse | Whole run | Ratio | Bytes a pair | Answer |");
    println!("|---|--:|--:|--:|--:|--:|--:|---|");
    for (layout, header) in
        [("per test", "test,covers\n"), ("per pair", "test,goal\n"), ("LCOV", "")]
    {
        for tests in TESTS {
            let file = tempfile::NamedTempFile::new()?;
            let (mut out, mut pairs) = (BufWriter::new(file.as_file()), 0);
            out.write_all(header.as_bytes())?;
            for_each_test(tests, |test, lines| {
                pairs += lines.len();
                write_test(&mut out, layout, test, lines).expect("the temporary folder has room");
            });
            out.flush()?;
            let (parse, ()) = fastest(|| bare_parse(file.path(), layout))?;
            let (whole, (answer, bytes)) = fastest(|| minimize(file.path()))?;
            let (ratio, bytes) = (whole / parse, bytes / pairs as f64);
            println!(
                "| {layout} | {tests} | {pairs} | {parse:.3} s | {whole:.3} s | {ratio:.1} | {bytes:.1} | {answer} |"
            );
        }
    }
    Ok(())
}
