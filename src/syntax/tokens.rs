//! Walks over syntax: hashes its tokens, and notes what they mention and store.

use std::hash::{BuildHasher, Hasher};

use tree_sitter::Node;

use super::language::{Language, Role};
use super::outline::{Form, Kind, Lines, Mention, Outline, Statement, Store, Unit};

/// Deeper syntax is not analyzed.
const MAX_DEPTH: usize = 1000;

const KEYWORDS: [&str; 8] =
    ["yield", "async", "global", "nonlocal", "static", "const", "constexpr", "consteval"];

/// Methods that change their object, in any of the languages' libraries.
const MUTATORS: [&str; 27] = [
    "append",
    "add",
    "extend",
    "insert",
    "update",
    "setdefault",
    "pop",
    "remove",
    "clear",
    "sort",
    "discard",
    "register",
    "set",
    "put",
    "putIfAbsent",
    "computeIfAbsent",
    "push",
    "push_back",
    "emplace",
    "store",
    "Store",
    "Do",
    "call_once",
    "get_or_init",
    "get_or_insert_with",
    "entry",
    "with",
];

pub type Hash = foldhash::quality::FoldHasher<'static>;

pub fn new_hash() -> Hash {
    foldhash::quality::FixedState::default().build_hasher()
}

/// A child, with the name of its field.
pub type Child<'t> = (Node<'t>, Option<&'t str>);

pub fn children(node: Node<'_>) -> Vec<Child<'_>> {
    let (mut cursor, mut all) = (node.walk(), Vec::with_capacity(node.child_count()));
    let mut more = cursor.goto_first_child();
    while more {
        all.push((cursor.node(), cursor.field_name()));
        more = cursor.goto_next_sibling();
    }
    all
}

pub fn lines_of(node: Node) -> Lines {
    let (start, end) = (node.start_position(), node.end_position());
    start.row as u32 + 1..=end.row as u32 + u32::from(end.column > 0 || end.row == start.row)
}

pub struct Walker<'a> {
    pub language: Language,
    pub text: &'a str,
    pub outline: Outline,
    /// The unit that is being read.
    pub unit: Unit,
    /// Inside a body: the lines that stand for the statement, and its blocks so far.
    pub statement: Option<(Lines, Vec<Vec<Statement>>)>,
    /// The functions that are open inside the unit.
    pub closures: usize,
    pub parameters: Vec<&'a str>,
    /// Rust's locals whose types are inferred from their uses.
    pub inferred: Vec<&'a str>,
    /// How many statements so far reach beyond their blocks.
    pub far_reaching: usize,
    pub depth: usize,
    pub is_too_deep: bool,
}

impl<'a> Walker<'a> {
    pub fn role(&self, node: Node) -> Role {
        self.language.roles().get(node.kind_id() as usize).copied().unwrap_or(Role::Other)
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// Whether a comment is read by Go's compiler, or is an example's expected output.
    pub fn is_read(&self, comment: Node) -> bool {
        self.text(comment).starts_with("//go:")
            || (self.language == Language::Go && self.unit.name().starts_with("Example"))
    }

    /// Runs `visit` a level deeper, unless that is too deep.
    pub fn descend(&mut self, visit: impl FnOnce(&mut Self)) {
        self.depth += 1;
        self.is_too_deep |= self.depth > MAX_DEPTH;
        if !self.is_too_deep {
            stacker::maybe_grow(64 << 10, 4 << 20, || visit(self));
        }
        self.depth -= 1;
    }

    /// Adds the tokens of a child of `parent` to `hash`.
    pub fn tokens(&mut self, (node, field): Child, parent: Node, hash: &mut Hash) {
        let (role, is_python) = (self.role(node), self.language == Language::Python);
        match role {
            Role::Comment if self.is_read(node) => hash.write(self.text(node).as_bytes()),
            Role::Comment => {}
            Role::Raw => self.raw(node, hash),
            Role::Block if self.statement.is_some() => self.block(node, hash),
            // A string's content is not all in its children.
            _ if node.child_count() == 0 || role == Role::Text => {
                self.leaf((node, field), parent, role, hash)
            }
            _ if is_python && node.kind() == "parenthesized_expression" => {
                let inner = children(node).into_iter().filter(|(own, _)| own.is_named());
                self.descend(|this| inner.for_each(|child| this.tokens(child, node, hash)));
            }
            // Annotations are not evaluated for their values.
            _ if is_python
                && matches!(field, Some("type" | "return_type"))
                && parent.kind() != "assignment" =>
            {
                let mentions = self.outline.mentions.len();
                self.branch(node, role, hash);
                self.outline.mentions.truncate(mentions);
            }
            _ => self.branch(node, role, hash),
        }
    }

    fn branch(&mut self, node: Node, role: Role, hash: &mut Hash) {
        if let Role::Assignment | Role::Call = role {
            self.store(node, role);
        }
        self.unit.calls |= role == Role::Call && self.statement.is_none();
        self.closures += usize::from(role == Role::Function);
        hash.write_u16(node.kind_id());
        let all = children(node);
        // Where a grammar gives tokens for parts of a literal only, its whole text counts.
        if node.kind().ends_with("literal")
            && self.text(node).contains(['"', '\'', '`'])
            && !self.text(node).contains('{')
            || node.kind() == "format_specifier"
            || node.kind().contains("string_literal")
        {
            hash.write(self.text(node).as_bytes());
        }
        let is_layout = |own: Node| {
            self.language == Language::Python && node.kind() != "subscript" && own.kind() == ","
        };
        let all: Vec<Child> = all.into_iter().filter(|&(own, _)| !is_layout(own)).collect();
        self.descend(|this| all.into_iter().for_each(|child| this.tokens(child, node, hash)));
        hash.write_u8(0);
        self.closures -= usize::from(role == Role::Function);
    }

    fn leaf(&mut self, (node, field): Child, parent: Node, role: Role, hash: &mut Hash) {
        let (text, lines) = (self.text(node), lines_of(node));
        self.outline.code.insert_range(*lines.start() as usize..*lines.end() as usize + 1);
        hash.write_u16(node.kind_id());
        match role {
            // Either kind of quote makes the same string.
            _ if node.is_named() && matches!(node.kind(), "string_start" | "string_end") => {
                hash.write(text.trim_end_matches(['"', '\'']).as_bytes());
            }
            Role::Text => hash.write(text.replace("\r\n", "\n").as_bytes()),
            _ => hash.write(text.trim_ascii().as_bytes()),
        }
        if role == Role::Identifier {
            let declares_parameter = || match parent.kind() {
                "parameters"
                | "typed_parameter"
                | "list_splat_pattern"
                | "dictionary_splat_pattern" => true,
                "default_parameter" | "typed_default_parameter" => field == Some("name"),
                _ => false,
            };
            let is_parameter = self.language == Language::Python
                && self.unit.kind == Kind::Function
                && match self.statement {
                    None => declares_parameter(),
                    Some(_) => self.parameters.contains(&text) && !self.unit.has("global"),
                };
            self.parameters.extend((is_parameter && self.statement.is_none()).then_some(text));
            let form = match field {
                Some("attribute" | "field") => Form::Member,
                _ if is_parameter => Form::Parameter,
                Some("object") => Form::Object,
                _ => Form::Plain,
            };
            let name = self.mention(text, form, *lines.start());
            if let [.., before, own] = &mut self.outline.mentions[..]
                && (before.form, form) == (Form::Object, Form::Member)
                && parent.child(0).is_some_and(|object| object.child_count() == 0)
            {
                own.object = Some(before.name);
            }
            let binds = || match parent.kind() {
                "pattern_list" | "tuple_pattern" | "list_pattern" | "as_pattern_target"
                | "dotted_name" | "global_statement" | "nonlocal_statement"
                | "delete_statement" => true,
                "binary_operator" | "boolean_operator" | "keyword_argument" => false,
                _ => matches!(field, Some("left" | "name" | "alias")),
            };
            if self.language == Language::Python && self.statement.is_some() && binds() {
                self.unit.bound.push(name);
            }
        } else if role == Role::Text {
            // `"a.b"` can name `b`, and Rust's `"{a}"` names `a`.
            let is_name = text.len() < 200 && !text.contains(' ');
            if is_name || (self.language == Language::Rust && text.contains('{')) {
                words(text).for_each(|word| _ = self.mention(word, Form::Text, *lines.start()));
            }
        } else if let Some(keyword) = KEYWORDS.iter().find(|&&keyword| keyword == text) {
            let is_declared = self.statement.is_none() || !keyword.starts_with("const");
            if is_declared && !self.unit.has(keyword) {
                self.unit.keywords.push(keyword);
            }
        }
    }

    pub fn mention(&mut self, name: &str, form: Form, line: u32) -> u32 {
        let (name, unit) = (self.outline.names.intern(name), self.outline.units.len());
        let run_with = self.statement.as_ref().map(|(lines, _)| lines.clone());
        self.outline.mentions.push(Mention { name, form, object: None, unit, line, run_with });
        name
    }

    /// Blanks matter in a macro's body only inside quotes, and between what would else be one token.
    fn raw(&mut self, node: Node, hash: &mut Hash) {
        let (text, lines) = (self.text(node), lines_of(node));
        self.outline.code.insert_range(*lines.start() as usize..*lines.end() as usize + 1);
        if text.contains(['"', '\'']) {
            hash.write(text.trim().as_bytes());
        } else {
            let code =
                if text.contains('\n') { text } else { text.split("//").next().unwrap_or(text) };
            let class = |c: char| (c.is_alphanumeric() || c == '_', "+-&|<>=#/*".contains(c));
            let joined = code.split_whitespace().filter(|&word| word != "\\").fold(
                String::new(),
                |all, word| {
                    let would_fuse =
                        all.chars().last().zip(word.chars().next()).is_some_and(|(a, b)| {
                            class(a) == class(b) && class(a) != (false, false)
                        });
                    all + if would_fuse { " " } else { "" } + word
                },
            );
            hash.write(joined.as_bytes());
        }
        words(text).for_each(|word| _ = self.mention(word, Form::Plain, *lines.start()));
    }

    fn store(&mut self, node: Node, role: Role) {
        let field = |node: Node<'_>, names: &[&str]| {
            names.iter().find_map(|name| node.child_by_field_name(name).map(|own| own.byte_range()))
        };
        let target = if role == Role::Assignment {
            field(node, &["left", "argument"]).or(node.named_child(0).map(|own| own.byte_range()))
        } else {
            let callee = node.child_by_field_name("function").unwrap_or(node);
            let method = field(callee, &["attribute", "field", "name"])
                .filter(|own| MUTATORS.contains(&&self.text[own.clone()]));
            method.map(|method| callee.start_byte()..method.end)
        };
        let lines = self.statement.as_ref().map_or(lines_of(node), |(lines, _)| lines.clone());
        let Some(target) = target.map(|range| &self.text[range]) else { return };
        for target in target.split(',').take(
            if target.contains(['[', '(']) && !target.starts_with(['[', '(']) {
                1
            } else {
                usize::MAX
            },
        ) {
            let mut chain = words(
                target.trim_start_matches(['[', '(', ' ']).split('[').next().unwrap_or_default(),
            );
            let Some(root) = chain.next().map(str::to_owned) else { continue };
            if target.contains(&format!("{root}()")) {
                continue;
            }
            let member = chain.next().filter(|member| {
                role == Role::Assignment || !target.ends_with(&format!("{root}.{member}"))
            });
            let rebinds =
                role == Role::Assignment && chain.next().is_none() && !target.ends_with(']');
            let takes_class = ["__new__", "__init_subclass__"].contains(&self.unit.name())
                || self.unit.decorators.iter().any(|own| own == "@classmethod");
            let is_receiver = self.unit.parent.is_some()
                && self.parameters.first() == Some(&root.as_str())
                && !self.unit.decorators.iter().any(|own| own == "@staticmethod");
            let root = if is_receiver {
                if takes_class { "cls" } else { "self" }.to_owned()
            } else {
                root
            };
            let (member, is_in_closure) = (member.map(str::to_owned), self.closures > 0);
            self.unit.stores.push(Store {
                root,
                member,
                rebinds,
                is_in_closure,
                lines: lines.clone(),
            });
        }
    }
}

/// The runs of characters in `text` that could be identifiers.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}
