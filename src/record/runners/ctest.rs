//! CMake and CTest. A feature is a cache variable, set to `ON` or `OFF`.
//!
//! A test runs through `ctest`, so that its fixtures, environment and pass conditions hold.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;

use super::{Ran, Setting, Tests, documents, gcov};
use crate::error::Result;
use crate::formats::{read_cases, regex_literal};
use crate::record::process::output_of;

pub struct Ctest<'a> {
    setting: &'a Setting<'a>,
    build: PathBuf,
    names: Vec<String>,
}

#[derive(Deserialize)]
struct Listing {
    tests: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
}

impl<'a> Ctest<'a> {
    pub fn new(setting: &'a Setting) -> Result<Self> {
        let build = setting.build_folder()?;
        let mut configure = setting.command("cmake");
        for flags in ["CFLAGS", "CXXFLAGS", "LDFLAGS"] {
            configure
                .env(flags, format!("{} --coverage", std::env::var(flags).unwrap_or_default()));
        }
        let features = setting
            .features
            .iter()
            .map(|(name, is_on)| format!("-D{name}={}", if *is_on { "ON" } else { "OFF" }));
        output_of(
            configure
                .args(["-S", ".", "-DCMAKE_BUILD_TYPE=Debug", "-B"])
                .arg(&build)
                .args(features)
                .args(&setting.options.arguments),
        )?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from).to_string();
        output_of(
            setting.command("cmake").arg("--build").arg(&build).args(["--parallel", &cores]),
        )?;
        let listings: Vec<Listing> = documents(&output_of(
            setting.command("ctest").current_dir(&build).arg("--show-only=json-v1"),
        )?)?;
        Ok(Self {
            setting,
            build,
            names: listings.into_iter().flat_map(|own| own.tests).map(|test| test.name).collect(),
        })
    }
}

impl Tests for Ctest<'_> {
    fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn command(&self, test: &str, out: &Path) -> Command {
        let mut command = self.setting.command("ctest");
        command.current_dir(&self.build).args([
            "--output-on-failure",
            "-R",
            &format!("^{}$", regex_literal(test)),
        ]);
        gcov::redirect(command.arg("--output-junit").arg(out.join("junit.xml")), out);
        command
    }

    fn collect(&self, ran: &mut Ran) -> Result<()> {
        for case in
            read_cases(&ran.out.join("junit.xml"))?.into_iter().filter(|case| case.name == ran.test)
        {
            ran.outcome = ran.outcome.max(case.outcome);
            ran.time = case
                .time
                .and_then(|time| Duration::try_from_secs_f64(time.to_f64()).ok())
                .unwrap_or(ran.time);
        }
        gcov::collect(self.setting, ran.out)
    }
}
