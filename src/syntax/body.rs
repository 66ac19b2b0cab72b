//! A function's body, as blocks of statements.

use std::hash::Hasher;

use tree_sitter::Node;

use super::language::{Language, Role};
use super::outline::Statement;
use super::tokens::{Hash, Walker, children, lines_of, new_hash, words};

impl Walker<'_> {
    /// Adds a block to the statement that is being read. Its other children go into `hash`.
    pub fn block(&mut self, node: Node, hash: &mut Hash) {
        let mut statements = Vec::new();
        hash.write_u16(node.kind_id());
        self.descend(|this| this.statements(node, hash, &mut statements));
        if let Some((_, blocks)) = &mut self.statement {
            blocks.push(statements);
        }
    }

    fn statements(&mut self, block: Node, hash: &mut Hash, statements: &mut Vec<Statement>) {
        for (node, field) in children(block) {
            match self.role(node) {
                Role::Block if node.kind() == "statement_list" => {
                    self.statements(node, hash, statements)
                }
                role if field.is_some()
                    || !node.is_named()
                    || (role == Role::Comment && !self.is_read(node)) =>
                {
                    self.tokens((node, field), block, hash)
                }
                _ => statements.push(self.one_statement(node, block)),
            }
        }
    }

    fn one_statement(&mut self, node: Node, block: Node) -> Statement {
        let (lines, is_traced) = (lines_of(node), self.is_traced(node));
        let far_reaching = self.far_reaching;
        self.far_reaching += usize::from(self.reaches_far(node, block));
        let outer = self.statement.take().unwrap_or((self.unit.lines(), Vec::new()));
        // What is not traced itself may still run whenever the statement around it does.
        self.statement =
            Some((if is_traced { lines.clone() } else { outer.0.clone() }, Vec::new()));
        let mut hash = new_hash();
        self.tokens((node, None), block, &mut hash);
        let (header, blocks) = (
            hash.finish(),
            self.statement.replace(outer).map(|(_, blocks)| blocks).unwrap_or_default(),
        );
        for block in &blocks {
            hash.write_usize(block.len());
            block.iter().for_each(|inner| hash.write_u64(inner.hash));
        }
        let is_open = ["case", "switch", "preproc"].iter().any(|word| block.kind().contains(word));
        let leaks = self.far_reaching > far_reaching
            || is_open
                && (node.kind().ends_with("declaration") || node.kind() == "type_definition");
        Statement { hash: hash.finish(), header, lines, is_traced, leaks, blocks }
    }

    /// Whether a statement matters to runs that never get to it.
    fn reaches_far(&mut self, node: Node, block: Node) -> bool {
        /// What leaves a type open: `0`, `None`, `Vec::new()`, `text.parse()`.
        const VAGUE: [&str; 9] =
            ["default", "new", "with_capacity", "None", "into", "parse", "collect", "sum", "vec"];

        let field = |name| node.child_by_field_name(name).map(|own| self.text(own));
        match node.kind() {
            "case_statement" => {
                block.parent().is_none_or(|own| own.kind() != "switch_statement")
                    && !block.kind().contains("preproc")
            }
            "labeled_statement" => self.language != Language::Go,
            // A macro outlives the function, so it counts as a name that the header defines.
            "preproc_def" | "preproc_function_def" | "preproc_call"
                if !self.text(node).contains("pragma") =>
            {
                let mut header = new_hash();
                header.write_u64(self.unit.header);
                header.write(self.text(node).as_bytes());
                let name = words(self.text(node)).nth(1).map(str::to_owned);
                self.unit.header = header.finish();
                self.unit.names.extend(name);
                true
            }
            kind if self.language == Language::Rust => {
                let is_vague = |value: &str| {
                    value.starts_with(|c: char| c.is_ascii_digit())
                        || words(value).any(|word| VAGUE.contains(&word))
                };
                let is_open = kind == "let_declaration"
                    && field("type").is_none_or(|own| own.contains('_'))
                    && field("value").is_none_or(is_vague);
                let (names, uses) = (
                    field("pattern").filter(|_| is_open),
                    words(self.text(node)).any(|word| self.inferred.contains(&word)),
                );
                self.inferred.extend(names.into_iter().flat_map(words));
                uses
            }
            _ => false,
        }
    }

    /// Compilers drop much even without optimizing, so only what must call, store or leave counts.
    fn is_traced(&self, node: Node) -> bool {
        let is_python = self.language == Language::Python;
        let effect =
            |node: Node| matches!(self.role(node), Role::Assignment | Role::Call | Role::Traced);
        match node.kind() {
            "expression_statement" => node.named_child(0).is_some_and(|inner| match inner.kind() {
                "assignment" => inner.child_by_field_name("right").is_some(),
                kind => effect(inner) || matches!(kind, "yield" | "await" | "return_expression"),
            }),
            "let_declaration" => node.child_by_field_name("value").is_some_and(effect),
            "if_statement" | "while_statement" => {
                // A condition of capitals alone may be decided by the compiler.
                let condition =
                    node.child_by_field_name("condition").map_or("", |own| self.text(own));
                is_python
                    || (condition.contains(|c: char| c.is_ascii_lowercase())
                        && !["sizeof", "true", "false", "constexpr"]
                            .iter()
                            .any(|word| condition.contains(word)))
            }
            "for_statement"
            | "with_statement"
            | "try_statement"
            | "function_definition"
            | "decorated_definition"
            | "class_definition" => is_python,
            _ => effect(node) || (is_python && self.role(node) == Role::Import),
        }
    }
}
