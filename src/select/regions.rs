//! SRTS's partition of code and tests by the products that hold them.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use wildmatch::WildMatch;

use super::rules::matches_path;
use crate::error::{Place, Result, excerpt};
use crate::expr::Expr;
use crate::features::ProductTable;
use crate::suite::Suite;

/// Says that some products hold some files or tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Binding {
    /// A name, or a pattern with `*` and `?`.
    pub pattern: String,
    /// Products by name.
    pub products: Vec<String>,
    /// And those that satisfy this UVL constraint.
    pub condition: Option<String>,
    /// Where it is written.
    pub place: Place,
}

/// Which products hold which files and tests. What is not bound is in all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings {
    /// Of files and folders.
    pub files: Vec<Binding>,
    /// Of tests.
    pub tests: Vec<Binding>,
}

impl Bindings {
    /// A note for each binding that matches none of `files` or no test.
    pub(super) fn unused(&self, suite: &Suite, files: &[String]) -> Vec<String> {
        let no_file = self
            .files
            .iter()
            .filter(|own| !files.iter().any(|path| matches_path(&own.pattern, path)));
        let no_test = self.tests.iter().filter(|own| suite.tests_matching(&own.pattern).is_err());
        no_file
            .chain(no_test)
            .map(|own| format!("{}: `{}` matches nothing", own.place, excerpt(&own.pattern)))
            .collect()
    }
}

/// The files and the tests that exactly these products hold: a region and its suite.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Region {
    /// The products.
    pub products: Vec<String>,
    /// The patterns of its files.
    pub files: Vec<String>,
    /// Its tests.
    pub tests: Vec<String>,
}

/// Bindings, with their products as positions in a table.
pub struct Holders<'a> {
    files: Vec<(&'a str, FixedBitSet)>,
    tests: Vec<(&'a str, WildMatch, FixedBitSet)>,
    pub all: FixedBitSet,
}

impl<'a> Holders<'a> {
    pub fn new(bindings: &'a Bindings, table: &ProductTable) -> Result<Self> {
        let products = |binding: &Binding| {
            let mut set = FixedBitSet::with_capacity(table.len());
            for name in &binding.products {
                set.insert(table.find(name)?.index());
            }
            if let Some(condition) = &binding.condition {
                set.extend(
                    table
                        .satisfying(&Expr::condition(condition)?)?
                        .iter()
                        .map(|product| product.index()),
                );
            }
            Ok(set)
        };
        let resolved = |own: &'a Binding| {
            Ok((
                own.pattern.as_str(),
                Result::map_err(products(own), |error: crate::Error| error.at(&own.place))?,
            ))
        };
        let tests = bindings
            .tests
            .iter()
            .map(|own| resolved(own).map(|(name, set)| (name, WildMatch::new(name), set)));
        Ok(Self {
            files: bindings.files.iter().map(resolved).collect::<Result<_>>()?,
            tests: tests.collect::<Result<_>>()?,
            all: (0..table.len()).collect(),
        })
    }

    fn union<'s>(&self, sets: impl Iterator<Item = &'s FixedBitSet>) -> FixedBitSet {
        sets.cloned().reduce(|a, b| &a | &b).unwrap_or_else(|| self.all.clone())
    }

    pub fn of_file(&self, path: &str) -> FixedBitSet {
        self.union(
            self.files
                .iter()
                .filter(|(pattern, _)| matches_path(pattern, path))
                .map(|(_, set)| set),
        )
    }

    pub fn of_test(&self, name: &str) -> FixedBitSet {
        self.union(
            self.tests.iter().filter(|(_, pattern, _)| pattern.matches(name)).map(|(.., set)| set),
        )
    }

    /// `tests` come with their products. The regions of fewest products come first.
    pub fn regions<'t>(
        &self,
        table: &ProductTable,
        tests: impl Iterator<Item = (&'t str, &'t FixedBitSet)>,
    ) -> Vec<Region> {
        let mut regions: IndexMap<Vec<usize>, Region> = IndexMap::new();
        for pattern in
            self.files.iter().map(|&(pattern, _)| pattern).collect::<indexmap::IndexSet<_>>()
        {
            regions
                .entry(self.of_file(pattern).ones().collect())
                .or_default()
                .files
                .push(pattern.to_owned());
        }
        tests.for_each(|(name, set)| {
            regions.entry(set.ones().collect()).or_default().tests.push(name.to_owned())
        });
        regions.sort_by(|a, _, b, _| (a.len(), a).cmp(&(b.len(), b)));
        let names: Vec<&str> = table.products().map(|product| table.name(product)).collect();
        let named = |(set, region): (Vec<usize>, Region)| Region {
            products: set.iter().map(|&own| names[own].to_owned()).collect(),
            ..region
        };
        regions.into_iter().map(named).collect()
    }
}
