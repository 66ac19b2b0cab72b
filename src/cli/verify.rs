//! `suitecut verify`.

use std::path::PathBuf;

use super::search::{Progress, SearchOptions};
use super::{Exit, Stop, output, proof};
use crate::error::Result;
use crate::formats::{
    Inputs, Notes, holds_plan, proves_runs, read_rerun, read_selection, read_suite,
};
use crate::report::{RerunReport, VerifyReport};
use crate::suite::{MAX_PLANNED, Suite};
use crate::verify::{verify_redundancy, verify_rerun};

/// Check that a suite keeps every product's coverage
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  suitecut verify coverage/ --products products.csv --suite keep.txt\n  suitecut verify coverage.suitecut --rerun .coverage"
)]
pub struct Arguments {
    /// The suite: what `minimize -o` wrote, or one test name a line
    #[arg(long, value_name = "FILE", required_unless_present_any = ["proof", "rerun"])]
    suite: Option<PathBuf>,
    /// Also check that the proof in this folder is about these inputs and the suite, by default its own
    #[arg(long, value_name = "DIR")]
    proof: Option<PathBuf>,
    /// Check the coverage of a real run of the suite instead; with products, one named after each
    #[arg(long, value_name = "COVERAGE", conflicts_with_all = ["proof", "redundancy"])]
    rerun: Vec<PathBuf>,
    /// Check that each pair is covered this many times, or as often as the full suite does
    #[arg(long, value_name = "K", default_value_t = 1, conflicts_with = "proof", value_parser = clap::value_parser!(u32).range(1..))]
    redundancy: u32,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    search: SearchOptions,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Stop> {
    // A product table lists the products already, so the suite file need not be read for that.
    let own = arguments.proof.as_ref().map(|folder| folder.join(proof::SUITE));
    let file = arguments.suite.clone().or(own).unwrap_or_default();
    let needs_plan = arguments.inputs.products.is_none()
        && (arguments.redundancy > 1
            || holds_plan(&file)
            || arguments.proof.as_deref().is_some_and(proves_runs));
    let (suite, _) = read(&arguments.inputs, needs_plan, &arguments.search)?;
    if !arguments.rerun.is_empty() {
        let selection =
            arguments.suite.as_deref().map(|path| read_selection(path, &suite)).transpose()?;
        let coverage = read_rerun(&arguments.rerun, &suite, arguments.inputs.format)?;
        let rerun =
            verify_rerun(&suite, selection.as_ref(), &coverage, &arguments.search.limits())?;
        output::print_report(&RerunReport { suite: &suite, rerun: &rerun }, arguments.json)?;
        return Ok(if rerun.verdict.is_preserved() { Exit::Done } else { Exit::CheckFailed });
    }
    let selection = read_selection(&file, &suite)?;
    if let Some(folder) = &arguments.proof {
        return proof::recheck(
            &suite,
            &selection,
            folder,
            arguments.json,
            &arguments.search.limits(),
        );
    }
    let verdict =
        verify_redundancy(&suite, &selection, arguments.redundancy, &arguments.search.limits())?;
    output::print_report(
        &VerifyReport { suite: &suite, selection: &selection, verdict: &verdict },
        arguments.json,
    )?;
    Ok(if verdict.is_preserved() { Exit::Done } else { Exit::CheckFailed })
}

/// Reads the suite, and passes on what the readers have to say.
pub fn read(inputs: &Inputs, needs_plan: bool, search: &SearchOptions) -> Result<(Suite, Notes)> {
    let inputs = &Inputs { list_up_to: if needs_plan { MAX_PLANNED } else { 0 }, ..inputs.clone() };
    let mut notes = Notes::new();
    let progress = Progress::new("reading");
    let suite = read_suite(inputs, &search.around_search(), &mut notes)?;
    drop(progress);
    output::tell_notes(&notes);
    Ok((suite, notes))
}
