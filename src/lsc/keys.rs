//! An exact set of keys of some words each, numbered in order, with a few words of data beside each.

use hashbrown::HashTable;

/// Methods take the width from the key that they are given, so that a caller who knows it at
/// compile time gets code without loops.
#[derive(Clone, Default)]
pub struct Keys {
    table: HashTable<u32>,
    records: Vec<u64>,
}

#[inline(always)]
fn hash(key: &[u64]) -> u64 {
    key.iter().fold(0x243f_6a88_85a3_08d3, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}

impl Keys {
    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// A key and then its data, which have `size` words together.
    #[inline(always)]
    pub fn record(&self, number: u32, size: usize) -> &[u64] {
        &self.records[number as usize * size..][..size]
    }

    #[inline(always)]
    pub fn last_word(&mut self, number: u32, size: usize) -> &mut u64 {
        &mut self.records[(number as usize + 1) * size - 1]
    }

    #[inline(always)]
    pub fn find(&self, key: &[u64], size: usize) -> Option<u32> {
        let is_equal = |&number: &u32| {
            key.iter()
                .zip(self.record(number, size))
                .fold(0, |differences, (a, b)| differences | (a ^ b))
                == 0
        };
        self.table.find(hash(key), is_equal).copied()
    }

    /// Adds a `key` that is new.
    pub fn insert(&mut self, key: &[u64], data: &[u64]) -> u32 {
        let (number, size) = (self.len() as u32, key.len() + data.len());
        self.records.extend(key.iter().chain(data));
        let records = &self.records;
        let rehash = |&number: &u32| hash(&records[number as usize * size..][..key.len()]);
        if self.table.len() == self.table.capacity() {
            // Going through the records in order is much faster than in the table's.
            self.table = HashTable::new();
            self.table.reserve(2 * number as usize + 1, rehash);
            (0..number).for_each(|old| _ = self.table.insert_unique(rehash(&old), old, rehash));
        }
        self.table.insert_unique(hash(key), number, rehash);
        number
    }
}
