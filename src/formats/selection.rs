//! Suite files: the chosen tests as a list of names, as a table, or in a JSON report.

use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;

use super::json;
use super::source::{Source, utf8};
use super::table::{Header, Table, TableWriter};
use crate::error::{Error, Result, excerpt};
use crate::suite::{Plan, Selection, Suite, TestId};

/// Reads a suite file. Its plan, if it has one, is read when `suite` lists products.
pub fn read_selection(path: &Path, suite: &Suite) -> Result<Selection> {
    let mut reader = Reader { suite, tests: Vec::new(), plan: None };
    let is_csv = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    Source::read(path, |source| {
        let first_line = source
            .head
            .trim_ascii_start()
            .split(|&byte| byte == source.line_end())
            .next()
            .unwrap_or_default();
        let starts_with_test =
            utf8(first_line.trim_ascii()).is_ok_and(|name| suite.test_named(name).is_some());
        if !starts_with_test && first_line.starts_with(b"{") {
            reader.report(&source.into_text()?)
        } else if (!starts_with_test || is_csv) && Header::find(&source, "test").is_some() {
            Table::read(source, "test", |table| reader.table(table))
        } else {
            source.for_each_line(|line| reader.line(utf8(line)?))
        }
    })?;
    let Reader { mut tests, plan, .. } = reader;
    tests.sort_unstable();
    tests.dedup();
    Ok(Selection { tests, plan: plan.map(Plan::new) })
}

/// Whether the suite file has a plan, which needs the products to be listed. A pipe cannot be
/// read twice, and is taken to have none.
pub(crate) fn holds_plan(path: &Path) -> bool {
    let has_plan = |source: Source| match source.head.trim_ascii_start() {
        [b'{', ..] => Ok(source.into_text()?.contains("\"plan\"")),
        _ => Ok(Header::find(&source, "product").is_some()),
    };
    path.is_file() && Source::read(path, has_plan).unwrap_or(false)
}

struct Reader<'a> {
    suite: &'a Suite,
    tests: Vec<TestId>,
    plan: Option<Vec<Vec<TestId>>>,
}

impl Reader<'_> {
    fn line(&mut self, name: &str) -> Result<()> {
        let is_comment = name.starts_with('#') && self.suite.test_named(name).is_none();
        if !name.is_empty() && !is_comment {
            self.tests.push(self.suite.find_test(name)?);
        }
        Ok(())
    }

    fn table(&mut self, table: &mut Table) -> Result<()> {
        let product = table.column("product")?;
        while table.advance()? {
            let test = self.suite.find_test(table.text(table.key)?)?;
            self.tests.push(test);
            if product.is_some() {
                self.schedule(test, utf8(table.optional(product))?)?;
            }
        }
        Ok(())
    }

    fn report(&mut self, text: &str) -> Result<()> {
        #[derive(Deserialize)]
        struct Report {
            tests: Vec<String>,
            #[serde(default)]
            plan: IndexMap<String, Vec<String>>,
        }
        let report: Report =
            json::parse(text, "a suite", "pass what `suitecut minimize --json` printed")?;
        self.tests =
            report.tests.iter().map(|name| self.suite.find_test(name)).collect::<Result<_>>()?;
        let listed = self.suite.mask(&self.tests);
        for (product, names) in &report.plan {
            for name in names {
                // A test that was struck from `tests` does not run, whatever the plan says.
                let test = self.suite.find_test(name)?;
                if listed[test.index()] {
                    self.schedule(test, product)?;
                }
            }
        }
        Ok(())
    }

    /// Runs `test` on `product`, or on all if that is empty.
    fn schedule(&mut self, test: TestId, product: &str) -> Result<()> {
        if self.suite.is_unlisted() && !product.is_empty() {
            return Err(Error::new("this plan names products, but the model has too many to list")
                .with_remedy(
                    "pass the plan's table with --products, or a list of tests as the suite",
                ));
        }
        let Some(table) = self.suite.products() else { return Ok(()) };
        let plan = self.plan.get_or_insert_with(|| vec![Vec::new(); table.len()]);
        match product {
            "" => plan.iter_mut().for_each(|tests| tests.push(test)),
            name => plan[table.find(name)?.index()].push(test),
        }
        Ok(())
    }
}

/// Writes one test name a line.
pub fn write_names(out: &mut dyn Write, suite: &Suite, tests: &[TestId]) -> io::Result<()> {
    write_lines(out, tests.iter().map(|&test| suite.test_name(test)))
}

pub(crate) fn write_lines<'a>(
    out: &mut dyn Write,
    names: impl Iterator<Item = &'a str>,
) -> io::Result<()> {
    for name in names {
        if name.contains(['\n', '\r']) || name != name.trim_ascii() {
            let error = Error::new(format!(
                "the test name `{}` does not fit on a line",
                excerpt(name).escape_debug()
            ));
            return Err(io::Error::other(
                error.with_remedy("write to a file whose name ends in .json"),
            ));
        }
        writeln!(out, "{name}")?;
    }
    Ok(())
}

/// Writes a table with a row for each test or, if there is a plan, for each run.
pub fn write_selection_table(
    out: &mut dyn Write,
    suite: &Suite,
    selection: &Selection,
) -> io::Result<()> {
    write_shard_table(out, suite, selection, &[])
}

/// The same, with a `shard` column if there are `shards`.
pub fn write_shard_table(
    out: &mut dyn Write,
    suite: &Suite,
    selection: &Selection,
    shards: &[Vec<TestId>],
) -> io::Result<()> {
    let labels: Vec<String> = (1..=shards.len()).map(|number| number.to_string()).collect();
    let mut shard_of = vec![None; suite.tests().len()];
    for (label, tests) in labels.iter().zip(shards) {
        tests.iter().for_each(|test| shard_of[test.index()] = Some(label.as_str()));
    }
    let (mut table, planned) =
        (TableWriter::new(out), selection.plan.as_ref().zip(suite.products()));
    table.row(
        [Some("test"), planned.map(|_| "product"), labels.first().map(|_| "shard")]
            .into_iter()
            .flatten(),
    )?;
    let mut write = |tests: &[TestId], product: Option<&str>| {
        let cells = |&test: &TestId| [Some(suite.test_name(test)), product, shard_of[test.index()]];
        tests.iter().try_for_each(|test| table.row(cells(test).into_iter().flatten()))
    };
    match planned {
        Some((plan, products)) => products
            .products()
            .try_for_each(|own| write(plan.tests_on(own), Some(products.name(own))))?,
        None => write(&selection.tests, None)?,
    }
    table.finish()
}
