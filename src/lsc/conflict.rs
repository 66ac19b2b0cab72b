//! A conflict, with the run that leads to it.

use super::play::{Incident, Move, unfinished};
use super::reach::Run;
use super::spec::Spec;
use super::world::{Halt, World};
use crate::Limits;
use crate::error::Place;
use crate::expr::FAULT;

/// The ways in which charts can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ConflictKind {
    /// An external event comes out of order in a hot cut, or is forbidden.
    Violation,
    /// Nothing can move, though something hot must.
    Stuck,
    /// The system's events can go on for ever.
    Divergence,
    /// A value or an index leaves its type.
    Domain,
    /// The sentence ends while a hot external message is awaited.
    Unfinished,
}

/// What tells one conflict from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fault {
    pub chart: usize,
    pub element: usize,
    pub kind: ConflictKind,
}

/// Something that happens in a run.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Action {
    /// A message.
    Message {
        /// The sender.
        from: String,
        /// The receiver.
        to: String,
        /// Its name and values.
        message: String,
        /// Whether the environment sends it.
        external: bool,
    },
    /// A write.
    Write {
        /// The object whose attribute it is.
        object: String,
        /// Such as `Agency.conf[0] := open`.
        write: String,
    },
}

/// A conflict, and a shortest sentence that has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// Its kind.
    pub kind: ConflictKind,
    /// The chart at fault.
    pub chart: String,
    /// The element at fault, as it is written.
    pub element: String,
    /// Where that is.
    pub place: Place,
    /// The external events up to the conflict.
    pub trace: Vec<String>,
    /// The whole sentence.
    pub sentence: Vec<String>,
    /// All that happens up to the conflict.
    pub actions: Vec<Action>,
    /// The copy's bound names and every attribute, each with its value at that moment.
    pub values: Vec<(String, String)>,
    /// Whether another order of the system's events gets through the trace.
    pub depends_on_order: bool,
}

impl Conflict {
    /// Plays `run` again, to tell all that happens.
    pub(super) fn new(
        world: &mut World,
        fault: Fault,
        run: &Run,
        limits: &Limits,
    ) -> Result<Self, Halt> {
        let (spec, mut moves) = (world.spec(), Vec::new());
        let mut state = world.state(0);
        let mut incident: Option<Incident> = None;
        for (position, &event) in run.events.iter().enumerate() {
            let event = &spec.grammar.events[event as usize];
            let step = world.player.super_step(&state, event, limits)?;
            let last = match run.states.get(position + 1) {
                Some(&next) => step.states.get_index_of(&world.state(next)),
                None => {
                    incident = step.incidents.iter().find(|own| own.fault == fault).cloned();
                    incident.as_ref().and_then(|incident| incident.state)
                }
            };
            moves.push(Move::Send(event.clone()));
            if let Some(last) = last {
                moves.extend(step.moves_to(last));
                state = step.state(last).clone();
            }
        }
        let at_end = || unfinished(spec, &state.copies).into_iter().find(|own| own.fault == fault);
        let incident = incident.or_else(at_end).expect("a run ends in its conflict");
        let (chart, variables) = (&spec.charts[fault.chart], &spec.variables);
        let bound = chart
            .locals
            .iter()
            .zip(incident.locals)
            .filter(|((name, _), value)| *value != FAULT && !name.is_empty());
        let locals =
            bound.map(|((name, domain), value)| (name.clone(), variables.show(value, domain)));
        let attribute = |(slot, &value)| {
            (variables.slot_name(slot), variables.show(value, &variables.owner(slot).domain))
        };
        let element = &chart.elements[fault.element];
        Ok(Self {
            kind: fault.kind,
            chart: chart.name.clone(),
            element: element.text.clone(),
            place: Place::new(&spec.file, element.line),
            trace: spec.show_sentence(&run.events),
            sentence: spec.show_sentence(&run.sentence),
            actions: moves.iter().map(|own| Action::new(spec, own)).collect(),
            values: locals.chain(state.store.iter().enumerate().map(attribute)).collect(),
            depends_on_order: gets_through(
                world,
                &run.events,
                fault.kind == ConflictKind::Unfinished,
            )?,
        })
    }
}

/// Whether some order of the system's events has no conflict on `events`, nor at their end if asked.
fn gets_through(world: &mut World, events: &[u32], must_end: bool) -> Result<bool, Halt> {
    let mut states = vec![0];
    for &event in events {
        states = world.all_successors(&states, event)?.0;
    }
    Ok(states.iter().any(|&state| !must_end || world.may_end(state)))
}

impl Action {
    fn new(spec: &Spec, taken: &Move) -> Self {
        match taken {
            Move::Send(event) => {
                let message = &spec.messages[event.message];
                let [from, to] =
                    [message.sender, message.receiver].map(|own| spec.objects.name(own).to_owned());
                Self::Message {
                    from,
                    to,
                    message: spec.show_event(event),
                    external: message.is_external,
                }
            }
            &Move::Write(slot, value) => {
                let (name, variable) = (spec.variables.slot_name(slot), spec.variables.owner(slot));
                let object = name.split('.').next().unwrap_or_default().to_owned();
                Self::Write {
                    object,
                    write: format!("{name} := {}", spec.variables.show(value, &variable.domain)),
                }
            }
        }
    }
}
