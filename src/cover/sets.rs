//! Many small sets of indices in one allocation: a sparse 0/1 matrix, line by line.

use std::ops::Index;

/// A list of sets of `u32`. No set holds an item twice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sets {
    starts: Vec<usize>,
    items: Vec<u32>,
}

/// In a renumbering, marks an item that is left out.
pub const GONE: u32 = u32::MAX;

impl Default for Sets {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl Sets {
    pub fn with_capacity(sets: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(sets + 1);
        starts.push(0);
        Self { starts, items: Vec::with_capacity(items) }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The sum of all sets' sizes.
    pub fn entries(&self) -> usize {
        self.items.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.starts.windows(2).map(|span| &self.items[span[0]..span[1]])
    }

    pub fn push(&mut self, set: impl IntoIterator<Item = u32>) {
        self.items.extend(set);
        self.starts.push(self.items.len());
    }

    /// Pushes one set: the images of `sources` under `renumber`, less those that are [`GONE`].
    #[inline]
    pub fn push_renumbered<'a, T: Copy + 'a>(
        &mut self,
        sources: impl IntoIterator<Item = &'a [T]>,
        mut renumber: impl FnMut(T) -> u32,
    ) {
        for source in sources {
            let start = self.items.len();
            self.items.resize(start + source.len(), 0);
            let target = &mut self.items[start..];
            let mut kept = 0;
            // Whether an item survives is unpredictable, so write it either way and do not branch.
            for &item in source {
                let image = renumber(item);
                target[kept] = image;
                kept += usize::from(image != GONE);
            }
            self.items.truncate(start + kept);
        }
        self.starts.push(self.items.len());
    }

    /// Removes the last set.
    pub fn pop(&mut self) {
        self.starts.pop();
        self.items.truncate(self.starts[self.len()]);
    }

    /// For each item below `universe`, how many sets hold it.
    pub fn frequencies(&self, universe: usize) -> Vec<u32> {
        let mut counts = vec![0; universe];
        for &item in &self.items {
            counts[item as usize] += 1;
        }
        counts
    }

    /// For each item below `universe`, the sets that hold it, in ascending order.
    pub fn transposed(&self, universe: usize) -> Self {
        let mut starts = Vec::with_capacity(universe + 1);
        let mut total = 0;
        starts.push(0);
        // Entry `i + 1` is item `i`'s write position, and so ends as the start of item `i + 1`.
        for count in self.frequencies(universe) {
            starts.push(total);
            total += count as usize;
        }
        let mut items = vec![0; total];
        for (index, set) in (0..).zip(self.iter()) {
            for &item in set {
                let position = &mut starts[item as usize + 1];
                items[*position] = index;
                *position += 1;
            }
        }
        Self { starts, items }
    }
}

impl Index<usize> for Sets {
    type Output = [u32];

    #[inline]
    fn index(&self, set: usize) -> &[u32] {
        &self.items[self.starts[set]..self.starts[set + 1]]
    }
}

impl<S: IntoIterator<Item = u32>> FromIterator<S> for Sets {
    fn from_iter<I: IntoIterator<Item = S>>(sets: I) -> Self {
        let mut all = Self::default();
        sets.into_iter().for_each(|set| all.push(set));
        all
    }
}
