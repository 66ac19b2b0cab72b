//! A recording as it grows, with what the user should know of it.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;

use super::measure::Measurement;
use crate::error::{Error, Result};
use crate::formats::{Entry, Recording, filtered, write_line};

/// A test that failed.
#[derive(Clone, Debug)]
pub struct Failure {
    /// Its name.
    pub test: String,
    /// The product.
    pub product: Option<String>,
    /// Whether the time limit ended it.
    pub timed_out: bool,
    /// Its output, if it ran this time.
    pub log: Option<PathBuf>,
}

/// A finished recording, which is yet to be written.
#[derive(Debug, Default)]
pub struct Recorded {
    pub(crate) recording: Recording,
    /// How many runs were made now. The others are from an earlier recording.
    pub made: usize,
    /// The runs that failed.
    pub failures: Vec<Failure>,
    /// The tests that reached something only in some repeats.
    pub varying: BTreeSet<String>,
    pub(super) journal: PathBuf,
}

impl Recorded {
    /// Writes the recording.
    pub fn write(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        self.recording.write(out)
    }

    /// Removes the journal, once the recording is safe.
    pub fn close(&self) {
        let _ = std::fs::remove_file(&self.journal);
    }

    pub(super) fn keep(&mut self, measurement: Measurement, journal: &mut File) -> Result<()> {
        let Measurement { run, outside, varies, failure } = measurement;
        let (test, product) = (run.test.clone(), run.product.clone());
        self.varying.extend(varies.then(|| test.clone()));
        self.failures.extend(failure.map(|(timed_out, log)| Failure {
            test,
            product,
            timed_out,
            log: Some(log),
        }));
        self.made += 1;
        let outside = filtered(&outside, &self.recording.outside, false);
        for entry in (!outside.is_empty())
            .then_some(Entry::Outside(outside))
            .into_iter()
            .chain([Entry::Run(run)])
        {
            write_line(journal, &entry)
                .map_err(|error| Error::from(error).in_file(&self.journal))?;
            self.recording.add(entry)?;
        }
        Ok(())
    }
}
