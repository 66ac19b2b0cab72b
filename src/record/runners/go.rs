//! Go. A test is `PACKAGE NAME`, with all its subtests, and a feature is a build tag.

use std::path::{Path, PathBuf};
use std::process::Command;

use indexmap::IndexMap;
use serde::Deserialize;

use super::{Ran, Setting, Tests, documents};
use crate::error::Result;
use crate::record::process::output_of;
use crate::suite::Outcome;

pub struct Go<'a> {
    setting: &'a Setting<'a>,
    /// By import path: the package's folder, and its test binary.
    packages: IndexMap<String, (PathBuf, PathBuf)>,
    names: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Package {
    import_path: String,
    dir: PathBuf,
    #[serde(default)]
    test_go_files: Vec<String>,
    #[serde(default)]
    x_test_go_files: Vec<String>,
}

impl<'a> Go<'a> {
    pub fn new(setting: &'a Setting) -> Result<Self> {
        let (build, tags) = (
            setting.build_folder()?,
            setting.product.map(|_| format!("-tags={}", setting.feature_list())),
        );
        let listed: Vec<Package> = documents(&output_of(
            setting.command("go").args(["list", "-json"]).args(&tags).arg("./..."),
        )?)?;
        let mut go = Self { setting, packages: IndexMap::new(), names: Vec::new() };
        for (number, Package { import_path, dir, test_go_files, x_test_go_files }) in
            listed.into_iter().enumerate()
        {
            let binary = build.join(format!("{number}.test"));
            if test_go_files.len() + x_test_go_files.len() > 0 {
                let mut compile = setting.command("go");
                output_of(
                    compile
                        .args(["test", "-c", "-vet=off", "-cover", "-coverpkg=./...", "-o"])
                        .arg(&binary)
                        .args(&tags)
                        .args(&setting.options.arguments)
                        .arg(&import_path),
                )?;
                let listing =
                    output_of(setting.command(&binary).current_dir(&dir).arg("-test.list=."))?;
                let is_test = |line: &&str| {
                    ["Test", "Example", "Fuzz"].iter().any(|kind| line.starts_with(kind))
                        && line.chars().all(|c| c.is_alphanumeric() || c == '_')
                };
                go.names.extend(
                    listing.lines().filter(is_test).map(|test| format!("{import_path} {test}")),
                );
            }
            go.packages.insert(import_path, (dir, binary));
        }
        Ok(go)
    }
}

impl Tests for Go<'_> {
    fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn command(&self, test: &str, out: &Path) -> Command {
        let (package, test) = test.split_once(' ').unwrap_or_default();
        let (folder, binary) = &self.packages[package];
        let mut command = self.setting.command(binary);
        command
            .current_dir(folder)
            .args(["-test.v", &format!("-test.run=^{test}$"), "-test.coverprofile"])
            .arg(out.join("cover.out"));
        command
    }

    fn collect(&self, ran: &mut Ran) -> Result<()> {
        let mark = format!("--- SKIP: {} (", ran.test.split_once(' ').unwrap_or_default().1);
        if memchr::memmem::find(&std::fs::read(ran.log)?, mark.as_bytes()).is_some() {
            ran.outcome = ran.outcome.max(Outcome::Skipped);
        }
        Ok(())
    }

    fn locate(&self, path: &str) -> PathBuf {
        let known = path
            .rsplit_once('/')
            .and_then(|(package, file)| Some(self.packages.get(package)?.0.join(file)));
        known.unwrap_or_else(|| Path::new("/").join(path))
    }
}
