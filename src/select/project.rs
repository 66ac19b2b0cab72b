//! The sources of the measured version, parsed when they are first needed.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use rayon::prelude::*;

use super::change::Change;
use super::rules::Rules;
use crate::error::{Error, Result, some_of};
use crate::names::Names;
use crate::syntax::{Language, Outline};

/// A Python file can keep a result only if it has one of these.
const KEEPS: [&str; 11] = [
    "scope",
    "etUpClass",
    "etUpModule",
    "etup_class",
    "etup_module",
    "pytest_",
    "cache",
    "memo",
    "global ",
    "static ",
    "Before",
];

pub struct File {
    pub path: String,
    pub language: Language,
    /// Empty for a file that is new.
    pub text: String,
    outline: OnceLock<Option<Outline>>,
    may_keep: OnceLock<bool>,
}

pub struct Project {
    pub files: Vec<File>,
    by_file_name: HashMap<String, Vec<usize>>,
    modules: foldhash::HashSet<String>,
    /// Each word of any file, and the files that have it.
    index: OnceLock<(Names, Vec<Vec<usize>>)>,
}

impl File {
    pub fn outline(&self) -> Option<&Outline> {
        self.outline.get_or_init(|| Outline::new(self.language, &self.text)).as_ref()
    }

    /// Whether its text shows that it could keep a result from one test for another.
    pub fn may_keep(&self) -> bool {
        *self
            .may_keep
            .get_or_init(|| !self.is_python() || KEEPS.iter().any(|word| self.text.contains(word)))
    }

    /// Counted from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.text.lines().nth(number as usize - 1)
    }

    pub fn is_python(&self) -> bool {
        self.language == Language::Python
    }

    /// The last part of the name by which Python imports it.
    pub fn module(&self) -> &str {
        let path = self.path.trim_end_matches(".py").trim_end_matches("/__init__");
        path.rsplit('/').next().unwrap_or(path)
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Project {
    pub fn new(change: &Change, rules: &Rules) -> Result<Self> {
        let changed: HashMap<&str, _> =
            change.changed.iter().map(|own| (own.path.as_str(), &own.old)).collect();
        let read = |path: &String| {
            let language = Language::of(path).filter(|_| !rules.ignores(path))?;
            let file = change.root.join(path);
            let text = match changed.get(path.as_str()) {
                Some(&old) => Ok(old.clone().unwrap_or_default()),
                None if !file.is_file() => return None,
                None => {
                    std::fs::read(&file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
                }
            };
            let text = text.map_err(|error| Error::from(error).in_file(&file));
            Some(text.map(|text| File {
                path: path.clone(),
                language,
                text,
                outline: OnceLock::new(),
                may_keep: OnceLock::new(),
            }))
        };
        let files: Vec<File> = change.files.par_iter().filter_map(read).collect::<Result<_>>()?;
        let mut by_file_name: HashMap<String, Vec<usize>> = HashMap::default();
        for (number, file) in files.iter().enumerate() {
            by_file_name.entry(file_name(&file.path).to_owned()).or_default().push(number);
        }
        let parts = files
            .iter()
            .filter(|file| file.is_python())
            .flat_map(|file| file.path.trim_end_matches(".py").split('/'));
        let modules = parts.map(str::to_owned).collect();
        Ok(Self { files, by_file_name, modules, index: OnceLock::new() })
    }

    /// Whether a Python module or a folder has this name.
    pub fn has_module(&self, name: &str) -> bool {
        self.modules.contains(name)
    }

    pub fn exactly(&self, path: &str) -> Option<usize> {
        self.by_file_name
            .get(file_name(path))?
            .iter()
            .copied()
            .find(|&own| self.files[own].path == path)
    }

    /// The file that a tool means by `path`, which may be from another folder or machine: the one
    /// whose path ends most like it.
    pub fn locate(&self, path: &str) -> Result<Option<usize>> {
        let parts = |path| {
            Vec::from_iter(
                str::rsplit(path, ['/', '\\'])
                    .take_while(|&part| part != "..")
                    .filter(|&part| part != "."),
            )
        };
        let wanted = parts(path);
        let likeness = |&file: &usize| {
            let own = parts(&self.files[file].path);
            let shared = own.iter().zip(&wanted).take_while(|(a, b)| a == b).count();
            (shared >= own.len().min(wanted.len()).min(2))
                .then_some(((shared, shared == own.len()), file))
        };
        let mut found: Vec<_> = self
            .by_file_name
            .get(file_name(path))
            .into_iter()
            .flatten()
            .filter_map(likeness)
            .collect();
        found.sort_unstable();
        match found[..] {
            [.., (a, first), (b, second)] if a == b => {
                let both = some_of([first, second].map(|file| self.files[file].path.as_str()));
                Err(Error::new(format!("`{path}` of the coverage could be any of {both}"))
                    .with_remedy("measure from the project's root, or ignore one in suitecut.toml"))
            }
            _ => Ok(found.pop().map(|(_, file)| file)),
        }
    }

    /// The files that hold the word `name`.
    pub fn holding(&self, name: &str) -> &[usize] {
        let (words, holders) = self.index.get_or_init(|| {
            let (mut words, mut holders) = (Names::default(), Vec::<Vec<usize>>::new());
            for (number, file) in self.files.iter().enumerate() {
                for word in
                    Outline::words(&file.text).chain(file.text.contains("import *").then_some("*"))
                {
                    let word = words.intern(word) as usize;
                    holders.resize(words.len(), Vec::new());
                    if holders[word].last() != Some(&number) {
                        holders[word].push(number);
                    }
                }
            }
            (words, holders)
        });
        words.find(name).map_or(&[], |word| &holders[word as usize])
    }

    /// Runs `work`, while idle threads parse the files that it is `likely` to need.
    pub fn parsing_ahead<T>(&self, likely: &[usize], work: impl FnOnce() -> T) -> T {
        let next = AtomicUsize::new(0);
        rayon::in_place_scope(|scope| {
            for _ in 1..rayon::current_num_threads() {
                scope.spawn(|_| {
                    while let Some(&file) = likely.get(next.fetch_add(1, Ordering::Relaxed)) {
                        self.files[file].outline();
                    }
                });
            }
            let result = work();
            next.store(likely.len(), Ordering::Relaxed);
            result
        })
    }

    /// Parses `files` side by side.
    pub fn parse(&self, files: impl IntoIterator<Item = usize>) {
        let files: Vec<usize> =
            files.into_iter().filter(|&file| self.files[file].outline.get().is_none()).collect();
        files.par_iter().with_max_len(1).for_each(|&file| _ = self.files[file].outline());
    }
}
