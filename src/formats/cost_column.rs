//! A table's column of costs, whose decimal mark is decided by all its cells together.

use super::table::Table;
use crate::error::{Error, Result, excerpt};
use crate::suite::{Amount, Unit};

/// Collects cost cells, each with a key of the caller's.
pub struct CostColumn<K> {
    pub position: usize,
    pub unit: Unit,
    separator: u8,
    cells: Vec<(K, String, u64)>,
}

impl<K> CostColumn<K> {
    /// The table's column `cost`, `seconds` or `milliseconds`.
    pub fn of(table: &Table) -> Result<Option<Self>> {
        let mut found = None;
        for (name, unit) in [
            ("cost", Unit::Unstated),
            ("seconds", Unit::Seconds),
            ("milliseconds", Unit::Milliseconds),
        ] {
            if let Some(position) = table.column(name)?
                && found
                    .replace(Self { position, unit, separator: table.separator, cells: Vec::new() })
                    .is_some()
            {
                return Err(Error::new("there are two columns of costs")
                    .with_remedy("keep one of cost, seconds and milliseconds"));
            }
        }
        Ok(found)
    }

    /// Takes the cost of the table's current row, if it has one.
    pub fn push(&mut self, table: &Table, key: K) -> Result<()> {
        let text = table.text(self.position)?;
        if !text.is_empty() {
            let is_grouping = |c: char| matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’');
            let is_grouped = text
                .split(is_grouping)
                .skip(1)
                .all(|group| group.bytes().take_while(u8::is_ascii_digit).count() == 3);
            self.cells.push((
                key,
                if is_grouped { text.replace(is_grouping, "") } else { text.to_owned() },
                table.line(),
            ));
        }
        Ok(())
    }

    /// Parses the costs and gives each to `accept`, whose errors get the cell's line.
    pub fn finish(self, mut accept: impl FnMut(K, Amount) -> Result<()>) -> Result<()> {
        let mark = self.decimal_mark()?;
        for (key, text, line) in self.cells {
            parse(&text, mark)
                .and_then(|cost| accept(key, cost))
                .map_err(|error| error.on_line(line))?;
        }
        Ok(())
    }

    fn decimal_mark(&self) -> Result<char> {
        if let Some(mark) = self.cells.iter().find_map(|(_, text, _)| shown_mark(text)) {
            return Ok(mark);
        }
        // All that is left is like `1,234` or `1.234`. Semicolons go with decimal commas.
        let with = |mark: char| self.cells.iter().find(|(_, text, _)| text.contains(mark));
        match (with(','), with('.'), self.separator) {
            (None, _, b',' | b'\t' | b'|') | (None, None, _) => Ok('.'),
            (Some(_), None, b';') => Ok(','),
            (Some((_, text, line)), ..) | (None, Some((_, text, line)), _) => Err(Error::new(
                format!("the cost `{}` could have decimals or thousands", excerpt(text)),
            )
            .with_remedy("write thousands without a separator, or a fourth decimal as in 1.2340")
            .on_line(*line)),
        }
    }
}

/// The decimal mark that `text` can only be read with.
fn shown_mark(text: &str) -> Option<char> {
    match (is_grouped_by(text, ',', '.'), is_grouped_by(text, '.', ',')) {
        (true, false) => Some('.'),
        (false, true) => Some(','),
        _ => None,
    }
}

/// Whether every `grouping` in `text` stands between thousands, before at most one decimal `mark`.
fn is_grouped_by(text: &str, grouping: char, mark: char) -> bool {
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let thousands_fit = whole.split_once(grouping).is_none_or(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest
                .split(grouping)
                .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()))
    });
    thousands_fit && !fraction.contains([grouping, mark])
}

fn parse(text: &str, mark: char) -> Result<Amount> {
    let grouping = if mark == '.' { ',' } else { '.' };
    if !is_grouped_by(text, grouping, mark) {
        return Err(Error::new(format!(
            "the cost `{}` does not fit the decimal mark `{mark}` of this column",
            excerpt(text)
        ))
        .with_remedy("write all costs with the same decimal mark"));
    }
    text.replace(grouping, "").replace(mark, ".").parse()
}

/// The cost in one cell of the table's current row, where a fault must not spoil the other rows.
pub fn single_cost(table: &Table, position: usize) -> Result<Option<Amount>> {
    let mut column = CostColumn {
        position,
        unit: Unit::Unstated,
        separator: table.separator,
        cells: Vec::new(),
    };
    let mut found = None;
    column.push(table, ())?;
    column.finish(|(), cost| {
        found = Some(cost);
        Ok(())
    })?;
    Ok(found)
}
