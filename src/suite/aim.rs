//! What a suite is to keep.

use super::amount::Amount;

/// How much coverage a suite is to keep.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aim {
    /// Every pair.
    #[default]
    Everything,
    /// As many pairs as this value of the objective buys, and those as cheaply as can be.
    Budget(Amount),
    /// At least this many percent of the pairs.
    Target(Amount),
    /// Every pair this many times, or as often as the full suite covers it.
    Redundancy(u32),
}

impl Aim {
    /// How often a pair must be covered to count as kept.
    pub fn redundancy(&self) -> u32 {
        if let Self::Redundancy(times) = *self { times.max(1) } else { 1 }
    }

    /// Whether it may give up pairs.
    pub fn allows_loss(&self) -> bool {
        matches!(self, Self::Budget(_) | Self::Target(_))
    }
}

/// The pairs that a suite with a budget or a target keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    /// Their number.
    pub covered: u64,
    /// For a budget, it is proved that no suite within it keeps more than this.
    pub upper_bound: Option<u64>,
}
