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
    // Empty cells mean no in a table of crosses, but beside zeros they may mean forgotten.
    let (mut has_zeros, mut first_empty) = (false, None);
    while table.advance()? {
        let selected =
            columns.iter().map(|&column| table.flag(column)).collect::<Result<Vec<bool>>>()?;
        for (&column, _) in columns.iter().zip(&selected).filter(|&(_, &selected)| !selected) {
            if table.cell(column).is_empty() {
                first_empty.get_or_insert((column, table.line()));
            } else {
                has_zeros = true;
            }
        }
        products.push(table.text(table.key)?, selected)?;
    }
    if let Some((column, line)) = first_empty.filter(|_| has_zeros) {
        let message = format!("this product has no value for `{}`", table.names[column]);
        return Err(Error::new(message).with_remedy("write 1 or 0").on_line(line));
    }
    if products.is_empty() {
        return Err(
            Error::new("the table has no products").with_remedy("add a row for each product")
        );
    }
    Ok(products)
}
