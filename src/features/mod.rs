//! Features and the products made of them. This module knows nothing of tests.

mod table;

pub(crate) use table::ProductSet;
pub use table::{ProductId, ProductTable};
