//! Which tests run on which product.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::write_list;
use crate::error::counted;
use crate::features::ProductTable;
use crate::suite::{Plan, TestId};

/// The text lists a plan for up to this many products.
const MAX_PRODUCTS_SHOWN: usize = 32;

pub fn named_plan<'a>(
    table: &'a ProductTable,
    plan: &Plan,
    name: impl Fn(TestId) -> &'a str,
) -> IndexMap<&'a str, Vec<&'a str>> {
    let names = |product| plan.tests_on(product).iter().map(|&test| name(test)).collect();
    table.products().map(|product| (table.name(product), names(product))).collect()
}

/// Each product's features.
pub fn named_products(table: &ProductTable) -> IndexMap<&str, Vec<&str>> {
    let features = |product| {
        (0..)
            .zip(table.features())
            .filter(|&(feature, _)| table.has(product, feature))
            .map(|(_, name)| name)
            .collect()
    };
    table.products().map(|product| (table.name(product), features(product))).collect()
}

/// `option` is the one that gives the whole plan.
pub fn write_plan<'a>(
    out: &mut dyn Write,
    table: &ProductTable,
    plan: &Plan,
    name: impl Fn(TestId) -> &'a str,
    option: &str,
) -> io::Result<()> {
    let line = |product| {
        let names: Vec<&str> = plan.tests_on(product).iter().map(|&test| name(test)).collect();
        let list = Some(names.join(" ")).filter(|list| list.len() <= 80);
        format!("{}: {}", table.name(product), list.unwrap_or_else(|| counted(names.len(), "test")))
    };
    let more = (table.len() > MAX_PRODUCTS_SHOWN).then(|| {
        format!("and {} more; `{option}` lists every run", table.len() - MAX_PRODUCTS_SHOWN)
    });
    write_list(out, "plan", table.products().take(MAX_PRODUCTS_SHOWN).map(line).chain(more))
}
