//! An exact set of keys of some words each, numbered in order, with a few words of data beside each.
//!
//! The table is probed linearly. An entry is a key's number, with some of its hash in the spare bits,
//! so millions of them still fit the processor's cache. A general hash table would not let
//! [`Keys::prefetch`] overlap the misses that remain, and those are most of a large search's time.

const EMPTY: u32 = u32::MAX;

/// Tables up to this size are kept sparse, so that nearly every lookup ends at its first entry.
const SMALL: usize = 1 << 16;

/// Methods take the width from the key that they are given, so that a caller who knows it at
/// compile time gets code without loops.
#[derive(Clone)]
pub struct Keys {
    table: Vec<u32>,
    records: Vec<u64>,
    count: usize,
}

impl Default for Keys {
    fn default() -> Self {
        Self { table: vec![EMPTY; 4], records: Vec::new(), count: 0 }
    }
}

impl Keys {
    pub fn len(&self) -> usize {
        self.count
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

    /// Where the probing for `key` starts, and the spare bits of its entry.
    #[inline(always)]
    fn home(&self, key: &[u64]) -> (usize, u32) {
        let mut hash = 0;
        for word in key {
            let product = u128::from(hash ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
            hash = product as u64 ^ (product >> 64) as u64;
        }
        ((hash >> 32) as usize & self.mask() as usize, hash as u32 & !self.mask())
    }

    #[inline(always)]
    fn mask(&self) -> u32 {
        self.table.len() as u32 - 1
    }

    #[inline(always)]
    pub fn find(&self, key: &[u64], size: usize) -> Option<u32> {
        let (mut position, tag) = self.home(key);
        loop {
            let number = self.table[position] ^ tag;
            if self.table[position] == EMPTY {
                return None;
            } else if number <= self.mask()
                && self.record(number, size).iter().zip(key).all(|(a, b)| a == b)
            {
                return Some(number);
            }
            position = (position + 1) & self.mask() as usize;
        }
    }

    /// Reads what [`Self::find`] will for `keys`, end to end, without waiting for any of it.
    #[inline(always)]
    pub fn prefetch(&self, keys: &[u64], width: usize, size: usize) {
        let mut seen = 0;
        for key in keys.chunks_exact(width) {
            seen ^= u64::from(self.table[self.home(key).0]);
        }
        for key in keys.chunks_exact(width) {
            let (position, tag) = self.home(key);
            let [first, second] =
                [position, (position + 1) & self.mask() as usize].map(|own| self.table[own] ^ tag);
            seen ^= self.records[(first.min(second) as usize).min(self.count - 1) * size];
        }
        std::hint::black_box(seen);
    }

    /// Adds a `key` that is new.
    #[inline(always)]
    pub fn insert(&mut self, key: &[u64], data: &[u64]) -> u32 {
        let most =
            if self.table.len() <= SMALL { self.table.len() / 8 } else { self.table.len() / 8 * 5 };
        if self.count >= most {
            self.grow(key.len(), key.len() + data.len());
        }
        self.records.extend_from_slice(key);
        self.records.extend_from_slice(data);
        self.place(self.home(key), self.count);
        self.count += 1;
        self.count as u32 - 1
    }

    #[inline(always)]
    fn place(&mut self, (mut position, tag): (usize, u32), number: usize) {
        while self.table[position] != EMPTY {
            position = (position + 1) & self.mask() as usize;
        }
        self.table[position] = tag | number as u32;
    }

    #[cold]
    fn grow(&mut self, width: usize, size: usize) {
        let length = 2 * std::mem::take(&mut self.table).len();
        self.table = vec![EMPTY; length];
        for number in 0..self.count {
            self.place(self.home(&self.records[number * size..][..width]), number);
        }
    }
}
