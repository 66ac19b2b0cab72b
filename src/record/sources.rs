//! Which of the code that a test ran is a goal, which is the tests' own, and which is foreign.
//!
//! Every test alone covers its own body, so with those lines as goals none could go.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use wildmatch::WildMatch;

use crate::formats::{Places, Reached, Site};
use crate::syntax::{Language, Lines, Outline};

const TEST_FOLDERS: [&str; 3] = ["test", "tests", "testsuite"];

pub struct Sources {
    /// What the paths of a recording are relative to.
    root: PathBuf,
    /// Where the runner was started, and where its builds are.
    folder: PathBuf,
    work: PathBuf,
    only: Vec<WildMatch>,
    omitted: Vec<WildMatch>,
    known: Mutex<HashMap<PathBuf, Option<Arc<Known>>>>,
}

struct Known {
    path: String,
    test_lines: Vec<Lines>,
}

impl Sources {
    pub fn new(
        root: &Path,
        folder: &Path,
        work: &Path,
        only: &[String],
        omitted: &[String],
    ) -> Self {
        let with_contents = |pattern: &String| {
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            [WildMatch::new(pattern), WildMatch::new(&format!("{pattern}/*"))]
        };
        let [only, omitted] =
            [only, omitted].map(|patterns| patterns.iter().flat_map(with_contents).collect());
        Self {
            root: root.to_owned(),
            folder: folder.to_owned(),
            work: work.to_owned(),
            only,
            omitted,
            known: Mutex::default(),
        }
    }

    /// The goals and the test code among `measured`. `locate` turns a tool's path into a file's.
    pub fn sort(&self, measured: Reached, locate: impl Fn(&str) -> PathBuf) -> [Reached; 2] {
        let mut sorted = [Reached::new(), Reached::new()];
        for (path, places) in measured {
            let file = locate(&path);
            let known = self
                .known
                .lock()
                .expect("looking at a file does not panic")
                .entry(file)
                .or_insert_with_key(|file| self.look_at(file).map(Arc::new))
                .clone();
            let Some(Known { path, test_lines }) = known.as_deref() else { continue };
            let is_test = |line: u32| test_lines.iter().any(|lines| lines.contains(&line));
            // A function has no line here, so in a file with tests only its name can tell.
            let is_test_site = |site: &&String| match Site::parse(site).and_then(|own| own.line()) {
                Some(line) => is_test(line),
                None => is_test(u32::MAX) || (!test_lines.is_empty() && site.contains("test")),
            };
            let own = Places {
                lines: places.lines.iter().filter(|&line| is_test(line)).collect(),
                sites: places.sites.iter().filter(is_test_site).cloned().collect(),
            };
            let parts = [
                places.filtered(Some(&own), false),
                Places { lines: own.lines, ..Places::default() },
            ];
            for (all, part) in sorted.iter_mut().zip(parts).filter(|(_, part)| !part.is_empty()) {
                all.entry(path.clone()).or_default().add(&part);
            }
        }
        sorted
    }

    fn look_at(&self, file: &Path) -> Option<Known> {
        let file = self.folder.join(file);
        let file = file.canonicalize().unwrap_or(file);
        let relative = |base: &Path| {
            file.strip_prefix(base)
                .unwrap_or(&file)
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/")
        };
        let local = relative(&self.folder);
        let matches =
            |patterns: &[WildMatch]| patterns.iter().any(|pattern| pattern.matches(&local));
        if !matches(&self.only) && (!file.starts_with(&self.root) || file.starts_with(&self.work)) {
            return None;
        }
        let is_goal = !matches(&self.omitted)
            && if self.only.is_empty() { !is_test_path(&local) } else { matches(&self.only) };
        Some(Known {
            path: relative(&self.root),
            test_lines: if is_goal { inline_tests(&file) } else { vec![0..=u32::MAX] },
        })
    }
}

fn is_test_path(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.split('.').next().unwrap_or(name);
    folders.split('/').any(|own| TEST_FOLDERS.iter().any(|name| own.eq_ignore_ascii_case(name)))
        || stem.starts_with("test_")
        || ["_test", "_tests", "_unittest", "Test", "Tests"].iter().any(|end| stem.ends_with(end))
        || stem == "conftest"
        || (["test", "tests"].contains(&stem) && Language::of(name) != Some(Language::Rust))
}

/// The lines of the tests and test modules in a Rust file.
fn inline_tests(file: &Path) -> Vec<Lines> {
    let text = file
        .extension()
        .filter(|own| *own == "rs")
        .and_then(|_| std::fs::read_to_string(file).ok());
    let outline = text
        .filter(|text| text.contains("test"))
        .and_then(|text| Outline::new(Language::Rust, &text));
    let marks_test = |mark: &String| {
        mark.ends_with("test]")
            || mark.contains("::test(")
            || mark.starts_with("#[cfg(test")
            || mark.starts_with("#[cfg(all(test")
    };
    let units = outline.iter().flat_map(|outline| &outline.units);
    units.filter(|unit| unit.decorators.iter().any(marks_test)).map(|unit| unit.lines()).collect()
}
