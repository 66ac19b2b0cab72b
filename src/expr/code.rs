//! Expressions over integers, ready to be evaluated.

use super::domain::Domain;
use super::parser::Binary;

/// The value of an overflow, a division by zero, an index out of range, or an unset variable. It
/// spreads through every operation, but for `&`, `|` and `=>` whose left side decides.
pub const FAULT: i64 = i64::MIN;

/// An expression in postfix order, whose names are resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Code(pub Vec<Instruction>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Constant(i64),
    /// The value in this slot of the store.
    Slot(u32),
    /// The value of this parameter.
    Local(u32),
    /// Turns an index into its position in the domain, times a stride.
    Offset(Domain, i64),
    /// Turns the number of a slot, of the variable that starts at this one, into its value.
    Load(u32),
    Not,
    Negate,
    Binary(Binary),
}

/// An assignment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Update {
    /// Gives the number of the slot.
    pub slot: Code,
    pub value: Code,
}

impl Code {
    pub fn constant(value: i64) -> Self {
        Self(vec![Instruction::Constant(value)])
    }

    /// The value, if it is written as one.
    pub fn as_constant(&self) -> Option<i64> {
        if let [Instruction::Constant(value)] = self.0[..] { Some(value) } else { None }
    }

    /// `read` gives the value in a slot.
    pub fn evaluate(
        &self,
        stack: &mut Vec<i64>,
        locals: &[i64],
        mut read: impl FnMut(usize) -> i64,
    ) -> i64 {
        stack.clear();
        // The newest value is kept apart from the stack.
        let mut top = FAULT;
        for instruction in &self.0 {
            if let Instruction::Constant(_) | Instruction::Slot(_) | Instruction::Local(_) =
                instruction
            {
                stack.push(top);
            }
            top = match instruction {
                Instruction::Constant(value) => *value,
                Instruction::Slot(slot) => read(*slot as usize),
                Instruction::Local(local) => locals[*local as usize],
                Instruction::Binary(operator) => operator.apply(stack.pop().unwrap_or(FAULT), top),
                _ if top == FAULT => FAULT,
                Instruction::Offset(domain, stride) => {
                    domain.position(top).map_or(FAULT, |position| position as i64 * stride)
                }
                Instruction::Load(_) => read(top as usize),
                Instruction::Not => i64::from(top == 0),
                Instruction::Negate => -top,
            };
        }
        top
    }

    /// Whether its value is the same in every store.
    pub fn ignores_store(&self) -> bool {
        !self.0.iter().any(|own| matches!(own, Instruction::Slot(_) | Instruction::Load(_)))
    }

    /// The slots that it reads by their number.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|instruction| match instruction {
            Instruction::Slot(slot) => Some(*slot as usize),
            _ => None,
        })
    }
}

impl Binary {
    fn apply(self, left: i64, right: i64) -> i64 {
        let exact = |value: Option<i64>| value.unwrap_or(FAULT);
        match self {
            _ if left == FAULT => FAULT,
            Self::And if left == 0 => 0,
            Self::Or if left != 0 => left,
            Self::Implies if left == 0 => 1,
            _ if right == FAULT => FAULT,
            Self::And | Self::Or | Self::Implies => right,
            Self::Iff | Self::Equal => i64::from(left == right),
            Self::Unequal => i64::from(left != right),
            Self::Less => i64::from(left < right),
            Self::AtMost => i64::from(left <= right),
            Self::Greater => i64::from(left > right),
            Self::AtLeast => i64::from(left >= right),
            Self::Add => exact(left.checked_add(right)),
            Self::Subtract => exact(left.checked_sub(right)),
            Self::Multiply => exact(left.checked_mul(right)),
            Self::Divide => exact(left.checked_div_euclid(right)),
            Self::Remainder => exact(left.checked_rem_euclid(right)),
            Self::SignedRemainder => exact(left.checked_rem(right)),
        }
    }

    pub fn is_comparison(self) -> bool {
        use Binary::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
        matches!(self, Equal | Unequal | Less | AtMost | Greater | AtLeast)
    }
}
