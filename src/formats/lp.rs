//! Writes the ILP in the CPLEX LP format, which every general solver reads.

use std::io::{self, Write};

use crate::Limits;
use crate::suite::{Product, Program, Request, Suite, program};

/// Writes the set-cover ILP of `request`. Comments name each variable's test and each row's pair.
pub fn write_lp(
    out: &mut dyn Write,
    suite: &Suite,
    request: &Request,
    limits: &Limits,
) -> io::Result<()> {
    let Program { objective, instance, columns, pairs, kept, .. } =
        program(suite, request, limits).map_err(io::Error::other)?;
    // Names are quoted and cut short, so that none can end its comment or outgrow a reader's line.
    let quoted = |name: &str| format!("{:?}", crate::error::excerpt(name));
    let on = |product: &Product| {
        suite.product_name(product).map(|name| format!(" on {}", quoted(name))).unwrap_or_default()
    };
    writeln!(out, "Minimize\n objective:")?;
    for (column, (&(test, product), &cost)) in columns.iter().zip(&instance.costs).enumerate() {
        let (cost, name) = (objective.amount(suite, cost), quoted(suite.test_name(test)));
        writeln!(
            out,
            "  + {cost} x{} \\ {name}{}",
            column + 1,
            product.map(|product| on(&Product::Listed(product))).unwrap_or_default()
        )?;
    }
    writeln!(out, "Subject To")?;
    for (number, (row, pair)) in (1..).zip(instance.by_row().iter().zip(pairs)) {
        write!(
            out,
            " \\ {}{}\n r{number}:",
            quoted(suite.goal_name(pair.goal)),
            on(&pair.product)
        )?;
        for (position, column) in row.iter().enumerate() {
            write!(out, "{} + x{}", if position % 10 == 9 { "\n " } else { "" }, column + 1)?;
        }
        writeln!(out, " >= 1")?;
    }
    kept.iter().try_for_each(|column| writeln!(out, " keep{0}: x{0} = 1", column + 1))?;
    writeln!(out, "Binary")?;
    (1..=columns.len()).try_for_each(|column| writeln!(out, " x{column}"))?;
    writeln!(out, "End")
}
