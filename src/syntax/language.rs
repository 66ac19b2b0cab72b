//! The languages, and the part that each kind of node plays in them.

use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    C,
    Cpp,
    Rust,
    Java,
    Go,
}

/// The grammars name like things alike, so one table serves all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Comment,
    Identifier,
    /// A string's content.
    Text,
    /// A macro's body, which the grammar leaves as text.
    Raw,
    Function,
    Class,
    Import,
    /// It belongs to the definition that follows it.
    Prefix,
    /// It ends with the definition that it belongs to.
    Decorated,
    /// Its children without a field's name are statements or definitions.
    Block,
    /// At the top level it holds definitions; in a function it is a statement.
    Wrapper,
    Assignment,
    Call,
    /// A statement that coverage has a line for whenever it runs.
    Traced,
    Other,
}

const ROLES: [(Role, &str); 14] = [
    (Role::Comment, "comment line_comment block_comment line_continuation"),
    (
        Role::Identifier,
        "identifier field_identifier type_identifier namespace_identifier package_identifier shorthand_field_identifier",
    ),
    (Role::Text, "string_content string_fragment interpreted_string_literal_content"),
    (Role::Raw, "preproc_arg"),
    (
        Role::Function,
        "function_definition function_item function_declaration method_declaration constructor_declaration",
    ),
    (
        Role::Class,
        "class_definition class_specifier struct_specifier impl_item trait_item class_declaration interface_declaration enum_declaration record_declaration",
    ),
    (
        Role::Import,
        "import_statement import_from_statement future_import_statement preproc_include using_declaration use_declaration extern_crate_declaration inner_attribute_item import_declaration package_declaration package_clause",
    ),
    (Role::Prefix, "attribute_item"),
    (Role::Decorated, "decorated_definition template_declaration"),
    (
        Role::Block,
        "block compound_statement constructor_body statement_list case_statement switch_block_statement_group declaration_list field_declaration_list class_body interface_body enum_body enum_body_declarations preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef",
    ),
    (
        Role::Wrapper,
        "if_statement for_statement while_statement try_statement with_statement elif_clause else_clause except_clause finally_clause namespace_definition linkage_specification mod_item foreign_mod_item",
    ),
    (
        Role::Assignment,
        "assignment augmented_assignment assignment_expression update_expression compound_assignment_expr assignment_statement inc_statement dec_statement",
    ),
    (Role::Call, "call call_expression method_invocation"),
    (
        Role::Traced,
        "return_statement raise_statement throw_statement assert_statement delete_statement short_var_declaration",
    ),
];

impl Language {
    /// C headers are parsed as C++, which takes nearly all C too.
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "py" => Self::Python,
            "c" => Self::C,
            "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "ipp" | "inl" => Self::Cpp,
            "rs" => Self::Rust,
            "java" => Self::Java,
            "go" => Self::Go,
            _ => return None,
        })
    }

    pub fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
        }
        .into()
    }

    /// The role of each kind of node, by its number.
    pub fn roles(self) -> &'static [Role] {
        static TABLES: [OnceLock<Vec<Role>>; 6] = [const { OnceLock::new() }; 6];
        TABLES[self as usize].get_or_init(|| {
            let known: foldhash::HashMap<&str, Role> = ROLES
                .iter()
                .flat_map(|&(role, kinds)| kinds.split(' ').map(move |kind| (kind, role)))
                .collect();
            let grammar = self.grammar();
            let role = |id| {
                let kind = grammar.node_kind_for_id(id).filter(|_| grammar.node_kind_is_named(id));
                kind.and_then(|kind| known.get(kind).copied()).unwrap_or(Role::Other)
            };
            (0..grammar.node_kind_count() as u16).map(role).collect()
        })
    }
}
