//! Counts the derivations of sentences up to a length, and those that conflict, without listing any.
//!
//! A sentence conflicts if any order of the system's events does, so a run is followed by the set of
//! states that it can be in. The table maps (what is to be derived, from which set, in how many
//! events) to the number of ways to each set. For the last part of a sentence only the outcome is
//! kept, so a loop by right recursion costs sets times length, as one by left recursion does.

use std::rc::Rc;

use foldhash::HashMap;
use indexmap::IndexSet;
use num_bigint::BigUint;

use super::grammar::{Grammar, Symbol};
use super::world::{Halt, World};
use crate::Limits;

/// The set of a run that has conflicted, and the outcome of one that has ended well.
const CONFLICT: u32 = 0;
const FINE: u32 = u32::MAX;

/// The table may take this many words.
const MAX_WORDS: usize = 1 << 28;

/// How many sentences there are, by leftmost derivation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// All sentences within the bound. `None` if a nonterminal derives itself, or at a limit.
    pub sentences: Option<BigUint>,
    /// Those that conflict.
    pub conflicting: Option<BigUint>,
    /// The limit that stopped the counting, if one did.
    pub halt: Option<Halt>,
}

type Ways = Rc<[(u32, BigUint)]>;

/// From which set, in exactly how many events, and whether the sentence then ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Span {
    set: u32,
    length: usize,
    is_last: bool,
}

struct Counter<'a, 'w> {
    world: &'a mut World<'w>,
    grammar: &'a Grammar,
    /// For each nonterminal, no sentence of it is longer.
    most: Vec<usize>,
    sets: IndexSet<Vec<u32>, foldhash::fast::RandomState>,
    steps: HashMap<(u32, u32), u32>,
    /// Keyed by a nonterminal, or by a production and a position in it.
    table: HashMap<(usize, Option<usize>, Span), Ways>,
    words: usize,
    limits: &'a Limits,
}

pub fn count(world: &mut World, max_length: usize, is_consistent: bool, limits: &Limits) -> Counts {
    let grammar = &world.spec().grammar;
    if grammar.is_cyclic() {
        return Counts::default();
    }
    let (sets, most) = (IndexSet::from_iter([Vec::new(), vec![0]]), most_events(grammar));
    let mut counter = Counter {
        world,
        grammar,
        most,
        sets,
        steps: HashMap::default(),
        table: HashMap::default(),
        words: 0,
        limits,
    };
    // From the set of a conflict, every sentence conflicts.
    let sentences = counter.conflicting(CONFLICT, max_length);
    let conflicting =
        if is_consistent { Ok(BigUint::ZERO) } else { counter.conflicting(1, max_length) };
    let halt = sentences.as_ref().and(conflicting.as_ref()).err().copied();
    Counts { sentences: sentences.ok(), conflicting: conflicting.ok(), halt }
}

pub fn most_events(grammar: &Grammar) -> Vec<usize> {
    let mut most = vec![usize::MAX; grammar.names.len()];
    for group in grammar.groups(|_, _| true).iter().filter(|group| !group.is_cycle) {
        let longest = grammar.bodies(group.members[0]).map(|body| most_of(&most, body)).max();
        most[group.members[0] as usize] = longest.unwrap_or(0);
    }
    most
}

fn most_of(most: &[usize], symbols: &[Symbol]) -> usize {
    symbols.iter().fold(0, |sum, symbol| match *symbol {
        Symbol::Event(_) => sum.saturating_add(1),
        Symbol::Nonterminal(own) => sum.saturating_add(most[own as usize]),
    })
}

impl Counter<'_, '_> {
    fn conflicting(&mut self, set: u32, max_length: usize) -> Result<BigUint, Halt> {
        let mut total = BigUint::ZERO;
        for length in 0..=max_length.min(self.most[0]) {
            let ways = self.symbol(Symbol::Nonterminal(0), Span { set, length, is_last: true })?;
            ways.iter().filter(|(set, _)| *set == CONFLICT).for_each(|(_, count)| total += count);
        }
        Ok(total)
    }

    fn symbol(&mut self, symbol: Symbol, span: Span) -> Result<Ways, Halt> {
        match symbol {
            Symbol::Event(event) => {
                let set = self.step(span.set, event)?;
                Ok(self.nothing_more(Span { set, ..span }))
            }
            Symbol::Nonterminal(own) => self.tabled((own as usize, None, span), |this, sum| {
                for &production in &this.grammar.rules[own as usize] {
                    for (set, count) in this.suffix(production, 0, span)?.iter() {
                        *sum.entry(*set).or_default() += count;
                    }
                }
                Ok(())
            }),
        }
    }

    /// The symbols of a production from `position` on.
    fn suffix(&mut self, production: usize, position: usize, span: Span) -> Result<Ways, Halt> {
        let grammar = self.grammar;
        let symbols = &grammar.productions[production].body[position..];
        match *symbols {
            _ if !(grammar.least(symbols)..=most_of(&self.most, symbols))
                .contains(&span.length) =>
            {
                Ok(Rc::default())
            }
            [] => Ok(self.nothing_more(span)),
            [last] => self.symbol(last, span),
            [first, ref rest @ ..] => {
                self.tabled((production, Some(position), span), |this, sum| {
                    let least = grammar
                        .least(&[first])
                        .max(span.length.saturating_sub(most_of(&this.most, rest)));
                    for length in
                        least..=most_of(&this.most, &[first]).min(span.length - grammar.least(rest))
                    {
                        for (set, before) in
                            this.symbol(first, Span { length, is_last: false, ..span })?.iter()
                        {
                            let rest = Span { set: *set, length: span.length - length, ..span };
                            for (set, after) in this.suffix(production, position + 1, rest)?.iter()
                            {
                                *sum.entry(*set).or_default() += before * after;
                            }
                        }
                    }
                    Ok(())
                })
            }
        }
    }

    fn tabled(
        &mut self,
        key: (usize, Option<usize>, Span),
        add: impl FnOnce(&mut Self, &mut HashMap<u32, BigUint>) -> Result<(), Halt>,
    ) -> Result<Ways, Halt> {
        if let Some(known) = self.table.get(&key) {
            return Ok(known.clone());
        }
        self.limits.check()?;
        let mut sum = HashMap::default();
        // The recursion is as deep as a sentence is long.
        stacker::maybe_grow(64 << 10, 8 << 20, || add(self, &mut sum))?;
        self.words += 16 + sum.values().map(|count| 8 + count.bits() as usize / 64).sum::<usize>();
        if self.words > MAX_WORDS {
            return Err(Halt::States);
        }
        Ok(self.table.entry(key).or_insert(sum.into_iter().collect()).clone())
    }

    fn nothing_more(&self, Span { set, is_last, .. }: Span) -> Ways {
        let ends_well = || {
            set != CONFLICT
                && self.sets[set as usize].iter().all(|&state| self.world.may_end(state))
        };
        let outcome = if !is_last {
            set
        } else if ends_well() {
            FINE
        } else {
            CONFLICT
        };
        Rc::new([(outcome, BigUint::from(1u8))])
    }

    fn step(&mut self, set: u32, event: u32) -> Result<u32, Halt> {
        if let Some(&known) = self.steps.get(&(set, event)) {
            return Ok(known);
        }
        let (states, conflicts) = self.world.all_successors(&self.sets[set as usize], event)?;
        self.words += 4 + states.len() / 2;
        let next = if conflicts { CONFLICT } else { self.sets.insert_full(states).0 as u32 };
        self.steps.insert((set, event), next);
        Ok(next)
    }
}
