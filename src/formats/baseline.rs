//! The state of a project when it was recorded: a commit, and the files that differed from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::change::{files_below, git, read_revision, text_of};
use super::digest::Digest;
use crate::error::{Error, Result};
use crate::select::{Change, ChangedFile};
use crate::syntax::Language;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    /// `None` outside a git repository.
    pub commit: Option<String>,
    /// Outside one, this has the hash of all source files under the path `.`.
    pub uncommitted: BTreeMap<String, Uncommitted>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Uncommitted {
    hash: String,
    /// The text of source code, nothing of another file, and `None` for one that was deleted.
    text: Option<String>,
}

/// The top of the git repository that tracks `folder`, if one does.
pub fn repository_of(folder: &Path) -> Option<PathBuf> {
    let found = git(folder, &["rev-parse", "--show-toplevel", "--verify", "HEAD"]).ok()?;
    let has_files = !git(folder, &["ls-files", "--", "."]).ok()?.is_empty();
    Path::new(found.trim_end().rsplit_once('\n')?.0).canonicalize().ok().filter(|_| has_files)
}

fn hash_of(path: &Path) -> String {
    let mut digest = Digest::default();
    digest.add_files(path);
    digest.short('h', 32)
}

impl Baseline {
    /// The state of the project in `folder` now. Files for which `is_own` holds are no part of it.
    pub fn of(folder: &Path, is_own: impl Fn(&Path) -> bool) -> Result<Self> {
        let Some(root) = repository_of(folder) else {
            let sources = std::collections::BTreeSet::from_iter(
                files_below(folder).filter(|path| Language::of(path).is_some()),
            );
            let hashes: String = sources
                .iter()
                .flat_map(|path| [path.clone(), hash_of(&folder.join(path))])
                .collect();
            let all = Uncommitted { hash: Digest::of(hashes).short('h', 32), text: None };
            return Ok(Self { commit: None, uncommitted: [(".".to_owned(), all)].into() });
        };
        let commit = git(&root, &["rev-parse", "HEAD"])?.trim().to_owned();
        let changed = read_revision(&root, &commit)?
            .changed
            .into_iter()
            .filter(|file| !is_own(&root.join(&file.path)));
        let entry = |file: ChangedFile| {
            (
                file.path.clone(),
                Uncommitted { hash: hash_of(&root.join(&file.path)), text: file.new },
            )
        };
        Ok(Self { uncommitted: changed.map(entry).collect(), commit: Some(commit) })
    }

    /// How the project in `folder` differs from this state.
    pub fn change(&self, folder: &Path) -> Result<Change> {
        let commit = self.commit.as_ref().ok_or_else(|| {
            Error::new("the recording was made outside a git repository")
                .with_remedy("pass the change with --diff")
        })?;
        let mut change = read_revision(folder, commit).map_err(|error| {
            error.with_remedy(format!("fetch the recorded commit {commit}, and check --repo"))
        })?;
        change.changed.retain(|file| !self.uncommitted.contains_key(&file.path));
        for (path, Uncommitted { hash, text }) in &self.uncommitted {
            let new = text_of(&change.root, path, Language::of(path).is_some())?;
            if *hash != hash_of(&change.root.join(path)) {
                change.changed.push(ChangedFile { path: path.clone(), old: text.clone(), new });
            }
        }
        change.files.extend(self.uncommitted.keys().cloned());
        change.files.sort_unstable();
        change.files.dedup();
        Ok(change)
    }
}
