//! GraphWalker's JSON. Vertices with one `sharedState` become one state, which joins the models.

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::script::Scripts;
use crate::error::{Error, Result, counted, excerpt};
use crate::expr::{Code, Update};
use crate::formats::json::parse;
use crate::machine::{MachineBuilder, Rule, StateId, Transition};
use crate::names::Names;

const KIND: &str = "a GraphWalker model";
const REMEDY: &str = "save it from GraphWalker Studio, or with `graphwalker convert`";

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    models: Vec<Model<'a>>,
}

/// Its elements are parsed one by one, so that each has its line.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Model<'a> {
    name: Option<String>,
    start_element_id: Option<String>,
    #[serde(borrow)]
    actions: Option<&'a RawValue>,
    #[serde(borrow, default)]
    vertices: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    edges: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Element {
    id: Option<String>,
    name: Option<String>,
    shared_state: Option<String>,
    source_vertex_id: Option<String>,
    target_vertex_id: Option<String>,
    guard: Option<String>,
    actions: Option<Vec<String>>,
    #[serde(default)]
    properties: Value,
}

struct Vertex {
    state: StateId,
    updates: Vec<Update>,
    is_blocked: bool,
}

/// Where the JSON starts, after any comments.
pub fn start_of_json(text: &str) -> Option<usize> {
    let mut rest = text.trim_start();
    while rest.starts_with("/*") {
        rest = rest.split_once("*/")?.1.trim_start();
    }
    rest.starts_with('{').then_some(text.len() - rest.len())
}

/// Returns what the user should know.
pub fn read(text: &str, start: usize, machine: &mut MachineBuilder) -> Result<Option<String>> {
    // The comments' line breaks stay, for the lines in messages.
    let text = "\n".repeat(text[..start].matches('\n').count()) + &text[start..];
    let file: File = parse(&text, KIND, REMEDY)?;
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let mut reader =
        Reader { text: &text, line_ends, machine, ids: HashMap::default(), blocked: 0 };
    for edge in file.models.iter().flat_map(|model| &model.edges) {
        let edge: Element = reader.parse(edge)?;
        *reader.ids.entry(edge.id).or_default() += 1;
    }
    let starting = (file.models.iter())
        .position(|model| filled(&model.start_element_id).is_some())
        .or((file.models.len() == 1).then_some(0));
    let mut prefixes = Names::default();
    for (number, model) in file.models.iter().enumerate() {
        let mut name = model.name.as_deref().unwrap_or_default().replace(char::is_whitespace, "_");
        while name.is_empty() || name == "global" || prefixes.add_new(&name).is_none() {
            name = format!("{name}model{}", number + 1);
        }
        let prefix = if file.models.len() == 1 { String::new() } else { format!("{name}.") };
        reader.model(model, &prefix, starting == Some(number))?;
    }
    let blocked = counted(reader.blocked, "edge");
    Ok((reader.blocked > 0)
        .then(|| format!("no test takes the {blocked} that `blocked` rules out")))
}

fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.trim().is_empty())
}

struct Reader<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    machine: &'a mut MachineBuilder,
    /// How many edges have each id. Models often number theirs alike.
    ids: HashMap<Option<String>, usize>,
    blocked: usize,
}

impl Reader<'_> {
    fn line(&self, raw: &RawValue) -> u64 {
        let offset = raw.get().as_ptr().addr() - self.text.as_ptr().addr();
        1 + self.line_ends.partition_point(|&end| end < offset) as u64
    }

    fn parse<T: serde::de::DeserializeOwned>(&self, raw: &RawValue) -> Result<T> {
        parse(raw.get(), KIND, REMEDY).map_err(|error| error.on_line(self.line(raw)))
    }

    fn actions(&mut self, prefix: &str, scripts: Option<Vec<String>>) -> Result<Vec<Update>> {
        Scripts { variables: &mut self.machine.variables, prefix }
            .actions(&scripts.unwrap_or_default())
    }

    fn initialize(&mut self, updates: &[Update]) {
        let store = &mut self.machine.variables.initial;
        for Update { slot, value } in updates {
            let value = value.evaluate(&mut Vec::new(), &[], |slot| store[slot]);
            slot.as_constant().into_iter().for_each(|slot| store[slot as usize] = value);
        }
    }

    fn model(&mut self, model: &Model, prefix: &str, starts: bool) -> Result<()> {
        if let Some(raw) = model.actions {
            let updates = self.actions(prefix, self.parse(raw)?);
            self.initialize(&updates.map_err(|error| error.on_line(self.line(raw)))?);
        }
        let mut vertices = HashMap::default();
        for raw in &model.vertices {
            self.vertex(self.parse(raw)?, prefix, &mut vertices)
                .map_err(|error| error.on_line(self.line(raw)))?;
        }
        let start_id = filled(&model.start_element_id).filter(|_| starts);
        if let Some(vertex) = start_id.and_then(|id| vertices.get(id)) {
            self.machine.start = Some(vertex.state);
            self.initialize(&vertex.updates);
        }
        for raw in &model.edges {
            let (edge, line): (Element, _) = (self.parse(raw)?, self.line(raw));
            let transition =
                self.edge(&edge, prefix, &vertices, line).map_err(|error| error.on_line(line))?;
            let is_start = match start_id {
                Some(id) => edge.id.as_deref() == Some(id),
                None => starts && filled(&edge.source_vertex_id).is_none(),
            };
            let from = transition.from;
            let is_shared = self.ids[&edge.id] > 1;
            let id = edge.id.map(|id| if is_shared { format!("{prefix}{id}") } else { id });
            let transition = self.machine.transition(id.as_deref(), transition);
            if is_start && self.machine.start.is_none() {
                (self.machine.start, self.machine.first) = (Some(from), Some(transition));
            }
        }
        match start_id.filter(|_| self.machine.start.is_none()) {
            Some(id) => {
                Err(Error::new(format!("the start element `{}` is not in its model", excerpt(id)))
                    .with_remedy("set `startElementId` to the id of a vertex or an edge"))
            }
            None => Ok(()),
        }
    }

    fn vertex(
        &mut self,
        vertex: Element,
        prefix: &str,
        vertices: &mut HashMap<String, Vertex>,
    ) -> Result<()> {
        let id = vertex.id.clone().unwrap_or_default();
        let name = filled(&vertex.name).unwrap_or(&id);
        let updates = self.actions(prefix, vertex.actions.clone())?;
        let key = match filled(&vertex.shared_state) {
            Some(_) if !updates.is_empty() => {
                return Err(Error::new(format!(
                    "the shared vertex `{}` has actions, which is not supported",
                    excerpt(name)
                ))
                .with_remedy("move them to its edges"));
            }
            Some(shared) => format!("shared {shared}"),
            None => format!("own {prefix}{id}"),
        };
        let state = self.machine.state(&key, name);
        match vertices
            .insert(id.clone(), Vertex { state, updates, is_blocked: vertex.is_blocked() })
        {
            Some(_) => Err(Error::new(format!("two vertices have the id `{}`", excerpt(id)))
                .with_remedy("change one")),
            None => Ok(()),
        }
    }

    fn edge(
        &mut self,
        edge: &Element,
        prefix: &str,
        vertices: &HashMap<String, Vertex>,
        line: u64,
    ) -> Result<Transition> {
        let find = |id: &str| {
            vertices.get(id).ok_or_else(|| {
                Error::new(format!(
                    "this edge names the vertex `{}`, which its model does not have",
                    excerpt(id)
                ))
                .with_remedy("give it the `sourceVertexId` and `targetVertexId` of two vertices")
            })
        };
        let source = filled(&edge.source_vertex_id).map(find).transpose()?;
        let target = find(edge.target_vertex_id.as_deref().unwrap_or_default())?;
        let mut rule = Rule::default();
        if edge.is_blocked() || target.is_blocked || source.is_some_and(|source| source.is_blocked)
        {
            self.blocked += 1;
            rule.guard = Some((Code::constant(0), "not blocked".to_owned()));
        } else {
            let mut scripts = Scripts { variables: &mut self.machine.variables, prefix };
            if let Some(text) = filled(&edge.guard) {
                rule.guard = Some((scripts.guard(text)?, text.trim().to_owned()));
            }
            rule.updates = self.actions(prefix, edge.actions.clone())?;
            rule.updates.extend_from_slice(&target.updates);
        }
        let from =
            source.map_or_else(|| self.machine.state("start", "Start"), |source| source.state);
        let action = edge.name.clone().unwrap_or_default();
        Ok(Transition { from, to: target.state, action, condition: None, rule, line })
    }
}

impl Element {
    fn is_blocked(&self) -> bool {
        let blocked = &self.properties["blocked"];
        *blocked == true || *blocked == "true"
    }
}
