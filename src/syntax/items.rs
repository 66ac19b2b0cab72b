//! Splits a file into units: its definitions, and its statements outside functions.

use std::hash::Hasher;

use tree_sitter::{Node, Parser};

use super::language::{Language, Role};
use super::outline::{Form, Kind, Mention, Outline, Unit};
use super::tokens::{Child, Walker, children, lines_of, new_hash, words};
use crate::cover::Sets;

/// Larger files are not analyzed.
const MAX_BYTES: usize = 16 << 20;

/// What a unit takes from the class and the conditions around it.
#[derive(Clone, Default)]
struct Context {
    parent: Option<usize>,
    hash: u64,
    mentions: Vec<Mention>,
    is_script: bool,
}

impl Outline {
    /// `None` if the file is too large or too deeply nested.
    pub fn new(language: Language, text: &str) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&language.grammar()).expect("the grammars fit the library");
        let tree = (text.len() <= MAX_BYTES).then(|| parser.parse(text, None))??;
        let (root, (outline, unit)) = (tree.root_node(), Default::default());
        let mut walker = Walker {
            language,
            text,
            outline,
            unit,
            statement: None,
            closures: 0,
            parameters: Vec::new(),
            inferred: Vec::new(),
            far_reaching: 0,
            depth: 0,
            is_too_deep: false,
        };
        walker.outline.code.grow(root.end_position().row + 2);
        walker.items(children(root), root, &Context::default());
        let mut outline = walker.outline;
        let names: Sets = outline.mentions.iter().map(|mention| [mention.name]).collect();
        (outline.mentions_by_name, outline.has_errors) =
            (names.transposed(outline.names.len()), root.has_error());
        (!walker.is_too_deep).then_some(outline)
    }

    /// The words of `text`, among which is every name that its outline would mention.
    pub fn words(text: &str) -> impl Iterator<Item = &str> {
        words(text)
    }
}

impl Walker<'_> {
    fn items<'t>(&mut self, all: Vec<Child<'t>>, parent: Node<'t>, context: &Context) {
        let mut prefixes = Vec::new();
        for (node, field) in all {
            match self.role(node) {
                Role::Comment if !self.is_read(node) => {}
                Role::Prefix | Role::Comment => prefixes.push((node, field)),
                _ if !node.is_named() => self.tokens((node, field), parent, &mut new_hash()),
                _ => self.descend(|this| this.item(node, std::mem::take(&mut prefixes), context)),
            }
        }
    }

    fn item<'t>(&mut self, node: Node<'t>, mut header: Vec<Child<'t>>, context: &Context) {
        let is_body =
            |(own, field): &Child| *field == Some("body") && self.role(*own) == Role::Block;
        let body = children(node).into_iter().find(is_body).map(|(own, _)| own);
        match (self.role(node), body) {
            (Role::Decorated, _) => {
                header.extend(children(node));
                if let Some((inner, _)) = header.pop() {
                    self.item(inner, header, context);
                }
            }
            (Role::Block, _)
                if context.parent.is_none()
                    || self.language != Language::Java
                    || node.kind() != "block" =>
            {
                self.wrapper(node, header, context)
            }
            (Role::Wrapper, _) if node.kind() != "mod_item" || body.is_some() => {
                self.wrapper(node, header, context)
            }
            (Role::Function, Some(body)) => {
                self.definition(Kind::Function, node, header, body, context)
            }
            (Role::Class, Some(body)) if self.language != Language::C => {
                self.definition(Kind::Class, node, header, body, context)
            }
            _ => self.plain(node, header, context),
        }
    }

    /// Each unit inside depends on the conditions.
    fn wrapper<'t>(&mut self, node: Node<'t>, mut header: Vec<Child<'t>>, context: &Context) {
        let is_inner = |(own, field): &Child| {
            own.is_named()
                && own.kind() != "with_clause"
                && own.kind() != "visibility_modifier"
                && field.is_none_or(|field| ["body", "consequence", "alternative"].contains(&field))
        };
        let (inner, own): (Vec<_>, Vec<_>) = children(node).into_iter().partition(is_inner);
        header.extend(own);
        let (mut context, mut hash, start) =
            (context.clone(), new_hash(), self.outline.mentions.len());
        hash.write_u64(context.hash);
        for child in header {
            context.is_script |= child.1 == Some("condition")
                && self.text(child.0).replace([' ', '\'', '"'], "") == "__name__==__main__";
            self.tokens(child, node, &mut hash);
        }
        context.hash = hash.finish();
        context.mentions.extend(self.outline.mentions.drain(start..));
        // The other branches of a script's guard run when it is imported.
        context.is_script &= !matches!(node.kind(), "else_clause" | "elif_clause");
        self.items(inner, node, &context);
    }

    fn begin(&mut self, kind: Kind, node: Node, header: Vec<Child>, context: &Context) {
        let (start, number) = (self.outline.mentions.len(), self.outline.units.len());
        let first_line = *lines_of(header.first().map_or(node, |(own, _)| *own)).start();
        let (parent, last_line) = (context.parent, *lines_of(node).end());
        self.unit =
            Unit { kind, parent, first_line, last_line, mentions: start..start, ..Unit::default() };
        self.outline
            .mentions
            .extend(context.mentions.iter().map(|own| Mention { unit: number, ..own.clone() }));
        let mut hash = new_hash();
        hash.write_u64(context.hash);
        for child in header {
            let modifiers =
                if child.0.kind() == "modifiers" { children(child.0) } else { vec![child] };
            let decorators = modifiers
                .iter()
                .map(|(own, _)| self.text(*own))
                .filter(|own| own.starts_with(['@', '#']));
            let decorators: Vec<String> =
                decorators.map(|own| own.split_whitespace().collect()).collect();
            self.unit.decorators.extend(decorators);
            self.tokens(child, node, &mut hash);
        }
        (self.unit.header, self.unit.surroundings) = (hash.finish(), context.hash);
    }

    fn end(&mut self) -> usize {
        self.parameters.clear();
        self.inferred.clear();
        self.unit.mentions.end = self.outline.mentions.len();
        self.outline.units.push(std::mem::take(&mut self.unit));
        self.outline.units.len() - 1
    }

    fn definition<'t>(
        &mut self,
        kind: Kind,
        node: Node<'t>,
        mut header: Vec<Child<'t>>,
        body: Node<'t>,
        context: &Context,
    ) {
        header.extend(children(node).into_iter().filter(|&(own, _)| own != body));
        self.begin(kind, node, header, context);
        // In C and C++ the name is the innermost declarator's.
        let inner = |own: &Node<'t>| {
            own.child_by_field_name("declarator")
                .or(own.child_by_field_name("name"))
                .or(own.named_child(0).filter(|_| own.kind().ends_with("declarator")))
        };
        let chain: Vec<Node> =
            std::iter::successors(inner(&node).or(node.child_by_field_name("type")), inner)
                .collect();
        let name = chain.last().map_or("", |&own| self.text(own));
        self.unit.names.push(
            if kind == Kind::Class { words(name).next().unwrap_or(name) } else { name }.to_owned(),
        );
        let receiver = chain.iter().chain([&node]).find_map(|own| {
            own.child_by_field_name("scope").or(own.child_by_field_name("receiver"))
        });
        let receiver =
            receiver.and_then(|own| words(self.text(own).split(['[', '<']).next()?).last());
        self.unit.receiver = receiver.map(str::to_owned);
        if kind == Kind::Class {
            let parent = Some(self.end());
            return self.items(children(body), body, &Context { parent, ..Context::default() });
        }
        self.statement = Some((self.unit.lines(), Vec::new()));
        self.block(body, &mut new_hash());
        self.unit.body =
            self.statement.take().and_then(|(_, mut blocks)| blocks.pop()).unwrap_or_default();
        self.end();
    }

    fn plain<'t>(&mut self, node: Node<'t>, mut header: Vec<Child<'t>>, context: &Context) {
        header.push((node, None));
        if self.role(node) == Role::Import && self.language == Language::Python {
            // A unit for each name, so that adding one leaves the others unchanged.
            for import in self.imports(node) {
                self.begin(Kind::Import, node, Vec::new(), context);
                let (lines, mut hash) = (lines_of(node), new_hash());
                self.outline.code.insert_range(*lines.start() as usize..*lines.end() as usize + 1);
                hash.write(format!("{} {import:?}", self.unit.header).as_bytes());
                words(&import.module)
                    .chain(import.name.as_deref())
                    .for_each(|word| _ = self.mention(word, Form::Plain, *lines.start()));
                (self.unit.header, self.unit.names, self.unit.imports) =
                    (hash.finish(), vec![import.alias.clone()], vec![import]);
                self.end();
            }
            return;
        }
        self.begin(Kind::Value, node, header, context);
        if self.language == Language::Python {
            let deleted =
                words(self.text(node)).skip(1).filter(|_| node.kind() == "delete_statement");
            self.unit.names = self
                .unit
                .stores
                .iter()
                .map(|store| &*store.root)
                .chain(deleted)
                .map(str::to_owned)
                .collect();
        } else {
            self.declared(node);
        }
        let is_doc = || {
            self.language == Language::Python
                && node.named_child(0).is_some_and(|own| own.kind() == "string")
                && node.kind() == "expression_statement"
        };
        self.unit.kind = match self.role(node) {
            _ if context.is_script => Kind::Script,
            Role::Import => Kind::Import,
            _ if is_doc() => Kind::Doc,
            _ if ["pass_statement", "empty_statement"].contains(&node.kind())
                || self.text(node) == "..." =>
            {
                Kind::Value
            }
            _ if self.unit.names.is_empty()
                || (node.has_error() && context.parent.is_none() && node.is_error()) =>
            {
                Kind::Effect
            }
            _ => Kind::Value,
        };
        self.end();
    }

    /// Notes each name that a declaration gives to something.
    fn declared(&mut self, node: Node) {
        for (own, field) in children(node) {
            let is_name = matches!(field, Some("name" | "declarator"))
                || (field.is_none() && node.kind().ends_with("declarator"));
            if self.role(own) == Role::Identifier && (is_name || node.kind() == "type_definition") {
                self.unit.names.push(self.text(own).to_owned());
            } else if !matches!(field, Some("value" | "parameters")) {
                self.descend(|this| this.declared(own));
            }
        }
    }
}
