//! Cargo. A test is `BINARY NAME` as nextest has it, and a feature is a Cargo feature.
//!
//! Only the workspace's own crates are instrumented, which keeps each test's report small. Doctests
//! and ignored tests are not recorded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use super::{Ran, Setting, Tests, documents, files_with, tool};
use crate::error::{Error, Result, some_of};
use crate::formats::Criterion;
use crate::record::options::Event;
use crate::record::process::output_of;

pub struct Cargo<'a> {
    setting: &'a Setting<'a>,
    /// By nextest's id for them.
    binaries: BTreeMap<String, Binary>,
    /// The workspace's programs, which a test may run.
    programs: Vec<PathBuf>,
    names: Vec<String>,
    /// Where a test finds shared libraries, as under `cargo test`.
    libraries: Vec<PathBuf>,
    profdata: PathBuf,
    cov: PathBuf,
}

struct Binary {
    path: PathBuf,
    package: Package,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Clone, Deserialize)]
struct Package {
    name: String,
    version: String,
    manifest_path: PathBuf,
    features: BTreeMap<String, serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct Artifact {
    executable: PathBuf,
    manifest_path: PathBuf,
    target: Target,
    profile: Profile,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

impl<'a> Cargo<'a> {
    pub fn new(setting: &'a Setting) -> Result<Self> {
        if setting.options.goals.contains(&Criterion::Branch) {
            return Err(Error::new("stable Rust measures no branches")
                .with_remedy("leave out --goal branch"));
        }
        let libraries = PathBuf::from(
            output_of(setting.command("rustc").args(["--print", "target-libdir"]))?.trim(),
        );
        let [profdata, cov] = [("LLVM_PROFDATA", "llvm-profdata"), ("LLVM_COV", "llvm-cov")].map(
            |(variable, name)| {
                let rustups = libraries.with_file_name("bin").join(name);
                tool(variable, if rustups.exists() { rustups } else { name.into() })
            },
        );
        output_of(Command::new(&profdata).args(["merge", "--help"])).map_err(with_tools_remedy)?;
        let metadata: Vec<Metadata> = documents(&output_of(setting.command("cargo").args([
            "metadata",
            "--no-deps",
            "--format-version=1",
        ]))?)?;
        let packages: Vec<Package> = metadata.into_iter().flat_map(|own| own.packages).collect();
        let mut cargo = Self {
            setting,
            binaries: BTreeMap::new(),
            programs: Vec::new(),
            names: Vec::new(),
            libraries: vec![libraries],
            profdata,
            cov,
        };
        for Artifact { executable, manifest_path, target, profile } in build(setting, &packages)? {
            let Some(package) =
                packages.iter().find(|own| own.manifest_path == manifest_path).cloned()
            else {
                continue;
            };
            let id = match target.kind.first().map_or("", String::as_str) {
                "bin" if !profile.test => {
                    cargo.programs.push(executable);
                    continue;
                }
                _ if !profile.test => continue,
                "test" => format!("{}::{}", package.name, target.name),
                kind @ ("bin" | "bench" | "example") => {
                    format!("{}::{kind}/{}", package.name, target.name)
                }
                _ => package.name.clone(),
            };
            cargo.libraries.extend(executable.parent().map(Path::to_owned));
            cargo.binaries.insert(id, Binary { path: executable, package });
        }
        cargo.libraries.dedup();
        cargo.programs.sort();
        cargo.names =
            cargo.binaries.keys().map(|id| cargo.list(id)).collect::<Result<Vec<_>>>()?.concat();
        Ok(cargo)
    }

    fn list(&self, id: &str) -> Result<Vec<String>> {
        let listed = |more: &[&str]| -> Result<BTreeSet<String>> {
            let text = output_of(
                self.start(id, &self.setting.work.join("runs"))
                    .args(["--list", "--format", "terse"])
                    .args(more),
            )?;
            Ok(text
                .lines()
                .filter_map(|line| line.strip_suffix(": test"))
                .map(|test| format!("{id} {test}"))
                .collect())
        };
        Ok(listed(&[])?.difference(&listed(&["--ignored"])?).cloned().collect())
    }

    fn start(&self, id: &str, out: &Path) -> Command {
        let (Binary { path, package }, variable) = (
            &self.binaries[id],
            if cfg!(target_os = "macos") {
                "DYLD_FALLBACK_LIBRARY_PATH"
            } else {
                "LD_LIBRARY_PATH"
            },
        );
        let (mut command, folder) = (
            self.setting.command(path),
            package.manifest_path.parent().unwrap_or(self.setting.folder),
        );
        let inherited: Vec<PathBuf> =
            std::env::var_os(variable).iter().flat_map(std::env::split_paths).collect();
        command.envs(
            std::env::join_paths(self.libraries.iter().chain(&inherited))
                .ok()
                .map(|paths| (variable, paths)),
        );
        command
            .env("CARGO_MANIFEST_DIR", folder)
            .env("CARGO_PKG_NAME", &package.name)
            .env("CARGO_PKG_VERSION", &package.version);
        command.envs(self.programs.iter().filter_map(|own| {
            Some((format!("CARGO_BIN_EXE_{}", own.file_stem()?.to_str()?), own))
        }));
        command.current_dir(folder).env("LLVM_PROFILE_FILE", out.join("%m.profraw"));
        command
    }
}

fn with_tools_remedy(error: Error) -> Error {
    error.with_remedy("run `rustup component add llvm-tools`, or set LLVM_PROFDATA and LLVM_COV to tools of the LLVM that `rustc -vV` names")
}

fn build(setting: &Setting, packages: &[Package]) -> Result<Vec<Artifact>> {
    let wrapper = setting.work.join("instrument.sh");
    if !wrapper.exists() {
        std::fs::write(&wrapper, "#!/bin/sh\nexec \"$@\" -Cinstrument-coverage\n")?;
        #[cfg(unix)]
        std::fs::set_permissions(&wrapper, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    }
    let mut command = setting.command("cargo");
    command
        .args(["test", "--no-run", "--message-format=json-render-diagnostics", "--target-dir"])
        .arg(setting.work.join("target"));
    command
        .env("RUSTC_WORKSPACE_WRAPPER", wrapper)
        .env("LLVM_PROFILE_FILE", setting.work.join("runs/%m.profraw"));
    if setting.product.is_some() {
        // A feature model also has abstract features, such as its root.
        let is_known = |name: &&str| {
            name.contains('/') || packages.iter().any(|own| own.features.contains_key(*name))
        };
        let (known, unknown): (Vec<&str>, Vec<&str>) = setting.selected().partition(is_known);
        if !unknown.is_empty() {
            (setting.observe)(Event::Note(&format!(
                "not passed to Cargo, which has no such feature: {}",
                some_of(unknown)
            )));
        }
        command.args(["--no-default-features", "--features", &known.join(",")]);
    }
    let messages = output_of(command.args(&setting.options.arguments))?;
    Ok(messages.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
}

impl Tests for Cargo<'_> {
    fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn command(&self, test: &str, out: &Path) -> Command {
        let (id, test) = test.split_once(' ').unwrap_or_default();
        let mut command = self.start(id, out);
        command.args(["--exact", "--", test]);
        command
    }

    fn collect(&self, ran: &mut Ran) -> Result<()> {
        let (raw, merged) = (files_with(ran.out, "profraw")?, ran.log.with_extension("profdata"));
        if raw.is_empty() {
            return Ok(());
        }
        output_of(
            Command::new(&self.profdata).args(["merge", "-sparse", "-o"]).arg(&merged).args(&raw),
        )
        .map_err(with_tools_remedy)?;
        let mut export = Command::new(&self.cov);
        export.args(["export", "-format=lcov", "-skip-branches", "-instr-profile"]).arg(merged);
        export.args(
            (!self.setting.options.goals.contains(&Criterion::Function))
                .then_some("-skip-functions"),
        );
        export.arg(&self.binaries[ran.test.split_once(' ').unwrap_or_default().0].path);
        // Each program that ran has left a profile of its own.
        self.programs
            .iter()
            .filter(|_| raw.len() > 1)
            .for_each(|program| _ = export.arg("-object").arg(program));
        let report = output_of(&mut export)?;
        raw.iter().try_for_each(std::fs::remove_file)?;
        Ok(std::fs::write(ran.out.join("test.info"), report)?)
    }
}
