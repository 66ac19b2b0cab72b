//! Two versions of a project.

use std::path::PathBuf;

/// A project's files, and how some of them differ from the version that was measured.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// The project's folder. The files that did not change are read from there.
    pub root: PathBuf,
    /// Every file of either version, relative to the root, with `/` between folders.
    pub files: Vec<String>,
    /// Those that differ. A renamed file is one that went and one that came.
    pub changed: Vec<ChangedFile>,
}

/// A file that differs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangedFile {
    /// Its path from the root.
    pub path: String,
    /// Its text in the measured version, if it was there. Only source code's is looked at.
    pub old: Option<String>,
    /// Its text now, if it is there.
    pub new: Option<String>,
}
