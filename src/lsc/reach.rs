//! Every stable state that a prefix of a sentence reaches, by context-free reachability.
//!
//! A node is a state, what remains of the sentence, and the call that it is in. A call is a
//! nonterminal with its entry state, and is run once for all its callers. Nodes are settled in
//! order of the shortest whole sentence through them, which gives shortest counterexamples and makes
//! a bound on the length a mere cut. Source: Reps, Horwitz and Sagiv, "Precise interprocedural
//! dataflow analysis via graph reachability" (1995).

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::conflict::Fault;
use super::forms::{END, Forms, Move, Moves, RETURN};
use super::grammar::Symbol;
use super::play::unfinished;
use super::world::{Halt, World};
use crate::Limits;

const NO_NODE: u32 = u32::MAX;

/// Added to an exit node's number, to tell it from an event's.
const RETURNED: u32 = 1 << 31;

/// The search is given up beyond sentences of this length.
const MAX_LENGTH: usize = 50_000_000;

/// There may be this many nodes for each state that is allowed.
const NODES_PER_STATE: usize = 4;

/// The next states of this many nodes are looked up together.
const BATCH: usize = 32;

/// Something that a run can come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finding {
    Fault(Fault),
    /// A chart that [`World`] reports.
    Chart(usize),
    /// If all is reported: a state, an event and the next state.
    Transition(u32, u32, u32),
    /// A sentence ends well after the player's remembered chart has finished.
    Remembered,
}

/// Where a finding has its shortest sentence: at a node, or at the event after it.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub length: usize,
    node: u32,
    by: Option<Move>,
}

/// A run up to a finding.
pub struct Run {
    /// The events, and the state before each. If it ends without an event, a last state follows.
    pub events: Vec<u32>,
    pub states: Vec<u32>,
    /// A shortest sentence that starts with the events.
    pub sentence: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    state: u32,
    /// Its call and form.
    spot: u32,
    /// The node before, or the caller that this returned to. A call's first node has none.
    parent: u32,
    /// The event that came between, or else the exit that returned.
    by: u32,
}

#[derive(Default)]
struct Call {
    /// Each with the form to go on with, and the length of its shortest sentence. The first is least.
    callers: Vec<(u32, u32, usize)>,
    /// Each with how much longer its sentence is than the first caller's.
    exits: Vec<(u32, usize)>,
}

/// Nodes whose states have no numbers yet, with their lengths; and those states' words.
#[derive(Default)]
struct Steps {
    nodes: Vec<(Node, usize)>,
    words: Vec<u64>,
    count: usize,
}

pub struct Search<'a> {
    pub world: World<'a>,
    pub findings: IndexMap<Finding, Sighting, foldhash::fast::RandomState>,
    forms: Forms<'a>,
    calls: IndexMap<(u32, u32), Call, foldhash::fast::RandomState>,
    spots: IndexSet<(usize, u32), foldhash::fast::RandomState>,
    nodes: Vec<Node>,
    /// The least length of each (state, spot). A state's first spot is in its own word instead.
    lengths: HashMap<(u32, u32), u32>,
    /// By length: the nodes to expand, and the calls that nodes are to make.
    queue: BTreeMap<usize, Vec<u32>>,
    planned: BTreeMap<usize, Vec<(u32, Move)>>,
    max_length: usize,
    room: usize,
}

impl<'a> Search<'a> {
    pub fn new(world: World<'a>, max_length: Option<usize>, max_states: usize) -> Self {
        Self {
            forms: Forms::new(&world.spec().grammar),
            world,
            findings: IndexMap::default(),
            calls: IndexMap::from_iter([((u32::MAX, 0), Call::default())]),
            spots: IndexSet::default(),
            nodes: Vec::new(),
            lengths: HashMap::default(),
            queue: BTreeMap::new(),
            planned: BTreeMap::new(),
            max_length: max_length.unwrap_or(usize::MAX),
            room: max_states.saturating_mul(NODES_PER_STATE).clamp(1 << 16, RETURNED as usize / 2),
        }
    }

    pub fn run(&mut self, limits: &Limits) -> Result<(), Halt> {
        let start = Symbol::Nonterminal(0);
        let form = self.forms.push(start, END);
        let node = Node { state: 0, spot: self.spot(0, form), parent: NO_NODE, by: 0 };
        self.offer(node, self.world.spec().grammar.least(&[start]));
        let (mut words, mut steps) = (vec![0; self.world.width], Steps::default());
        while let Some(&length) = self.queue.keys().take(1).chain(self.planned.keys().take(1)).min()
        {
            for (node, call) in self.planned.remove(&length).unwrap_or_default() {
                self.call(node, call, length);
            }
            for batch in self.queue.remove(&length).unwrap_or_default().chunks(BATCH) {
                if self.nodes.len() + self.findings.len() > self.room || length > MAX_LENGTH {
                    return Err(Halt::States);
                }
                limits.check()?;
                // The usual widths get code of their own.
                match words.len() {
                    1 => self.expand_all(batch, length, &mut [0; 1], &mut steps)?,
                    2 => self.expand_all(batch, length, &mut [0; 2], &mut steps)?,
                    _ => self.expand_all(batch, length, &mut words, &mut steps)?,
                }
            }
        }
        Ok(())
    }

    fn spot(&mut self, call: usize, form: u32) -> u32 {
        self.spots.insert_full((call, form)).0 as u32
    }

    /// Queues `node` unless its state and spot are known with no longer a sentence.
    #[inline(always)]
    fn offer(&mut self, node: Node, length: usize) {
        let word = *self.world.states.last_word(node.state, self.world.width + 1);
        if (word >> 32) as u32 != node.spot || word as u32 as usize > length {
            self.improve(node, length);
        }
    }

    fn improve(&mut self, node: Node, length: usize) {
        let short = length.min(MAX_LENGTH + 1) as u32;
        let word = self.world.states.last_word(node.state, self.world.width + 1);
        if length > self.max_length {
            return;
        } else if *word == u64::MAX || (*word >> 32) as u32 == node.spot {
            *word = u64::from(node.spot) << 32 | u64::from(short);
        } else {
            match self.lengths.entry((node.state, node.spot)).or_insert(u32::MAX) {
                known if *known <= short => return,
                known => *known = short,
            }
        }
        self.queue.entry(length).or_default().push(self.nodes.len() as u32);
        self.nodes.push(node);
    }

    #[inline(always)]
    fn expand_all(
        &mut self,
        batch: &[u32],
        length: usize,
        words: &mut [u64],
        steps: &mut Steps,
    ) -> Result<(), Halt> {
        steps.count = 0;
        for &node in batch {
            self.expand(node, length, words, steps)?;
        }
        let width = words.len();
        self.world.states.prefetch(&steps.words[..steps.count * width], width, width + 1);
        for (index, &(node, length)) in steps.nodes[..steps.count].iter().enumerate() {
            let state = self.world.number(&steps.words[index * width..][..width])?;
            self.offer(Node { state, ..node }, length);
        }
        Ok(())
    }

    #[inline(always)]
    fn expand(
        &mut self,
        number: u32,
        length: usize,
        words: &mut [u64],
        steps: &mut Steps,
    ) -> Result<(), Halt> {
        let Node { state, spot, .. } = self.nodes[number as usize];
        let record = self.world.states.record(state, words.len() + 1);
        let (word, (call, form)) = (record[words.len()], self.spots[spot as usize]);
        let least =
            if (word >> 32) as u32 == spot { word as u32 } else { self.lengths[&(state, spot)] };
        if (least as usize) < length {
            return Ok(());
        }
        words.copy_from_slice(&record[..words.len()]);
        let moves = self.forms.moves(form);
        let (mut target, mut count, width) = ((form, spot), steps.count, words.len());
        if steps.nodes.len() < count + moves.events.len() {
            steps.nodes.resize(count + moves.events.len(), Default::default());
            steps.words.resize(steps.nodes.len() * width, 0);
        }
        for step in &moves.events {
            let length = length + step.delay;
            if length > self.max_length {
                continue;
            } else if step.rest != target.0 {
                target = (step.rest, self.spot(call, step.rest));
            }
            let node = Node { state, spot: target.1, parent: number, by: step.first };
            let next = &mut steps.words[count * width..][..width];
            if self.world.step(words, step.first, next)?.is_some() {
                self.report(node, *step, length)?;
            } else {
                // Whether the event changes anything is unpredictable, so write it either way.
                steps.nodes[count] = (node, length);
                let changes = (0..width).fold(0, |bits, index| bits | next[index] ^ words[index]);
                count += usize::from(changes | u64::from(target.1 ^ spot) != 0);
            }
        }
        steps.count = count;
        self.leave(number, &moves, length);
        Ok(())
    }

    /// Takes an event that has more to it than one next state. `node` still has the old state.
    fn report(&mut self, node: Node, by: Move, length: usize) -> Result<(), Halt> {
        let (states, effect) = self.world.successors(node.state, by.first)?;
        let sighting = Sighting { length, node: node.parent, by: Some(by) };
        effect.faults.iter().for_each(|&fault| self.note(Finding::Fault(fault), sighting));
        effect.charts.iter().for_each(|&chart| self.note(Finding::Chart(chart), sighting));
        for state in states {
            if self.world.reports_all {
                self.note(Finding::Transition(node.state, by.first, state), sighting);
            }
            self.offer(Node { state, ..node }, length);
        }
        Ok(())
    }

    fn note(&mut self, finding: Finding, sighting: Sighting) {
        let known = self.findings.entry(finding).or_insert(sighting);
        if sighting.length < known.length {
            *known = sighting;
        }
    }

    /// The moves that are no events: calls, a return, or the end of the sentence.
    fn leave(&mut self, number: u32, moves: &Moves, length: usize) {
        for call in moves.calls.iter().filter(|call| length + call.delay <= self.max_length) {
            self.planned.entry(length + call.delay).or_default().push((number, *call));
        }
        let Node { state, spot, .. } = self.nodes[number as usize];
        if moves.bottom == Some(RETURN) {
            let call = self.spots[spot as usize].0;
            let exit = (number, length - self.calls[call].callers[0].2);
            self.calls[call].exits.push(exit);
            (0..self.calls[call].callers.len())
                .for_each(|caller| self.resume(self.calls[call].callers[caller], exit));
        } else if moves.bottom == Some(END) && !self.world.copies(state).is_empty() {
            let (copies, sighting) =
                (self.world.copies(state), Sighting { length, node: number, by: None });
            let incidents = unfinished(self.world.spec(), copies);
            if incidents.is_empty() && copies.iter().any(|copy| copy.is_finished()) {
                self.note(Finding::Remembered, sighting);
            }
            incidents.into_iter().for_each(|own| self.note(Finding::Fault(own.fault), sighting));
        }
    }

    fn call(&mut self, node: u32, by: Move, length: usize) {
        let (state, caller) = (self.nodes[node as usize].state, (node, by.rest, length));
        let entry = self.calls.entry((by.first, state));
        let (call, callers) = (entry.index(), &mut entry.or_default().callers);
        callers.push(caller);
        if callers.len() == 1 {
            let form = self.forms.push(Symbol::Nonterminal(by.first), RETURN);
            let spot = self.spot(call, form);
            self.offer(Node { state, spot, parent: NO_NODE, by: 0 }, length);
        }
        (0..self.calls[call].exits.len())
            .for_each(|exit| self.resume(caller, self.calls[call].exits[exit]));
    }

    fn resume(&mut self, (caller, rest, length): (u32, u32, usize), (exit, delay): (u32, usize)) {
        let spot = self.spot(self.spots[self.nodes[caller as usize].spot as usize].0, rest);
        let state = self.nodes[exit as usize].state;
        self.offer(Node { state, spot, parent: caller, by: RETURNED + exit }, length + delay);
    }

    pub fn run_to(&self, sighting: Sighting) -> Run {
        let last = self.nodes[sighting.node as usize];
        let (mut call, form) = self.spots[last.spot as usize];
        let (mut pending, mut rests) =
            (vec![sighting.node], vec![sighting.by.map_or(form, |by| by.rest)]);
        while let Some(&(caller, rest, _)) = self.calls[call].callers.first() {
            pending.push(caller);
            rests.push(rest);
            call = self.spots[self.nodes[caller as usize].spot as usize].0;
        }
        pending.reverse();
        let (mut events, mut states) =
            (Vec::from_iter(sighting.by.map(|by| by.first)), vec![last.state]);
        while let Some(Node { parent, by, .. }) =
            pending.pop().map(|node| self.nodes[node as usize])
        {
            if parent != NO_NODE && by >= RETURNED {
                pending.extend([parent, by - RETURNED]);
            } else if parent != NO_NODE {
                events.push(by);
                states.push(self.nodes[parent as usize].state);
                pending.push(parent);
            }
        }
        events.reverse();
        states.reverse();
        let mut sentence = events.clone();
        for symbol in rests.into_iter().flat_map(|rest| self.forms.symbols(rest)) {
            self.world.spec().grammar.complete(symbol, &mut sentence);
        }
        Run { events, states, sentence }
    }
}
