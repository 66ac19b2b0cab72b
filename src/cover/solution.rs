//! What a search returns.

use super::instance::{Cost, Instance};

/// A cover, and how far from optimal it can be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    /// The chosen columns, in ascending order.
    pub columns: Vec<u32>,
    /// Their total cost.
    pub cost: Cost,
    /// It is proved that no cover costs less than this.
    pub lower_bound: Cost,
}

impl Solution {
    /// Whether it is proved that no cover is cheaper.
    pub fn is_optimal(&self) -> bool {
        self.cost == self.lower_bound
    }

    pub(crate) fn new(instance: &Instance, mut columns: Vec<u32>, lower_bound: Cost) -> Self {
        columns.sort_unstable();
        Self { cost: instance.cost_of(&columns), columns, lower_bound }
    }
}
