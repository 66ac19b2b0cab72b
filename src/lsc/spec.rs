//! Objects, messages, charts and the grammar, and how their parts are shown.

use std::path::PathBuf;

use super::chart::Chart;
use super::grammar::{Grammar, Symbol};
use crate::expr::{Declarations, Domain};
use crate::names::Names;

/// A kind of message: who sends what to whom.
#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub sender: u32,
    pub receiver: u32,
    pub name: String,
    pub parameters: Vec<Domain>,
    pub is_external: bool,
}

/// A message with values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Event {
    pub message: usize,
    pub values: Vec<i64>,
}

/// The content of an `.lsc` file.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub(crate) file: PathBuf,
    pub(crate) objects: Names,
    pub(crate) variables: Declarations,
    pub(crate) messages: Vec<Message>,
    pub(crate) charts: Vec<Chart>,
    /// For each message, the charts and their elements that it can start.
    pub(crate) triggers: Vec<Vec<(usize, usize)>>,
    pub(crate) grammar: Grammar,
}

impl Spec {
    /// Such as `order(0)`.
    pub(crate) fn show_call(&self, name: &str, values: &[i64], domains: &[Domain]) -> String {
        let values: Vec<String> = values
            .iter()
            .zip(domains)
            .map(|(&value, domain)| self.variables.show(value, domain))
            .collect();
        if values.is_empty() { name.to_owned() } else { format!("{name}({})", values.join(",")) }
    }

    pub(crate) fn show_event(&self, event: &Event) -> String {
        let Message { name, parameters, .. } = &self.messages[event.message];
        self.show_call(name, &event.values, parameters)
    }

    /// An event as it is written, or the name of a nonterminal.
    pub(super) fn show_symbol(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Event(event) => self.show_event(&self.grammar.events[event as usize]),
            Symbol::Nonterminal(own) => self.grammar.names[own as usize].clone(),
        }
    }

    /// Events of the grammar, by their numbers.
    pub(super) fn show_sentence(&self, events: &[u32]) -> Vec<String> {
        events.iter().map(|&event| self.show_event(&self.grammar.events[event as usize])).collect()
    }
}
