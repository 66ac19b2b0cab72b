//! Whether any sentence of the grammar leads to a conflict.

use std::time::Duration;

use super::conflict::Conflict;
use super::count::{Counts, count};
use super::reach::{Finding, Search};
use super::spec::Spec;
use super::world::{Halt, World};
use crate::Limits;

/// The time that explaining the conflicts gets even when the search has used it all.
const GRACE: Duration = Duration::from_secs(10);

/// How far to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// Only sentences of at most this many events. By default all.
    pub max_length: Option<usize>,
    /// Past this many stable states there is no verdict.
    pub max_states: usize,
}

impl Default for Bound {
    fn default() -> Self {
        Self { max_length: None, max_states: 50_000_000 }
    }
}

/// What is proved about the sentences within the bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// None conflicts.
    Consistent,
    /// Some do.
    Inconsistent,
    /// A limit came before any conflict.
    Unknown,
}

/// An existential chart, and a shortest sentence with a run that finishes it and has no conflict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    /// The chart.
    pub chart: String,
    /// `None` if there is none, or a limit came first.
    pub sentence: Option<Vec<String>>,
}

/// What [`simulate`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Simulation {
    /// The verdict.
    pub verdict: Verdict,
    /// The limit that ended the search early. There may then be more states, conflicts and witnesses.
    pub halt: Option<Halt>,
    /// The number of stable states, the first one included.
    pub states: usize,
    /// Each distinct conflict, the shortest first.
    pub conflicts: Vec<Conflict>,
    /// One for each existential chart.
    pub witnesses: Vec<Witness>,
    /// The bound on the length, if there is one, and the sentences within it.
    pub checked: Option<(usize, Counts)>,
}

impl Bound {
    pub(super) fn search<'a>(self, spec: &'a Spec, limits: &'a Limits) -> Search<'a> {
        Search::new(World::new(spec, self.max_states, limits), self.max_length, self.max_states)
    }
}

/// Checks every sentence within `bound`, under every order of the system's events.
pub fn simulate(spec: &Spec, bound: Bound, limits: &Limits) -> Simulation {
    let mut search = bound.search(spec, limits);
    let mut halt = search.run(limits).err();
    let states = search.world.states.len();
    let mut faults: Vec<_> = (search.findings.iter())
        .filter_map(|(finding, &sighting)| {
            if let Finding::Fault(fault) = finding { Some((*fault, sighting)) } else { None }
        })
        .collect();
    faults.sort_by_key(|(_, sighting)| sighting.length);
    let verdict = match halt {
        _ if !faults.is_empty() => Verdict::Inconsistent,
        None => Verdict::Consistent,
        Some(_) => Verdict::Unknown,
    };

    let (mut conflicts, grace) = (Vec::new(), limits.extended(GRACE));
    search.world.relax(grace.clone());
    for (fault, sighting) in faults {
        let run = search.run_to(sighting);
        match Conflict::new(&mut search.world, fault, &run, &grace) {
            Ok(conflict) => conflicts.push(conflict),
            Err(reason) => halt = halt.or(Some(reason)),
        }
    }
    let mut witnesses = Vec::new();
    for (number, chart) in spec.charts.iter().enumerate().filter(|(_, chart)| chart.is_existential)
    {
        let mut run =
            search.findings.get(&Finding::Chart(number)).map(|&sighting| search.run_to(sighting));
        // Unless all is consistent, the rest of that sentence may conflict.
        if run.is_some() && verdict != Verdict::Consistent {
            let mut again = bound.search(spec, limits);
            again.world.player.remembered = Some(number);
            halt = halt.or(again.run(limits).err());
            run = again.findings.get(&Finding::Remembered).map(|&sighting| again.run_to(sighting));
        }
        witnesses.push(Witness {
            chart: chart.name.clone(),
            sentence: run.map(|run| spec.show_sentence(&run.sentence)),
        });
    }
    let counts = |length| match halt {
        Some(_) => Counts { halt, ..Counts::default() },
        None => count(&mut search.world, length, verdict == Verdict::Consistent, limits),
    };
    let checked = bound.max_length.zip(bound.max_length.map(counts));
    Simulation { verdict, halt, states, conflicts, witnesses, checked }
}
