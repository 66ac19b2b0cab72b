//! Decides which products a suite has, and resolves its scopes against them.

use super::coverage::{Coverage, Scope};
use super::line::Line;
use crate::error::{Error, Place, Result, excerpt};
use crate::expr::{Expr, Formula};
use crate::features::{
    FeatureModel, ModelBuilder, ProductSet, ProductTable, Validity, check, product_table,
};
use crate::{Limits, OutOfTime};

/// A model with at most this many products has them listed, so that results have a plan.
const FEW: usize = 1024;

/// For a plan, or an aim that counts pairs, it may have this many.
pub const MAX_PLANNED: usize = 100_000;

/// Where the products come from.
///
/// With neither a table nor a model, they are those that the coverage names, or else every
/// combination of the features in its conditions, or else a single one.
#[derive(Clone, Debug, Default)]
pub struct Products {
    /// The products, one by one. With a model too, each is checked against it.
    pub table: Option<ProductTable>,
    /// A model of all products.
    pub model: Option<FeatureModel>,
    /// Lists a model's products if there are at most this many, or 1,024 if that is more.
    pub list_up_to: usize,
}

impl Products {
    /// What to tell a user whose input `has_conditions`.
    pub(crate) fn note(&self, has_conditions: bool) -> Option<String> {
        (has_conditions && self.table.is_none() && self.model.is_none()).then(|| {
            "without --model or --products, every combination of the conditions' features counts as a product".to_owned()
        })
    }
}

const SAMPLE_THEM: &str = "choose some with `suitecut model sample`, and pass them with --products";

/// The error for counting executions on products that are not listed.
pub fn too_many_to_plan() -> Error {
    Error::new("the products are too many to list, so their executions cannot be counted")
        .with_remedy(SAMPLE_THEM)
}

/// The error for an aim that counts pairs, on products that are not listed.
pub fn too_many_to_count() -> Error {
    Error::new("a budget, a target or redundancy needs the products listed, and they are too many")
        .with_remedy(SAMPLE_THEM)
}

impl From<ProductTable> for Products {
    fn from(table: ProductTable) -> Self {
        Self { table: Some(table), ..Self::default() }
    }
}

impl From<FeatureModel> for Products {
    fn from(model: FeatureModel) -> Self {
        Self { model: Some(model), ..Self::default() }
    }
}

/// The resolved products.
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub table: Option<ProductTable>,
    /// For each scope, its listed products. Empty if there is a `line`.
    pub scopes: Vec<ProductSet>,
    /// The model, where the products are its own and not those of a user's table.
    pub model: Option<FeatureModel>,
    pub line: Option<Line>,
}

impl Space {
    pub fn new(coverage: &Coverage, products: Products, limits: &Limits) -> Result<Self> {
        let Products { table, model, list_up_to } = products;
        let first_with = |has: fn(&Scope) -> bool| {
            coverage.scopes.iter().find(|(scope, _)| has(scope)).map(|(_, place)| place)
        };
        let (named, conditional) = (
            first_with(|scope| scope.product.is_some()),
            first_with(|scope| scope.condition.is_some()),
        );
        match (table, model, named, conditional) {
            (Some(table), model, ..) => {
                model.map_or(Ok(()), |model| check_table(&table, &model, limits))?;
                Self::listed(coverage, table, None)
            }
            (None, Some(_), Some(place), _) | (None, None, Some(place), Some(_)) => {
                Err(Error::new("a product is named here, but its features are not known")
                    .with_remedy("pass a product table with --products")
                    .at(place))
            }
            (None, Some(model), None, _) => Self::modelled(coverage, model, list_up_to, limits),
            (None, None, None, Some(_)) => {
                Self::modelled(coverage, free_model(coverage)?, list_up_to, limits)
            }
            (None, None, Some(_), None) => {
                let mut table = ProductTable::default();
                coverage
                    .scopes
                    .keys()
                    .filter_map(|scope| scope.product.as_deref())
                    .try_for_each(|name| table.push(name, []).map(drop))?;
                Self::listed(coverage, table, None)
            }
            (None, None, None, None) => Ok(Self {
                scopes: vec![ProductSet::all(1); coverage.scopes.len()],
                ..Self::default()
            }),
        }
    }

    fn listed(
        coverage: &Coverage,
        table: ProductTable,
        model: Option<FeatureModel>,
    ) -> Result<Self> {
        let scopes = for_each_scope(coverage, |scope| resolve(scope, &table))?;
        Ok(Self { table: Some(table), scopes, model, line: None })
    }

    fn modelled(
        coverage: &Coverage,
        model: FeatureModel,
        list_up_to: usize,
        limits: &Limits,
    ) -> Result<Self> {
        let formula = |scope: &Scope| {
            scope.condition.as_deref().map_or(Ok(Formula::default()), |text| model.formula(text))
        };
        let conditions = for_each_scope(coverage, formula)?;
        let void = || {
            Error::new("the feature model has no product")
                .with_remedy("`suitecut model analyze` tells why")
        };
        match product_table(&model, list_up_to.max(FEW), limits).map_err(too_slow)? {
            Some(table) if table.is_empty() => Err(void()),
            Some(table) => Self::listed(coverage, table, Some(model)),
            None => {
                let line =
                    Line::new(&model, &conditions, limits).map_err(too_slow)?.ok_or_else(void)?;
                Ok(Self { model: Some(model), line: Some(line), ..Self::default() })
            }
        }
    }
}

fn too_slow(_: OutOfTime) -> Error {
    Error::new("the time ran out while the feature model was being analyzed")
        .with_remedy("raise --time-limit")
}

fn for_each_scope<T>(
    coverage: &Coverage,
    mut make: impl FnMut(&Scope) -> Result<T>,
) -> Result<Vec<T>> {
    coverage
        .scopes
        .iter()
        .map(|(scope, place): (_, &Place)| make(scope).map_err(|error| error.at(place)))
        .collect()
}

/// The model without constraints of the features that the conditions mention.
fn free_model(coverage: &Coverage) -> Result<FeatureModel> {
    let mut model = ModelBuilder::default();
    let mut add = |name: &str| {
        let is_constant = name.eq_ignore_ascii_case("true") || name.eq_ignore_ascii_case("false");
        if is_constant || model.has(name) {
            Ok(0)
        } else {
            model.feature(name, false).map(|feature| feature.0)
        }
    };
    for_each_scope(coverage, |scope| {
        scope
            .condition
            .as_deref()
            .map(|text| Formula::new(&Expr::condition(text)?, &mut add))
            .transpose()
    })?;
    Ok(model.finish())
}

fn check_table(table: &ProductTable, model: &FeatureModel, limits: &Limits) -> Result<()> {
    let results = check(model, &table.choices(model)?, limits).map_err(too_slow)?;
    match table.products().zip(results).find(|(_, validity)| *validity == Validity::Invalid) {
        None => Ok(()),
        Some((product, _)) => Err(Error::new(format!(
            "the product `{}` is not valid in the feature model",
            excerpt(table.name(product))
        ))
        .with_remedy("`suitecut model check MODEL --products FILE` tells why")
        .at(&table.place(product))),
    }
}

pub fn resolve(scope: &Scope, table: &ProductTable) -> Result<ProductSet> {
    let satisfying = scope
        .condition
        .as_deref()
        .map(|text| table.satisfying(&Expr::condition(text)?))
        .transpose()?;
    let Some(name) = &scope.product else {
        return Ok(satisfying.unwrap_or_else(|| ProductSet::all(table.len())));
    };
    let product = table.find(name)?;
    let mut only = ProductSet::default();
    if satisfying.is_none_or(|set| set.contains(product)) {
        only.insert(product);
    }
    Ok(only)
}
