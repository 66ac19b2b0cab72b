//! coverage.py's JSON report. It has contexts for lines only, even in branch mode.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::Deserialize;

use super::recorder::{Criterion, Recorder};
use super::source::Source;
use crate::error::{Error, Result, truncated};

#[derive(Deserialize)]
struct Report<'a> {
    #[serde(borrow)]
    files: IndexMap<String, File<'a>>,
}

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow, default)]
    contexts: IndexMap<u64, Vec<Context<'a>>>,
}

#[derive(Deserialize)]
struct Context<'a>(#[serde(borrow)] Cow<'a, str>);

pub fn read(source: Source, recorder: &mut Recorder) -> Result<()> {
    let remedy = "the JSON report names tests for lines only; pass the `.coverage` file for arcs";
    recorder.criteria(Criterion::Line, &[Criterion::Line], remedy)?;
    let text = source.into_text()?;
    let report: Report =
        parse(&text, "coverage.py's JSON report", "write it with `coverage json --show-contexts`")?;
    for (path, file) in report.files {
        let source = recorder.source(&path);
        for (line, contexts) in file.contexts {
            for Context(context) in contexts {
                let claim = recorder.context(&context);
                recorder.ran(claim, source, line);
            }
        }
    }
    Ok(())
}

/// Parses `text` as the kind of JSON file that `what` names.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str, what: &str, remedy: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let fault = if error.is_eof() {
            truncated("the JSON ends too early")
        } else {
            Error::new(format!("this is not {what}: {error}")).with_remedy(remedy)
        };
        fault.on_line(error.line() as u64)
    })
}
