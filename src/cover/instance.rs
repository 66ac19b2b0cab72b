//! A weighted set-cover problem, and parts of one.

use super::sets::{GONE, Sets};

/// A whole-number cost. It is wide so that seconds with twenty decimals stay exact.
pub type Cost = u128;

/// All costs of an instance add up to at most this, which leaves room to compute with them.
pub const MAX_TOTAL_COST: Cost = 10u128.pow(36);

/// Why columns do not form an [`Instance`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidInstance {
    /// The row is in no column.
    #[error("no column covers row {0}")]
    UncoveredRow(u32),
    /// The row is past the stated number of rows.
    #[error("row {0} is out of range")]
    UnknownRow(u32),
    /// The costs add up to more than [`MAX_TOTAL_COST`].
    #[error("the costs add up to more than 10^36")]
    CostsTooLarge,
}

/// Rows to cover, and columns that each cover some of them at a cost. Indices start at 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Instance {
    pub(crate) rows: usize,
    pub(crate) columns: Sets,
    pub(crate) costs: Vec<Cost>,
}

impl Instance {
    /// An instance with `rows` rows, from each column's cost and rows.
    pub fn new(
        rows: u32,
        columns: impl IntoIterator<Item = (Cost, Vec<u32>)>,
    ) -> Result<Self, InvalidInstance> {
        let mut instance = Self { rows: rows as usize, ..Self::default() };
        let mut total: Cost = 0;
        for (cost, mut covered) in columns {
            covered.sort_unstable();
            covered.dedup();
            if let Some(&row) = covered.last().filter(|&&row| row >= rows) {
                return Err(InvalidInstance::UnknownRow(row));
            }
            total = total.saturating_add(cost);
            instance.costs.push(cost);
            instance.columns.push(covered);
        }
        if total > MAX_TOTAL_COST {
            return Err(InvalidInstance::CostsTooLarge);
        }
        match instance.row_lengths().iter().position(|&length| length == 0) {
            Some(row) => Err(InvalidInstance::UncoveredRow(row as u32)),
            None => Ok(instance),
        }
    }

    /// The instance whose rows list their columns.
    pub(crate) fn from_rows(rows: &Sets, costs: Vec<Cost>) -> Self {
        Self { rows: rows.len(), columns: rows.transposed(costs.len()), costs }
    }

    /// Adds `other` beside this instance, sharing no row, with its costs multiplied by `weight`.
    pub(crate) fn append(&mut self, other: &Self, weight: Cost) {
        let first_row = self.rows as u32;
        other
            .columns
            .iter()
            .for_each(|rows| self.columns.push(rows.iter().map(|row| first_row + row)));
        self.costs.extend(other.costs.iter().map(|cost| cost * weight));
        self.rows += other.rows;
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.costs.len()
    }

    /// The total cost of `columns`.
    pub fn cost_of(&self, columns: &[u32]) -> Cost {
        columns.iter().map(|&column| self.costs[column as usize]).sum()
    }

    /// The rows that `column` covers.
    #[inline]
    pub fn column(&self, column: u32) -> &[u32] {
        &self.columns[column as usize]
    }

    /// For each row, its columns in ascending order.
    pub(crate) fn by_row(&self) -> Sets {
        self.columns.transposed(self.rows)
    }

    pub(crate) fn row_lengths(&self) -> Vec<u32> {
        self.columns.frequencies(self.rows)
    }

    pub(crate) fn all_columns(&self) -> std::ops::Range<u32> {
        0..self.width() as u32
    }

    /// For each row, whether none of `columns` covers it.
    pub(crate) fn uncovered_by(&self, columns: &[u32]) -> Vec<bool> {
        let mut open = vec![true; self.rows];
        for &column in columns {
            self.column(column).iter().for_each(|&row| open[row as usize] = false);
        }
        open
    }

    /// The columns that alone cover some row, given [`Self::row_lengths`].
    pub(crate) fn essential(&self, row_lengths: &[u32]) -> Vec<u32> {
        if !row_lengths.contains(&1) {
            return Vec::new();
        }
        self.all_columns()
            .filter(|&column| self.column(column).iter().any(|&row| row_lengths[row as usize] == 1))
            .collect()
    }

    /// The `open` rows and those of `columns` that cover one. A row may be left without columns.
    pub(crate) fn restricted(&self, open: &[bool], columns: impl IntoIterator<Item = u32>) -> Part {
        let mut row_ids = Vec::with_capacity(self.rows);
        let mut renumbered = vec![GONE; self.rows];
        for row in (0..self.rows).filter(|&row| open[row]) {
            renumbered[row] = row_ids.len() as u32;
            row_ids.push(row as u32);
        }
        self.extracted(row_ids, &renumbered, columns)
    }

    /// The rows that `columns` leave open, with every column that covers one.
    pub(crate) fn left_by(&self, columns: &[u32]) -> Part {
        self.restricted(&self.uncovered_by(columns), self.all_columns())
    }

    /// The rows that have fewer than `needs` of the columns `taken`, with those of `columns` that
    /// cover one, and how many more each row needs.
    pub(super) fn short_of(
        &self,
        needs: &[u32],
        taken: &[u32],
        columns: impl IntoIterator<Item = u32>,
    ) -> (Part, Vec<u32>) {
        let mut lacks = needs.to_vec();
        for &row in taken.iter().flat_map(|&column| self.column(column)) {
            lacks[row as usize] = lacks[row as usize].saturating_sub(1);
        }
        let open: Vec<bool> = lacks.iter().map(|&lack| lack > 0).collect();
        lacks.retain(|&lack| lack > 0);
        (self.restricted(&open, columns), lacks)
    }

    /// The columns of the rows that need all that they have, given [`Self::row_lengths`].
    pub(super) fn indispensable(&self, row_lengths: &[u32], needs: &[u32]) -> Vec<u32> {
        let is_tight = |&row: &u32| row_lengths[row as usize] == needs[row as usize];
        self.all_columns().filter(|&column| self.column(column).iter().any(is_tight)).collect()
    }

    /// Every row, with only these columns.
    pub(crate) fn with_columns(&self, columns: impl IntoIterator<Item = u32>) -> Part {
        self.restricted(&vec![true; self.rows], columns)
    }

    /// The rows `row_ids`, whose new numbers `renumbered` gives, and `columns`.
    pub(super) fn extracted(
        &self,
        row_ids: Vec<u32>,
        renumbered: &[u32],
        columns: impl IntoIterator<Item = u32>,
    ) -> Part {
        let mut column_ids: Vec<u32> = columns.into_iter().collect();
        let entries = column_ids.iter().map(|&column| self.column(column).len()).sum();
        let mut sets = Sets::with_capacity(column_ids.len(), entries);
        column_ids.retain(|&column| {
            let before = sets.entries();
            sets.push_renumbered([self.column(column)], |row| renumbered[row as usize]);
            let useful = sets.entries() > before;
            if !useful {
                sets.pop();
            }
            useful
        });
        let costs = pick(&self.costs, &column_ids);
        Part { instance: Self { rows: row_ids.len(), columns: sets, costs }, row_ids, column_ids }
    }
}

/// An instance cut out of a larger one, with the indices that its rows and columns have there.
#[derive(Clone, Debug)]
pub struct Part {
    pub instance: Instance,
    pub row_ids: Vec<u32>,
    pub column_ids: Vec<u32>,
}

impl Part {
    /// The indices that `columns` have in the larger instance.
    pub fn original(&self, columns: &[u32]) -> Vec<u32> {
        pick(&self.column_ids, columns)
    }

    /// The indices here of those `columns` of the larger instance that it has.
    pub fn own(&self, columns: &[u32]) -> Vec<u32> {
        let position = |column| self.column_ids.binary_search(column).ok().map(|own| own as u32);
        columns.iter().filter_map(position).collect()
    }

    /// `inner`, which was cut out of this part, as a part of the larger instance.
    pub fn nested(&self, inner: Part) -> Part {
        Part {
            row_ids: pick(&self.row_ids, &inner.row_ids),
            column_ids: self.original(&inner.column_ids),
            instance: inner.instance,
        }
    }
}

/// The `values` at `indices`.
pub fn pick<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}
