//! Sentences of the grammar alone: all up to a length, or a few that use every production.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::grammar::{Grammar, Production, Symbol};
use super::spec::Spec;
use crate::cover::{Algorithm, Cost, Instance, solve};
use crate::error::Error;
use crate::{Limits, Stop};

/// The most events, over all the sentences and parts of sentences that are listed.
const MAX_EVENTS: usize = 50_000_000;

/// A sentence, and how it is derived.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Derivation {
    /// The events.
    pub sentence: Vec<String>,
    /// The productions, each applied to the leftmost nonterminal.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub productions: Vec<String>,
}

/// The distinct sentences of at most `max_length` events, the shortest first.
pub fn all_sentences(
    spec: &Spec,
    max_length: usize,
    limits: &Limits,
) -> Result<Vec<Vec<String>>, Stop> {
    let Some(sentences) = list(&spec.grammar, max_length, MAX_EVENTS, limits) else {
        limits.check()?;
        return Err(too_many("lower --max-length; without --sentences they are counted"));
    };
    Ok(sentences.iter().map(|sentence| spec.show_sentence(sentence)).collect())
}

fn too_many(remedy: &str) -> Stop {
    Error::new("the sentences are too many to list").with_remedy(remedy).into()
}

/// `None` if that takes more than `room` events, or at the limit.
pub(super) fn list(
    grammar: &Grammar,
    max_length: usize,
    mut room: usize,
    limits: &Limits,
) -> Option<Vec<Vec<u32>>> {
    let contexts = contexts(grammar);
    // For each nonterminal and length, its sentences.
    let mut known: Vec<Vec<BTreeSet<Vec<u32>>>> = vec![Vec::new(); grammar.names.len()];
    let groups = grammar.unit_groups();
    let longest = max_length.min(super::count::most_events(grammar)[0]);
    for length in 0..=longest {
        room = room.checked_sub(known.len())?;
        known.iter_mut().for_each(|own| own.push(BTreeSet::new()));
        for group in &groups {
            let is_needed = |&&head: &&u32| {
                contexts[head as usize].is_some_and(|own| own.events + length <= max_length)
            };
            let mut grew = true;
            while std::mem::take(&mut grew) && !limits.reached() {
                for &head in group.members.iter().filter(is_needed) {
                    for body in grammar.bodies(head) {
                        for sentence in join(grammar, &known, body, length, &mut room)? {
                            grew |= known[head as usize][length].insert(sentence) && group.is_cycle;
                        }
                    }
                }
            }
        }
        limits.check().ok()?;
    }
    Some(known.swap_remove(0).into_iter().flatten().collect())
}

/// The sentences of `body` with exactly `length` events, from the `known` ones of its symbols.
fn join(
    grammar: &Grammar,
    known: &[Vec<BTreeSet<Vec<u32>>>],
    body: &[Symbol],
    length: usize,
    room: &mut usize,
) -> Option<BTreeSet<Vec<u32>>> {
    let mut prefixes = BTreeSet::from([Vec::new()]);
    for (position, &symbol) in body.iter().enumerate() {
        let (rest, mut longer) = (&body[position + 1..], BTreeSet::new());
        for prefix in prefixes {
            let Some(most) = length.checked_sub(prefix.len() + grammar.least(rest)) else {
                continue;
            };
            let only_events = rest.iter().all(|symbol| matches!(symbol, Symbol::Event(_)));
            let (event, parts) = match symbol {
                Symbol::Event(event) => (Some(vec![event]), &[][..]),
                Symbol::Nonterminal(own) => {
                    (None, &known[own as usize][if only_events { most } else { 0 }..=most])
                }
            };
            for part in event.iter().chain(parts.iter().flatten()) {
                *room = room.checked_sub(8 + prefix.len() + part.len())?;
                longer.insert([&prefix[..], part].concat());
            }
        }
        prefixes = longer;
    }
    prefixes.retain(|sentence| sentence.len() == length);
    Some(prefixes)
}

/// The smallest way from the start to a nonterminal: the events around it, and its last use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Context {
    events: usize,
    used_in: Option<(usize, usize)>,
}

fn contexts(grammar: &Grammar) -> Vec<Option<Context>> {
    let mut contexts = vec![None; grammar.names.len()];
    let mut heap = BinaryHeap::from([Reverse((Context { events: 0, used_in: None }, 0))]);
    while let Some(Reverse((context, head))) = heap.pop() {
        if contexts[head].is_some() {
            continue;
        }
        contexts[head] = Some(context);
        for &production in &grammar.rules[head] {
            let body = &grammar.productions[production].body;
            for (position, &symbol) in body.iter().enumerate() {
                let Symbol::Nonterminal(inner) = symbol else { continue };
                let events = context.events + grammar.least(body) - grammar.least(&[symbol]);
                heap.push(Reverse((
                    Context { events, used_in: Some((production, position)) },
                    inner as usize,
                )));
            }
        }
    }
    contexts
}

/// A few short sentences that together use every production, with each value of its parameters.
pub fn production_cover(spec: &Spec, limits: &Limits) -> Result<Vec<Derivation>, Stop> {
    let (grammar, contexts) = (&spec.grammar, contexts(&spec.grammar));
    let (mut derivations, mut room) = (Vec::new(), MAX_EVENTS);
    for production in 0..grammar.productions.len() {
        let (sentence, used) = derive(grammar, &contexts, production);
        room = room
            .checked_sub(sentence.len() + used.len())
            .ok_or_else(|| too_many("narrow the parameters' types"))?;
        derivations.push((sentence, used));
    }
    let columns =
        derivations.iter().map(|(sentence, used)| (1 + sentence.len() as Cost, used.clone()));
    let instance =
        Instance::new(derivations.len() as u32, columns).expect("each production has a derivation");
    let name = |&symbol: &Symbol| spec.show_symbol(symbol);
    let show = |&production: &u32| {
        let Production { head, body } = &grammar.productions[production as usize];
        let body = if body.is_empty() {
            "empty".to_owned()
        } else {
            Vec::from_iter(body.iter().map(name)).join(" ")
        };
        format!("{} -> {body}", grammar.names[*head as usize])
    };
    let chosen = solve(&instance, Algorithm::Exact, limits)
        .columns
        .into_iter()
        .map(|own| &derivations[own as usize]);
    Ok(chosen
        .map(|(sentence, used)| Derivation {
            sentence: spec.show_sentence(sentence),
            productions: used.iter().map(show).collect(),
        })
        .collect())
}

/// A shortest sentence that uses `production`, and its leftmost derivation.
fn derive(
    grammar: &Grammar,
    contexts: &[Option<Context>],
    production: usize,
) -> (Vec<u32>, Vec<u32>) {
    // The productions from that one up to the start, each with the position of the one before.
    let above =
        |&(own, _): &(usize, usize)| contexts[grammar.productions[own].head as usize]?.used_in;
    let mut spine: Vec<(usize, usize)> =
        std::iter::successors(Some((production, usize::MAX)), above).collect();
    let (mut sentence, mut used, mut pending) =
        (Vec::new(), Vec::new(), vec![(Symbol::Nonterminal(0), true)]);
    while let Some((symbol, is_on_spine)) = pending.pop() {
        match symbol {
            Symbol::Event(event) => sentence.push(event),
            Symbol::Nonterminal(own) => {
                let shortest = (grammar.shortest_of(own).production, usize::MAX);
                let (production, next) = spine.pop_if(|_| is_on_spine).unwrap_or(shortest);
                let body = grammar.productions[production].body.iter().enumerate().rev();
                pending.extend(body.map(|(position, &symbol)| (symbol, position == next)));
                used.push(production as u32);
            }
        }
    }
    (sentence, used)
}
