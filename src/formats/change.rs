//! A change to a project: since a git revision, or as a unified diff.

use std::path::Path;
use std::process::Command;

use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet};
use diffy::{Line, Patch};
use rayon::prelude::*;

use super::source::Source;
use crate::error::{Error, Result, excerpt};
use crate::select::{Change, ChangedFile};
use crate::syntax::Language;

/// What `git` prints in `folder`.
pub(crate) fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).output();
    let output = output.map_err(|error| {
        Error::new(format!("git cannot be run: {error}")).with_remedy("install it, or pass --diff")
    })?;
    if !output.status.success() {
        let message = excerpt(
            output.stderr.trim_ascii().split(|&byte| byte == b'\n').next().unwrap_or_default(),
        );
        return Err(Error::new(format!("git says: {message}"))
            .with_remedy("check --repo and the revision")
            .in_file(folder));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The text of a file, if it is there. That of anything but source code is not read.
pub(super) fn text_of(root: &Path, path: &str, is_needed: bool) -> Result<Option<String>> {
    let file = root.join(path);
    if !is_needed || !file.is_file() {
        return Ok(file.symlink_metadata().is_ok().then(String::new));
    }
    let bytes = std::fs::read(&file).map_err(|error| Error::from(error).in_file(&file))?;
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

/// How the working tree of the repository that holds `folder`, with its untracked files, differs from `revision`.
pub fn read_revision(folder: &Path, revision: &str) -> Result<Change> {
    let found = git(
        folder,
        &[
            "rev-parse",
            "--show-toplevel",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ],
    )?;
    let (root, commit) = found.trim_end().rsplit_once('\n').unwrap_or_default();
    let root = Path::new(root);
    let (listed, differing) = rayon::join(
        || git(root, &["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"]),
        || {
            git(
                root,
                &["diff", "-z", "--name-status", "--no-renames", "--no-relative", commit, "--"],
            )
        },
    );
    let (listed, differing) = (listed?, differing?);
    let listed: Vec<(&str, &str)> =
        listed.split('\0').filter_map(|entry| entry.split_once(' ')).collect();
    let differing: Vec<&str> = differing.split('\0').collect();
    let untracked = listed.iter().filter(|&&(tag, _)| tag == "?").map(|&(_, path)| (path, false));
    let mut paths: indexmap::IndexMap<&str, bool> = untracked.collect();
    paths.extend(differing.chunks_exact(2).map(|entry| (entry[1], entry[0] != "A")));
    let read = |(&path, &was_there): (&&str, &bool)| {
        let is_source = Language::of(path).is_some();
        let old = if was_there && is_source {
            Some(git(root, &["cat-file", "blob", &format!("{commit}:{path}")])?)
        } else {
            was_there.then(String::new)
        };
        Ok(ChangedFile { path: path.to_owned(), old, new: text_of(root, path, is_source)? })
    };
    let changed = Vec::from_iter(&paths).into_par_iter().map(read).collect::<Result<_>>()?;
    Ok(with_files(root, listed.iter().map(|&(_, path)| path.to_owned()), changed))
}

fn with_files(
    root: &Path,
    files: impl Iterator<Item = String>,
    changed: Vec<ChangedFile>,
) -> Change {
    let files: std::collections::BTreeSet<String> =
        files.chain(changed.iter().map(|own| own.path.clone())).collect();
    Change { root: root.to_owned(), files: files.into_iter().collect(), changed }
}

/// Reads a unified diff of the project in `root`, which may be in the state before it or after it.
pub fn read_diff(root: &Path, diff: &Path) -> Result<Change> {
    let changed = Source::read(diff, |source| {
        let text = String::from_utf8_lossy(&source.into_bytes()?).replace("\r\n", "\n");
        let is_git = text.lines().any(|line| line.starts_with("diff --git "));
        let options = if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
        let patches = PatchSet::parse(&text, options)
            .filter(|_| !text.trim().is_empty())
            .collect::<Result<Vec<_>, _>>();
        let patches = patches.map_err(|error| {
            Error::new(format!("this is not a unified diff: {error}"))
                .with_remedy("write it with `git diff` or `diff -ru`")
        })?;
        let mut changed = Vec::new();
        for patch in &patches {
            changed.extend(apply(root, patch)?);
        }
        // These lines of `diff -r` stand for changes that it does not show.
        if let Some(line) = text.lines().find(|line| {
            !is_git && (line.starts_with("Only in ") || line.starts_with("Binary files "))
        }) {
            changed.push(ChangedFile { path: line.replace('.', " "), ..ChangedFile::default() });
        }
        let mut paths = foldhash::HashSet::default();
        match changed.iter().find(|own| !paths.insert(&own.path)) {
            Some(own) => {
                Err(Error::new(format!("the diff changes `{}` twice", excerpt(&own.path)))
                    .with_remedy("write one diff from the measured version to the new one"))
            }
            None => Ok(changed),
        }
    })?;
    Ok(with_files(root, files_below(root), changed))
}

/// The paths in a project that is not under git, less those of tools and caches.
pub(super) fn files_below(root: &Path) -> impl Iterator<Item = String> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_foreign =
            || ["pyvenv.cfg", "CACHEDIR.TAG"].iter().any(|mark| entry.path().join(mark).exists());
        entry.depth() == 0
            || !entry.file_type().is_dir()
            || !(entry.file_name().as_encoded_bytes().starts_with(b".")
                || entry.file_name() == "node_modules"
                || is_foreign())
    };
    let entries =
        walkdir::WalkDir::new(root).into_iter().filter_entry(is_wanted).filter_map(Result::ok);
    entries.filter_map(move |entry| {
        Some(entry.path().strip_prefix(root).ok()?.to_str()?.replace('\\', "/"))
    })
}

/// Both sides of one file's patch.
fn apply(root: &Path, patch: &FilePatch<str>) -> Result<Vec<ChangedFile>> {
    let (from, to, is_prefixed) = match patch.operation() {
        FileOperation::Delete(path) => (Some(path), None, true),
        FileOperation::Create(path) => (None, Some(path), true),
        FileOperation::Modify { original, modified } => (Some(original), Some(modified), true),
        FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => {
            (Some(from), Some(to), false)
        }
    };
    let within = |path: &str| {
        let stripped = path.split_once('/').filter(|_| is_prefixed && !root.join(path).exists());
        let stripped = stripped.filter(|&(first, rest)| {
            first.len() == 1 || root.join(rest).exists() || !root.join(first).exists()
        });
        stripped.map_or(path, |(_, rest)| rest).to_owned()
    };
    let (mut from, to) = (from.map(|path| within(path)), to.map(|path| within(path)));
    if patch.operation().is_modify() {
        from.clone_from(&to);
    }
    let path = to.clone().or(from.clone()).unwrap_or_default();
    if [&from, &to]
        .into_iter()
        .flatten()
        .any(|path| Path::new(path).is_absolute() || path.split('/').any(|part| part == ".."))
    {
        return Err(Error::new(format!("`{}` is outside the project", excerpt(&path)))
            .with_remedy("write the diff from the project's root"));
    }
    let (old, new) = match patch
        .patch()
        .as_text()
        .filter(|_| [&from, &to].into_iter().flatten().any(|path| Language::of(path).is_some()))
    {
        None => (String::new(), String::new()),
        Some(hunks) => {
            let side = |path: &Option<String>| {
                path.as_ref().map_or(Ok(Some(String::new())), |path| text_of(root, path, true))
            };
            let forward = side(&from)?.and_then(|old| Some((patched(&old, hunks)?, old)));
            let backward = side(&to)?.and_then(|new| Some((patched(&new, &hunks.reverse())?, new)));
            // If both apply, the side with more lines to match is the one that is there.
            match (forward, backward) {
                (Some((new, old)), Some(_)) if new.len() <= old.len() => (old, new),
                (_, Some((old, new))) | (Some((new, old)), None) => (old, new),
                (None, None) => {
                    return Err(Error::new(format!(
                        "neither side of the diff fits {}",
                        root.join(&path).display()
                    ))
                    .with_remedy(
                        "pass the project's folder with --repo, as it is before or after the diff",
                    ));
                }
            }
        }
    };
    let is_copy = patch.operation().is_copy();
    Ok(match (from, to) {
        (Some(from), Some(to)) if from == to => {
            vec![ChangedFile { path, old: Some(old), new: Some(new) }]
        }
        (from, to) => {
            let gone = from.filter(|_| !is_copy).map(|path| ChangedFile {
                path,
                old: Some(old),
                new: None,
            });
            gone.into_iter()
                .chain(to.map(|path| ChangedFile { path, old: None, new: Some(new) }))
                .collect()
        }
    })
}

/// `text` after `patch`, if each hunk fits at exactly its line. Coverage counts on the lines, so a
/// hunk may not slide as `patch` lets it.
fn patched(text: &str, patch: &Patch<str>) -> Option<String> {
    let (mut lines, mut result, mut done) = (text.lines(), String::new(), 0);
    for hunk in patch.hunks() {
        let start =
            hunk.old_range().start().checked_sub(usize::from(!hunk.old_range().is_empty()))?;
        for _ in 0..start.checked_sub(done)? {
            result.extend([lines.next()?, "\n"]);
        }
        for line in hunk.lines() {
            let (Line::Context(own) | Line::Delete(own) | Line::Insert(own)) = line;
            let own = own.trim_end_matches('\n');
            if !matches!(line, Line::Insert(_)) && lines.next()? != own {
                return None;
            } else if !matches!(line, Line::Delete(_)) {
                result.extend([own, "\n"]);
            }
        }
        done = start + hunk.old_range().len();
    }
    result.extend(lines.flat_map(|line| [line, "\n"]));
    Some(result)
}
