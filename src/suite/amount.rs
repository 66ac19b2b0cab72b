//! Costs, held exactly.

use std::fmt;
use std::str::FromStr;

use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive};

use crate::cover::{Cost, MAX_TOTAL_COST};
use crate::error::{Error, Result, excerpt};

/// The most digits that a cost may have on either side of its decimal point.
const MAX_DIGITS: i64 = 36;

/// A decimal number that is not negative, without rounding.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount(BigDecimal);

/// What costs are measured in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// The input does not say.
    #[default]
    Unstated,
    /// Seconds.
    Seconds,
    /// Milliseconds.
    Milliseconds,
}

impl Amount {
    /// `steps` times 10 to the power of minus `decimals`.
    pub(crate) fn from_steps(steps: Cost, decimals: i64) -> Self {
        Self(BigDecimal::new(steps.into(), decimals).normalized())
    }

    /// The nearest floating-point number.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::MAX)
    }

    /// How many whole steps of 10 to the power of minus `decimals` it holds.
    pub(crate) fn whole_steps(&self, decimals: i64) -> Cost {
        let steps = self.0.with_scale_round(decimals, RoundingMode::Down).into_bigint_and_scale().0;
        steps.to_u128().map_or(MAX_TOTAL_COST, |steps| steps.min(MAX_TOTAL_COST))
    }

    /// This many percent of `whole`, rounded up.
    pub(crate) fn percent_of(&self, whole: u64) -> u64 {
        let share = &self.0 * BigDecimal::new(whole.into(), 2);
        share.with_scale_round(0, RoundingMode::Up).to_u64().unwrap_or(u64::MAX)
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.0 += &other.0;
    }

    /// `amounts` as whole numbers of one step, and that step's number of decimals.
    pub(crate) fn to_steps(amounts: &[&Self]) -> Result<(Vec<Cost>, i64)> {
        let decimals =
            amounts.iter().map(|amount| amount.0.fractional_digit_count()).fold(0, i64::max);
        let steps: Option<Vec<Cost>> = amounts
            .iter()
            .map(|amount| amount.0.with_scale(decimals).into_bigint_and_scale().0.to_u128())
            .collect();
        let fits = |steps: &Vec<Cost>| {
            steps.iter().fold(0, |sum: Cost, &step| sum.saturating_add(step)) <= MAX_TOTAL_COST
        };
        steps.filter(fits).map(|steps| (steps, decimals)).ok_or_else(|| {
            Error::new(format!("the costs' total, written to their finest decimal, has more than {MAX_DIGITS} digits"))
                .with_remedy("round the costs to fewer decimals")
        })
    }
}

impl From<u64> for Amount {
    fn from(value: u64) -> Self {
        Self(value.into())
    }
}

impl FromStr for Amount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let invalid = |why: &str| {
            Error::new(format!("the cost `{}` {why}", excerpt(text)))
                .with_remedy("write a number of 0 or more, such as 12, 0.25 or 1e-3")
        };
        let value = (text.len() <= 100).then(|| BigDecimal::from_str(text).ok()).flatten();
        let mut value = value.ok_or_else(|| invalid("is not a number"))?;
        if value.fractional_digit_count().unsigned_abs() > 1000 {
            return Err(invalid("is out of range"));
        } else if value.fractional_digit_count() > 0 {
            value = value.normalized();
        }
        if value.is_negative() {
            Err(invalid("is negative"))
        } else if value.fractional_digit_count().abs() > MAX_DIGITS {
            Err(invalid(&format!("has more than {MAX_DIGITS} digits")))
        } else {
            Ok(Self(value))
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_plain_string())
    }
}
