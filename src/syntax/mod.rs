//! Outlines of source files, by tree-sitter: what each defines, and what each part mentions.
//! Comments and layout leave no trace in them.

mod body;
mod imports;
mod items;
mod language;
mod outline;
mod tokens;

pub(crate) use language::Language;
pub(crate) use outline::{Form, Import, Kind, Lines, Mention, Outline, Statement, Store, Unit};
