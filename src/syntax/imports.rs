//! Python's import statements.

use tree_sitter::Node;

use super::outline::Import;
use super::tokens::{Walker, children};

impl Walker<'_> {
    pub fn imports(&self, statement: Node) -> Vec<Import> {
        let from = statement.child_by_field_name("module_name").map(|own| self.text(own));
        let from = from.or((statement.kind() == "future_import_statement").then_some("__future__"));
        let import = |node: Node| {
            let name = self.text(node.child_by_field_name("name").unwrap_or(node));
            let alias = node.child_by_field_name("alias").map(|own| self.text(own));
            let alias = alias.or(name.split('.').next()).unwrap_or_default().to_owned();
            Import {
                module: from.unwrap_or(name).to_owned(),
                name: from.map(|_| name.to_owned()),
                alias,
            }
        };
        let names = children(statement)
            .into_iter()
            .filter(|(own, field)| *field == Some("name") || own.kind() == "wildcard_import");
        names.map(|(node, _)| import(node)).collect()
    }
}
