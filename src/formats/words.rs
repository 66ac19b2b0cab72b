//! Turns a list of goal names into ids.
//!
//! Tests run through the same blocks of code, so a goal is mostly followed by the one that
//! followed it last time. Checking that guess costs a short comparison, against a hash lookup's
//! cache misses, and this loop is where a large table's time goes.

use super::source::utf8;
use crate::error::Result;
use crate::suite::{Coverage, GoalId};

#[derive(Default)]
pub struct Words {
    /// For each goal, the one that last came after it.
    successors: Vec<u32>,
    previous: u32,
    goals: Vec<GoalId>,
}

impl Words {
    /// The goals that `text` lists, separated by white space.
    pub fn split(&mut self, coverage: &mut Coverage, text: &[u8]) -> Result<&[GoalId]> {
        self.goals.clear();
        let mut rest = text.trim_ascii_start();
        while !rest.is_empty() {
            let guess = self.guess(coverage).filter(|&(_, name)| {
                rest.get(name.len()).is_none_or(u8::is_ascii_whitespace) && rest.starts_with(name)
            });
            let length = if let Some((goal, name)) = guess {
                self.previous = goal;
                self.goals.push(GoalId(goal));
                name.len()
            } else {
                let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
                self.unexpected(coverage, &rest[..length])?;
                length
            };
            rest = rest[length..].trim_ascii_start();
        }
        Ok(&self.goals)
    }

    /// The goal whose whole name is `name`.
    #[inline]
    pub fn one(&mut self, coverage: &mut Coverage, name: &[u8]) -> Result<GoalId> {
        if let Some((goal, _)) = self.guess(coverage).filter(|&(_, guess)| guess == name) {
            self.previous = goal;
            return Ok(GoalId(goal));
        }
        let goal = match coverage.goals.find(name) {
            Some(goal) => GoalId(goal),
            None => coverage.goal(utf8(name)?),
        };
        Ok(self.follow(goal))
    }

    #[inline]
    fn guess<'a>(&self, coverage: &'a Coverage) -> Option<(u32, &'a [u8])> {
        self.successors.get(self.previous as usize).map(|&goal| (goal, coverage.goals.bytes(goal)))
    }

    fn unexpected(&mut self, coverage: &mut Coverage, word: &[u8]) -> Result<()> {
        if let Some(goal) = coverage.goals.find(word) {
            let goal = self.follow(GoalId(goal));
            self.goals.push(goal);
            return Ok(());
        }
        // Pasted text can have spaces that are not ASCII.
        for name in utf8(word)?.split_whitespace() {
            let goal = self.follow(coverage.goal(name));
            self.goals.push(goal);
        }
        Ok(())
    }

    #[inline]
    fn follow(&mut self, goal: GoalId) -> GoalId {
        if self.successors.len() <= goal.index() {
            self.successors.resize(goal.index() + 1, goal.0);
        }
        self.successors[self.previous as usize] = goal.0;
        self.previous = goal.0;
        goal
    }
}
