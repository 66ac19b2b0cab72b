//! Distinct names, numbered in order of first appearance.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Declares an index type, so that a test's number cannot be used as a goal's.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// The position in input order, from 0.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

/// The names lie end to end, so that reading them in order stays in the cache.
#[derive(Clone, Debug)]
pub(crate) struct Names {
    text: String,
    starts: Vec<usize>,
    table: HashTable<u32>,
    hasher: RandomState,
}

impl Default for Names {
    fn default() -> Self {
        Self {
            text: String::new(),
            starts: vec![0],
            table: HashTable::new(),
            hasher: RandomState::default(),
        }
    }
}

impl Names {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn name(&self, id: u32) -> &str {
        &self.text[self.starts[id as usize]..self.starts[id as usize + 1]]
    }

    #[inline]
    pub fn bytes(&self, id: u32) -> &[u8] {
        &self.text.as_bytes()[self.starts[id as usize]..self.starts[id as usize + 1]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len() as u32).map(|id| self.name(id))
    }

    #[inline]
    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<u32> {
        let name = name.as_ref();
        self.table.find(self.hasher.hash_one(name), |&id| self.bytes(id) == name).copied()
    }

    /// The number of `name`, which is added if it is new.
    pub fn intern(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let id = self.len() as u32;
            self.text.push_str(name);
            self.starts.push(self.text.len());
            let Self { text, starts, table, hasher } = self;
            let hash = |&id: &u32| {
                hasher.hash_one(&text.as_bytes()[starts[id as usize]..starts[id as usize + 1]])
            };
            table.insert_unique(hash(&id), id, hash);
            id
        })
    }

    /// The number of `name` if it is new, and `None` if it was there already.
    pub fn add_new(&mut self, name: &str) -> Option<u32> {
        let next = self.len() as u32;
        (self.intern(name) == next).then_some(next)
    }
}
