//! Many algorithms on many data sets, with a row for each run.
//!
//! [`Batch::plan`] lists the runs, each with a hash of all that decides its result. [`Batch::run`]
//! makes those that earlier rows lack, and [`complete`] gives the rows their order and gaps.

mod gaps;
mod plan;
mod row;
mod run;
mod table;

pub use gaps::{Summary, complete, merge, summarize};
pub use plan::{Batch, Contender, Plan, Shard};
pub use row::{Gap, Measured, Position, Row, Standing};
pub use table::{read_results, write_results, write_row};
