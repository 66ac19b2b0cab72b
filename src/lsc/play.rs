//! A super-step: one external event, and then the system's events in every order.
//!
//! The orders are searched depth-first with a visited set. A state that repeats on the current path
//! is a divergence.

use indexmap::{IndexMap, IndexSet};

use super::chart::{Argument, Kind};
use super::conflict::{ConflictKind, Fault};
use super::copy::{Copy, End, Live, Reader};
use super::spec::{Event, Spec};
use super::world::Halt;
use crate::Limits;
use crate::expr::FAULT;

/// The most values that the states of one super-step may hold together.
const MAX_VALUES: usize = 40_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub store: Vec<i64>,
    /// In ascending order, without repeats.
    pub copies: Vec<Copy>,
}

/// Something that happens.
#[derive(Clone, Debug)]
pub enum Move {
    Send(Event),
    Write(usize, i64),
}

/// A conflict, as it occurred.
#[derive(Clone, Debug)]
pub struct Incident {
    pub fault: Fault,
    pub locals: Vec<i64>,
    /// The state in which it did, if that is not the one before the external event.
    pub state: Option<usize>,
}

/// All that a super-step can do.
#[derive(Default)]
pub struct SuperStep {
    /// Each state, with the one that it first came from and how.
    pub states: IndexMap<State, Option<(usize, Move)>, foldhash::fast::RandomState>,
    pub stable: Vec<usize>,
    pub incidents: Vec<Incident>,
    /// The universal charts that became active, and the existential ones that finished.
    pub charts: IndexSet<usize>,
}

impl SuperStep {
    pub fn state(&self, number: usize) -> &State {
        self.states.get_index(number).expect("the number is a state's").0
    }

    /// The system's moves that lead to a state.
    pub fn moves_to(&self, state: usize) -> Vec<Move> {
        let steps = std::iter::successors(self.states[state].as_ref(), |(from, _)| {
            self.states[*from].as_ref()
        });
        let mut moves: Vec<Move> = steps.map(|(_, step)| step.clone()).collect();
        moves.reverse();
        moves
    }

    fn note(&mut self, incident: Incident, state: Option<usize>) {
        if self.incidents.iter().all(|known| known.fault != incident.fault) {
            self.incidents.push(Incident { state, ..incident });
        }
    }
}

/// A state after a move, and the charts that this started or finished.
type After = (State, Vec<usize>);

pub struct Player<'a> {
    pub spec: &'a Spec,
    pub reader: Reader,
    /// An existential chart whose finished copies stay in the state.
    pub remembered: Option<usize>,
    /// Whether a copy was abandoned, which spoils the super-step.
    is_spoiled: bool,
}

impl<'a> Player<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self { spec, reader: Reader::default(), remembered: None, is_spoiled: false }
    }

    pub fn super_step(
        &mut self,
        before: &State,
        event: &Event,
        limits: &Limits,
    ) -> Result<SuperStep, Halt> {
        let step = self.explore(before, event, limits);
        if std::mem::take(&mut self.is_spoiled) { Err(Halt::SuperStep) } else { step }
    }

    fn explore(
        &mut self,
        before: &State,
        event: &Event,
        limits: &Limits,
    ) -> Result<SuperStep, Halt> {
        let mut step = SuperStep::default();
        match self.send(before.clone(), event) {
            Ok((state, charts)) => {
                step.charts.extend(charts);
                step.states.insert(state, None);
            }
            Err(incidents) => {
                incidents.into_iter().for_each(|incident| step.note(incident, None));
                return Ok(step);
            }
        }
        let (mut is_on_path, mut size) = (vec![true], 0);
        let mut path = vec![(0, self.moves(0, &mut step))];
        while let Some((from, moves)) = path.last_mut() {
            let from = *from;
            let Some((state, taken, cause)) = moves.pop() else {
                is_on_path[from] = false;
                path.pop();
                continue;
            };
            match step.states.get_index_of(&state) {
                Some(known) if is_on_path[known] => step.note(cause, Some(from)),
                Some(_) => {}
                None => {
                    size += 20 + state.store.len() + 12 * state.copies.len();
                    if size > MAX_VALUES || self.is_spoiled {
                        return Err(Halt::SuperStep);
                    }
                    limits.check()?;
                    let number = step.states.insert_full(state, Some((from, taken))).0;
                    is_on_path.push(true);
                    path.push((number, self.moves(number, &mut step)));
                }
            }
        }
        Ok(step)
    }

    /// The moves that are not blocked, the first last, each with the divergence that it would be.
    /// Notes a state without any as stable or stuck.
    fn moves(&mut self, number: usize, step: &mut SuperStep) -> Vec<(State, Move, Incident)> {
        let (spec, state) = (self.spec, step.state(number));
        let (mut moves, mut charts, mut failures, mut stuck) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (position, copy) in state.copies.iter().enumerate() {
            let chart = &spec.charts[copy.chart];
            for (element, own) in copy.enabled(chart).filter(|_| copy.is_active(chart)) {
                if matches!(&own.kind, Kind::Message(own) if spec.messages[own.message].is_external)
                {
                    continue;
                }
                match self.take(state, position, element) {
                    Ok(Some((taken, (after, more)))) => {
                        moves.push((
                            after,
                            taken,
                            incident(ConflictKind::Divergence, copy, element),
                        ));
                        charts.extend(more);
                    }
                    Ok(None) if own.is_hot => {
                        stuck.push(incident(ConflictKind::Stuck, copy, element))
                    }
                    Ok(None) => {}
                    Err(incidents) => failures.extend(incidents),
                }
            }
        }
        if moves.is_empty() && failures.is_empty() {
            step.stable.extend(stuck.is_empty().then_some(number));
            failures = stuck;
        }
        failures.into_iter().for_each(|incident| step.note(incident, Some(number)));
        step.charts.extend(charts);
        moves.reverse();
        moves
    }

    /// Takes an enabled element of the copy at `position`. `None` if it is blocked or cannot move.
    fn take(
        &mut self,
        state: &State,
        position: usize,
        element: usize,
    ) -> Result<Option<(Move, After)>, Vec<Incident>> {
        let (spec, copy) = (self.spec, &state.copies[position]);
        let own = &spec.charts[copy.chart].elements[element];
        let mut value = |code| self.reader.value(code, &state.store, &copy.locals);
        let outside = || vec![incident(ConflictKind::Domain, copy, element)];
        let (taken, after) = match &own.kind {
            _ if !copy.can_evaluate(own) => return Ok(None),
            Kind::Message(occurrence) => {
                let values = occurrence.arguments.iter().flatten().map(|argument| match argument {
                    Argument::Local(local) => copy.locals[*local],
                    Argument::Value(code) => value(code),
                });
                let event = Event { message: occurrence.message, values: values.collect() };
                let domains = &spec.messages[event.message].parameters;
                if !domains.iter().zip(&event.values).all(|(domain, &value)| domain.contains(value))
                {
                    return Err(outside());
                }
                let after = self.send(state.clone(), &event);
                (Move::Send(event), after)
            }
            Kind::Write(update) => {
                let (slot, value) = (value(&update.slot), value(&update.value));
                if slot == FAULT || !spec.variables.owner(slot as usize).domain.contains(value) {
                    return Err(outside());
                }
                let mut after = state.clone();
                after.store[slot as usize] = value;
                after.copies[position].finish(element);
                // The old value decides whether two orders meet, so it counts as read.
                self.reader.touched.grow_and_insert(slot as usize);
                (Move::Write(slot as usize, value), self.settle(after))
            }
            _ => return Ok(None),
        };
        match after {
            Err(incidents)
                if incidents.iter().any(|own| own.fault.kind == ConflictKind::Violation) =>
            {
                Ok(None)
            }
            after => Ok(Some((taken, after?))),
        }
    }

    fn send(&mut self, mut state: State, event: &Event) -> Result<After, Vec<Incident>> {
        let (spec, mut incidents) = (self.spec, Vec::new());
        let (store, reader) = (&state.store, &mut self.reader);
        state.copies.retain_mut(|copy| {
            let chart = &spec.charts[copy.chart];
            let result = if copy.is_finished() {
                Ok(())
            } else {
                Live { copy, chart, store, reader }.follow(event)
            };
            if let Err(End::Conflict(kind, element)) = result {
                incidents.push(incident(kind, copy, element));
            }
            result.is_ok()
        });
        for &(number, element) in &spec.triggers[event.message] {
            let (chart, copy) =
                (&spec.charts[number], &mut Copy::new(number, &spec.charts[number]));
            if (Live { copy, chart, store, reader }).advance(element, event) {
                state.copies.push(copy.clone());
            }
        }
        if incidents.is_empty() { self.settle(state) } else { Err(incidents) }
    }

    fn settle(&mut self, mut state: State) -> Result<After, Vec<Incident>> {
        let (mut incidents, mut charts) = (Vec::new(), Vec::new());
        let (store, reader) = (&state.store, &mut self.reader);
        state.copies.retain_mut(|copy| {
            let (number, chart, mut entered) = (copy.chart, &self.spec.charts[copy.chart], false);
            let result = Live { copy, chart, store, reader }.settle(&mut entered);
            if if chart.is_existential { result == Err(End::Finished) } else { entered } {
                charts.push(number);
            }
            self.is_spoiled |= result == Err(End::Abandoned);
            match result {
                Err(End::Finished) if self.remembered == Some(number) => {
                    *copy = Copy::finished(number, chart)
                }
                Err(End::Conflict(kind, element)) => incidents.push(incident(kind, copy, element)),
                _ => return result.is_ok(),
            }
            true
        });
        state.copies.sort_unstable();
        state.copies.dedup();
        if incidents.is_empty() { Ok((state, charts)) } else { Err(incidents) }
    }
}

fn incident(kind: ConflictKind, copy: &Copy, element: usize) -> Incident {
    Incident {
        fault: Fault { chart: copy.chart, element, kind },
        locals: copy.locals.clone(),
        state: None,
    }
}

/// The conflicts if the sentence ends with these stable `copies`.
pub fn unfinished(spec: &Spec, copies: &[Copy]) -> Vec<Incident> {
    let mut incidents = Vec::new();
    for (copy, chart) in copies.iter().map(|copy| (copy, &spec.charts[copy.chart])) {
        let awaited =
            copy.enabled(chart).filter(|(_, element)| element.is_hot && copy.is_active(chart));
        incidents
            .extend(awaited.map(|(element, _)| incident(ConflictKind::Unfinished, copy, element)));
    }
    incidents
}
