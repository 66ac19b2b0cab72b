//! Fires transitions, and replays paths.

use super::model::{Machine, TransitionId};
use crate::error::{Error, Result, excerpt};
use crate::expr::{Code, FAULT};

/// What came of trying a transition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Firing {
    Fired,
    GuardIsFalse,
    /// An update would put this value into this slot, whose type does not have it.
    OutOfRange(usize, i64),
}

impl Machine {
    /// Checks the guard, and runs the updates on `store`.
    pub(super) fn fire(
        &self,
        transition: TransitionId,
        store: &mut [i64],
        stack: &mut Vec<i64>,
    ) -> Result<Firing> {
        let rule = &self.transition(transition).rule;
        let mut evaluate =
            |code: &Code, store: &[i64]| match code.evaluate(stack, &[], |slot| store[slot]) {
                FAULT => Err(self.fault(transition, code, store)),
                value => Ok(value),
            };
        if let Some((guard, _)) = &rule.guard
            && evaluate(guard, store)? == 0
        {
            return Ok(Firing::GuardIsFalse);
        }
        for update in &rule.updates {
            let (slot, value) =
                (evaluate(&update.slot, store)? as usize, evaluate(&update.value, store)?);
            if !self.variables.owner(slot).domain.contains(value) {
                return Ok(Firing::OutOfRange(slot, value));
            }
            store[slot] = value.min(self.ceilings[slot]);
        }
        Ok(Firing::Fired)
    }

    fn fault(&self, transition: TransitionId, code: &Code, store: &[i64]) -> Error {
        let id = excerpt(self.id(transition));
        let error = match code.slots().find(|&slot| store[slot] == FAULT) {
            Some(slot) => Error::new(format!(
                "`{id}` can read `{}` before it has a value",
                self.variables.slot_name(slot)
            ))
            .with_remedy("set it in the model's actions, or on the start edge"),
            None => Error::new(format!(
                "`{id}` divides by zero, overflows or has an index out of range{}",
                self.values(code, store)
            ))
            .with_remedy("add a guard that rules this out"),
        };
        error.at(&self.place(transition))
    }

    /// The values that `code` reads, to end a message with.
    fn values(&self, code: &Code, store: &[i64]) -> String {
        let mut slots = indexmap::IndexSet::new();
        code.evaluate(&mut Vec::new(), &[], |slot| {
            slots.insert(slot);
            store[slot]
        });
        let show = |&slot: &usize| {
            let more = if store[slot] == self.ceilings[slot] { " or more" } else { "" };
            format!("{}{more}", self.variables.show_slot(slot, store[slot]))
        };
        let values: Vec<String> = slots.iter().map(show).collect();
        if values.is_empty() {
            String::new()
        } else {
            format!(" when {}", excerpt(values.join(", ")))
        }
    }

    pub(super) fn out_of_range(&self, slot: usize, value: i64) -> String {
        let range = self.variables.describe(&self.variables.owner(slot).domain);
        format!("it would make {}, outside {range}", self.variables.show_slot(slot, value))
    }

    /// The transitions with these `ids`, if they are a path from the start, features aside. An error
    /// names the step that cannot fire.
    pub fn replay<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<Vec<TransitionId>> {
        let (mut state, mut store) = (self.start(), self.variables.initial.clone());
        let mut path = Vec::new();
        for id in ids {
            let transition = self.find(id)?;
            let own = self.transition(transition);
            let name = |state| excerpt(self.state_name(state));
            let obstacle = match self.first.filter(|&first| path.is_empty() && first != transition)
            {
                Some(first) => Some(format!("every path starts with `{}`", self.id(first))),
                None if own.from != state => Some(format!(
                    "it leaves `{}`, but the path is in `{}`",
                    name(own.from),
                    name(state)
                )),
                None => match self.fire(transition, &mut store, &mut Vec::new())? {
                    Firing::Fired => None,
                    Firing::OutOfRange(slot, value) => Some(self.out_of_range(slot, value)),
                    Firing::GuardIsFalse => own.rule.guard.as_ref().map(|(code, text)| {
                        format!(
                            "its guard `{}` is false{}",
                            excerpt(text),
                            self.values(code, &store)
                        )
                    }),
                },
            };
            if let Some(obstacle) = obstacle {
                return Err(self.cannot_fire(path.len(), transition, &obstacle));
            }
            state = own.to;
            path.push(transition);
        }
        Ok(path)
    }

    /// The error for the step at `position` of a path.
    pub(crate) fn cannot_fire(
        &self,
        position: usize,
        transition: TransitionId,
        why: &str,
    ) -> Error {
        let id = excerpt(self.id(transition));
        Error::new(format!("step {}, `{id}`, cannot fire: {why}", position + 1)).with_remedy(
            format!("correct the path, or the transition at {}", self.place(transition)),
        )
    }
}
