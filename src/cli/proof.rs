//! A proof's folder: `minimize --proof` writes it, and `verify --proof` rechecks it.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};

use super::output::{self, OutputFile};
use super::search::SearchOptions;
use super::{Exit, Stop};
use crate::Limits;
use crate::error::{Error, Result};
use crate::formats::{Inputs, problem_files, read_proof, write_selection_table};
use crate::report::ProofReport;
use crate::suite::{Minimized, Request, Selection, Suite, prove};
use crate::verify::{check_problem, verify};

pub const SUITE: &str = "suite.csv";
const PROOF: &str = "proof.pbp";
const REFUTATION: [&str; 3] = ["lost.cnf", "lost.varisat", "lost.lrat"];

/// Minimizes, and fills `folder`. The files are made in a draft and then moved, so a failure leaves an
/// earlier proof whole.
pub fn minimize(
    suite: &Suite,
    request: &Request,
    folder: &Path,
    inputs: &Inputs,
    limits: &Limits,
    search: &SearchOptions,
) -> Result<Minimized, Stop> {
    let in_folder = |error: std::io::Error| Error::from(error).in_file(folder);
    if folder.join(SUITE).exists() && !folder.join("proof.json").exists() {
        return Err(Error::new(format!("this folder holds a `{SUITE}` that is no proof's"))
            .with_remedy("name a folder of its own")
            .in_file(folder)
            .into());
    }
    let is_new = !folder.exists();
    std::fs::create_dir_all(folder).map_err(in_folder)?;
    let draft =
        tempfile::Builder::new().prefix(".suitecut").tempdir_in(folder).map_err(in_folder)?;
    let result = fill(draft.path(), suite, request, limits, search)
        .and_then(|result| Ok(publish(draft.path(), folder, inputs).map(|()| result)?));
    drop(draft);
    if is_new && result.is_err() {
        let _ = std::fs::remove_dir(folder);
    }
    result
}

fn fill(
    draft: &Path,
    suite: &Suite,
    request: &Request,
    limits: &Limits,
    search: &SearchOptions,
) -> Result<Minimized, Stop> {
    let in_folder = |error: std::io::Error| Error::from(error).in_file(draft);
    let file = |name: &str| OutputFile::new(&draft.join(name), []);
    let mut proved = None;
    file(PROOF)?.write(|out| {
        prove(suite, request, limits, out)
            .map(|own| proved = Some(own))
            .map_err(std::io::Error::other)
    })?;
    let (result, program) = proved.expect("writing has succeeded");
    for (name, write) in problem_files(suite, request, &program) {
        file(name)?.write(write)?;
    }
    file(SUITE)?.write(|out| write_selection_table(out, suite, &result.selection))?;
    if let Some(cnf) = suite.loss_formula(&result.selection.tests, &request.exclude) {
        file(REFUTATION[0])?.write(|out| cnf.write_clauses(out))?;
        let path = draft.join(REFUTATION[1]);
        let out = BufWriter::new(File::create(&path).map_err(in_folder)?);
        let refute = move || cnf.refute(out).map(|_| cnf);
        let cnf = search.around_search().abandoning(refute)?.map_err(in_folder)?;
        file(REFUTATION[2])?.write(|out| {
            cnf.check_refutation(BufReader::new(File::open(&path)?), Some(out))
                .map_err(std::io::Error::other)
        })?;
    }
    Ok(result)
}

fn publish(draft: &Path, folder: &Path, inputs: &Inputs) -> Result<()> {
    let in_folder = |error: std::io::Error| Error::from(error).in_file(folder);
    let names: Vec<_> = std::fs::read_dir(draft)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect())
        .map_err(in_folder)?;
    let targets: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
    targets.iter().try_for_each(|path| OutputFile::new(path, inputs.files()).map(drop))?;
    REFUTATION.iter().for_each(|name| _ = std::fs::remove_file(folder.join(name)));
    names
        .iter()
        .zip(targets)
        .try_for_each(|(name, path)| std::fs::rename(draft.join(name), path))
        .map_err(in_folder)
}

/// Rechecks all but the lower bound's derivation, which is VeriPB's to check.
pub fn recheck(
    suite: &Suite,
    selection: &Selection,
    folder: &Path,
    json: bool,
    limits: &Limits,
) -> Result<Exit, Stop> {
    let claimed = read_proof(folder, suite)?;
    let mut verdict = verify(suite, selection, limits)?;
    let excluded = &claimed.request.exclude;
    if !excluded.is_empty() {
        let rest = Selection {
            tests: suite.tests().filter(|test| !excluded.contains(test)).collect(),
            plan: None,
        };
        let given_up = verify(suite, &rest, limits)?.lost;
        // Where products are not listed, varisat's proof shows that no more is lost.
        verdict.lost.retain(|pair| {
            !given_up
                .iter()
                .any(|own| own.goal == pair.goal && (suite.is_unlisted() || own == pair))
        });
    }
    let mut flaw = check_problem(suite, selection, &claimed, limits)?;
    if let Some(cnf) =
        flaw.is_none().then(|| suite.loss_formula(&selection.tests, excluded)).flatten()
    {
        let [formula, proof, _] = REFUTATION.map(|name| folder.join(name));
        let (read, mut expected) = (
            |path: &Path| std::fs::read(path).map_err(|error| Error::from(error).in_file(path)),
            Vec::new(),
        );
        cnf.write_clauses(&mut expected).map_err(Error::from)?;
        flaw = match read(&formula)? == expected {
            true => cnf
                .check_refutation(read(&proof)?.as_slice(), None)
                .err()
                .map(|why| format!("{} fails: {why}", REFUTATION[1])),
            false => Some(format!("{} is not the formula of this suite", REFUTATION[0])),
        };
    }
    output::print_report(
        &ProofReport { suite, folder, claimed: &claimed, verdict: &verdict, flaw: flaw.as_deref() },
        json,
    )?;
    Ok(if flaw.is_none() && verdict.is_preserved() { Exit::Done } else { Exit::CheckFailed })
}
