//! Costs that come apart from the coverage: JUnit XML, or a table.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::cost_column::CostColumn;
use super::junit::{self, Case, Matcher};
use super::source::Source;
use super::table::Table;
use super::{Notes, folder};
use crate::error::{Error, Result, counted, excerpt, some_of};
use crate::names::Names;
use crate::suite::{Amount, Coverage, Outcome, TestId, Unit};

/// Replaces the costs of `coverage` by those of the files, which add up. A folder stands for the
/// XML files in it.
pub fn apply(paths: &[PathBuf], coverage: &mut Coverage, notes: &mut Notes) -> Result<()> {
    coverage.costs.fill(None);
    coverage.unit = Unit::Unstated;
    let mut reader = Reader { coverage, matcher: None, unmatched: Names::default() };
    for path in paths {
        let is_xml =
            |file: &PathBuf| file.to_string_lossy().trim_end_matches(".gz").ends_with(".xml");
        let files = if path.is_dir() {
            folder::entries(path, usize::MAX)?.into_iter().filter(is_xml).collect()
        } else {
            vec![path.clone()]
        };
        files.iter().try_for_each(|file| reader.read(file))?;
    }
    if reader.coverage.costs.iter().all(Option::is_none) {
        let (theirs, ours) = (
            some_of(reader.unmatched.iter().take(1)),
            some_of(reader.coverage.tests.iter().take(1)),
        );
        return Err(Error::new(format!(
            "no cost here is for a test of the coverage: compare {theirs} with {ours}"
        ))
        .with_remedy("pass the costs of the same run")
        .in_file(&paths[0]));
    }
    if reader.unmatched.len() > 0 {
        let (count, names) =
            (counted(reader.unmatched.len(), "test"), some_of(reader.unmatched.iter()));
        notes.push(format!("{count} with a cost had no coverage, and cannot be chosen: {names}"));
    }
    Ok(())
}

struct Reader<'a> {
    coverage: &'a mut Coverage,
    matcher: Option<Matcher>,
    unmatched: Names,
}

impl Reader<'_> {
    fn read(&mut self, path: &Path) -> Result<()> {
        Source::read(path, |source| match source.head.trim_ascii_start() {
            [b'<', ..] => self.add_cases(&junit::read(source)?),
            _ => Table::read(source, "test", |table| self.add_rows(table)),
        })
    }

    fn add(&mut self, test: TestId, cost: &Amount) {
        self.coverage.costs[test.index()].get_or_insert_default().add(cost);
    }

    fn add_cases(&mut self, cases: &[Case]) -> Result<()> {
        self.coverage.state_unit(Unit::Seconds)?;
        let matcher = self.matcher.get_or_insert_with(|| Matcher::new(&self.coverage.tests));
        let matches: Vec<_> = cases.iter().map(|case| matcher.find(case)).collect();
        let mut named_in_full = vec![false; self.coverage.tests.len()];
        matches.iter().flatten().for_each(|&(test, full)| named_in_full[test.index()] |= full);
        let mut classes = HashMap::default();
        for (case, found) in cases.iter().zip(matches) {
            // A test that has a case of its own does not also get those that merely end alike.
            match found.filter(|&(test, full)| full || !named_in_full[test.index()]) {
                Some((test, full)) => {
                    let class = *classes.entry(test).or_insert(&case.class);
                    if !full && *class != case.class {
                        let name = excerpt(self.coverage.tests.name(test.0));
                        return Err(Error::new(format!(
                            "the test `{name}` could be of the class `{class}` or `{}`",
                            case.class
                        ))
                        .with_remedy(
                            "name the tests with their classes, or pass the costs as a table",
                        ));
                    }
                    self.coverage.add_outcome(test, case.outcome);
                    case.time.iter().for_each(|time| self.add(test, time));
                }
                None if case.outcome == Outcome::Skipped => {}
                None => drop(self.unmatched.intern(&case.full_name())),
            }
        }
        Ok(())
    }

    fn add_rows(&mut self, table: &mut Table) -> Result<()> {
        let mut costs = CostColumn::of(table)?.ok_or_else(|| {
            Error::new("the table has no column of costs")
                .with_remedy("name one `cost`, `seconds` or `milliseconds`")
        })?;
        self.coverage.state_unit(costs.unit)?;
        let product = table.column("product")?;
        while table.advance()? {
            let name = table.text(table.key)?;
            match self.coverage.tests.find(name) {
                Some(test) => {
                    costs.push(table, (TestId(test), table.optional(product).to_vec()))?
                }
                None => drop(self.unmatched.intern(name)),
            }
        }
        let mut seen = HashMap::default();
        costs.finish(|key, cost| {
            let test = key.0;
            match seen.insert(key, cost.clone()) {
                None => self.add(test, &cost),
                Some(earlier) if earlier == cost => {}
                Some(earlier) => {
                    let name = excerpt(self.coverage.tests.name(test.0));
                    return Err(Error::new(format!(
                        "the test `{name}` costs {cost} here and {earlier} above"
                    ))
                    .with_remedy("keep one row, or tell them apart by a `product` column"));
                }
            }
            Ok(())
        })
    }
}
