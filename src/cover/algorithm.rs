//! The names of the algorithms.

/// How to find a cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Algorithm {
    /// Branch and bound, built for set cover
    #[default]
    Exact,
    /// The same problem through a general ILP solver
    Ilp,
    /// In input order, drop each test that the remaining ones make needless
    Removal,
    /// Take the test that adds most per cost, until all is covered
    Greedy,
    /// Harrold, Gupta and Soffa: first the goals that fewest tests cover
    Hgs,
    /// Chen and Lau: essential tests, then redundant ones out, then a greedy choice
    Gre,
    /// Tallam and Gupta: like gre, and goals that others imply go too
    DelayedGreedy,
    /// Row-weighting local search, for a fixed number of steps
    LocalSearch,
    /// Hochbaum: round the LP relaxation up
    LpRounding,
}

impl Algorithm {
    /// Those that prove nothing.
    pub const HEURISTICS: [Self; 7] = [
        Self::Removal,
        Self::Greedy,
        Self::Hgs,
        Self::Gre,
        Self::DelayedGreedy,
        Self::LocalSearch,
        Self::LpRounding,
    ];

    /// Its name on the command line.
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map(|own| own.get_name().to_owned())
            .unwrap_or_default()
    }

    /// Whether it returns an optimum when given the time.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Exact | Self::Ilp)
    }
}
