//! Which tests must stay, which must go, and which are the solver's to decide.

use wildmatch::WildMatch;

use super::coverage::TestId;
use super::relation::Suite;
use crate::error::{Error, Result, excerpt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Free,
    Kept,
    Excluded,
}

/// A role for each test.
#[derive(Clone, Debug)]
pub struct Roles(Vec<Role>);

impl Roles {
    pub fn new(suite: &Suite, keep: &[TestId], exclude: &[TestId]) -> Result<Self> {
        let mut roles = vec![Role::Free; suite.tests().len()];
        keep.iter().for_each(|test| roles[test.index()] = Role::Kept);
        for &test in exclude {
            if std::mem::replace(&mut roles[test.index()], Role::Excluded) == Role::Kept {
                return Err(Error::new(format!(
                    "the test `{}` is both kept and excluded",
                    excerpt(suite.test_name(test))
                ))
                .with_remedy("narrow --keep or --exclude"));
            }
        }
        Ok(Self(roles))
    }

    /// The tests of `mask` are free, and all others excluded.
    pub fn only(mask: &[bool]) -> Self {
        Self(vec![Role::Free; mask.len()]).within(mask)
    }

    /// These roles, with every test that `mask` leaves out excluded.
    pub fn within(&self, mask: &[bool]) -> Self {
        Self(
            self.0
                .iter()
                .zip(mask)
                .map(|(&role, &inside)| if inside { role } else { Role::Excluded })
                .collect(),
        )
    }

    pub fn of(&self, test: TestId) -> Role {
        self.0[test.index()]
    }

    pub fn kept(&self) -> Vec<u32> {
        (0..).zip(&self.0).filter(|&(_, &role)| role == Role::Kept).map(|(test, _)| test).collect()
    }
}

impl Suite {
    /// The test named `pattern` or else all that match it, where `*` stands for any text and `?`
    /// for one character. Brackets stand for themselves, since test ids hold them.
    pub fn tests_matching(&self, pattern: &str) -> Result<Vec<TestId>> {
        if !pattern.contains(['*', '?']) || self.test_named(pattern).is_some() {
            return Ok(vec![self.find_test(pattern)?]);
        }
        let matcher = WildMatch::new(pattern);
        let tests: Vec<TestId> =
            self.tests().filter(|&test| matcher.matches(self.test_name(test))).collect();
        if tests.is_empty() {
            return Err(Error::new(format!("no test matches `{}`", excerpt(pattern)))
                .with_remedy("a pattern must match the whole name; `*` stands for any text"));
        }
        Ok(tests)
    }
}
