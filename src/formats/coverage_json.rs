//! coverage.py's JSON report. It has contexts for lines only, even in branch mode.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::Deserialize;

use super::json::parse;
use super::recorder::{Criterion, Recorder};
use super::source::Source;
use crate::error::Result;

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
