//! Product tables: `product`, then a column of 1 or 0 for each feature.

use std::io::{self, Write};
use std::path::Path;

use super::source::Source;
use super::table::{Table, TableWriter};
use crate::error::{Error, Result};
use crate::features::{Configuration, FeatureModel, ProductTable};

/// Reads a product table.
pub fn read_products(path: &Path) -> Result<ProductTable> {
    Source::read(path, |source| Table::read(source, "product", read_rows))
}

fn read_rows(table: &mut Table) -> Result<ProductTable> {
    let columns = table.other_columns(&[]);
    let mut products =
        ProductTable::new(columns.iter().map(|&column| table.names[column].as_str()))?;
    products.header = table.place();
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
        products.lines.push(table.line());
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

/// Writes a product table row by row, naming the products `p1`, `p2` and so on.
pub struct ProductWriter<'a> {
    out: &'a mut dyn Write,
    model: &'a FeatureModel,
    /// The cells after a row's name. Only their digits change.
    cells: Vec<u8>,
    written: u64,
}

impl<'a> ProductWriter<'a> {
    /// Writes the header.
    pub fn new(out: &'a mut dyn Write, model: &'a FeatureModel) -> io::Result<Self> {
        let mut header = TableWriter::new(&mut *out);
        header.row(
            ["product"].into_iter().chain(model.features().map(|feature| model.name(feature))),
        )?;
        header.finish()?;
        Ok(Self {
            out,
            model,
            cells: [b",0".repeat(model.features().len()), vec![b'\n']].concat(),
            written: 0,
        })
    }

    /// Writes the next row.
    pub fn write(&mut self, product: &Configuration) -> io::Result<()> {
        for (cell, feature) in self.cells.chunks_exact_mut(2).zip(self.model.features()) {
            cell[1] = b'0' + u8::from(product.has(feature));
        }
        self.written += 1;
        write!(self.out, "p{}", self.written)?;
        self.out.write_all(&self.cells)
    }
}
