//! The stable states, packed into words and numbered, and the super-steps between them.
//!
//! A super-step depends only on the live copies and the few variables that it touches. So it is
//! played once for each of their values, and remembered as the bits that it flips. Nearly all steps
//! are then one lookup. Source: the short vectors of Blom, van de Pol and Weber's LTSmin.

use std::rc::Rc;

use indexmap::IndexSet;

use super::conflict::Fault;
use super::copy::Copy;
use super::keys::Keys;
use super::play::{Player, State, unfinished};
use super::spec::Spec;
use crate::{Limits, OutOfTime};

/// All remembered super-steps are forgotten when they take this many words.
const MAX_REMEMBERED: usize = 1 << 25;

/// The states may take this many words, whatever their limit.
const MAX_STATE_WORDS: usize = 1 << 29;

/// Marks a remembered step that has one stable state, and nothing else to report.
const SIMPLE: u64 = u64::MAX;

/// The limit that ended a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// The time limit.
    #[error("the time ran out")]
    Time,
    /// The limit on states, or on what is kept about them.
    #[error("the limit on states was reached")]
    States,
    /// The limit on the orders of one super-step.
    #[error("one super-step is too long")]
    SuperStep,
}

impl From<OutOfTime> for Halt {
    fn from(_: OutOfTime) -> Self {
        Self::Time
    }
}

/// What a super-step does to any state that agrees on what it touches.
#[derive(Default)]
pub struct Effect {
    /// For each stable state, the bits that differ, end to end.
    pub flips: Vec<u64>,
    pub faults: Vec<Fault>,
    pub charts: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Field {
    word: usize,
    shift: u32,
    mask: u64,
}

/// One event's steps, keyed by the masked state. The data is a flip, and an effect's number.
#[derive(Clone)]
struct Memory {
    mask: Vec<u64>,
    steps: Keys,
}

pub struct World<'a> {
    pub player: Player<'a>,
    /// Each has a word of data for the search to use.
    pub states: Keys,
    /// The words of a state.
    pub width: usize,
    /// Whether every step reports its charts. Otherwise only existential ones count.
    pub reports_all: bool,
    /// A field for each slot, and then one for the number of the set of copies.
    fields: Vec<Field>,
    copies: IndexSet<Vec<Copy>, foldhash::fast::RandomState>,
    memories: Vec<Memory>,
    effects: Vec<Rc<Effect>>,
    remembered: usize,
    copy_words: usize,
    max_states: usize,
    limits: Limits,
}

impl<'a> World<'a> {
    /// The world whose only state so far, number 0, is the first.
    pub fn new(spec: &'a Spec, max_states: usize, limits: &Limits) -> Self {
        let sizes = (0..spec.variables.initial.len())
            .map(|slot| spec.variables.owner(slot).domain.size() as u64);
        let (mut word, mut used) = (0, 0);
        let field = |size: u64| {
            let bits = size.next_power_of_two().ilog2().max(1);
            if used + bits > 64 {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Field { word, shift: used - bits, mask: (1 << bits) - 1 }
        };
        let fields: Vec<Field> = sizes.chain([1 << 25]).map(field).collect();
        let mut mask = vec![0; word + 1];
        mask[word] = fields[fields.len() - 1].mask << fields[fields.len() - 1].shift;
        let mut world = Self {
            player: Player::new(spec),
            states: Keys::default(),
            width: word + 1,
            reports_all: false,
            fields,
            copies: IndexSet::default(),
            memories: vec![Memory { mask, steps: Keys::default() }; spec.grammar.events.len()],
            effects: Vec::new(),
            remembered: 0,
            copy_words: 0,
            max_states: max_states.min(MAX_STATE_WORDS / (word + 2)),
            limits: limits.clone(),
        };
        let first =
            world.pack(&State { store: spec.variables.initial.clone(), copies: Vec::new() });
        world.states.insert(&first, &[u64::MAX]);
        world
    }

    /// Lifts the limits, so that what a search has found can be played again.
    pub fn relax(&mut self, limits: Limits) {
        (self.limits, self.max_states) = (limits, self.max_states.saturating_mul(2).max(1 << 20));
    }

    pub fn spec(&self) -> &'a Spec {
        self.player.spec
    }

    fn pack(&mut self, state: &State) -> Vec<u64> {
        let variables = &self.spec().variables;
        let copies = self.copies.get_index_of(&state.copies).unwrap_or_else(|| {
            self.copy_words +=
                16 + state.copies.iter().map(|copy| 16 + copy.locals.len()).sum::<usize>();
            self.copies.insert_full(state.copies.clone()).0
        });
        let position = |(slot, &value)| variables.owner(slot).domain.position(value).unwrap_or(0);
        let mut words = vec![0; self.width];
        for (field, value) in
            self.fields.iter().zip(state.store.iter().enumerate().map(position).chain([copies]))
        {
            words[field.word] |= (value as u64) << field.shift;
        }
        words
    }

    fn field(&self, words: &[u64], field: usize) -> usize {
        let Field { word, shift, mask } = self.fields[field];
        (words[word] >> shift & mask) as usize
    }

    fn unpack(&self, words: &[u64]) -> State {
        let (variables, slots) = (&self.spec().variables, self.fields.len() - 1);
        let store =
            (0..slots).map(|slot| variables.owner(slot).domain.value(self.field(words, slot)));
        State { store: store.collect(), copies: self.copies[self.field(words, slots)].clone() }
    }

    pub fn words(&self, state: u32) -> &[u64] {
        &self.states.record(state, self.width + 1)[..self.width]
    }

    pub fn state(&self, state: u32) -> State {
        self.unpack(self.words(state))
    }

    pub fn copies(&self, state: u32) -> &[Copy] {
        &self.copies[self.field(self.words(state), self.fields.len() - 1)]
    }

    /// Whether a sentence may end in `state`.
    pub fn may_end(&self, state: u32) -> bool {
        unfinished(self.spec(), self.copies(state)).is_empty()
    }

    /// The number of the state with these `words`, which is added if it is new.
    #[inline(always)]
    pub fn number(&mut self, words: &[u64]) -> Result<u32, Halt> {
        match self.states.find(words, words.len() + 1) {
            Some(known) => Ok(known),
            None if self.states.len() >= self.max_states => Err(Halt::States),
            None => Ok(self.states.insert(words, &[u64::MAX])),
        }
    }

    /// Plays `event` in the state `words`. If it leads to one state and there is no more to say,
    /// that is put in `next`. Otherwise the effect is returned.
    #[inline(always)]
    pub fn step(
        &mut self,
        words: &[u64],
        event: u32,
        next: &mut [u64],
    ) -> Result<Option<Rc<Effect>>, Halt> {
        let (width, memory) = (words.len(), &self.memories[event as usize]);
        for index in 0..width {
            next[index] = words[index] & memory.mask[index];
        }
        let number = match memory.steps.find(&next[..width], 2 * width + 1) {
            Some(number) => number,
            None => self.play(words, event)?,
        };
        let record = self.memories[event as usize].steps.record(number, 2 * width + 1);
        for index in 0..width {
            next[index] = words[index] ^ record[width + index];
        }
        Ok((record[2 * width] != SIMPLE).then(|| self.effects[record[2 * width] as usize].clone()))
    }

    /// The stable states after `event`, and all else that it does.
    pub fn successors(&mut self, state: u32, event: u32) -> Result<(Vec<u32>, Rc<Effect>), Halt> {
        let (words, mut next) = (self.words(state).to_vec(), vec![0; self.width]);
        let Some(effect) = self.step(&words, event, &mut next)? else {
            return Ok((vec![self.number(&next)?], Rc::default()));
        };
        let after =
            |flip: &[u64]| self.number(&Vec::from_iter(words.iter().zip(flip).map(|(a, b)| a ^ b)));
        Ok((effect.flips.chunks(words.len()).map(after).collect::<Result<_, _>>()?, effect))
    }

    /// The stable states after `event` from any of `states`, in order, and whether it can conflict.
    pub fn all_successors(&mut self, states: &[u32], event: u32) -> Result<(Vec<u32>, bool), Halt> {
        let (mut all, mut conflicts) = (Vec::new(), false);
        for &state in states {
            let (next, effect) = self.successors(state, event)?;
            all.extend(next);
            conflicts |= !effect.faults.is_empty();
        }
        all.sort_unstable();
        all.dedup();
        Ok((all, conflicts))
    }

    /// Plays a step that is not remembered, and returns its number in the event's memory.
    #[cold]
    fn play(&mut self, words: &[u64], event: u32) -> Result<u32, Halt> {
        let (spec, before) = (self.spec(), self.unpack(words));
        self.player.reader.touched.clear();
        let step =
            self.player.super_step(&before, &spec.grammar.events[event as usize], &self.limits)?;
        let faults = step.incidents.iter().map(|incident| incident.fault).collect();
        let counts = |&chart: &usize| self.reports_all || spec.charts[chart].is_existential;
        let charts = step.charts.iter().copied().filter(counts).collect();
        let mut effect = Effect { flips: Vec::new(), faults, charts };
        for &stable in &step.stable {
            effect
                .flips
                .extend(self.pack(step.state(stable)).iter().zip(words).map(|(a, b)| a ^ b));
        }
        if self.copy_words > MAX_STATE_WORDS {
            return Err(Halt::States);
        }
        self.remembered += 4 * self.width + effect.flips.len();
        if self.remembered > MAX_REMEMBERED {
            self.memories.iter_mut().for_each(|memory| memory.steps = Keys::default());
            (self.effects, self.remembered) = (Vec::new(), 0);
        }
        let memory = &mut self.memories[event as usize];
        for Field { word, shift, mask } in
            self.player.reader.touched.ones().map(|slot| self.fields[slot])
        {
            if memory.mask[word] & mask << shift == 0 {
                memory.mask[word] |= mask << shift;
                memory.steps = Keys::default();
            }
        }
        let key: Vec<u64> =
            words.iter().zip(&memory.mask).map(|(word, mask)| word & mask).collect();
        let is_simple =
            step.stable.len() == 1 && effect.faults.is_empty() && effect.charts.is_empty();
        let data = if is_simple && !self.reports_all {
            [&effect.flips[..], &[SIMPLE]].concat()
        } else {
            self.effects.push(Rc::new(effect));
            vec![self.effects.len() as u64 - 1; self.width + 1]
        };
        Ok(memory.steps.insert(&key, &data))
    }
}
