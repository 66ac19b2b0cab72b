//! What `gcov --json-format` writes: a document for each object file.

use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use super::json;
use super::recorder::{Criterion, Recorder};
use super::source::Source;
use crate::error::Result;

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    current_working_directory: PathBuf,
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    file: PathBuf,
    lines: Vec<Line>,
    functions: Vec<Function>,
}

#[derive(Deserialize)]
struct Line {
    line_number: u64,
    count: f64,
    #[serde(default)]
    branches: Vec<Branch>,
}

#[derive(Deserialize)]
struct Branch {
    count: f64,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    execution_count: f64,
}

pub fn read(source: Source, recorder: &mut Recorder) -> Result<()> {
    let criteria = recorder.criteria(
        Criterion::Line,
        &[Criterion::Line, Criterion::Branch, Criterion::Function],
        "",
    )?;
    let (claim, text) = (recorder.sole_claim()?, source.into_text()?);
    for document in serde_json::Deserializer::from_str(&text).into_iter::<Document>() {
        let Document { current_working_directory, files } = document.map_err(|error| {
            json::fault(&error, "gcov's JSON", "write it with `gcov --json-format`")
        })?;
        for File { file, lines, functions } in files {
            let source = recorder
                .source(&without_dots(&current_working_directory.join(file)).to_string_lossy());
            for Line { line_number, branches, .. } in lines.iter().filter(|line| line.count != 0.0)
            {
                if criteria.contains(&Criterion::Line) {
                    recorder.ran(Some(claim), source, *line_number);
                }
                let taken = (0..)
                    .zip(branches)
                    .filter(|(_, own)| own.count != 0.0 && criteria.contains(&Criterion::Branch));
                taken.for_each(|(number, _)| {
                    recorder.reached(claim, source, format_args!("branch:{line_number},0,{number}"))
                });
            }
            let called = functions.iter().filter(|own| {
                own.execution_count != 0.0 && criteria.contains(&Criterion::Function)
            });
            called.for_each(|own| {
                recorder.reached(claim, source, format_args!("function:{}", own.name))
            });
        }
    }
    Ok(())
}

/// A header is one source, from whichever folder it was included.
fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        if part == Component::ParentDir && plain.file_name().is_some() {
            plain.pop();
        } else {
            plain.push(part);
        }
        plain
    })
}
