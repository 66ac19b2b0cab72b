//! What `suitecut record` stores: JSON lines, from a header to an end. `docs/recording.md` has the format.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use clap::ValueEnum;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::json;
use super::places::{Reached, join};
use super::recorder::{Criterion, Recorder};
use super::site::Site;
use super::source::{Source, utf8};
use crate::error::{Error, Place, Result, truncated};
use crate::features::ProductTable;
use crate::suite::{Amount, Coverage, Outcome, Scope, TestCode, Unit};

pub const VERSION: u32 = 1;

/// How every recording starts.
pub const MARK: &[u8] = b"{\"suitecut_recording\":";

const WHAT: &str = "a recording";
const REMEDY: &str = "record it again";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Header {
    #[serde(rename = "suitecut_recording")]
    pub version: u32,
    pub runner: String,
    /// The hash of the options that decide what a run measures.
    pub settings: String,
    pub goals: Vec<String>,
    #[serde(flatten)]
    pub baseline: Baseline,
    pub features: Vec<String>,
    /// Each product's features.
    pub products: IndexMap<String, Vec<String>>,
}

/// One test on one product.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub test: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub product: Option<String>,
    pub outcome: Outcome,
    pub microseconds: u64,
    pub reached: Reached,
    /// What it ran of tests and their helpers, which is no goal.
    #[serde(default, skip_serializing_if = "Reached::is_empty")]
    pub test_code: Reached,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    Run(Run),
    Outside(Reached),
    End { runs: usize, files: BTreeMap<String, String> },
}

#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub header: Header,
    pub runs: Vec<Run>,
    /// What ran before any test, as at import time.
    pub outside: Reached,
    /// The MD5 of each file that was reached. `None` while the recording is unfinished.
    pub files: Option<BTreeMap<String, String>>,
}

impl Header {
    fn parse(line: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            suitecut_recording: u32,
        }
        match json::parse::<Version>(utf8(line)?, WHAT, REMEDY)?.suitecut_recording {
            VERSION => json::parse(utf8(line)?, WHAT, REMEDY),
            other => Err(Error::new(format!(
                "this recording has version {other}, and only {VERSION} is read"
            ))
            .with_remedy("upgrade suitecut")),
        }
    }

    /// The header of `path`, if that is a recording that can be read twice.
    pub fn of(path: &Path) -> Option<Self> {
        let first_line = |source: Source| {
            let mut line = Vec::new();
            if source.head.starts_with(MARK) {
                io::BufRead::read_until(
                    &mut io::BufReader::new(source.into_reader()),
                    b'\n',
                    &mut line,
                )?;
            }
            Self::parse(&line)
        };
        path.is_file().then(|| Source::read(path, first_line).ok())?
    }

    fn product_table(&self) -> Result<Option<ProductTable>> {
        let mut table = ProductTable::new(self.features.iter().map(String::as_str))?;
        for (name, own) in &self.products {
            table.push(name, self.features.iter().map(|feature| own.contains(feature)))?;
        }
        Ok(Some(table).filter(|table| !table.is_empty()))
    }
}

/// Writes a header or an entry, in one piece.
pub fn write_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    out.write_all(&line)
}

impl Recording {
    /// Reads it as far as it goes, which may be short of its end.
    pub fn read(source: Source) -> Result<Self> {
        let mut recording: Option<Self> = None;
        source.for_each_line(|line| {
            match &mut recording {
                _ if line.is_empty() => {}
                None => recording = Some(Self { header: Header::parse(line)?, ..Self::default() }),
                Some(own) => own.add(json::parse(utf8(line)?, WHAT, REMEDY)?)?,
            }
            Ok(())
        })?;
        recording.ok_or_else(|| truncated("the file is empty"))
    }

    pub fn add(&mut self, entry: Entry) -> Result<()> {
        match entry {
            _ if self.files.is_some() => {
                return Err(Error::new("the recording goes on after its end")
                    .with_remedy("pass recordings as inputs of their own"));
            }
            Entry::Run(run) => self.runs.push(run),
            Entry::Outside(reached) => join(&mut self.outside, &reached),
            Entry::End { runs, .. } if runs != self.runs.len() => {
                return Err(Error::new(format!(
                    "the recording has {} of its {runs} runs",
                    self.runs.len()
                ))
                .with_remedy(REMEDY));
            }
            Entry::End { files, .. } => self.files = Some(files),
        }
        Ok(())
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write_line(out, &self.header)?;
        let end = self.files.clone().map(|files| Entry::End { runs: self.runs.len(), files });
        let mut entries = [Entry::Outside(self.outside.clone())]
            .into_iter()
            .chain(self.runs.iter().cloned().map(Entry::Run))
            .chain(end);
        entries.try_for_each(|entry| write_line(out, &entry))
    }

    /// Its coverage under `criteria`, or under all that were recorded.
    pub fn coverage(&self, criteria: &[Criterion]) -> Result<Coverage> {
        let recorded: Vec<Criterion> = self
            .header
            .goals
            .iter()
            .filter_map(|name| Criterion::from_str(name, true).ok())
            .collect();
        let criteria = if criteria.is_empty() { &recorded } else { criteria };
        let mut recorder = Recorder::new(criteria);
        recorder.criteria(Criterion::Line, &recorded, "record them, with --goal")?;
        let mut microseconds: Vec<u128> = Vec::new();
        for run in &self.runs {
            let coverage = &mut recorder.coverage;
            let (test, scope) = (
                coverage.test(&run.test),
                coverage
                    .scope(Scope { product: run.product.clone(), condition: None }, Place::default),
            );
            let claim = coverage.claim(test, scope);
            coverage.add_outcome(test, run.outcome);
            microseconds.resize(coverage.tests.len(), 0);
            microseconds[test.index()] += u128::from(run.microseconds);
            coverage.set_cost(test, Amount::from_steps(microseconds[test.index()], 6));
            let own_code = run.test_code.iter().map(|(path, own)| TestCode {
                test: run.test.clone(),
                path: path.clone(),
                lines: own.lines.iter().collect(),
            });
            coverage.provenance.test_code.extend(own_code);
            for (path, places) in &run.reached {
                let source = recorder.source(path);
                places
                    .lines
                    .iter()
                    .filter(|_| criteria.contains(&Criterion::Line))
                    .for_each(|line| recorder.ran(Some(claim), source, line.into()));
                let is_wanted = |site: &&String| {
                    Site::parse(site).is_some_and(|own| criteria.contains(&own.criterion()))
                };
                places
                    .sites
                    .iter()
                    .filter(is_wanted)
                    .for_each(|site| recorder.reached(claim, source, site));
            }
        }
        for (path, places) in &self.outside {
            let source = recorder.source(path);
            places.lines.iter().for_each(|line| recorder.outside(source, line.into()));
        }
        let mut coverage = recorder.coverage;
        coverage.unit = Unit::Seconds;
        coverage.provenance.products = self.header.product_table()?;
        coverage.provenance.digests.extend(self.files.clone().unwrap_or_default());
        Ok(coverage)
    }
}

/// Reads a finished recording as coverage.
pub fn read(source: Source, criteria: &[Criterion]) -> Result<Coverage> {
    let recording = Recording::read(source)?;
    if recording.files.is_none() {
        return Err(Error::new("this recording has no end")
            .with_remedy("run `suitecut record` again to finish it, or copy it again"));
    }
    recording.coverage(criteria)
}
