//! Product tables: `product`, then a column of 1 or 0 for each feature.

use std::path::Path;

use super::source::Source;
use super::table::Table;
use crate::error::{Error, Result};
use crate::features::ProductTable;

/// Reads a product table.
pub fn read_products(path: &Path) -> Result<ProductTable> {
    Source::read(path, |source| Table::read(source, "product", read_rows))
}

fn read_rows(table: &mut Table) -> Result<ProductTable> {
    let columns = table.other_columns(&[]);
    let mut products =
        ProductTable::new(columns.iter().map(|&column| table.names[column].as_str()))?;
    while table.advance()? {
        let selected =
            columns.iter().map(|&column| table.flag(column)).collect::<Result<Vec<bool>>>()?;
        products.push(table.text(table.key)?, selected)?;
    }
    if products.is_empty() {
        return Err(
            Error::new("the table has no products").with_remedy("add a row for each product")
        );
    }
    Ok(products)
}
