//! Coverage as a table, in three layouts: a row per test, a row per pair, or a matrix.

use super::Notes;
use super::cost_column::CostColumn;
use super::source::{Source, utf8};
use super::table::Table;
use super::words::Words;
use crate::error::{Error, Result, excerpt, some_of};
use crate::suite::{ClaimId, Coverage, GoalId, Scope, TestId};

enum Layout {
    PerTest(usize),
    PerPair(usize),
    Matrix(Vec<(usize, GoalId)>),
}

pub fn read(source: Source, notes: &mut Notes) -> Result<Coverage> {
    Table::read(source, "test", |table| {
        let mut coverage = Coverage::default();
        let mut owners = Owners::new(table)?;
        let layout = layout(table, &owners, &mut coverage, notes)?;
        let mut words = Words::default();
        let mut has_lists = false;
        while table.advance()? {
            let claim = owners.claim(table, &mut coverage)?;
            match layout {
                Layout::PerTest(column) => {
                    let goals = words.split(&mut coverage, table.cell(column))?;
                    has_lists |= goals.len() > 1;
                    coverage.extend(claim, goals);
                }
                Layout::PerPair(column) if !table.cell(column).is_empty() => {
                    let goal = words.one(&mut coverage, table.cell(column))?;
                    coverage.claims[claim.index()].goals.push(goal);
                }
                Layout::PerPair(_) => {}
                Layout::Matrix(ref goals) => {
                    for &(column, goal) in goals {
                        if table.flag(column)? {
                            coverage.claims[claim.index()].goals.push(goal);
                        }
                    }
                }
            }
        }
        if coverage.tests.len() == 0 {
            return Err(Error::new("the table has no rows").with_remedy("add a row for each test"));
        }
        if let Layout::PerTest(_) = layout {
            refuse_other_separators(&coverage, has_lists, &owners.first_lines)?;
        }
        if let Some(costs) = owners.costs {
            coverage.unit = costs.unit;
            costs.finish(|test, cost| coverage.state_cost(test, cost))?;
        }
        Ok(coverage)
    })
}

fn layout(
    table: &Table,
    owners: &Owners,
    coverage: &mut Coverage,
    notes: &mut Notes,
) -> Result<Layout> {
    let (covers, goal) = (table.column("covers")?, table.column("goal")?);
    let mut taken = vec![covers, goal];
    taken.extend(owners.columns);
    let others = table.other_columns(&taken);
    let layout = match (covers, goal) {
        (Some(column), None) => Layout::PerTest(column),
        (None, Some(column)) => Layout::PerPair(column),
        (Some(_), Some(_)) => {
            return Err(
                Error::new("there is both a `covers` and a `goal` column").with_remedy("keep one")
            );
        }
        (None, None) if others.is_empty() => {
            return Err(Error::new("the table has no goals")
                .with_remedy("add a `covers` or `goal` column, or a column per goal; pass a table of costs with --costs"));
        }
        (None, None) => {
            if let [only] = others[..] {
                table.refuse_misspelling(only, &["covers"])?;
            }
            return Ok(Layout::Matrix(
                others
                    .into_iter()
                    .map(|column| (column, coverage.goal(&table.names[column])))
                    .collect(),
            ));
        }
    };
    for &column in &others {
        table.refuse_misspelling(
            column,
            &["condition", "product", "cost", "seconds", "milliseconds"],
        )?;
    }
    let path = table.column("path")?;
    let ignored: Vec<&str> = others
        .iter()
        .filter(|&&column| Some(column) != path)
        .map(|&column| &*table.names[column])
        .collect();
    if !ignored.is_empty() {
        notes.push(format!(
            "{}: columns that are not read: {}",
            table.path.display(),
            some_of(ignored)
        ));
    }
    Ok(layout)
}

/// `a, b` or `a;b` would be read as other goals than were meant.
fn refuse_other_separators(
    coverage: &Coverage,
    has_lists: bool,
    first_lines: &[u64],
) -> Result<()> {
    const SEPARATORS: [char; 3] = [',', ';', '|'];
    let is_suspect = |name: &str| {
        name.ends_with(SEPARATORS)
            || (!has_lists && name.contains(SEPARATORS) && !name.contains(['(', '[', ':']))
    };
    let Some((goal, name)) = (0..).zip(coverage.goals.iter()).find(|&(_, name)| is_suspect(name))
    else {
        return Ok(());
    };
    let claim =
        coverage.claims.iter().position(|claim| claim.goals.contains(&GoalId(goal))).unwrap_or(0);
    Err(Error::new(format!(
        "`{}` in the `covers` column looks like a list with another separator",
        excerpt(name)
    ))
    .with_remedy(
        "separate goals by spaces only; for names with such signs, use the layout `test,goal`",
    )
    .on_line(first_lines[claim]))
}

/// Reads the cells that say whose goals a row holds.
struct Owners {
    /// The test, product, condition and cost.
    columns: [Option<usize>; 4],
    costs: Option<CostColumn<TestId>>,
    /// Those cells of the last row, and what they gave. Rows per pair come in long runs.
    last_cells: [Vec<u8>; 4],
    last: Option<(ClaimId, u32)>,
    /// For each claim, its first line and the cost written there.
    first_lines: Vec<u64>,
    first_costs: Vec<Box<[u8]>>,
}

impl Owners {
    fn new(table: &Table) -> Result<Self> {
        let costs = CostColumn::of(table)?;
        let cost = costs.as_ref().map(|costs| costs.position);
        let columns = [Some(table.key), table.column("product")?, table.column("condition")?, cost];
        Ok(Self {
            columns,
            costs,
            last_cells: Default::default(),
            last: None,
            first_lines: Vec::new(),
            first_costs: Vec::new(),
        })
    }

    #[inline]
    fn claim(&mut self, table: &Table, coverage: &mut Coverage) -> Result<ClaimId> {
        let same = |index: usize| {
            self.columns[index].is_none_or(|column| table.cell(column) == self.last_cells[index])
        };
        match self.last {
            Some((claim, _)) if same(0) && same(1) && same(2) && same(3) => Ok(claim),
            last => self.new_claim(
                table,
                coverage,
                last.map(|(_, scope)| scope).filter(|_| same(1) && same(2)),
            ),
        }
    }

    fn new_claim(
        &mut self,
        table: &Table,
        coverage: &mut Coverage,
        scope: Option<u32>,
    ) -> Result<ClaimId> {
        let cells = self.columns.map(|column| table.optional(column));
        let [test, product, condition, cost] = cells;
        let owned =
            |cell: &[u8]| utf8(cell).map(|text| (!text.is_empty()).then(|| text.to_owned()));
        let scope = match scope {
            Some(scope) => scope,
            None => coverage
                .scope(Scope { product: owned(product)?, condition: owned(condition)? }, || {
                    table.place()
                }),
        };
        let test = coverage.test(utf8(test)?);
        let claim = coverage.claim(test, scope);
        let is_new = claim.index() == self.first_lines.len();
        if is_new {
            self.first_lines.push(table.line());
            self.first_costs.push(cost.into());
        }
        if let Some(costs) = &mut self.costs
            && (is_new || *self.first_costs[claim.index()] != *cost)
        {
            costs.push(table, test)?;
        }
        self.last_cells.iter_mut().zip(cells).for_each(|(last, cell)| cell.clone_into(last));
        self.last = Some((claim, scope));
        Ok(claim)
    }
}
