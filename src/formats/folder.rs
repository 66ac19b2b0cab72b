//! A folder with a coverage file for each test.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::Notes;
use super::detect::Format;
use super::recorder::{Criterion, Recorder};
use super::source::Source;
use crate::error::{Error, Result, counted, some_of, truncated};
use crate::names::Names;
use crate::suite::Coverage;

/// Files read with one table of goals. It is fixed, so that goals get the same numbers on any
/// number of threads.
const FILES_PER_TASK: usize = 256;

pub enum Folder {
    /// Each file is one test.
    Tests(Box<Coverage>),
    /// Some file holds several tests, so each is an input of its own.
    Inputs(Vec<PathBuf>),
}

/// What `folder` holds, down to `depth`, in the order of the names. Hidden names are left out,
/// except coverage.py's own.
pub fn entries(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let is_visible = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') || name == ".coverage" || name.starts_with(".coverage.")
    };
    let walk =
        WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true).sort_by_file_name();
    (walk.into_iter().filter_entry(is_visible))
        .map(|entry| {
            entry.map(walkdir::DirEntry::into_path).map_err(|error| Error::new(error.to_string()))
        })
        .collect()
}

pub fn read(folder: &Path, criteria: &[Criterion], notes: &mut Notes) -> Result<Folder> {
    let mut files = entries(folder, usize::MAX)?;
    files.retain(|path| !path.is_dir());
    // Beside files that can name their tests, one that cannot is likely a report of them all.
    let is_nameless = |path: &PathBuf| {
        Source::read(path, |source| {
            Ok(Format::of_measurement(&source).map(|own| !own.names_tests()))
        })
        .ok()?
    };
    let takes_nameless = files.iter().filter_map(is_nameless).all(|is_nameless| is_nameless);
    let batches: Vec<_> = files
        .par_chunks(FILES_PER_TASK)
        .map(|files| read_batch(folder, files, criteria, takes_nameless))
        .collect();
    let mut coverage = Coverage::default();
    let mut held = Vec::new();
    for batch in batches {
        let (part, names) = batch?;
        coverage.merge(part, None)?;
        held.extend(names);
    }
    let (measured, others): (Vec<_>, Vec<_>) =
        files.into_iter().zip(held).partition(|(_, names)| names.is_some());
    if measured.is_empty() {
        return Err(Error::new("this folder holds no file of a coverage tool").with_remedy(
            "put a coverage file per test in it, or name other kinds of file one by one",
        ));
    }
    if !others.is_empty() {
        let names: Vec<String> = others.iter().map(|(path, _)| relative(folder, path)).collect();
        let (count, names) =
            (counted(names.len(), "file"), some_of(names.iter().map(String::as_str)));
        notes.push(format!("{}: left out {count} without coverage: {names}", folder.display()));
    }
    let (files, held): (Vec<PathBuf>, Vec<Vec<String>>) =
        measured.into_iter().map(|(path, names)| (path, names.unwrap_or_default())).unzip();
    if held.iter().any(|names| names.len() > 1) {
        return Ok(Folder::Inputs(files));
    }
    // The files' own test names serve if each has its own; otherwise the files' or their folders' do.
    let own = distinct(held.into_iter().map(|names| names.into_iter().next()));
    let stems =
        || distinct(files.iter().map(|path| Some(stem(&relative(folder, path)).to_owned())));
    let is_alike = takes_nameless
        && files
            .iter()
            .all(|path| path.file_name() == files[0].file_name() && path.parent() != Some(folder));
    let parents = || {
        distinct(
            files.iter().map(|path| Some(relative(folder, path.parent().filter(|_| is_alike)?))),
        )
    };
    if let Some(names) = own.or_else(parents).or_else(stems) {
        coverage.tests = names;
    }
    Ok(Folder::Tests(Box::new(coverage)))
}

/// The files' coverage, with tests named by their paths, and the test names that each file holds:
/// `None` for a file that is not coverage.
fn read_batch(
    folder: &Path,
    files: &[PathBuf],
    criteria: &[Criterion],
    takes_nameless: bool,
) -> Result<(Coverage, Vec<Option<Vec<String>>>)> {
    let mut recorder = Recorder::new(criteria);
    let mut read = |source: Source| {
        let name = relative(folder, &source.path);
        match Format::of_measurement(&source) {
            Some(format) if format.names_tests() || takes_nameless => {
                recorder.start_sole_test(&name);
                format.record(source, &mut recorder)?;
                Ok(Some(
                    std::mem::take(&mut recorder.names_in_file).iter().map(str::to_owned).collect(),
                ))
            }
            None if takes_nameless
                && source.head.is_empty()
                && [".xml", ".out"].iter().any(|ending| name.ends_with(ending)) =>
            {
                Err(truncated("the file is empty"))
            }
            _ if [".info", ".lcov"]
                .iter()
                .any(|ending| name.trim_end_matches(".gz").ends_with(ending)) =>
            {
                Err(truncated("this tracefile has no record"))
            }
            _ => Ok(None),
        }
    };
    let held = files.iter().map(|path| Source::read(path, &mut read)).collect::<Result<_>>()?;
    Ok((recorder.coverage, held))
}

fn distinct(names: impl Iterator<Item = Option<String>>) -> Option<Names> {
    let mut all = Names::default();
    for name in names {
        all.add_new(&name?)?;
    }
    Some(all)
}

fn relative(folder: &Path, path: &Path) -> String {
    path.strip_prefix(folder)
        .unwrap_or(path)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// A file's name without the endings that tell its format.
pub fn stem(name: &str) -> &str {
    const ENDINGS: [&str; 16] = [
        "info",
        "lcov",
        "dat",
        "json",
        "sqlite",
        "db",
        "coverage",
        "cov",
        "csv",
        "tsv",
        "txt",
        "xml",
        "out",
        "cover",
        "coverprofile",
        "suitecut",
    ];
    let name = name.strip_suffix(".gz").unwrap_or(name);
    match name.rsplit_once('.') {
        Some((stem, ending))
            if !stem.is_empty() && ENDINGS.contains(&ending.to_lowercase().as_str()) =>
        {
            stem
        }
        _ => name.strip_prefix(".coverage.").unwrap_or(name),
    }
}
