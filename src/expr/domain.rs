//! The finite sets of values that variables range over.

use std::sync::Arc;

/// Every value is an `i64`: a Boolean is 0 or 1, and a symbol is its number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// From the first to the second, both included.
    Range(i64, i64),
    Boolean,
    /// Two enumerations may share a symbol.
    Symbols(Arc<[i64]>),
}

impl Domain {
    /// The integers that JavaScript holds exactly.
    pub const INTEGERS: Self = Self::Range(-(1 << 53), 1 << 53);

    pub fn size(&self) -> usize {
        match self {
            Self::Range(least, most) => (most - least + 1) as usize,
            Self::Boolean => 2,
            Self::Symbols(symbols) => symbols.len(),
        }
    }

    /// Where `value` is among the domain's, if it is one.
    pub fn position(&self, value: i64) -> Option<usize> {
        match self {
            Self::Range(least, most) => {
                (*least..=*most).contains(&value).then(|| (value - least) as usize)
            }
            Self::Boolean => Self::Range(0, 1).position(value),
            Self::Symbols(symbols) => symbols.iter().position(|&symbol| symbol == value),
        }
    }

    pub fn contains(&self, value: i64) -> bool {
        self.position(value).is_some()
    }

    pub fn value(&self, position: usize) -> i64 {
        match self {
            Self::Range(least, _) => least + position as i64,
            Self::Boolean => position as i64,
            Self::Symbols(symbols) => symbols[position],
        }
    }

    /// Whether values of the two can be compared, or one assigned to the other.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Range(..), Self::Range(..)) | (Self::Boolean, Self::Boolean) => true,
            (Self::Symbols(own), Self::Symbols(others)) => {
                own.iter().any(|symbol| others.contains(symbol))
            }
            _ => false,
        }
    }
}
