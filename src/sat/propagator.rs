//! Unit propagation with two watched literals, and a trail to undo it.

use varisat::Lit;

use super::cnf::Cnf;

#[derive(Clone, Debug)]
pub struct Propagator {
    /// These lists and `truth` are indexed by a literal's code.
    truth: Vec<bool>,
    implied: Vec<Vec<Lit>>,
    /// A clause comes with another of its literals: while that holds, the clause is not read.
    watchers: Vec<Vec<(u32, Lit)>>,
    holders: Vec<Vec<u32>>,
    /// The clauses of three or more literals. The first two are watched.
    clauses: Vec<Vec<Lit>>,
    trail: Vec<Lit>,
}

impl Propagator {
    /// `None` if the unit clauses alone lead to a conflict.
    pub fn new(cnf: &Cnf) -> Option<Self> {
        let literals = 2 * cnf.variables;
        let mut this = Self {
            truth: vec![false; literals],
            implied: vec![Vec::new(); literals],
            watchers: vec![Vec::new(); literals],
            holders: vec![Vec::new(); literals],
            clauses: Vec::new(),
            trail: Vec::new(),
        };
        for clause in cnf.clauses.iter().filter(|clause| clause.len() > 1) {
            if let [a, b] = clause[..] {
                this.implied[(!a).code()].push(b);
                this.implied[(!b).code()].push(a);
            } else {
                let index = this.clauses.len() as u32;
                clause.iter().for_each(|literal| this.holders[literal.code()].push(index));
                this.watchers[clause[0].code()].push((index, clause[1]));
                this.watchers[clause[1].code()].push((index, clause[0]));
                this.clauses.push(clause.clone());
            }
        }
        let mut short = cnf.clauses.iter().filter(|clause| clause.len() <= 1);
        short.all(|clause| clause.first().is_some_and(|&unit| this.assume(unit))).then_some(this)
    }

    #[inline]
    pub fn holds(&self, literal: Lit) -> bool {
        self.truth[literal.code()]
    }

    #[inline]
    pub fn is_open(&self, literal: Lit) -> bool {
        !self.holds(literal) && !self.holds(!literal)
    }

    /// The true literals, in the order in which they became so.
    pub fn trail(&self) -> &[Lit] {
        &self.trail
    }

    /// What clauses of two literals make of `literal`.
    #[inline]
    pub fn implied_by(&self, literal: Lit) -> &[Lit] {
        &self.implied[literal.code()]
    }

    /// The longer clauses that hold `literal`.
    #[inline]
    pub fn holders(&self, literal: Lit) -> &[u32] {
        &self.holders[literal.code()]
    }

    #[inline]
    pub fn clause(&self, index: u32) -> &[Lit] {
        &self.clauses[index as usize]
    }

    /// Shortens the trail to `length`.
    pub fn undo(&mut self, length: usize) {
        self.trail.drain(length..).for_each(|literal| self.truth[literal.code()] = false);
    }

    /// Makes `literal` true, with all that follows. On a conflict, changes nothing and is false.
    pub fn assume(&mut self, literal: Lit) -> bool {
        let start = self.trail.len();
        let (mut next, mut consistent) =
            (start, enqueue(&mut self.truth, &mut self.trail, literal));
        while consistent && let Some(&literal) = self.trail.get(next) {
            next += 1;
            let (truth, trail) = (&mut self.truth, &mut self.trail);
            consistent =
                self.implied[literal.code()].iter().all(|&other| enqueue(truth, trail, other))
                    && (self.watchers[(!literal).code()].is_empty() || self.rewatch(!literal));
        }
        if !consistent {
            self.undo(start);
        }
        consistent
    }

    /// Assumes all of `literals`, or on a conflict none.
    pub fn assume_all(&mut self, literals: &[Lit]) -> bool {
        let start = self.trail.len();
        let consistent = literals.iter().all(|&literal| self.assume(literal));
        if !consistent {
            self.undo(start);
        }
        consistent
    }

    fn rewatch(&mut self, falsified: Lit) -> bool {
        let mut watchers = std::mem::take(&mut self.watchers[falsified.code()]);
        let mut consistent = true;
        watchers.retain_mut(|(index, partner)| {
            if self.truth[partner.code()] || !consistent {
                return true;
            }
            let clause = &mut self.clauses[*index as usize];
            if clause[0] == falsified {
                clause.swap(0, 1);
            }
            *partner = clause[0];
            let is_possible = |&other: &usize| !self.truth[(!clause[other]).code()];
            if self.truth[partner.code()] {
                true
            } else if let Some(other) = (2..clause.len()).find(is_possible) {
                clause.swap(1, other);
                self.watchers[clause[1].code()].push((*index, *partner));
                false
            } else {
                consistent = enqueue(&mut self.truth, &mut self.trail, *partner);
                true
            }
        });
        self.watchers[falsified.code()] = watchers;
        consistent
    }
}

/// False if `literal` is false already.
#[inline]
fn enqueue(truth: &mut [bool], trail: &mut Vec<Lit>, literal: Lit) -> bool {
    if truth[literal.code()] {
        return true;
    } else if truth[(!literal).code()] {
        return false;
    }
    truth[literal.code()] = true;
    trail.push(literal);
    true
}
