//! Any runner, through the user's own commands.

use std::path::Path;
use std::process::Command;

use super::{Ran, Setting, Tests, gcov};
use crate::error::{Error, Result};
use crate::record::process::output_of;
use crate::record::template::Template;

pub struct Commands<'a> {
    setting: &'a Setting<'a>,
    run: &'a Template,
    names: Vec<String>,
}

impl<'a> Commands<'a> {
    pub fn new(setting: &'a Setting) -> Result<Self> {
        let (list, run) = (setting.options.list.as_ref().zip(setting.options.run.as_ref()))
            .ok_or_else(|| {
                Error::new("it is not known how to run the tests")
                    .with_remedy("name a runner, or pass --list and --run")
            })?;
        let listed = output_of(&mut setting.fill(list, &[]))?;
        Ok(Self {
            setting,
            run,
            names: listed
                .lines()
                .filter(|line| !line.trim().is_empty())
                .map(str::to_owned)
                .collect(),
        })
    }

    fn fill(&self, template: &Template, test: &str, out: &Path) -> Command {
        let mut command =
            self.setting.fill(template, &[("{test}", test), ("{out}", &out.to_string_lossy())]);
        command
            .env("SUITECUT_TEST", test)
            .env("SUITECUT_OUT", out)
            .env("COVERAGE_FILE", out.join(".coverage"));
        gcov::redirect(&mut command, out);
        command
    }
}

impl Tests for Commands<'_> {
    fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn command(&self, test: &str, out: &Path) -> Command {
        let mut command = self.fill(self.run, test, out);
        command.args(
            (!self.run.mentions("{test}") && !self.run.mentions("SUITECUT_TEST")).then_some(test),
        );
        command
    }

    fn collect(&self, ran: &mut Ran) -> Result<()> {
        for template in &self.setting.options.collect {
            output_of(&mut self.fill(template, ran.test, ran.out))?;
        }
        gcov::collect(self.setting, ran.out)
    }
}
