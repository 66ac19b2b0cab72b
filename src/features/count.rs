//! Counts products exactly, by search with component caching.
//!
//! After each decision the open variables fall into components that share no clause, whose counts
//! multiply. A component is remembered by its variables and its shortened clauses, in full, so no
//! hash collision can change a count. Source: Thurley, "sharpSAT" (2006).

use foldhash::HashMap;
use num_bigint::BigUint;

use super::elimination;
use super::model::FeatureModel;
use crate::sat::{Lit, Oracle, Propagator};
use crate::{Limits, OutOfTime};

/// The cache is emptied when it holds this many bytes.
const MAX_CACHE_BYTES: usize = 2 << 30;

/// The search recurses once for each decision.
const STACK_PER_VARIABLE: usize = 2048;

/// The number of products of `model`. Abstract features count.
pub fn count(model: &FeatureModel, limits: &Limits) -> Result<BigUint, OutOfTime> {
    let Some((mut oracle, product)) = Oracle::new(&model.cnf, limits)? else {
        return Ok(BigUint::ZERO);
    };
    let variables = model.cnf.variables;
    oracle.backbone(&product, variables, limits)?;
    let mut counter = Counter {
        propagator: oracle.propagator,
        positions: vec![0; variables],
        cache: HashMap::default(),
        cache_bytes: 0,
        seen_variables: vec![0; variables],
        seen_clauses: vec![0; model.cnf.clauses.len()],
        stamp: 0,
        limits,
    };
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size((1 << 20) + STACK_PER_VARIABLE * variables);
        let handle =
            thread.spawn_scoped(scope, || counter.count_all()).expect("a thread can be started");
        handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

struct Component {
    /// The variables and then the shortened clauses, each in ascending order.
    key: Vec<u32>,
    variables: usize,
}

struct Counter<'a> {
    propagator: Propagator,
    positions: Vec<u32>,
    cache: HashMap<(Box<[u32]>, usize), BigUint>,
    cache_bytes: usize,
    seen_variables: Vec<u64>,
    seen_clauses: Vec<u64>,
    stamp: u64,
    limits: &'a Limits,
}

fn literals(variable: u32) -> [Lit; 2] {
    [true, false].map(|polarity| Lit::from_index(variable as usize, polarity))
}

impl Counter<'_> {
    fn count_all(&mut self) -> Result<BigUint, OutOfTime> {
        let all: Vec<u32> = (0..self.positions.len() as u32).collect();
        let (components, _) = self.split(&all);
        for component in &components {
            self.order(&component.key[..component.variables])?;
        }
        self.count_open(&all)
    }

    fn order(&mut self, variables: &[u32]) -> Result<(), OutOfTime> {
        let propagator = &self.propagator;
        let vertex = |literal: &Lit| variables.binary_search(&(literal.index() as u32)).ok();
        let mut cliques = Vec::new();
        for (own, literal) in variables
            .iter()
            .enumerate()
            .flat_map(|(own, &variable)| literals(variable).map(|literal| (own, literal)))
        {
            cliques.extend(
                propagator
                    .implied_by(literal)
                    .iter()
                    .filter_map(vertex)
                    .filter(|&other| other < own)
                    .map(|other| vec![own, other]),
            );
            for clause in propagator.holders(literal).iter().map(|&index| propagator.clause(index))
            {
                if clause.iter().find_map(vertex) == Some(own)
                    && !clause.iter().any(|&literal| propagator.holds(literal))
                {
                    cliques.push(clause.iter().filter_map(vertex).collect());
                }
            }
        }
        for (&variable, position) in
            variables.iter().zip(elimination::positions(variables.len(), &cliques, self.limits)?)
        {
            self.positions[variable as usize] = position;
        }
        Ok(())
    }

    /// The count over those of `variables` that are still open.
    fn count_open(&mut self, variables: &[u32]) -> Result<BigUint, OutOfTime> {
        let (components, free) = self.split(variables);
        let mut product = BigUint::from(1u8);
        for component in components {
            product *= self.count_component(component)?;
            if product == BigUint::ZERO {
                break;
            }
        }
        Ok(product << free)
    }

    fn count_component(&mut self, component: Component) -> Result<BigUint, OutOfTime> {
        let key = (component.key.into_boxed_slice(), component.variables);
        if let Some(count) = self.cache.get(&key) {
            return Ok(count.clone());
        }
        self.limits.check()?;
        let variables = &key.0[..key.1];
        let decided =
            variables.iter().copied().max_by_key(|&variable| self.positions[variable as usize]);
        let mut total = BigUint::ZERO;
        for literal in decided.into_iter().flat_map(literals) {
            let length = self.propagator.trail().len();
            if self.propagator.assume(literal) {
                total += self.count_open(variables)?;
                self.propagator.undo(length);
            }
        }
        self.cache_bytes += 4 * key.0.len() + total.bits() as usize / 8 + 100;
        if self.cache_bytes > MAX_CACHE_BYTES {
            self.cache.clear();
            self.cache_bytes = 0;
        }
        self.cache.insert(key, total.clone());
        Ok(total)
    }

    /// The components of the open `variables`, and how many are in no open clause.
    fn split(&mut self, variables: &[u32]) -> (Vec<Component>, usize) {
        self.stamp += 1;
        let Self { propagator, seen_variables, seen_clauses, stamp, .. } = self;
        let mut is_new = |literal: &Lit| {
            propagator.is_open(*literal)
                && std::mem::replace(&mut seen_variables[literal.index()], *stamp) != *stamp
        };
        let (mut components, mut free) = (Vec::new(), 0);
        let (mut members, mut shortened) = (Vec::new(), Vec::new());
        for &first in variables {
            if !is_new(&literals(first)[0]) {
                continue;
            }
            members.clear();
            members.push(first);
            let mut next = 0;
            while let Some(&variable) = members.get(next) {
                next += 1;
                for literal in literals(variable) {
                    let mut reach = |others: &[Lit]| {
                        members.extend(
                            others
                                .iter()
                                .filter(|other| is_new(other))
                                .map(|other| other.index() as u32),
                        )
                    };
                    reach(propagator.implied_by(literal));
                    for &index in propagator.holders(literal) {
                        if std::mem::replace(&mut seen_clauses[index as usize], *stamp) == *stamp {
                            continue;
                        }
                        let clause = propagator.clause(index);
                        if !clause.iter().any(|&other| propagator.holds(other)) {
                            reach(clause);
                            if clause.iter().any(|&other| propagator.holds(!other)) {
                                shortened.push(index);
                            }
                        }
                    }
                }
            }
            if members.len() == 1 {
                free += 1;
            } else {
                members.sort_unstable();
                shortened.sort_unstable();
                components.push(Component {
                    key: [&members[..], &shortened].concat(),
                    variables: members.len(),
                });
                shortened.clear();
            }
        }
        (components, free)
    }
}
