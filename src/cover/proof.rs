//! The exact search with a proof of its lower bound, in VeriPB's format 3.
//!
//! The problem's variable `xj` is column `j − 1`, and its constraint `i` is row `i − 1`. Dropping a
//! column is a step of redundance, which swaps it for those that replace it. A variable `bn` says that component `n`
//! costs less than its bound, and the search refutes it. The objective's bound is the sum of theirs.

use std::io::{self, Write};

use super::instance::{Cost, Instance};
use super::reduce::Swap;
use super::search::search_each;
use super::solution::Solution;
use super::split::Split;
use super::trace::Trace;
use crate::Limits;

/// Solves like `solve_with`, and writes the proof up to its conclusion. The problem has a constraint
/// for each row, and then one for each of `kept`.
pub fn solve_with_proof(
    instance: &Instance,
    kept: &[u32],
    limits: &Limits,
    out: &mut dyn Write,
) -> io::Result<Solution> {
    let rest = instance.restricted(&instance.uncovered_by(kept), instance.all_columns());
    let (spent, mut swaps) = (instance.cost_of(kept), Vec::new());
    let (split, limits) =
        (Split::new(&rest.instance, Some(&mut swaps), limits), limits.offset(spent));
    let traces = split
        .components
        .iter()
        .enumerate()
        .map(|(number, part)| Some(Trace::new(number, rest.original(&part.column_ids))));
    let (solutions, traces): (Vec<_>, Vec<_>) =
        search_each(&split, traces.collect(), usize::MAX, &limits).into_iter().unzip();

    writeln!(out, "pseudo-Boolean proof version 3.0\nf {};", instance.rows + kept.len())?;
    let variable = |column: u32| rest.column_ids[column as usize] + 1;
    for Swap { columns, by } in swaps {
        write!(out, "red")?;
        columns.iter().try_for_each(|&column| write!(out, " 1 ~x{}", variable(column)))?;
        write!(out, " >= {} :", columns.len())?;
        columns.iter().try_for_each(|&column| write!(out, " x{} -> 0", variable(column)))?;
        by.into_iter().try_for_each(|other| write!(out, " x{} -> 1", variable(other)))?;
        writeln!(out, ";")?;
    }
    let forced = [kept, &rest.original(&split.forced)].concat();
    write!(out, "@bound rup")?;
    forced.iter().try_for_each(|&column| {
        write!(out, " {} x{}", instance.costs[column as usize], column + 1)
    })?;
    writeln!(out, " >= {};", instance.cost_of(&forced))?;
    let mut sum = String::new();
    for (number, (part, trace)) in split.components.iter().zip(traces).enumerate() {
        let (own, bound) = (&part.instance, solutions[number].lower_bound);
        let Some(trace) = trace.filter(|_| bound > 0) else { continue };
        let variable = |column: u32| variable(part.column_ids[column as usize]);
        let terms = |sign: &str| -> String {
            own.all_columns()
                .map(|column| {
                    format!(" {} {sign}x{}", own.costs[column as usize], variable(column))
                })
                .collect()
        };
        let saved = own.costs.iter().sum::<Cost>() + 1 - bound;
        writeln!(out, "@budget red {saved} ~b{number}{} >= {saved} : b{number} -> 0;", terms("~"))?;
        writeln!(out, "@over red {bound} b{number}{} >= {bound} : b{number} -> 1;", terms(""))?;
        for (row, columns) in own.by_row().iter().enumerate() {
            write!(out, "@r{row} rup")?;
            columns.iter().try_for_each(|&column| write!(out, " 1 x{}", variable(column)))?;
            writeln!(out, " >= 1;")?;
        }
        trace.copy_to(out)?;
        writeln!(out, "@part{number} pol @over @c0 {bound} * +;")?;
        sum += &format!(" @part{number} {} * +", split.units[number]);
    }
    writeln!(out, "@bound pol @bound{sum};")?;
    let solution = split.join(&rest.instance, solutions);
    let columns = [kept, &rest.original(&solution.columns)].concat();
    Ok(Solution::new(instance, columns, spent + solution.lower_bound))
}

/// Ends a proof with its `lower_bound`, and with the cost of the cover `columns` as the upper one.
pub fn conclude(
    instance: &Instance,
    columns: &[u32],
    lower_bound: Cost,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(
        out,
        "output NONE;\nconclusion BOUNDS {lower_bound} : @bound {} :",
        instance.cost_of(columns)
    )?;
    let mut signs = vec!["~"; instance.width()];
    columns.iter().for_each(|&column| signs[column as usize] = "");
    (1..).zip(signs).try_for_each(|(variable, sign)| write!(out, " {sign}x{variable}"))?;
    writeln!(out, ";\nend pseudo-Boolean proof;")
}
