//! The files of a proof's folder, other than the proofs themselves.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::json::parse;
use super::source::{Source, utf8};
use super::table::{Table, TableWriter};
use crate::error::{Error, Result, excerpt};
use crate::suite::{Objective, Product, Program, Request, Suite, TestId};
use crate::verify::{Claimed, ClaimedRow};

const VERSION: u32 = 1;

/// `proof.json`: what was asked.
#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    minimized: String,
    keep: Vec<String>,
    exclude: Vec<String>,
    /// The features of the product from which witnesses are written as differences.
    base: Vec<usize>,
}

/// Writes one file of a proof's folder.
pub type Writer<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'a>;

/// The name and the writer of the problem, of its tables, and of what was asked.
pub fn problem_files<'a>(
    suite: &'a Suite,
    request: &'a Request,
    program: &'a Program,
) -> [(&'static str, Writer<'a>); 4] {
    let product_name = |product: &Product| suite.product_name(product).unwrap_or_default();
    let variables = move |out: &mut dyn Write| {
        let mut table = TableWriter::new(out);
        table.row(["variable", "test", "product"])?;
        for (number, &(test, product)) in (1..).zip(&program.columns) {
            table.row([
                &*format!("x{number}"),
                suite.test_name(test),
                product.map_or("", |own| product_name(&Product::Listed(own))),
            ])?;
        }
        table.finish()
    };
    let rows = move |out: &mut dyn Write| {
        let mut table = TableWriter::new(out);
        table.row(["row", "goal", "product", "differences"])?;
        for (number, pair) in (1..).zip(&program.pairs) {
            let differences = serde_json::to_string(&suite.differences_of(&pair.product))?;
            let differences = if suite.is_unlisted() { &differences } else { "" };
            table.row([
                &number.to_string(),
                suite.goal_name(pair.goal),
                product_name(&pair.product),
                differences,
            ])?;
        }
        table.finish()
    };
    let manifest = move |out: &mut dyn Write| {
        let names =
            |tests: &[TestId]| tests.iter().map(|&test| suite.test_name(test).to_owned()).collect();
        let base = suite.base_features();
        let minimized = program.objective.name().to_owned();
        let manifest = Manifest {
            version: VERSION,
            minimized,
            keep: names(&request.keep),
            exclude: names(&request.exclude),
            base,
        };
        Ok(serde_json::to_writer_pretty(out, &manifest)?)
    };
    [
        ("problem.opb", Box::new(|out| write_opb(out, program))),
        ("variables.csv", Box::new(variables)),
        ("rows.csv", Box::new(rows)),
        ("proof.json", Box::new(manifest)),
    ]
}

fn write_opb(out: &mut dyn Write, Program { instance, kept, .. }: &Program) -> io::Result<()> {
    write!(
        out,
        "* #variable= {} #constraint= {}\nmin:",
        instance.width(),
        instance.height() + kept.len()
    )?;
    (1..)
        .zip(&instance.costs)
        .try_for_each(|(variable, cost)| write!(out, " {cost} x{variable}"))?;
    writeln!(out, " ;")?;
    let (mut line, mut number) = (String::new(), itoa::Buffer::new());
    for row in instance.by_row().iter().chain(kept.chunks(1)) {
        row.iter().for_each(|column| line.extend(["1 x", number.format(column + 1), " "]));
        line.push_str(">= 1 ;\n");
        out.write_all(line.as_bytes())?;
        line.clear();
    }
    Ok(())
}

/// Reads what the proof in `folder` says about `suite`.
pub fn read_proof(folder: &Path, suite: &Suite) -> Result<Claimed> {
    let Manifest { minimized, keep, exclude, base, .. } = read_manifest(folder)?;
    let tests = |names: Vec<String>| {
        names.iter().map(|name| suite.find_test(name)).collect::<Result<Vec<_>>>()
    };
    let objective = clap::ValueEnum::from_str(&minimized, false).ok();
    let mut claimed = Claimed {
        request: Request {
            objective,
            keep: tests(keep)?,
            exclude: tests(exclude)?,
            ..Request::default()
        },
        base,
        ..Claimed::default()
    };
    let product =
        |table: &Table| match (suite.products(), utf8(table.optional(table.column("product")?))?) {
            (Some(products), name) if !name.is_empty() => products.find(name).map(Some),
            _ => Ok(None),
        };
    Source::read(&folder.join("variables.csv"), |source| {
        Table::read(source, "test", |table| {
            while table.advance()? {
                claimed.variables.push((suite.find_test(table.text(table.key)?)?, product(table)?));
            }
            Ok(())
        })
    })?;
    Source::read(&folder.join("rows.csv"), |source| {
        Table::read(source, "goal", |table| {
            while table.advance()? {
                let text = Some(table.text(table.key + 2)?)
                    .filter(|text| !text.is_empty())
                    .unwrap_or("[]");
                let differences = parse(text, "a list of features", REMEDY)
                    .map_err(|error| error.on_line(table.line()))?;
                claimed.rows.push(ClaimedRow {
                    goal: table.text(table.key)?.to_owned(),
                    product: product(table)?,
                    differences,
                });
            }
            Ok(())
        })
    })?;
    read_opb(&folder.join("problem.opb"), &mut claimed)?;
    read_conclusion(&folder.join("proof.pbp"), &mut claimed)?;
    Ok(claimed)
}

const REMEDY: &str = "write the proof again, with `suitecut minimize --proof`";

fn read_manifest(folder: &Path) -> Result<Manifest> {
    Source::read(&folder.join("proof.json"), |source| {
        let manifest: Manifest = parse(&source.into_text()?, "a proof's description", REMEDY)?;
        if manifest.version != VERSION {
            return Err(Error::new(format!(
                "this proof has the unknown version {}",
                manifest.version
            ))
            .with_remedy("use a newer suitecut"));
        }
        Ok(manifest)
    })
}

/// Whether the proof in `folder` is about runs, which need the products to be listed.
pub(crate) fn proves_runs(folder: &Path) -> bool {
    read_manifest(folder).is_ok_and(|own| own.minimized == Objective::Executions.name())
}

fn unexpected(text: &str) -> Error {
    Error::new(format!("suitecut does not write `{}`", excerpt(text))).with_remedy(REMEDY)
}

/// The position of a variable such as `x1`.
fn variable(word: &str) -> Option<usize> {
    word.strip_prefix('x')
        .filter(|digits| !digits.starts_with(['0', '+']))?
        .parse::<usize>()
        .ok()?
        .checked_sub(1)
}

/// Only the forms that [`write_opb`] writes are read, so that a checker cannot see more than this does.
fn read_opb(path: &Path, claimed: &mut Claimed) -> Result<()> {
    let mut line = |text: &str| {
        let words: Vec<&str> = text.split_ascii_whitespace().collect();
        let terms = |words: &[&str]| -> Option<Vec<(u128, usize)>> {
            words
                .chunks(2)
                .map(|term| Some((term[0].parse().ok()?, variable(term.get(1)?)?)))
                .collect()
        };
        match words[..] {
            [] | ["*", ..] if !text.contains('\r') => {}
            ["min:", ref sum @ .., ";"] if claimed.objective.is_empty() => {
                claimed.objective = terms(sum)?
            }
            [ref sum @ .., ">=", "1", ";"] => {
                claimed.constraints.push(
                    terms(sum)?
                        .into_iter()
                        .map(|(weight, own)| (weight == 1).then_some(own))
                        .collect::<Option<_>>()?,
                );
            }
            _ => return None,
        }
        Some(())
    };
    Source::read(path, |source| {
        source.for_each_line(|bytes| {
            utf8(bytes).and_then(|text| line(text).ok_or_else(|| unexpected(text)))
        })
    })
}

/// The proof's last three lines are its conclusion.
fn read_conclusion(path: &Path, claimed: &mut Claimed) -> Result<()> {
    let mut tail = String::new();
    let mut line = |line: &[u8]| {
        if !tail.is_empty() || line.starts_with(b"output") {
            tail.extend([utf8(line)?, " "]);
        }
        Ok(())
    };
    Source::read(path, |source| source.for_each_line(&mut line))?;
    let words: Vec<&str> = tail.split([' ', ';']).filter(|word| !word.is_empty()).collect();
    let conclusion = || match words[..] {
        [
            "output",
            "NONE",
            "conclusion",
            "BOUNDS",
            lower,
            ":",
            "@bound",
            upper,
            ":",
            ref literals @ ..,
            "end",
            "pseudo-Boolean",
            "proof",
        ] => {
            let chosen =
                literals.iter().filter(|word| !word.starts_with('~')).map(|word| variable(word));
            Some((lower.parse().ok()?, upper.parse().ok()?, chosen.collect::<Option<_>>()?))
        }
        _ => None,
    };
    (claimed.lower_bound, claimed.upper_bound, claimed.chosen) = conclusion().ok_or_else(|| {
        Error::new("the proof does not end in a conclusion with bounds")
            .with_remedy(REMEDY)
            .in_file(path)
    })?;
    Ok(())
}
