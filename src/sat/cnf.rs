//! Clauses, and values for all their variables.

use varisat::Lit;

/// A conjunction of clauses. None repeats a variable.
#[derive(Clone, Debug, Default)]
pub struct Cnf {
    pub variables: usize,
    pub clauses: Vec<Vec<Lit>>,
}

impl Cnf {
    pub fn new_variable(&mut self) -> Lit {
        self.variables += 1;
        Lit::from_index(self.variables - 1, true)
    }

    pub fn add(&mut self, mut clause: Vec<Lit>) {
        clause.sort_unstable();
        clause.dedup();
        if !clause.windows(2).any(|pair| pair[0] == !pair[1]) {
            self.clauses.push(clause);
        }
    }
}

/// A value for every variable, as the set of the true literals' codes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Assignment {
    pub words: Vec<u64>,
}

impl Assignment {
    pub fn all_false(variables: usize) -> Self {
        const NEGATIVE_LITERALS: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        Self { words: vec![NEGATIVE_LITERALS; variables.div_ceil(32)] }
    }

    #[inline]
    pub fn holds(&self, literal: Lit) -> bool {
        self.words[literal.code() / 64] >> (literal.code() % 64) & 1 == 1
    }

    /// The literal of `variable` that is true.
    #[inline]
    pub fn literal(&self, variable: usize) -> Lit {
        Lit::from_index(variable, self.holds(Lit::from_index(variable, true)))
    }

    /// Gives the variable of each of `literals` its other value.
    #[inline]
    pub fn flip(&mut self, literals: &[Lit]) {
        literals.iter().for_each(|literal| {
            self.words[literal.index() / 32] ^= 3 << (literal.index() % 32 * 2)
        });
    }
}
