//! What users tell `select`: `suitecut.toml`, and a table of bindings.

use std::path::Path;

use super::source::{Source, line_at, utf8};
use super::table::Table;
use crate::error::{Error, Result, excerpt};
use crate::select::{Binding, Bindings, Rules};

/// Reads `suitecut.toml`.
pub fn read_rules(path: &Path) -> Result<Rules> {
    Source::read(path, |source| {
        let text = source.into_text()?;
        toml::from_str(&text).map_err(|error| {
            let line = line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
            let remedy = "write `ignore = [\"docs\"]`, `always = [...]`, and under `[map]` lines such as `\"data/*\" = [\"test_io*\"]`";
            Error::new(error.message()).with_remedy(remedy).on_line(line)
        })
    })
}

/// Reads a table with the columns `kind` and `name`, and `products` or `condition`.
pub fn read_bindings(path: &Path) -> Result<Bindings> {
    let rows = |table: &mut Table| {
        let columns = [table.column("name")?, table.column("product")?, table.column("condition")?];
        if columns[0].is_none() || columns[1..] == [None; 2] {
            return Err(Error::new("a column is missing")
                .with_remedy("use the header `kind,name,products` or `kind,name,condition`"));
        }
        let mut bindings = Bindings::default();
        while table.advance()? {
            let [pattern, products, condition] = columns.map(|column| utf8(table.optional(column)));
            let (pattern, products) = (
                pattern?.to_owned(),
                Vec::from_iter(products?.split_whitespace().map(str::to_owned)),
            );
            let condition = Some(condition?)
                .filter(|own| !own.is_empty())
                .or(products.is_empty().then_some("true"));
            let list = match table.text(table.key)?.to_lowercase().as_str() {
                "file" | "code" => &mut bindings.files,
                "test" => &mut bindings.tests,
                other => {
                    return Err(Error::new(format!("unknown kind `{}`", excerpt(other)))
                        .with_remedy("write `file` or `test`"));
                }
            };
            list.push(Binding {
                pattern,
                products,
                condition: condition.map(str::to_owned),
                place: table.place(),
            });
        }
        Ok(bindings)
    };
    Source::read(path, |source| Table::read(source, "kind", rows))
}

/// The rules of the first of `folders` that has a `suitecut.toml`, or else none.
pub fn read_project_rules(folders: &[&Path]) -> Result<Rules> {
    let file =
        folders.iter().map(|folder| folder.join("suitecut.toml")).find(|path| path.is_file());
    file.as_deref().map_or(Ok(Rules::default()), read_rules)
}
