//! A feature model, whatever file it came from, as clauses.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::rule::{Group, Rule, RuleId};
use crate::error::{Error, Place, Result, excerpt};
use crate::expr::{Expr, Formula};
use crate::names::{Names, id};
use crate::sat::{Assignment, Cnf, Lit};

pub(crate) const MAX_FEATURES: usize = 1_000_000;

/// A group's encoding takes its size times its bound in helper variables.
const MAX_GROUP_HELPERS: usize = 2_000_000;

id! {
    /// A feature of a [`FeatureModel`].
    FeatureId
}

impl FeatureId {
    pub(crate) fn literal(self) -> Lit {
        Lit::from_index(self.index(), true)
    }
}

/// A feature that is selected, or is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The feature.
    pub feature: FeatureId,
    /// Whether it is selected.
    pub selected: bool,
}

impl Choice {
    pub(crate) fn literal(self) -> Lit {
        Lit::from_index(self.feature.index(), self.selected)
    }

    pub(crate) fn of(literal: Lit) -> Self {
        Self { feature: FeatureId(literal.index() as u32), selected: literal.is_positive() }
    }
}

/// A valid product of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Configuration(pub(crate) Assignment);

impl Configuration {
    /// Whether the product has `feature`.
    pub fn has(&self, feature: FeatureId) -> bool {
        self.0.holds(feature.literal())
    }
}

/// Features, and the rules that say which sets of them are products.
#[derive(Clone, Debug)]
pub struct FeatureModel {
    parts: ModelBuilder,
    /// The features are its first variables. The rest are helpers that the features determine.
    pub(crate) cnf: Arc<Cnf>,
    /// Each rule's clauses. All other clauses define helpers.
    pub(super) clauses_of: Vec<Range<usize>>,
}

impl FeatureModel {
    /// Every feature, in the order of the file.
    pub fn features(
        &self,
    ) -> impl ExactSizeIterator<Item = FeatureId> + DoubleEndedIterator + Clone + use<> {
        (0..self.parts.names.len() as u32).map(FeatureId)
    }

    /// A feature's name.
    pub fn name(&self, feature: FeatureId) -> &str {
        self.parts.names.name(feature.0)
    }

    /// The feature of this name.
    pub fn find(&self, name: &str) -> Result<FeatureId> {
        self.parts.find(name)
    }

    /// Whether the feature only structures the model.
    pub fn is_abstract(&self, feature: FeatureId) -> bool {
        self.parts.is_abstract[feature.index()]
    }

    /// A rule in words, or in UVL's syntax.
    pub fn describe(&self, rule: RuleId) -> String {
        self.parts.rules[rule.index()].0.describe(&self.parts.names)
    }

    /// Where a rule is written.
    pub fn place(&self, rule: RuleId) -> Place {
        let (_, file, line) = self.parts.rules[rule.index()];
        Place {
            file: self.parts.files.get(file).cloned(),
            line: Some(line).filter(|&line| line > 0),
        }
    }

    /// The model of those products that satisfy the UVL constraint `condition`.
    pub fn restricted(&self, condition: &str) -> Result<Self> {
        let mut parts = self.parts.clone();
        parts.rules.push((Rule::Constraint(self.formula(condition)?), usize::MAX, 0));
        Ok(parts.finish())
    }

    pub(crate) fn formula(&self, condition: &str) -> Result<Formula> {
        self.parts
            .formula(&Expr::condition(condition)?)
            .map_err(|error| error.at(&Place::default()))
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = (RuleId, &Rule)> {
        (0..).map(RuleId).zip(self.parts.rules.iter().map(|(rule, ..)| rule))
    }
}

/// What the readers fill.
#[derive(Clone, Debug, Default)]
pub(crate) struct ModelBuilder {
    names: Names,
    is_abstract: Vec<bool>,
    /// Each with its file and line.
    rules: Vec<(Rule, usize, u64)>,
    files: Vec<PathBuf>,
    current_file: usize,
    /// The number of further variables, which a DIMACS file says that the features determine.
    pub helpers: usize,
}

impl ModelBuilder {
    /// The rules from now on are written in `file`.
    pub fn enter(&mut self, file: &Path) {
        self.current_file =
            self.files.iter().position(|known| known == file).unwrap_or_else(|| {
                self.files.push(file.to_owned());
                self.files.len() - 1
            });
    }

    pub fn is_empty(&self) -> bool {
        self.is_abstract.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.find(name).is_some()
    }

    pub fn feature(&mut self, name: &str, is_abstract: bool) -> Result<FeatureId> {
        if self.names.len() == MAX_FEATURES {
            return Err(
                Error::new("the model has more than a million features").with_remedy("split it")
            );
        }
        let feature = self.names.add_new(name).map(FeatureId).ok_or_else(|| {
            Error::new(format!("there are two features named `{}`", excerpt(name)))
                .with_remedy("rename one")
        })?;
        self.is_abstract.push(is_abstract);
        Ok(feature)
    }

    pub fn find(&self, name: &str) -> Result<FeatureId> {
        self.names.find(name).map(FeatureId).ok_or_else(|| {
            Error::new(format!("unknown feature `{}`", excerpt(name))).suggesting(
                name,
                self.names.iter(),
                "use a feature of the model",
            )
        })
    }

    pub fn formula(&self, expr: &Expr) -> Result<Formula> {
        Formula::new(expr, |name| Ok(self.find(name)?.0))
    }

    pub fn root(&mut self, root: FeatureId, line: u64) {
        self.add(Rule::Root(root), line);
    }

    /// `children` come with their lines.
    pub fn group(
        &mut self,
        parent: FeatureId,
        group: Group,
        children: &[(FeatureId, u64)],
        line: u64,
    ) -> Result<()> {
        for &(child, line) in children {
            self.add(Rule::Child { child, parent, mandatory: group == Group::Mandatory }, line);
        }
        if let Group::Between(least, most) = group
            && group != Group::OPTIONAL
        {
            let size = children.len();
            if [least, most]
                .iter()
                .any(|&bound| size * bound.min(size.saturating_sub(bound)) > MAX_GROUP_HELPERS)
            {
                let error = Error::new(format!(
                    "the cardinality of this group of {size} features is too large to encode"
                ));
                return Err(error.with_remedy("split the group").on_line(line));
            }
            self.add(
                Rule::Group {
                    parent,
                    children: children.iter().map(|&(child, _)| child).collect(),
                    least,
                    most,
                },
                line,
            );
        }
        Ok(())
    }

    pub fn constraint(&mut self, formula: Formula, line: u64) {
        self.add(Rule::Constraint(formula), line);
    }

    fn add(&mut self, rule: Rule, line: u64) {
        self.rules.push((rule, self.current_file, line));
    }

    pub fn finish(self) -> FeatureModel {
        let mut cnf = Cnf { variables: self.names.len() + self.helpers, clauses: Vec::new() };
        let encode = |(rule, ..): &(Rule, usize, u64)| {
            let clauses = rule.encode(&mut cnf);
            let start = cnf.clauses.len();
            clauses.into_iter().for_each(|clause| cnf.add(clause));
            start..cnf.clauses.len()
        };
        let clauses_of = self.rules.iter().map(encode).collect();
        FeatureModel { parts: self, cnf: Arc::new(cnf), clauses_of }
    }
}
