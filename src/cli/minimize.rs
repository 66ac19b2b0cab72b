//! `suitecut minimize`.

use std::path::PathBuf;

use super::emit::Emitted;
use super::output::{self, OutputFile};
use super::search::{Progress, SearchOptions};
use super::{Exit, Stop, verify::read};
use crate::cover::Algorithm;
use crate::error::{Error, Result};
use crate::formats::{Emission, Inputs, Runner, write_lp, write_shard_table};
use crate::report::{MinimizeReport, Report, VerifyReport};
use crate::suite::{
    Aim, Amount, Minimized, Objective, Pair, Request, Selection, Suite, TestId, explain, pursue,
    shards,
};
use crate::verify::{Verdict, verify_redundancy};

/// Find the least tests that keep every goal covered on every product
#[derive(clap::Args)]
#[command(after_help = "Examples:
  suitecut minimize .coverage --costs junit.xml -o keep.txt
  suitecut minimize .coverage --costs junit.xml --budget 60 --html report.html
  suitecut minimize suite.csv --products products.csv --objective executions")]
pub struct Arguments {
    /// What to minimize [default: cost if there are costs, else tests]
    #[arg(long, ignore_case = true)]
    objective: Option<Objective>,
    /// How to search
    #[arg(long, value_name = "NAME", default_value = "exact", ignore_case = true)]
    algorithm: Algorithm,
    /// Keep as much coverage as this buys, in the objective's unit
    #[arg(long, value_name = "COST", group = "aim")]
    budget: Option<Amount>,
    /// Keep at least this share of the coverage
    #[arg(long, value_name = "PERCENT", group = "aim", value_parser = parse_percent)]
    target: Option<Amount>,
    /// Cover each pair this many times, or as often as the full suite does
    #[arg(long, value_name = "K", group = "aim", value_parser = clap::value_parser!(u32).range(1..))]
    redundancy: Option<u32>,
    /// Keep these tests: a name, or a pattern with * and ?
    #[arg(long, value_name = "PATTERN")]
    keep: Vec<String>,
    /// Leave these tests out: a name, or a pattern with * and ?
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Go on when --exclude loses coverage
    #[arg(long, requires = "exclude")]
    accept_loss: bool,
    /// Say why each test stayed or went; with =PATTERN, only for those tests
    #[arg(long, value_name = "PATTERN", num_args = 0..=1, require_equals = true, default_missing_value = "*")]
    explain: Vec<String>,
    /// Split the suite into this many jobs of even cost; `-o keep.txt` also writes keep.1.txt and so on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    shards: Option<u16>,
    /// Write the suite: as JSON to *.json, with its plan to *.csv, else one name a line
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the tests as this runner accepts them, to -o or else in place of the report
    #[arg(long, value_name = "RUNNER", ignore_case = true)]
    emit: Option<Runner>,
    /// Write a page with the savings, the coverage against cost, and each test's reason
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the ILP as an LP file, for any other solver
    #[arg(long, value_name = "FILE", conflicts_with = "aim")]
    export_lp: Option<PathBuf>,
    /// Write a proof that VeriPB can check into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "aim")]
    proof: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    search: SearchOptions,
}

fn parse_percent(text: &str) -> Result<Amount, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent.filter(|own| *own <= Amount::from(100)).ok_or("expected 0 to 100, such as 95 or 99.5")
}

impl Arguments {
    pub fn run(&self) -> Result<Exit, Stop> {
        let output = self.output.clone().or(self.emit.map(|_| "-".into()));
        let [suite_file, page, lp_file] =
            OutputFile::all([&output, &self.html, &self.export_lp], self.inputs.files())?;
        let (aim, around) = (self.aim(), || self.search.around_search());
        let counts_pairs = aim.allows_loss() || aim.redundancy() > 1;
        let (suite, notes) = read(
            &self.inputs,
            counts_pairs || self.objective == Some(Objective::Executions),
            &self.search,
        )?;
        let request = Request {
            objective: self.objective,
            algorithm: self.algorithm,
            keep: matching(&suite, &self.keep)?,
            exclude: matching(&suite, &self.exclude)?,
        };
        let to_explain = matching(&suite, &self.explain)?;
        let Some(given_up) = self.given_up(&suite, &request, &aim)? else {
            return Ok(Exit::CheckFailed);
        };
        let mut result = self.search(&suite, &request, &aim)?;
        let verdict = verify_redundancy(&suite, &result.selection, aim.redundancy(), &around())?;
        if !loses_as_expected(&suite, &result, &verdict, &given_up) {
            output::tell(
                "error",
                "the result failed its own check, which is a fault in suitecut; please report it",
            );
            return Ok(Exit::CheckFailed);
        }
        let reasons_for = |tests: Vec<TestId>| -> Result<Vec<_>, Stop> {
            let reasons = if tests.is_empty() {
                Vec::new()
            } else {
                explain(&suite, &request, &result, &tests, &around())??
            };
            Ok(tests.into_iter().zip(reasons).collect())
        };
        let reasons = reasons_for(to_explain)?;
        let all_reasons = reasons_for(suite.tests().filter(|_| page.is_some()).collect())?;
        result.selection.rearrange(&suite);
        if let Some(count) = self.shards {
            result.shards = shards(&suite, &result.selection.tests, count.into());
        }
        let list_tests = suite_file.is_none() && reasons.is_empty();
        let report = MinimizeReport {
            suite: &suite,
            result: &result,
            verdict: &verdict,
            reasons: &reasons,
            notes: &notes,
            list_tests,
        };

        if let Some(file) = &lp_file {
            file.write(|out| write_lp(out, &suite, &request, &around()))?;
        }
        if let Some(file) = &suite_file {
            self.write_suite(file, &report)?;
        }
        if let Some(file) = &page {
            file.write(|out| MinimizeReport { reasons: &all_reasons, ..report }.write_html(out))?;
        }
        if ![suite_file, page, lp_file].iter().flatten().any(OutputFile::is_standard_output) {
            output::print_report(&report, self.json)?;
        }
        Ok(Exit::Done)
    }

    fn aim(&self) -> Aim {
        let (budget, target) =
            (self.budget.clone().map(Aim::Budget), self.target.clone().map(Aim::Target));
        budget.or(target).or(self.redundancy.map(Aim::Redundancy)).unwrap_or_default()
    }

    /// The pairs that `--exclude` loses. `None` if that is not accepted, which has then been said.
    fn given_up(
        &self,
        suite: &Suite,
        request: &Request,
        aim: &Aim,
    ) -> Result<Option<Vec<Pair>>, Stop> {
        if request.exclude.is_empty() || aim.allows_loss() {
            return Ok(Some(Vec::new()));
        }
        let tests =
            suite.tests().filter(|test| request.exclude.binary_search(test).is_err()).collect();
        let rest = Selection { tests, plan: None };
        let verdict =
            verify_redundancy(suite, &rest, aim.redundancy(), &self.search.around_search())?;
        if verdict.is_preserved() || self.accept_loss {
            return Ok(Some(verdict.lost));
        }
        output::print_report(
            &VerifyReport { suite, selection: &rest, verdict: &verdict },
            self.json,
        )?;
        output::tell(
            "error",
            "--exclude loses coverage\n  help: exclude less, or pass --accept-loss to minimize the rest",
        );
        Ok(None)
    }

    fn search(&self, suite: &Suite, request: &Request, aim: &Aim) -> Result<Minimized, Stop> {
        let (decimals, progress) =
            (request.objective_for(suite)?.decimals(suite), Progress::new("searching"));
        let limits = progress.watching(self.search.start(), move |value| {
            Amount::from_steps(value, decimals).to_string()
        });
        match &self.proof {
            Some(folder) => {
                super::proof::minimize(suite, request, folder, &self.inputs, &limits, &self.search)
            }
            None => Ok(pursue(suite, request, aim, &limits)?),
        }
    }

    fn write_suite(&self, file: &OutputFile, report: &MinimizeReport) -> Result<()> {
        let (suite, Minimized { selection, shards, .. }) = (report.suite, report.result);
        if self.emit.is_none() && file.has_extension("json") {
            return file.write(|out| report.write_json(out));
        } else if self.emit.is_none() && file.has_extension("csv") {
            return file.write(|out| write_shard_table(out, suite, selection, shards));
        } else if file.is_stream() && !shards.is_empty() {
            return Err(Error::new("each shard needs a file").with_remedy("name one with -o"));
        }
        let runner = self.emit.unwrap_or(Runner::Names);
        if runner == Runner::Names
            && (selection.tests.is_empty() || shards.iter().any(Vec::is_empty))
        {
            output::tell(
                "note",
                "a list is empty, and a runner that is given none may run every test; --emit prevents that",
            );
        }
        let names =
            |tests: &[TestId]| Vec::from_iter(tests.iter().map(|&test| suite.test_name(test)));
        let is_chosen = suite.mask(&selection.tests);
        let left_out =
            names(&Vec::from_iter(suite.tests().filter(|test| !is_chosen[test.index()])));
        let planned = selection
            .plan
            .as_ref()
            .zip(suite.products())
            .filter(|_| self.emit.is_some() && suite.model().is_none());
        let parts = match planned {
            Some((plan, table)) if shards.is_empty() => table
                .products()
                .map(|own| (table.name(own).to_owned(), names(plan.tests_on(own))))
                .collect(),
            _ => (1..)
                .zip(shards)
                .map(|(number, tests): (u16, _)| (number.to_string(), names(tests)))
                .collect(),
        };
        if self.emit.is_some() && file.is_standard_output() {
            output::tell("note", &report.status());
        }
        if !shards.is_empty()
            && file.sibling(&(shards.len() + 1).to_string(), []).is_ok_and(|next| next.exists())
        {
            output::tell(
                "note",
                &format!(
                    "files of shards after number {} are left from earlier; remove them",
                    shards.len()
                ),
            );
        }
        let whole = Emission { chosen: names(&selection.tests), left_out, runs_unknown: false };
        Emitted { runner, whole, parts }.write(file, self.inputs.files())
    }
}

/// Whether the check finds just the loss that the search knows of.
fn loses_as_expected(
    suite: &Suite,
    result: &Minimized,
    verdict: &Verdict,
    given_up: &[Pair],
) -> bool {
    if let Some(reach) = result.reach {
        return verdict.pairs - verdict.lost.len() as u64 == reach.covered;
    }
    // Two checks may find different witnesses of one loss.
    let is_same = |(a, b): (&Pair, &Pair)| {
        a.goal == b.goal && (suite.is_unlisted() || a.product == b.product)
    };
    verdict.lost.len() == given_up.len() && verdict.lost.iter().zip(given_up).all(is_same)
}

/// The tests that match any of `patterns`, in input order.
fn matching(suite: &Suite, patterns: &[String]) -> Result<Vec<TestId>> {
    let mut tests = patterns
        .iter()
        .map(|pattern| suite.tests_matching(pattern))
        .collect::<Result<Vec<_>>>()?
        .concat();
    tests.sort_unstable();
    tests.dedup();
    Ok(tests)
}
