//! `suitecut simulate`.

use std::path::PathBuf;

use super::output::{self, OutputFile};
use super::search::{Progress, SearchOptions};
use super::{Exit, Stop};
use crate::OutOfTime;
use crate::error::Error;
use crate::formats::{Notes, read_spec, write_sentences};
use crate::lsc::{self, Bound, Cover, Derivation, Halt, Spec, Verdict};
use crate::report::{SentencesReport, SimulationReport, draw_system, draw_tree, sequence_diagram};

/// Check live sequence charts against a grammar of external events
#[derive(clap::Args)]
#[command(after_help = "Examples:
  suitecut simulate flights.lsc --diagram conflicts.mmd
  suitecut simulate flights.lsc --max-length 5 --sentences all")]
pub struct Arguments {
    /// Charts and their grammar
    #[arg(value_name = "SPEC.lsc")]
    spec: PathBuf,
    /// Check and count only the sentences of at most this many events
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// Give no verdict past this many stable states
    #[arg(long, value_name = "N", default_value_t = Bound::default().max_states)]
    max_states: usize,
    /// Print sentences of the grammar, and check nothing
    #[arg(long, value_name = "WHICH", requires_if("all", "max_length"), conflicts_with_all = ["diagram", "tree", "system", "output"])]
    sentences: Option<Sentences>,
    /// Draw the conflicts as a Mermaid sequence diagram
    #[arg(long, value_name = "FILE")]
    diagram: Option<PathBuf>,
    /// Draw the simulation tree: as Mermaid to *.mmd, else as DOT
    #[arg(long, value_name = "FILE")]
    tree: Option<PathBuf>,
    /// The levels of that tree
    #[arg(long, value_name = "N", default_value_t = 8, requires = "tree")]
    depth: usize,
    /// Write a consistent model's transition system: as JSON to *.json, Mermaid to *.mmd, else DOT
    #[arg(long, value_name = "FILE")]
    system: Option<PathBuf>,
    /// Write a suite table of sentences that cover a consistent model
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What that suite covers
    #[arg(
        long,
        value_name = "KIND",
        default_value = "transitions",
        requires = "output",
        ignore_case = true
    )]
    cover: Cover,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sentences {
    /// All, up to --max-length
    All,
    /// A few short ones that use every production, with their leftmost derivations
    Productions,
}

/// Why something that is written for people could not be made.
fn too_large(what: &'static str, remedy: &'static str) -> impl Fn(Halt) -> Stop {
    move |halt| match halt {
        Halt::Time => OutOfTime.into(),
        Halt::States | Halt::SuperStep => {
            Error::new(format!("{what} is too large")).with_remedy(remedy).into()
        }
    }
}

impl Arguments {
    pub fn run(&self) -> Result<Exit, Stop> {
        let [diagram, tree, system, suite] =
            [&self.diagram, &self.tree, &self.system, &self.output].map(|path| {
                path.as_deref().map(|path| OutputFile::new(path, [&self.spec])).transpose()
            });
        let files @ [diagram, tree, system, suite] = &[diagram?, tree?, system?, suite?];
        let mut notes = Notes::new();
        let spec = read_spec(&self.spec, &mut notes)?;
        output::tell_notes(&notes);
        if let Some(which) = self.sentences {
            return self.print_sentences(&spec, which);
        }
        let bound = Bound { max_length: self.max_length, max_states: self.max_states };
        let progress = Progress::new("simulating");
        let simulation = lsc::simulate(&spec, bound, &self.search.start());
        let (limits, is_consistent) =
            (self.search.around_search(), simulation.verdict == Verdict::Consistent);
        let nodes = tree.as_ref().map(|_| lsc::simulation_tree(&spec, self.depth, &limits));
        let nodes = nodes
            .transpose()
            .map_err(too_large("the tree", "lower --depth, for at most 100,000 nodes"))?;
        let halted = too_large("the transition system", "bound it with --max-length");
        let states = system
            .as_ref()
            .filter(|_| is_consistent)
            .map(|_| lsc::transition_system(&spec, bound, &limits));
        let covering = suite
            .as_ref()
            .filter(|_| is_consistent)
            .map(|_| lsc::covering_sentences(&spec, self.cover, bound, &limits));
        let (states, covering) =
            (states.transpose().map_err(&halted)?, covering.transpose().map_err(&halted)?);
        drop(progress);

        if let Some(file) = diagram {
            file.write(|out| out.write_all(sequence_diagram(&simulation.conflicts).as_bytes()))?;
        }
        if let Some((file, nodes)) = tree.as_ref().zip(nodes) {
            file.draw(&draw_tree(&nodes))?;
        }
        match system.as_ref().zip(states) {
            Some((file, states)) if file.has_extension("json") => {
                file.write(|out| Ok(serde_json::to_writer(out, &states)?))?
            }
            Some((file, states)) => file.draw(&draw_system(&states))?,
            None => {}
        }
        if let Some((file, covering)) = suite.as_ref().zip(covering.as_ref()) {
            file.write(|out| write_sentences(out, &covering.tests))?;
        }
        if !is_consistent && (system.is_some() || suite.is_some()) {
            output::tell(
                "note",
                "only a consistent model has a transition system and a suite, so none is written",
            );
        }
        if !files.iter().flatten().any(OutputFile::is_standard_output) {
            output::print_report(
                &SimulationReport { simulation: &simulation, covering: covering.as_ref() },
                self.json,
            )?;
        }
        Ok(match simulation.verdict {
            Verdict::Consistent => Exit::Done,
            Verdict::Inconsistent => Exit::CheckFailed,
            Verdict::Unknown => Exit::NoVerdict,
        })
    }

    fn print_sentences(&self, spec: &Spec, which: Sentences) -> Result<Exit, Stop> {
        let limits = self.search.limits();
        let derivations = match which {
            Sentences::Productions => lsc::production_cover(spec, &limits)?,
            Sentences::All => {
                let sentences =
                    lsc::all_sentences(spec, self.max_length.unwrap_or(0), &limits)?.into_iter();
                sentences.map(|sentence| Derivation { sentence, productions: Vec::new() }).collect()
            }
        };
        output::print_report(&SentencesReport(&derivations), self.json)?;
        Ok(Exit::Done)
    }
}
