//! The transition system of a model, and sentences that cover it.

use indexmap::IndexSet;

use super::play::State;
use super::reach::{Finding, Search};
use super::sentences::list;
use super::simulate::Bound;
use super::spec::Spec;
use super::world::{Halt, World};
use crate::Limits;
use crate::cover::{Algorithm, Cost, Instance, solve};
use crate::expr::FAULT;

/// A transition system is for people and for tests, so it may have this many states.
const MAX_STATES: usize = 250_000;

/// All sentences up to some length are candidates for a suite, as far as they have this many events.
const MAX_LISTED: usize = 400_000;
const MAX_LISTED_LENGTH: usize = 50;

/// The stable states that sentences reach, and the external events between them.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct System {
    /// Each state's values and live copies. The first is the start.
    pub states: Vec<Vec<String>>,
    /// Each from a state, by an event, to a state.
    pub transitions: Vec<(u32, String, u32)>,
}

/// What sentences are to cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Cover {
    /// Every transition between stable states
    #[default]
    Transitions,
    /// Every universal chart that can become active, and every existential one that can finish
    Charts,
}

/// Sentences that cover all that any can.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Covering {
    /// Each sentence, with its goals.
    pub tests: Vec<(Vec<String>, Vec<String>)>,
    /// The number of goals.
    pub goals: usize,
    /// The candidates were a shortest sentence for each goal, and all of up to this many events.
    pub listed_up_to: usize,
    /// No fewer candidates cover the goals.
    pub lower_bound: usize,
    /// The charts that no sentence covers, if charts were asked for.
    pub missed: Vec<String>,
}

fn explore<'a>(spec: &'a Spec, bound: Bound, limits: &'a Limits) -> Result<Search<'a>, Halt> {
    let mut search =
        Bound { max_states: bound.max_states.min(MAX_STATES), ..bound }.search(spec, limits);
    search.world.reports_all = true;
    search.run(limits).map(|()| search)
}

/// The values of a state's attributes, and then its live copies.
pub(super) fn describe(spec: &Spec, state: &State) -> Vec<String> {
    let values =
        state.store.iter().enumerate().map(|(slot, &value)| spec.variables.show_slot(slot, value));
    let copies = state.copies.iter().map(|copy| {
        let chart = &spec.charts[copy.chart];
        let bound = chart.locals.iter().zip(&copy.locals).filter(|&(_, &value)| value != FAULT);
        let (domains, values): (Vec<_>, Vec<_>) =
            bound.map(|((_, domain), &value)| (domain.clone(), value)).unzip();
        let lines: Vec<String> =
            copy.enabled(chart).map(|(_, element)| element.line.to_string()).collect();
        format!("{} at line {}", spec.show_call(&chart.name, &values, &domains), lines.join(", "))
    });
    values.chain(copies).collect()
}

/// The transition system, if it has at most 250,000 states and about a million transitions.
pub fn transition_system(spec: &Spec, bound: Bound, limits: &Limits) -> Result<System, Halt> {
    let Search { world, findings, .. } = explore(spec, bound, limits)?;
    let transition = |finding: &Finding| match *finding {
        Finding::Transition(from, event, to) => {
            Some((from, spec.show_event(&spec.grammar.events[event as usize]), to))
        }
        _ => None,
    };
    Ok(System {
        states: (0..world.states.len() as u32)
            .map(|state| describe(spec, &world.state(state)))
            .collect(),
        transitions: findings.keys().filter_map(transition).collect(),
    })
}

/// The fewest of the candidate sentences that cover the goals, in a consistent model. A sentence
/// covers what any order of the system's events does.
pub fn covering_sentences(
    spec: &Spec,
    cover: Cover,
    bound: Bound,
    limits: &Limits,
) -> Result<Covering, Halt> {
    let mut search = explore(spec, bound, limits)?;
    let is_goal = |finding: &Finding| match cover {
        Cover::Transitions => matches!(finding, Finding::Transition(..)),
        Cover::Charts => matches!(finding, Finding::Chart(_)),
    };
    let goals: IndexSet<Finding> = search.findings.keys().copied().filter(is_goal).collect();
    let (mut listed, mut listed_up_to) = (Vec::new(), 0);
    for length in 1..=bound.max_length.unwrap_or(usize::MAX).min(MAX_LISTED_LENGTH) {
        let Some(sentences) = list(&spec.grammar, length, MAX_LISTED, limits) else { break };
        (listed, listed_up_to) = (sentences, length);
    }
    let shortest = goals.iter().map(|goal| search.run_to(search.findings[goal]).sentence);
    let mut candidates =
        Vec::from_iter(listed.into_iter().chain(shortest).collect::<IndexSet<_>>());
    candidates.sort_by_key(Vec::len);
    let mut columns = Vec::new();
    for sentence in &candidates {
        limits.check()?;
        let findings = findings_of(&mut search.world, sentence)?;
        columns.push((
            1 as Cost,
            findings.iter().filter_map(|own| Some(goals.get_index_of(own)? as u32)).collect(),
        ));
    }
    let instance = Instance::new(goals.len() as u32, columns).expect("each goal has a sentence");
    let solution = solve(&instance, Algorithm::Exact, limits);
    let name = |&goal: &u32| match goals[goal as usize] {
        Finding::Transition(from, event, to) => {
            format!("s{from}:{}:s{to}", spec.show_sentence(&[event])[0])
        }
        Finding::Chart(chart) => spec.charts[chart].name.clone(),
        Finding::Fault(_) | Finding::Remembered => String::new(),
    };
    let test = |&own: &u32| {
        (
            spec.show_sentence(&candidates[own as usize]),
            instance.column(own).iter().map(name).collect(),
        )
    };
    let is_missed =
        |&chart: &usize| cover == Cover::Charts && !goals.contains(&Finding::Chart(chart));
    Ok(Covering {
        tests: solution.columns.iter().map(test).collect(),
        goals: goals.len(),
        listed_up_to,
        lower_bound: solution.lower_bound as usize,
        missed: (0..spec.charts.len())
            .filter(is_missed)
            .map(|chart| spec.charts[chart].name.clone())
            .collect(),
    })
}

fn findings_of(world: &mut World, sentence: &[u32]) -> Result<Vec<Finding>, Halt> {
    let (mut states, mut findings) = (IndexSet::from([0]), Vec::new());
    for &event in sentence {
        for from in std::mem::take(&mut states) {
            let (next, effect) = world.successors(from, event)?;
            findings.extend(effect.charts.iter().map(|&chart| Finding::Chart(chart)));
            findings.extend(next.iter().map(|&to| Finding::Transition(from, event, to)));
            states.extend(next);
        }
    }
    Ok(findings)
}
