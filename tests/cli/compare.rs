//! `compare`: rows, gaps, resuming and shards.

use std::collections::HashMap;
use std::fmt::Write;
use std::process::Stdio;
use std::time::Duration;

use crate::sandbox::Sandbox;

const FIRST: &str = include_str!("../../data/heuristics/first.csv");
const SECOND: &str = include_str!("../../data/heuristics/second.csv");

type Row = HashMap<String, String>;

/// The rows of a results file, without their times.
pub fn rows(sandbox: &Sandbox, name: &str) -> Vec<Row> {
    let mut rows: Vec<Row> = csv::Reader::from_path(sandbox.path(name))
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect();
    rows.iter_mut().for_each(|row| _ = row.remove("seconds").unwrap());
    rows
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

fn random_sets(count: usize) -> Sandbox {
    let (sandbox, mut rng) = (
        Sandbox::with(&[("sets/broken.csv", "test,cost,covers\nt,x,a\n")]),
        fastrand::Rng::with_seed(1),
    );
    for set in 0..count {
        let mut text = "test,cost,covers\n".to_owned();
        for test in 0..40 {
            writeln!(
                text,
                "t{test},{},{} {} {}",
                rng.u8(1..9),
                rng.u8(..25),
                rng.u8(..25),
                rng.u8(..25)
            )
            .unwrap();
        }
        sandbox.write(&format!("sets/{set}.csv"), text);
    }
    sandbox
}

#[test]
fn two_examples_tell_every_heuristic_apart() {
    let sandbox = Sandbox::with(&[("first.csv", FIRST), ("second.csv", SECOND)]);
    let expected = [
        ("removal", "t4 t5 t6", "t4 t5 t6"),
        ("greedy", "t1 t2 t3 t4", "t3 t4 t5 t6"),
        ("hgs", "t2 t4 t5", "t1 t2 t6"),
        ("gre", "t1 t5 t6", "t2 t4 t5"),
        ("delayed-greedy", "t1 t2 t4", "t1 t2 t4"),
        ("local-search", "t1 t2 t4", "t4 t5 t6"),
        ("lp-rounding", "t1 t2 t3 t4 t5 t6", "t2 t3 t4 t5 t6"),
    ];
    for (algorithm, first, second) in expected {
        let chosen = |file: &str| {
            let out = sandbox.run(&format!("minimize {file} --algorithm {algorithm} -o -")).out;
            Vec::from_iter(std::collections::BTreeSet::from_iter(out.lines())).join(" ")
        };
        assert_eq!(
            (chosen("first.csv").as_str(), chosen("second.csv").as_str()),
            (first, second),
            "{algorithm}"
        );
    }
}

#[test]
fn a_row_has_its_gap_faults_and_carried_columns() {
    let manifest = "Input;Objective;best known;faults;status\nfirst.csv;;4,0;faults.csv;=new\nfirst.csv;speed;;;\ngone.csv;;;;\n";
    let faults = "test,covers\nt3,f1\nt4,f2\nt9,f3\n";
    let sandbox = Sandbox::with(&[
        ("in/first.csv", FIRST),
        ("in/sets.csv", manifest),
        ("in/faults.csv", faults),
    ]);
    let run = sandbox.run("compare --manifest in/sets.csv --algorithms greedy,exact -o out.csv");
    assert_eq!(run.code, 0, "{}", run.err);
    let rows = rows(&sandbox, "out.csv");
    assert_eq!(
        column(&rows, "status"),
        ["feasible", "optimal", "error", "error", "error", "error"]
    );
    let expected = [
        ("objective", ["5", "4"]),
        ("gap", ["0.25", "0"]),
        ("gap_to", ["optimum"; 2]),
        ("minimized", ["cost"; 2]),
        ("faults_detected", ["2", "1"]),
        ("faults_total", ["2"; 2]),
        ("ratio_to_best_known", ["1.25", "1"]),
        ("manifest_status", ["'=new"; 2]),
    ];
    expected.iter().for_each(|(name, cells)| assert_eq!(column(&rows[..2], name), cells, "{name}"));
    assert!(rows[2]["message"].contains("sets.csv:3: unknown objective `speed`"));
    assert!(rows[4]["message"].contains("no such file"));

    sandbox.run("compare in/first.csv --algorithms removal -o alone.csv");
    assert_eq!(column(&self::rows(&sandbox, "alone.csv"), "gap_to"), ["bound"]);
}

#[test]
fn blind_reports_the_pairs_that_it_loses() {
    let sandbox = Sandbox::with(&[("suite.csv", "test,product,covers\na,p,x y\nb,q,x\nb,p,x\n")]);
    sandbox.run("compare suite.csv --algorithms blind,exact -o out.csv");
    let rows = rows(&sandbox, "out.csv");
    for (name, cells) in [
        ("objective", ["1", "2"]),
        ("status", ["lossy", "optimal"]),
        ("lost", ["1", "0"]),
        ("gap", ["", "0"]),
    ] {
        assert_eq!(column(&rows, name), cells);
    }
}

#[test]
fn a_batch_that_is_killed_and_resumed_equals_a_plain_one() {
    let (sandbox, mut rng) = (random_sets(24), fastrand::Rng::with_seed(2));
    sandbox.run("compare sets --repeats 2 -o plain.csv");
    let mut interruptions = 0;
    for _ in 0..12 {
        let mut child = sandbox
            .command("compare sets --repeats 2 -o killed.csv")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let size = || sandbox.path("killed.csv").metadata().map_or(0, |own| own.len());
        let enough = size() + rng.u64(..4000);
        while size() <= enough && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        child.kill().unwrap();
        interruptions += usize::from(!child.wait().unwrap().success());
        // A crash can also tear the last row.
        let text = sandbox.read("killed.csv");
        sandbox.write(
            "killed.csv",
            &text[..text.len() - rng.usize(..30) * usize::from(text.lines().count() > 1)],
        );
    }
    assert!(interruptions > 0);
    assert!(sandbox.run("compare sets --repeats 2 -o killed.csv").err.contains("resuming"));
    assert_eq!(rows(&sandbox, "killed.csv"), rows(&sandbox, "plain.csv"));
    assert_eq!(rows(&sandbox, "plain.csv").len(), 25 * 8 * 2);
}

#[test]
fn a_changed_input_is_run_again_and_no_other() {
    let sandbox =
        Sandbox::with(&[("sets/a.csv", FIRST), ("sets/b.csv", FIRST), ("sets/README.md", "notes")]);
    sandbox.run("compare sets --algorithms exact -o sets/out.csv");
    sandbox.write("sets/b.csv", SECOND);
    let run = sandbox.run("compare sets --algorithms exact -o sets/out.csv");
    assert!(run.err.contains("1 run done and 1 to go"), "{}", run.err);
    assert_eq!(column(&rows(&sandbox, "sets/out.csv"), "objective"), ["4", "5"]);
    assert_eq!(column(&rows(&sandbox, "sets/out.1.old"), "objective"), ["4", "4"]);
    sandbox.refuses("compare sets/a.csv -o sets/b.csv", &["no results"]);
    assert_eq!(sandbox.read("sets/b.csv"), SECOND);
}

#[test]
fn merged_shards_equal_a_plain_batch() {
    let sandbox = random_sets(3);
    sandbox.run("compare sets -o plain.csv");
    (1..=5).for_each(|shard| {
        assert_eq!(sandbox.run(&format!("compare sets --shard {shard}/5 -o {shard}.csv")).code, 0)
    });
    assert_eq!(
        sandbox.run("compare --merge 5.csv 4.csv 3.csv 2.csv 1.csv 2.csv -o merged.csv").code,
        0
    );
    assert_eq!(rows(&sandbox, "merged.csv"), rows(&sandbox, "plain.csv"));
    sandbox.refuses("compare --merge 1.csv 3.csv 4.csv -o part.csv", &["lacks 8 rows", "row 9"]);
    sandbox.run("compare sets --shard 2/5 --seed 7 -o 2.csv");
    sandbox.refuses("compare --merge 1.csv 2.csv 3.csv 4.csv -o part.csv", &["same inputs"]);
}

#[test]
fn a_manifest_names_products_and_costs() {
    let sandbox = Sandbox::ticket_machine();
    sandbox.write("costs.csv", "test,cost\nt1,3\n");
    sandbox
        .write("sets.csv", "input,products,costs,mode\nsuite.csv,products.csv,costs.csv,quick\n");
    sandbox.run("compare --manifest sets.csv --algorithms exact --default-cost 2 -o out.csv");
    let row = &rows(&sandbox, "out.csv")[0];
    assert_eq!([&row["objective"], &row["mode"]], ["18", "quick"]);
    sandbox.write("sets.csv", "input,modle\nsuite.csv,model.uvl\n");
    sandbox.refuses("compare --manifest sets.csv -o other.csv", &["`model`"]);
}
