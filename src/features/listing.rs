//! Lists products depth-first, in memory that does not grow with their number.
//!
//! A branch is entered only with a product in hand that lies in it, so no time goes into dead ends.

use std::ops::ControlFlow;

use super::model::{Configuration, FeatureModel};
use super::table::ProductTable;
use crate::sat::{Lit, Oracle, Query};
use crate::{Limits, OutOfTime};

/// Gives `visit` each product once, until it breaks off.
pub fn list_products<B>(
    model: &FeatureModel,
    limits: &Limits,
    mut visit: impl FnMut(&Configuration) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, OutOfTime> {
    let Some((mut oracle, first)) = Oracle::new(&model.cnf, limits)? else {
        return Ok(ControlFlow::Continue(()));
    };
    let (mut product, features) = (Configuration(first), model.features().len());
    // The decisions whose other branch is still to come, each with the trail's length before it.
    let mut decisions: Vec<(Lit, usize)> = Vec::new();
    let mut next = 0;
    loop {
        for literal in (next..features).map(|feature| product.0.literal(feature)) {
            if oracle.propagator.is_open(literal) {
                decisions.push((literal, oracle.propagator.trail().len()));
                oracle.propagator.assume(literal);
            }
        }
        if let ControlFlow::Break(value) = visit(&product) {
            return Ok(ControlFlow::Break(value));
        }
        next = loop {
            let Some((literal, length)) = decisions.pop() else {
                return Ok(ControlFlow::Continue(()));
            };
            limits.check()?;
            oracle.propagator.undo(length);
            if let Some(flips) = oracle.find(&product.0, Query::assuming(&[!literal]), limits)? {
                product.0.flip(&flips);
                oracle.propagator.assume(!literal);
                break literal.index() + 1;
            }
        };
    }
}

/// All products, named `p1`, `p2` and so on, unless there are more than `most`.
pub fn product_table(
    model: &FeatureModel,
    most: usize,
    limits: &Limits,
) -> Result<Option<ProductTable>, OutOfTime> {
    // Counting first spares a large model the memory.
    let mut count = 0;
    let is_too_many = |_: &Configuration| {
        count += 1;
        if count > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    if list_products(model, limits, is_too_many)?.is_break() {
        return Ok(None);
    }
    let mut products = Vec::with_capacity(count);
    let _: ControlFlow<()> = list_products(model, limits, |product| {
        products.push(product.clone());
        ControlFlow::Continue(())
    })?;
    Ok(Some(ProductTable::of(model, &products)))
}
