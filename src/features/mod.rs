//! Feature models, and the products that they allow. This module knows nothing of tests.

mod analyze;
mod causes;
mod count;
mod elimination;
mod listing;
mod model;
mod rule;
mod sample;
mod table;

pub use analyze::{Analysis, Validity, analyze, check};
pub use causes::{Cause, Causes};
pub use count::count;
pub use listing::{list_products, product_table};
pub(crate) use model::ModelBuilder;
pub use model::{Choice, Configuration, FeatureId, FeatureModel};
pub(crate) use rule::Group;
pub use rule::RuleId;
pub use sample::{Sampling, sample};
pub(crate) use table::ProductSet;
pub use table::{ProductId, ProductTable};
