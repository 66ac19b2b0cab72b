//! JUnit XML: how long each test took, and how it ended.

use foldhash::HashMap;

use super::source::Source;
use super::xml::{Element, Node, walk};
use crate::error::{Error, Result};
use crate::names::Names;
use crate::suite::{Amount, Outcome, TestId};

pub struct Case {
    pub class: String,
    pub name: String,
    pub time: Option<Amount>,
    pub outcome: Outcome,
}

pub fn read_cases(path: &std::path::Path) -> Result<Vec<Case>> {
    Source::read(path, read)
}

pub fn read(source: Source) -> Result<Vec<Case>> {
    let mut cases: Vec<Case> = Vec::new();
    // How far inside a test case the walk is.
    let mut depth = 0;
    walk(&source.into_text()?, |node| {
        match node {
            Node::Open(element) if depth > 0 => {
                let outcome = match element.name() {
                    "failure" | "error" if depth == 1 => Outcome::Failed,
                    "skipped" if depth == 1 => Outcome::Skipped,
                    _ => Outcome::Passed,
                };
                cases
                    .last_mut()
                    .into_iter()
                    .for_each(|case| case.outcome = case.outcome.max(outcome));
                depth += 1;
            }
            Node::Open(element) if element.name() == "testcase" => {
                cases.push(Case::new(&element)?);
                depth = 1;
            }
            Node::Close if depth > 0 => depth -= 1,
            _ => {}
        }
        Ok(())
    })?;
    if cases.is_empty() {
        return Err(Error::new("this XML has no <testcase>")
            .with_remedy("pass a JUnit report, as `pytest --junitxml` writes"));
    }
    Ok(cases)
}

impl Case {
    fn new(element: &Element) -> Result<Self> {
        // Surefire writes `1,234.5`, and runners in some locales write `0,5`.
        let plain = |time: String| {
            if time.contains('.') { time.replace(',', "") } else { time.replace(',', ".") }
        };
        let time = element.attribute("time")?.filter(|time| !time.trim().is_empty());
        Ok(Self {
            class: element.attribute("classname")?.unwrap_or_default(),
            name: element.required("name")?,
            time: time.map(|time| plain(time).trim().parse()).transpose()?,
            outcome: Outcome::Passed,
        })
    }

    pub fn full_name(&self) -> String {
        if self.class.is_empty() || self.class == self.name {
            self.name.clone()
        } else {
            format!("{}.{}", self.class, self.name)
        }
    }
}

/// Finds the test of the coverage that a JUnit case is about.
pub struct Matcher {
    /// By a test's id in JUnit's dotted form, and as lcov rewrites names. `None` if ambiguous.
    by_key: HashMap<String, Option<TestId>>,
}

impl Matcher {
    pub fn new(tests: &Names) -> Self {
        let mut by_key = HashMap::default();
        for (test, name) in (0..).map(TestId).zip(tests.iter()) {
            by_key.entry(dotted(name)).and_modify(|found| *found = None).or_insert(Some(test));
        }
        Self { by_key }
    }

    /// Tries the full name and then ever shorter ends of it, as the coverage may lack the package.
    /// The same goes without parameters, which coverage.py's own contexts lack, and for a name
    /// that lcov has rewritten. Also tells whether the match is on the full name.
    pub fn find(&self, case: &Case) -> Option<(TestId, bool)> {
        let full = dotted(&case.full_name());
        let get = |key: &str| self.by_key.get(key).copied().flatten();
        if let Some(test) = get(&full) {
            return Some((test, true));
        }
        let plain = full.split(['[', '(']).next().unwrap_or(&full);
        let starts = || std::iter::once(0).chain(plain.match_indices('.').map(|(dot, _)| dot + 1));
        let rewritten = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let as_pytest_id = |dot: usize| {
            format!(
                "{}.py::{}{}",
                &plain[..dot - 1],
                plain[dot..].replace('.', "::"),
                &full[plain.len()..]
            )
        };
        let test = (starts().find_map(|start| get(&full[start..])))
            .or_else(|| starts().find_map(|start| get(&plain[start..])))
            .or_else(|| starts().find_map(|start| get(&rewritten(&full[start..]))))
            .or_else(|| starts().skip(1).find_map(|start| get(&rewritten(&as_pytest_id(start)))))
            .or_else(|| get(&rewritten(&case.name)))?;
        Some((test, false))
    }
}

/// `tests/a.py::B::c[x/y]` as `tests.a.B.c[x/y]`.
fn dotted(id: &str) -> String {
    let (path, parameters) = id.split_at(id.find('[').unwrap_or(id.len()));
    path.replacen(".py::", "::", 1).replace("::", ".").replace(['/', '\\', '#'], ".") + parameters
}
