//! What a user knows about files that cannot be analyzed.

use indexmap::IndexMap;
use wildmatch::WildMatch;

/// What tools leave behind, and no test reads.
const LITTER: [&str; 10] = [
    "*.pyc",
    "*/.pytest_cache/*",
    "*/.mypy_cache/*",
    "*/.ruff_cache/*",
    "*/.coverage",
    "*/.coverage.*",
    "*/.testmondata*",
    "*.gcda",
    "*.gcno",
    "/suitecut.toml",
];

/// The content of `suitecut.toml`. In a pattern, `*` stands for any text, `/` included.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Paths that affect no test.
    pub ignore: Vec<String>,
    /// Tests that always run.
    pub always: Vec<String>,
    /// Paths, each with the tests that it affects.
    pub map: IndexMap<String, Vec<String>>,
}

/// Whether `pattern` matches `path` or a folder that holds it.
pub fn matches_path(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/').replace("**/", "*");
    WildMatch::new(&pattern).matches(path) || WildMatch::new(&format!("{pattern}/*")).matches(path)
}

impl Rules {
    pub(super) fn ignores(&self, path: &str) -> bool {
        let rooted = format!("/{path}");
        LITTER.iter().any(|pattern| WildMatch::new(pattern).matches(&rooted))
            || self.ignore.iter().any(|pattern| matches_path(pattern, path))
    }

    /// The patterns of the tests that `path` is mapped to, if it is mapped.
    pub(super) fn tests_of(&self, path: &str) -> Option<Vec<&String>> {
        let found: Vec<_> =
            self.map.iter().filter(|(pattern, _)| matches_path(pattern, path)).collect();
        (!found.is_empty()).then(|| found.into_iter().flat_map(|(_, tests)| tests).collect())
    }
}
