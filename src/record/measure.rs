//! Runs one test, perhaps several times, and reads what it reached.

use std::path::PathBuf;
use std::time::Duration;

use super::process::run_test;
use super::runners::{Ran, Setting, Tests};
use super::sources::Sources;
use crate::error::{Error, Result};
use crate::formats::{Digest, Reached, Run, entries, filtered, join, read_places};
use crate::suite::Outcome;
use crate::{Limits, OutOfTime, Stop};

pub struct Measurement {
    pub run: Run,
    /// What ran before the test.
    pub outside: Reached,
    /// Whether it reached anything only sometimes.
    pub varies: bool,
    /// For a failure: whether it was the time limit's, and where its output is.
    pub failure: Option<(bool, PathBuf)>,
}

pub struct Meter<'a> {
    pub setting: &'a Setting<'a>,
    pub tests: &'a dyn Tests,
    pub sources: &'a Sources,
    pub limits: &'a Limits,
}

impl Meter<'_> {
    /// Of several runs the worst outcome counts, the median time, and what all reached.
    pub fn measure(&self, test: &str) -> Result<Measurement, Stop> {
        let mut all = self.once(test)?;
        let (mut times, mut seen) = (vec![all.run.microseconds], all.run.reached.clone());
        while times.len() < self.setting.options.repeats.into() && all.failure.is_none() {
            let Measurement { run, failure, .. } = self.once(test)?;
            // What it reaches only sometimes is no goal of it, but a change there still affects it.
            join(&mut all.run.test_code, &run.test_code);
            join(&mut seen, &run.reached);
            all.run.reached = filtered(&all.run.reached, &run.reached, true);
            (all.run.outcome, all.failure) = (all.run.outcome.max(run.outcome), failure);
            times.push(run.microseconds);
        }
        let unsure = filtered(&seen, &all.run.reached, false);
        all.varies = !unsure.is_empty();
        join(&mut all.run.test_code, &unsure);
        times.sort_unstable();
        all.run.microseconds = times[(times.len() - 1) / 2];
        Ok(all)
    }

    fn once(&self, test: &str) -> Result<Measurement, Stop> {
        let Self { setting, tests, .. } = *self;
        let scratch = tempfile::tempdir_in(setting.work.join("runs")).map_err(Error::from)?;
        let (out, log) = (scratch.path().join("out"), scratch.path().join("log"));
        std::fs::create_dir(&out).map_err(Error::from)?;
        let limits =
            self.limits.clone().with_time(setting.options.time_limit.unwrap_or(Duration::MAX));
        let ending = run_test(
            tests.command(test, &out).env("SUITECUT_TEST", test).env("SUITECUT_OUT", &out),
            &log,
            &limits,
        )?;
        if self.limits.reached() {
            return Err(OutOfTime.into());
        }
        let mut ran = Ran {
            test,
            out: &out,
            log: &log,
            time: ending.time,
            outcome: if ending.passed == Some(true) { Outcome::Passed } else { Outcome::Failed },
        };
        let collected = ending.passed.map(|_| self.collect(&mut ran)).transpose();
        // A crash can leave its coverage torn, which is no reason to stop.
        let [measured, outside] = match collected {
            Err(error) if ran.outcome != Outcome::Failed => {
                return Err(error.within(format_args!("the test `{test}`")).into());
            }
            other => other.ok().flatten().flatten().unwrap_or_default(),
        };
        let sort = |reached| self.sources.sort(reached, |path| tests.locate(path));
        let ([reached, test_code], [mut outside, early_test_code]) =
            (sort(measured), sort(outside));
        join(&mut outside, &early_test_code);
        let kept_log = setting
            .work
            .join("failures")
            .join(Digest::of(format!("{:?} {test}", setting.product)).short('t', 12) + ".log");
        let failure = (ran.outcome == Outcome::Failed).then(|| {
            std::fs::rename(&log, &kept_log).map(|()| (ending.passed.is_none(), kept_log))
        });
        let run = Run {
            test: test.to_owned(),
            product: setting.product.map(str::to_owned),
            outcome: ran.outcome,
            microseconds: ran.time.as_micros() as u64,
            reached,
            test_code,
        };
        Ok(Measurement {
            run,
            outside,
            varies: false,
            failure: failure.transpose().map_err(Error::from)?,
        })
    }

    fn collect(&self, ran: &mut Ran) -> Result<Option<[Reached; 2]>> {
        self.tests.collect(ran)?;
        let mut files = entries(ran.out, usize::MAX)?;
        files.retain(|path| path.is_file());
        read_places(&files, &self.setting.options.criteria(), self.tests.names_the_test())
    }
}
