//! The products, as a machine sees them.
//!
//! A path runs where all its conditions hold, so a product matters only by the set of conditions
//! that hold on it, its *profile*. A larger profile runs every path that a smaller one does. A set
//! of conditions is *closed* if it has each condition that follows from it on the products.

use std::time::Duration;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use indexmap::IndexSet;

use crate::error::{Place, Result};
use crate::features::ProductTable;
use crate::machine::{Machine, NONE};
use crate::sat::{Oracle, Query};
use crate::suite::{Coverage, Line, Products, Scope, Space};
use crate::{Limits, OutOfTime};

/// What a valid suite needs gets this long, even when the search has used all its time.
pub const GRACE: Duration = Duration::from_secs(60);

pub type Conditions = FixedBitSet;

/// Distinct sets of conditions. Elsewhere a set is its number here.
pub type ConditionSets = IndexSet<Conditions, foldhash::fast::RandomState>;

pub struct Variants {
    pub sets: ConditionSets,
    /// The closed set that holds on every product.
    pub everywhere: u32,
    /// The products, if they are listed, and each one's profile. Without features there is one.
    pub table: Option<ProductTable>,
    pub profile_of: Vec<u32>,
    /// The listed profiles are the first sets, this many.
    listed: usize,
    unlisted: Option<(Oracle, Line)>,
    width: usize,
    closures: HashMap<(u32, u32), Option<u32>>,
    witnesses: HashMap<(u32, Vec<u32>), Option<u32>>,
    limits: Limits,
}

impl Variants {
    /// The conditions are the machine's and then `more`, which differ from them and each other.
    pub fn new(
        machine: &Machine,
        more: &[(&str, Place)],
        products: Products,
        limits: &Limits,
    ) -> Result<Self, crate::Stop> {
        let mut coverage = Coverage::default();
        for transition in machine.transitions() {
            let scope = machine.condition(transition).map(Scope::when);
            scope.map(|scope| coverage.scope(scope, || machine.place(transition)));
        }
        for (condition, place) in more {
            coverage.scope(Scope::when(condition), || place.clone());
        }
        let width = coverage.scopes.len();
        let Space { table, scopes, line, .. } =
            Space::new(&coverage, products, &limits.extended(GRACE))?;
        let count = if line.is_some() { 0 } else { table.as_ref().map_or(1, ProductTable::len) };
        let mut profiles = vec![Conditions::with_capacity(width); count];
        for (condition, products) in scopes.iter().enumerate() {
            products.iter().for_each(|product| profiles[product.index()].insert(condition));
        }
        let mut sets = ConditionSets::default();
        let profile_of = profiles.into_iter().map(|own| sets.insert_full(own).0 as u32).collect();
        let mut this = Self {
            listed: sets.len(),
            sets,
            everywhere: 0,
            table,
            profile_of,
            unlisted: line.map(|line| (line.oracle(), line)),
            width,
            closures: HashMap::default(),
            witnesses: HashMap::default(),
            limits: limits.unobserved(),
        };
        let closed = this.close(Conditions::with_capacity(width))?;
        this.everywhere = closed.expect("there is a product");
        Ok(this)
    }

    /// The distinct profiles, if the products are listed.
    pub fn listed_profiles(&self) -> Option<std::ops::Range<u32>> {
        self.unlisted.is_none().then_some(0..self.listed as u32)
    }

    /// Whether every product that satisfies `set` satisfies `weaker`, given that `set` is closed.
    #[inline]
    pub fn implies(&self, set: u32, weaker: u32) -> bool {
        set == weaker || self.sets[weaker as usize].is_subset(&self.sets[set as usize])
    }

    /// The closure of the closed `set` with `condition`, unless no product satisfies that.
    #[inline]
    pub fn with(&mut self, set: u32, condition: u32) -> Result<Option<u32>, OutOfTime> {
        if condition == NONE || self.sets[set as usize].contains(condition as usize) {
            return Ok(Some(set));
        } else if let Some(&known) = self.closures.get(&(set, condition)) {
            return Ok(known);
        }
        let mut larger = self.sets[set as usize].clone();
        larger.insert(condition as usize);
        let closed = self.close(larger)?;
        self.closures.insert((set, condition), closed);
        Ok(closed)
    }

    /// A small profile that satisfies the closed `set` and none of `denied`, if there is one.
    pub fn witness(&mut self, set: u32, mut denied: Vec<u32>) -> Result<Option<u32>, OutOfTime> {
        if denied.iter().any(|&other| self.implies(set, other)) {
            return Ok(None);
        }
        if !denied.is_empty() {
            let plain = self.witness(set, Vec::new())?;
            if plain.is_none_or(|own| !denied.iter().any(|&other| self.implies(own, other))) {
                return Ok(plain);
            }
        }
        denied.sort_unstable();
        let key = (set, denied);
        if let Some(&known) = self.witnesses.get(&key) {
            return Ok(known);
        }
        let found = if let Some(profiles) = self.listed_profiles() {
            let fits = |&own: &u32| {
                self.implies(own, set) && !key.1.iter().any(|&other| self.implies(own, other))
            };
            profiles.filter(fits).min_by_key(|&own| self.sets[own as usize].count_ones(..))
        } else {
            let denied: Vec<_> = key.1.iter().map(|&own| self.sets[own as usize].clone()).collect();
            let found = self.product(&self.sets[set as usize].clone(), &denied)?;
            found.map(|profile| self.sets.insert_full(profile).0 as u32)
        };
        self.witnesses.insert(key, found);
        Ok(found)
    }

    fn close(&mut self, set: Conditions) -> Result<Option<u32>, OutOfTime> {
        if let Some(known) = self.sets.get_index_of(&set) {
            return Ok(Some(known as u32));
        }
        let mut closed = None;
        if self.unlisted.is_none() {
            for profile in self.sets.iter().take(self.listed).filter(|own| set.is_subset(own)) {
                closed.get_or_insert_with(|| profile.clone()).intersect_with(profile);
            }
        } else if let Some(mut common) = self.product(&set, &[])? {
            for candidate in common.difference(&set).collect::<Vec<_>>() {
                let only = Conditions::from_iter([candidate]);
                if common.contains(candidate)
                    && let Some(profile) = self.product(&set, &[only])?
                {
                    common.intersect_with(&profile);
                }
            }
            closed = Some(common);
        }
        Ok(closed.map(|closed| self.sets.insert_full(closed).0 as u32))
    }

    /// Asks the model for a product with all of `set`, not all of any of `denied`, and little else.
    fn product(
        &mut self,
        set: &Conditions,
        denied: &[Conditions],
    ) -> Result<Option<Conditions>, OutOfTime> {
        let Some((oracle, line)) = &mut self.unlisted else { return Ok(None) };
        let cube = |set: &Conditions| line.cubes(set.ones().map(|own| own as u32)).concat();
        let denied: Vec<_> = denied.iter().map(cube).collect();
        let denied: Vec<&[_]> = denied.iter().map(Vec::as_slice).collect();
        let unwanted = line.cubes(set.zeroes().map(|own| own as u32));
        let query = Query { assumed: &cube(set), denied: &denied, unwanted: &unwanted };
        let Some(flips) = oracle.find(&line.base, query, &self.limits.extended(GRACE))? else {
            return Ok(None);
        };
        let (mut product, mut profile) = (line.base.clone(), Conditions::with_capacity(self.width));
        product.flip(&flips);
        let holds =
            |&own: &usize| line.cube(own as u32).iter().all(|&literal| product.holds(literal));
        profile.extend((0..self.width).filter(holds));
        Ok(Some(profile))
    }
}
