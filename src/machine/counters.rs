//! Makes the usual unbounded counters finite, without changing which paths exist.
//!
//! A counter that no guard depends on is not updated. One that only grows, and is only compared
//! with constants, stops just above the largest of them.

use super::model::Transition;
use crate::expr::{Binary, Code, Declarations, Domain, Instruction, Update};

/// Drops the needless updates, and returns each slot's ceiling.
pub fn simplify(transitions: &mut [Transition], variables: &Declarations) -> Vec<i64> {
    let slots = 0..variables.initial.len();
    let is_counter = |slot: usize| variables.owner(slot).domain == Domain::INTEGERS;
    let counter_of = |update: &Update| {
        update.slot.as_constant().map(|slot| slot as usize).filter(|&slot| is_counter(slot))
    };
    let guards = |transitions: &[Transition]| -> Vec<Code> {
        transitions.iter().filter_map(|own| Some(own.rule.guard.as_ref()?.0.clone())).collect()
    };

    let mut sources = vec![Vec::new(); slots.len()];
    let mut pending: Vec<usize> = guards(transitions).iter().flat_map(Code::slots).collect();
    for update in transitions.iter().flat_map(|transition| &transition.rule.updates) {
        let readers = counter_of(update).map_or(&mut pending, |slot| &mut sources[slot]);
        readers.extend(update.value.slots().chain(update.slot.slots()));
    }
    let mut matters = vec![false; slots.len()];
    while let Some(slot) = pending.pop() {
        matters[slot] = true;
        pending.append(&mut sources[slot]);
    }
    for transition in transitions.iter_mut() {
        transition
            .rule
            .updates
            .retain(|update| counter_of(update).is_none_or(|slot| matters[slot]));
    }

    let mut ceilings: Vec<i64> =
        slots.map(|slot| if is_counter(slot) { 1 } else { i64::MAX }).collect();
    guards(transitions).iter().for_each(|guard| raise(&mut ceilings, guard));
    for update in transitions.iter().flat_map(|transition| &transition.rule.updates) {
        use Instruction::{Constant, Slot};
        match (counter_of(update), &update.value.0[..]) {
            (Some(own), &[Slot(slot), Constant(0..), Instruction::Binary(Binary::Add)])
                if own == slot as usize => {}
            _ => raise(&mut ceilings, &update.value),
        }
    }
    ceilings
}

/// Raises the ceiling of each slot that `code` reads to where its value cannot change the result.
fn raise(ceilings: &mut [i64], code: &Code) {
    use Instruction::{Binary, Constant, Slot};
    for (position, instruction) in code.0.iter().enumerate() {
        let &Slot(slot) = instruction else { continue };
        let needed = match (&code.0[..position], &code.0[position + 1..]) {
            (_, [Constant(value), Binary(operator), ..])
            | ([.., Constant(value)], [Binary(operator), ..])
                if operator.is_comparison() =>
            {
                value + 1
            }
            _ => i64::MAX,
        };
        ceilings[slot as usize] = ceilings[slot as usize].max(needed);
    }
}
