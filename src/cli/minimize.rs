//! `suitecut minimize`.

use std::path::PathBuf;

use super::output::{self, OutputFile};
use super::search::{Progress, SearchOptions};
use super::{Exit, Stop, verify::read};
use crate::cover::Algorithm;
use crate::error::Result;
use crate::formats::{Inputs, write_lp, write_names, write_selection_table};
use crate::report::{MinimizeReport, Report, VerifyReport};
use crate::suite::{Amount, Objective, Pair, Request, Selection, Suite, TestId, explain, minimize};
use crate::verify::verify;

/// Find the least tests that keep every goal covered on every product
#[derive(clap::Args)]
#[command(after_help = "Examples:
  suitecut minimize .coverage --costs junit.xml -o keep.txt
  suitecut minimize suite.csv --products products.csv --objective executions")]
pub struct Arguments {
    /// What to minimize [default: cost if there are costs, else tests]
    #[arg(long, ignore_case = true)]
    objective: Option<Objective>,
    /// How to search
    #[arg(long, value_name = "NAME", default_value = "exact", ignore_case = true)]
    algorithm: Algorithm,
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
    /// Write the suite: as JSON to *.json, with its plan to *.csv, else one name a line
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the ILP as an LP file, for any other solver
    #[arg(long, value_name = "FILE")]
    export_lp: Option<PathBuf>,
    /// Write a proof that VeriPB can check into this folder
    #[arg(long, value_name = "DIR")]
    proof: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    search: SearchOptions,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Stop> {
    let target = |path: &Option<PathBuf>| {
        path.as_deref().map(|path| OutputFile::new(path, arguments.inputs.files())).transpose()
    };
    let (suite_file, lp_file) = (target(&arguments.output)?, target(&arguments.export_lp)?);
    let needs_plan = arguments.objective == Some(Objective::Executions);
    let (suite, notes) = read(&arguments.inputs, needs_plan, &arguments.search)?;
    let request = Request {
        objective: arguments.objective,
        algorithm: arguments.algorithm,
        keep: matching(&suite, &arguments.keep)?,
        exclude: matching(&suite, &arguments.exclude)?,
    };
    let to_explain = matching(&suite, &arguments.explain)?;
    let decimals = request.objective_for(&suite)?.decimals(&suite);
    let limits = arguments.search.start();

    let mut given_up = Vec::new();
    if !request.exclude.is_empty() {
        let tests =
            suite.tests().filter(|test| request.exclude.binary_search(test).is_err()).collect();
        let rest = Selection { tests, plan: None };
        let verdict = verify(&suite, &rest, &arguments.search.around_search())?;
        if !verdict.is_preserved() && !arguments.accept_loss {
            output::print_report(
                &VerifyReport { suite: &suite, selection: &rest, verdict: &verdict },
                arguments.json,
            )?;
            output::tell(
                "error",
                "--exclude loses coverage\n  help: exclude less, or pass --accept-loss to minimize the rest",
            );
            return Ok(Exit::CheckFailed);
        }
        given_up = verdict.lost;
    }

    let progress = Progress::new("searching");
    let limits =
        progress.watching(limits, move |value| Amount::from_steps(value, decimals).to_string());
    let result = match &arguments.proof {
        Some(folder) => super::proof::minimize(
            &suite,
            &request,
            folder,
            &arguments.inputs,
            &limits,
            &arguments.search,
        )?,
        None => minimize(&suite, &request, &limits)?,
    };
    let verdict = verify(&suite, &result.selection, &arguments.search.around_search())?;
    drop(progress);
    // Two checks may find different witnesses of one loss.
    let is_same = |(a, b): (&Pair, &Pair)| {
        a.goal == b.goal && (suite.is_unlisted() || a.product == b.product)
    };
    if verdict.lost.len() != given_up.len() || !verdict.lost.iter().zip(&given_up).all(is_same) {
        output::tell(
            "error",
            "the result failed its own check, which is a fault in suitecut; please report it",
        );
        return Ok(Exit::CheckFailed);
    }
    let reasons = if to_explain.is_empty() {
        Vec::new()
    } else {
        explain(&suite, &request, &result, &to_explain, &arguments.search.around_search())??
    };
    let reasons: Vec<_> = to_explain.into_iter().zip(reasons).collect();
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
        file.write(|out| write_lp(out, &suite, &request, &arguments.search.around_search()))?;
    }
    match &suite_file {
        Some(file) if file.has_extension("json") => file.write(|out| report.write_json(out))?,
        Some(file) if file.has_extension("csv") => {
            file.write(|out| write_selection_table(out, &suite, &result.selection))?
        }
        Some(file) => file.write(|out| write_names(out, &suite, &result.selection.tests))?,
        None => {}
    }
    if !suite_file.iter().chain(&lp_file).any(OutputFile::is_standard_output) {
        output::print_report(&report, arguments.json)?;
    }
    Ok(Exit::Done)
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
