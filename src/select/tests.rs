//! Which tests of the coverage a function or a file of the project holds.

use foldhash::HashMap;

use super::history::History;
use super::project::{File, Project};
use crate::error::Result;
use crate::suite::{Suite, TestId};
use crate::syntax::{Kind, Outline, Unit};

/// Functions that a test runner calls around tests.
const HOOKS: [&str; 6] = ["setup", "teardown", "pytest_", "testmain", "before", "after"];

struct Id<'a> {
    test: TestId,
    file: Option<usize>,
    /// The classes and the function, without parameters.
    path: Vec<&'a str>,
}

pub struct Tests<'a> {
    project: &'a Project,
    ids: Vec<Id<'a>>,
    /// The ids that may end in each function name.
    by_name: HashMap<&'a str, Vec<usize>>,
}

/// Whether a runner takes the function for a test.
pub fn looks_like_test(file: &File, unit: &Unit) -> bool {
    let is_marked =
        unit.decorators.iter().any(|own| own.ends_with("test]") || own.contains("Test"));
    let is_named = unit.name().get(..4).is_some_and(|start| start.eq_ignore_ascii_case("test"))
        && unit.name() != "TestMain";
    let is_go_test = file.path.ends_with("_test.go")
        && ["Example", "Fuzz"].iter().any(|start| unit.name().starts_with(start));
    unit.kind == Kind::Function
        && (is_marked || is_go_test || (is_named && is_test_file(file) && !is_fixture(unit)))
}

pub fn is_test_file(file: &File) -> bool {
    let name = file.path.rsplit('/').next().unwrap_or_default();
    if file.is_python() {
        name.starts_with("test") || name.ends_with("_test.py")
    } else {
        file.path.to_lowercase().contains("test")
    }
}

/// For each file, whether it is measured, or a test's, or named in an import or a string of one that is.
/// That leaves out Python's scripts and examples.
pub fn loaded_files(project: &Project, history: &History) -> Vec<bool> {
    let is_root = |(number, file): (usize, &File)| {
        !file.is_python()
            || history.is_measured(number)
            || is_test_file(file)
            || ["conftest", "tests"].contains(&file.module())
    };
    let mut is_loaded: Vec<bool> = project.files.iter().enumerate().map(is_root).collect();
    let loads = |user: usize, module: &str| {
        let is_named = |line: &str| Outline::words(line).any(|word| word == module);
        let text = &project.files[user].text;
        let mut statements = text.match_indices("import ").map(|(at, _)| {
            let (start, rest) = (text[..at].rfind('\n').unwrap_or(0), &text[at..]);
            &text[start
                ..at + rest
                    .find(if rest.starts_with("import (") { ')' } else { '\n' })
                    .unwrap_or(rest.len())]
        });
        statements.any(is_named)
            || ["\"", "'"].iter().any(|quote| text.contains(&format!("{module}{quote}")))
    };
    loop {
        let is_reached = |&file: &usize| {
            let module = project.files[file].module();
            !is_loaded[file]
                && project
                    .holding(module)
                    .iter()
                    .any(|&user| is_loaded[user] && loads(user, module))
        };
        let reached: Vec<usize> = (0..is_loaded.len()).filter(is_reached).collect();
        if reached.is_empty() {
            return is_loaded;
        }
        reached.into_iter().for_each(|file| is_loaded[file] = true);
    }
}

pub fn is_fixture(unit: &Unit) -> bool {
    unit.decorators.iter().any(|own| own.contains("fixture"))
}

/// Whether the runner applies it to every test near it, without being asked.
pub fn is_implicit(unit: &Unit) -> bool {
    let is_hook = |name: &str| {
        HOOKS.iter().any(|hook| name.to_lowercase().trim_start_matches('@').starts_with(hook))
    };
    ["pytestmark", "collect_ignore", "collect_ignore_glob"].contains(&unit.name())
        || is_hook(unit.name())
        || unit.decorators.iter().any(|own| own.contains("autouse") || is_hook(own))
}

/// Whether the runner calls it once for many tests.
pub fn is_shared(unit: &Unit) -> bool {
    let name = unit.name().to_lowercase().replace('_', "");
    ["setupclass", "setupmodule", "testmain", "setuptestsuite"].contains(&name.as_str())
        || name.starts_with("pytest")
        || unit.decorators.iter().any(|own| {
            own.starts_with("@BeforeAll")
                || own.starts_with("@BeforeClass")
                || (own.contains("scope=") && !own.contains("function"))
        })
}

impl<'a> Tests<'a> {
    pub fn new(suite: &'a Suite, project: &'a Project) -> Result<Self> {
        let (mut ids, mut by_name, mut files) =
            (Vec::new(), HashMap::<_, Vec<_>>::default(), HashMap::default());
        for test in suite.tests() {
            let name = suite.test_name(test).split(['[', '(']).next().unwrap_or_default();
            let (path, rest) =
                name.split_once("::").filter(|(path, _)| path.contains('.')).unwrap_or(("", name));
            if !files.contains_key(path) {
                files.insert(path, project.locate(path)?);
            }
            let id = Id { test, file: files[path], path: Outline::words(rest).collect() };
            // Without a path, any word may be the function, as may any end of a name that lcov has mangled.
            let last = id.path.last().copied().unwrap_or_default();
            let ends = last
                .match_indices('_')
                .map(|(at, _)| &last[at + 1..])
                .filter(|end| end.to_lowercase().starts_with("test"));
            let names: Vec<&str> = if id.file.is_some() {
                vec![last]
            } else {
                id.path.iter().copied().chain(ends).collect()
            };
            names.into_iter().for_each(|name| by_name.entry(name).or_default().push(ids.len()));
            ids.push(id);
        }
        Ok(Self { project, ids, by_name })
    }

    /// The tests that are this function, perhaps by inheritance or import.
    pub fn of_function(&self, file: usize, outline: &Outline, unit: usize) -> Vec<TestId> {
        let (name, path) = (outline.units[unit].name(), outline.path_of(unit));
        let is_this = |id: &&Id| match id.file {
            None => true,
            Some(own) if own == file => {
                id.path == path
                    || !outline
                        .mentions_of(name)
                        .any(|other| outline.path_of(other.unit) == id.path)
            }
            Some(own) => {
                !self.project.files[own].text.contains(&format!("def {name}("))
                    || (id.path.len() > 1
                        && path.len() > 1
                        && self.project.files[own].text.contains(path[path.len() - 2]))
            }
        };
        let candidates =
            self.by_name.get(name).filter(|_| outline.units[unit].kind == Kind::Function);
        candidates
            .into_iter()
            .flatten()
            .map(|&id| &self.ids[id])
            .filter(is_this)
            .map(|id| id.test)
            .collect()
    }

    /// The tests of a file or, with a `class`, of that class.
    pub fn inside(&self, file: usize, class: Option<&str>) -> Vec<TestId> {
        let is_inside = |id: &&Id| match (id.file, class) {
            (Some(own), _) => own == file && class.is_none_or(|class| id.path.contains(&class)),
            (None, Some(class)) => id.path.contains(&class),
            (None, None) => id.path.contains(&self.project.files[file].module()),
        };
        self.ids.iter().filter(is_inside).map(|id| id.test).collect()
    }

    /// The tests that a `conftest.py` applies to, which include all whose files are not known.
    pub fn below(&self, file: usize) -> Vec<TestId> {
        let folder =
            self.project.files[file].path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let is_below =
            |id: &&Id| id.file.is_none_or(|own| self.project.files[own].path.starts_with(folder));
        self.ids.iter().filter(is_below).map(|id| id.test).collect()
    }

    /// The tests that are named after a source file and are no function of it, as doctests are.
    pub fn doctests(&self, file: usize) -> Vec<TestId> {
        if is_test_file(&self.project.files[file]) {
            Vec::new()
        } else {
            self.ids.iter().filter(|id| id.file == Some(file)).map(|id| id.test).collect()
        }
    }

    /// Whether some test's name ends in this function's.
    pub fn has_name(&self, name: &str, file: usize) -> bool {
        self.by_name
            .get(name)
            .into_iter()
            .flatten()
            .any(|&id| self.ids[id].file.is_none_or(|own| own == file))
    }
}
