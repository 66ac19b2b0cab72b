//! A context-free grammar whose parameters have values, and its shortest derivations.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexSet;
use petgraph::graph::DiGraph;

use super::spec::Event;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Event(u32),
    Nonterminal(u32),
}

#[derive(Clone, Debug)]
pub struct Production {
    pub head: u32,
    pub body: Vec<Symbol>,
}

/// The smallest derivation of a nonterminal: by its events, and then by its productions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shortest {
    pub length: usize,
    pub size: usize,
    pub production: usize,
}

/// Nonterminal 0 is the start.
#[derive(Clone, Debug, Default)]
pub struct Grammar {
    pub events: IndexSet<Event>,
    pub names: Vec<String>,
    /// Only those that some sentence uses.
    pub productions: Vec<Production>,
    /// For each nonterminal, its productions.
    pub rules: Vec<Vec<usize>>,
    /// `None` for a nonterminal that derives nothing.
    pub shortest: Vec<Option<Shortest>>,
}

impl Grammar {
    pub fn new(
        events: IndexSet<Event>,
        names: Vec<String>,
        mut productions: Vec<Production>,
    ) -> Self {
        let shortest = shortest(names.len(), &productions);
        productions.retain(|own| own.nonterminals().all(|inner| shortest[inner].is_some()));
        let mut is_used = vec![false; names.len()];
        let (rules, mut pending) = (rules(names.len(), &productions), vec![0]);
        while let Some(head) = pending.pop() {
            if !std::mem::replace(&mut is_used[head], true) {
                pending.extend(rules[head].iter().flat_map(|&own| productions[own].nonterminals()));
            }
        }
        productions.retain(|own| is_used[own.head as usize]);
        let useful = self::shortest(names.len(), &productions);
        // The numbers of the productions have changed, but what is unused may still derive something.
        let shortest =
            useful.into_iter().zip(shortest).map(|(useful, any)| useful.or(any)).collect();
        Self { events, rules: self::rules(names.len(), &productions), names, productions, shortest }
    }

    pub fn bodies(&self, nonterminal: u32) -> impl DoubleEndedIterator<Item = &[Symbol]> {
        self.rules[nonterminal as usize]
            .iter()
            .map(|&production| &self.productions[production].body[..])
    }

    /// The fewest events that `symbols` derive.
    pub fn least(&self, symbols: &[Symbol]) -> usize {
        let length = |symbol: &Symbol| match *symbol {
            Symbol::Event(_) => 1,
            Symbol::Nonterminal(own) => self.shortest_of(own).length,
        };
        symbols.iter().map(length).sum()
    }

    pub fn shortest_of(&self, nonterminal: u32) -> Shortest {
        self.shortest[nonterminal as usize].expect("every nonterminal in use derives something")
    }

    /// Appends a shortest sentence of `symbol`.
    pub fn complete(&self, symbol: Symbol, sentence: &mut Vec<u32>) {
        let mut pending = vec![symbol];
        while let Some(symbol) = pending.pop() {
            match symbol {
                Symbol::Event(event) => sentence.push(event),
                Symbol::Nonterminal(own) => {
                    pending.extend(
                        self.productions[self.shortest_of(own).production].body.iter().rev(),
                    );
                }
            }
        }
    }

    /// Groups of nonterminals that lead to each other by the uses that `counts` accepts, given the
    /// body and the position. Each group comes after those that it leads to.
    pub fn groups(&self, counts: impl Fn(&[Symbol], usize) -> bool) -> Vec<Group> {
        let mut graph = DiGraph::<(), ()>::new();
        self.names.iter().for_each(|_| _ = graph.add_node(()));
        for Production { head, body } in &self.productions {
            for (position, symbol) in body.iter().enumerate() {
                if let Symbol::Nonterminal(inner) = *symbol
                    && counts(body, position)
                {
                    graph.add_edge((*head).into(), inner.into(), ());
                }
            }
        }
        let group = |nodes: Vec<petgraph::graph::NodeIndex>| Group {
            is_cycle: nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]),
            members: nodes.iter().map(|node| node.index() as u32).collect(),
        };
        petgraph::algo::kosaraju_scc(&graph).into_iter().map(group).collect()
    }

    /// Whether a nonterminal derives itself, so that some sentence has endless derivations.
    pub fn is_cyclic(&self) -> bool {
        self.unit_groups().iter().any(|group| group.is_cycle)
    }

    /// The groups by those uses beside which the rest of the body can be empty.
    pub fn unit_groups(&self) -> Vec<Group> {
        self.groups(|body, position| self.least(body) == self.least(&body[position..=position]))
    }
}

pub struct Group {
    pub members: Vec<u32>,
    pub is_cycle: bool,
}

impl Production {
    pub fn nonterminals(&self) -> impl Iterator<Item = usize> {
        self.body.iter().filter_map(|symbol| match symbol {
            Symbol::Nonterminal(own) => Some(*own as usize),
            Symbol::Event(_) => None,
        })
    }
}

fn rules(count: usize, productions: &[Production]) -> Vec<Vec<usize>> {
    let mut rules = vec![Vec::new(); count];
    productions.iter().enumerate().for_each(|(number, own)| rules[own.head as usize].push(number));
    rules
}

/// Source: Knuth, "A generalization of Dijkstra's algorithm" (1977).
fn shortest(count: usize, productions: &[Production]) -> Vec<Option<Shortest>> {
    let (mut users, mut partial, mut heap) =
        (vec![Vec::new(); count], Vec::new(), BinaryHeap::new());
    for (production, own) in productions.iter().enumerate() {
        own.nonterminals().for_each(|inner| users[inner].push(production));
        let open = own.nonterminals().count();
        partial.push((open, Shortest { length: own.body.len() - open, size: 1, production }));
        heap.extend((open == 0).then_some(Reverse(partial[production].1)));
    }
    let mut best = vec![None; count];
    while let Some(Reverse(found)) = heap.pop() {
        let head = productions[found.production].head as usize;
        best[head].get_or_insert(found);
        for user in std::mem::take(&mut users[head]) {
            let (open, sum) = &mut partial[user];
            (sum.length, sum.size) =
                (sum.length.saturating_add(found.length), sum.size.saturating_add(found.size));
            *open -= 1;
            heap.extend((*open == 0).then_some(Reverse(*sum)));
        }
    }
    best
}
