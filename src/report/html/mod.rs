//! Reports as one page each, with inline SVG and nothing to fetch. `maud` escapes every value.

mod comparison;
mod minimized;
mod plot;

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// A table shows this many rows at first, which keeps a page of thousands quick.
const FIRST_ROWS: usize = 100;

fn write_page(out: &mut dyn Write, title: &str, body: &Markup) -> io::Result<()> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
                noscript { style { "tr[hidden] { display: table-row } .finder { display: none }" } }
            }
            body {
                main { h1 { (title) } (body) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    writeln!(out, "{}", page.0)
}

/// A figure under a title, with a sentence on how to read it.
fn figure(title: &str, caption: &str, content: &Markup) -> Markup {
    html! { section { h2 { (title) } p.caption { (caption) } (content) } }
}

/// A table whose rows are given as their cells. A long one gets a search box.
fn table(
    header: &[&str],
    rows: impl ExactSizeIterator<Item = Markup>,
    is_searchable: bool,
) -> Markup {
    html! {
        div.table data-first=(FIRST_ROWS) {
            @if is_searchable || rows.len() > FIRST_ROWS {
                p.finder {
                    input type="search" placeholder="Search" aria-label="Search the table";
                    output aria-live="polite" {}
                    button type="button" { "Show more" }
                }
            }
            table {
                thead { tr { @for name in header { th { (name) } } } }
                tbody {
                    @for (index, cells) in rows.enumerate() { tr hidden[index >= FIRST_ROWS] { (cells) } }
                }
            }
        }
    }
}
