//! What remains of a sentence, as the states of an automaton with calls.
//!
//! A nonterminal is written out in place wherever that gives few forms: always at the end of a
//! form, and elsewhere unless it recurs inside itself or is very large. The others are called.

use std::rc::Rc;

use indexmap::IndexSet;

use super::grammar::{Grammar, Symbol};

/// The form after a called nonterminal's last symbol, and that after a sentence's.
pub const RETURN: u32 = 0;
pub const END: u32 = 1;

/// A nonterminal that would add more forms than this is called.
const MAX_WRITTEN_OUT: usize = 2000;

/// What a form can start with.
#[derive(Default)]
pub struct Moves {
    pub events: Vec<Move>,
    pub calls: Vec<Move>,
    /// `RETURN` or `END`, if the form can be empty.
    pub bottom: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Move {
    /// An event or a nonterminal.
    pub first: u32,
    pub rest: u32,
    /// By how much it lengthens the shortest sentence.
    pub delay: usize,
}

pub struct Forms<'a> {
    grammar: &'a Grammar,
    is_called: Vec<bool>,
    /// Each form's first symbol and rest, from number 2 on.
    forms: IndexSet<(Symbol, u32), foldhash::fast::RandomState>,
    least: Vec<usize>,
    moves: Vec<Option<Rc<Moves>>>,
}

impl<'a> Forms<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        let count = grammar.names.len();
        let (mut is_called, mut sizes) = (vec![false; count], vec![None; count]);
        for group in grammar.groups(|_, _| true) {
            let mut size: usize = 0;
            for body in group.members.iter().flat_map(|&member| grammar.bodies(member)) {
                for (position, symbol) in body.iter().enumerate() {
                    let is_last = position + 1 == body.len();
                    let inner = match *symbol {
                        Symbol::Event(_) => 0,
                        Symbol::Nonterminal(inner) if is_called[inner as usize] => 0,
                        // Only the members of this group have no size yet.
                        Symbol::Nonterminal(inner) => {
                            sizes[inner as usize].unwrap_or(if is_last { 0 } else { usize::MAX })
                        }
                    };
                    size = size.saturating_add(inner).saturating_add(usize::from(!is_last));
                }
            }
            for member in group.members {
                (sizes[member as usize], is_called[member as usize]) =
                    (Some(size), size > MAX_WRITTEN_OUT);
            }
        }
        Self {
            grammar,
            is_called,
            forms: IndexSet::default(),
            least: vec![0; 2],
            moves: vec![None; 2],
        }
    }

    pub fn push(&mut self, first: Symbol, rest: u32) -> u32 {
        let (position, is_new) = self.forms.insert_full((first, rest));
        if is_new {
            self.least.push(self.grammar.least(&[first]) + self.least[rest as usize]);
            self.moves.push(None);
        }
        position as u32 + 2
    }

    fn split(&self, form: u32) -> Option<(Symbol, u32)> {
        form.checked_sub(2).map(|position| self.forms[position as usize])
    }

    pub fn symbols(&self, form: u32) -> impl Iterator<Item = Symbol> {
        std::iter::successors(self.split(form), |&(_, rest)| self.split(rest))
            .map(|(first, _)| first)
    }

    #[inline]
    pub fn moves(&mut self, form: u32) -> Rc<Moves> {
        if let Some(known) = &self.moves[form as usize] {
            return known.clone();
        }
        let moves = Rc::new(self.find_moves(form));
        self.moves[form as usize].insert(moves).clone()
    }

    fn find_moves(&mut self, form: u32) -> Moves {
        let (mut moves, mut seen, mut pending) =
            (Moves::default(), foldhash::HashSet::default(), vec![form]);
        while let Some(own) = pending.pop() {
            let delay = self.least[own as usize] - self.least[form as usize];
            match self.split(own) {
                _ if !seen.insert(own) => {}
                None => moves.bottom = Some(own),
                Some((Symbol::Event(first), rest)) => {
                    moves.events.push(Move { first, rest, delay })
                }
                Some((Symbol::Nonterminal(first), rest))
                    if rest != RETURN && self.is_called[first as usize] =>
                {
                    moves.calls.push(Move { first, rest, delay });
                }
                Some((Symbol::Nonterminal(first), rest)) => {
                    for body in self.grammar.bodies(first).rev() {
                        pending
                            .push(body.iter().rfold(rest, |rest, &symbol| self.push(symbol, rest)));
                    }
                }
            }
        }
        moves
    }
}
