//! Turns formulas and cardinalities into clauses, in linear size.
//!
//! Small disjunctions are multiplied out; larger parts get a helper variable. Every helper is
//! defined in both directions, so each assignment of the original variables extends in exactly
//! one way, found by unit propagation, and counts are unchanged.

use varisat::Lit;

use super::cnf::Cnf;
use crate::expr::{Formula, Term};

/// Multiplying out may write this many literals.
const MAX_PRODUCT: usize = 64;

/// Up to this many literals, "at most one" is a clause for each pair.
const MAX_PAIRWISE: usize = 24;

type Clauses = Vec<Vec<Lit>>;

/// A part of a formula: these clauses, or their negation.
struct Value {
    clauses: Clauses,
    negated: bool,
}

impl Cnf {
    /// Clauses that say `formula`. Only the definitions of their helpers are added here.
    pub fn encode(&mut self, formula: &Formula) -> Clauses {
        let mut stack: Vec<Value> = Vec::new();
        for &term in &formula.terms {
            let mut operands = stack.split_off(stack.len() - term.arity());
            if let Term::Not | Term::Implies = term {
                operands[0].negated ^= true;
            }
            let clauses = match term {
                Term::Not => {
                    stack.append(&mut operands);
                    continue;
                }
                Term::Variable(variable) => vec![vec![Lit::from_index(variable as usize, true)]],
                Term::And(_) => operands
                    .into_iter()
                    .fold(Vec::new(), |all, operand| joined(all, self.clauses_of(operand))),
                Term::Or(_) | Term::Implies => {
                    operands.into_iter().fold(vec![Vec::new()], |any, operand| {
                        let operand = self.clauses_of(operand);
                        self.either(any, operand)
                    })
                }
                Term::Iff | Term::AtMostOne(_) => {
                    let literals: Vec<Lit> =
                        operands.into_iter().map(|operand| self.literal_of(operand)).collect();
                    match literals[..] {
                        [a, b] if term == Term::Iff => vec![vec![!a, b], vec![a, !b]],
                        _ => self.at_most(&literals, 1),
                    }
                }
            };
            stack.push(Value { clauses, negated: false });
        }
        stack.pop().map(|value| self.clauses_of(value)).unwrap_or_default()
    }

    /// Literals that all hold exactly where `formula` does.
    pub fn encode_as_cube(&mut self, formula: &Formula) -> Vec<Lit> {
        self.encode(formula).into_iter().map(|clause| self.any_of(clause)).collect()
    }

    /// Clauses that say that at most `count` of `literals` hold.
    pub fn at_most(&mut self, literals: &[Lit], count: usize) -> Clauses {
        match count {
            _ if count >= literals.len() => Vec::new(),
            0 => literals.iter().map(|&literal| vec![!literal]).collect(),
            _ if count + 1 == literals.len() => vec![negated(literals)],
            1 if literals.len() <= MAX_PAIRWISE => (0..literals.len())
                .flat_map(|a| (0..a).map(move |b| vec![!literals[a], !literals[b]]))
                .collect(),
            _ if 2 * count > literals.len() => {
                vec![vec![self.counter(&negated(literals), literals.len() - count).0]]
            }
            _ => self.counter(literals, count).1,
        }
    }

    /// Clauses that say that at least `count` of `literals` hold.
    pub fn at_least(&mut self, literals: &[Lit], count: usize) -> Clauses {
        literals
            .len()
            .checked_sub(count)
            .map_or(vec![Vec::new()], |rest| self.at_most(&negated(literals), rest))
    }

    /// Sinz's sequential counter up to `count`, which is from 1 to the number of `literals`:
    /// a literal for "at least so many hold", and clauses for "no more do".
    fn counter(&mut self, literals: &[Lit], count: usize) -> (Lit, Clauses) {
        let (mut reached, mut no_more): (Vec<Lit>, Clauses) = Default::default();
        for &literal in literals {
            no_more.extend(reached.get(count - 1).map(|&full| vec![!full, !literal]));
            let next = (0..count.min(reached.len() + 1)).map(|level| {
                let now = level
                    .checked_sub(1)
                    .map_or(literal, |below| !self.any_of(vec![!literal, !reached[below]]));
                reached.get(level).map_or(now, |&before| self.any_of(vec![before, now]))
            });
            reached = next.collect();
        }
        (reached[count - 1], no_more)
    }

    /// A literal that is equivalent to `clause`.
    fn any_of(&mut self, mut clause: Vec<Lit>) -> Lit {
        if let [only] = clause[..] {
            return only;
        }
        let helper = self.new_variable();
        clause.iter().for_each(|&literal| self.add(vec![!literal, helper]));
        clause.push(!helper);
        self.add(clause);
        helper
    }

    fn literal_of(&mut self, value: Value) -> Lit {
        let failures = value.clauses.into_iter().map(|clause| !self.any_of(clause)).collect();
        let fails = self.any_of(failures);
        if value.negated { fails } else { !fails }
    }

    fn clauses_of(&mut self, value: Value) -> Clauses {
        match &value.clauses[..] {
            _ if !value.negated => value.clauses,
            [clause] if clause.len() <= MAX_PRODUCT => {
                clause.iter().map(|&literal| vec![!literal]).collect()
            }
            // Negating long lists again and again, level by level, would be quadratic.
            clauses if clauses.len() > MAX_PRODUCT || clauses.len() == 1 => {
                vec![vec![self.literal_of(value)]]
            }
            _ => vec![value.clauses.into_iter().map(|clause| !self.any_of(clause)).collect()],
        }
    }

    fn either(&mut self, mut a: Clauses, mut b: Clauses) -> Clauses {
        let size = |clauses: &Clauses| clauses.iter().map(Vec::len).sum::<usize>();
        if a.len() == 1 && b.len() == 1 {
            return vec![joined(a.remove(0), b.remove(0))];
        } else if size(&a) * b.len() + size(&b) * a.len() <= MAX_PRODUCT {
            return a.iter().flat_map(|a| b.iter().map(move |b| [&a[..], b].concat())).collect();
        }
        let (fewer, more) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        let helper = vec![vec![self.literal_of(Value { clauses: more, negated: false })]];
        self.either(fewer, helper)
    }
}

fn negated(literals: &[Lit]) -> Vec<Lit> {
    literals.iter().map(|&literal| !literal).collect()
}

/// Both lists, moving only the shorter.
fn joined<T>(a: Vec<T>, b: Vec<T>) -> Vec<T> {
    let (mut longer, shorter) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    longer.extend(shorter);
    longer
}
