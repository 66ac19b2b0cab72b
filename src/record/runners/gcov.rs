//! GCC's counters. Each test writes them to a folder of its own, so tests can run side by side.

use std::path::Path;
use std::process::Command;

use super::{Setting, files_with, tool};
use crate::error::{Error, Result};
use crate::formats::Criterion;
use crate::record::process::output_of;

const COUNTERS: &str = "gcda";

pub fn redirect(command: &mut Command, out: &Path) {
    command.env("GCOV_PREFIX", out.join(COUNTERS)).env_remove("GCOV_PREFIX_STRIP");
}

/// Replaces any counters in `out` by gcov's JSON.
pub fn collect(setting: &Setting, out: &Path) -> Result<()> {
    let folder = out.join(COUNTERS);
    if !folder.exists() {
        return Ok(());
    }
    let counters = files_with(&folder, "gcda")?;
    // gcov wants the compiler's notes beside the counters.
    for notes in counters.iter().map(|path| path.with_extension("gcno")) {
        let original = Path::new("/").join(notes.strip_prefix(&folder).unwrap_or(&notes));
        let linked = std::fs::hard_link(&original, &notes)
            .or_else(|_| std::fs::copy(&original, &notes).map(drop));
        linked.map_err(|error| Error::from(error).in_file(&original))?;
    }
    let branches =
        setting.options.goals.contains(&Criterion::Branch).then_some("--branch-probabilities");
    let report = output_of(
        setting
            .command(tool("GCOV", "gcov"))
            .args(["--json-format", "--stdout"])
            .args(branches)
            .args(counters),
    )?;
    std::fs::remove_dir_all(folder)?;
    Ok(std::fs::write(out.join("gcov.json"), report)?)
}
