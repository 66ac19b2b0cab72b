//! `suitecut model`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use super::output::{self, OutputFile};
use super::search::{Progress, SearchOptions, parse_seconds};
use super::{Exit, Stop};
use crate::error::{Error, Result, counted};
use crate::features::{self, Causes, Choice, FeatureId, FeatureModel, Sampling, Validity};
use crate::formats::{Notes, ProductWriter, read_model, read_products, write_dimacs};
use crate::report::{AnalysisReport, CheckReport, CountReport};
use crate::{Limits, OutOfTime};

/// Dead features that are explained without being asked for.
const EXPLAINED: usize = 3;

/// Ask about a feature model in UVL, FeatureIDE XML, SXFM or DIMACS
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  suitecut model analyze model.uvl")]
pub enum Command {
    /// Find the core, dead and false-optional features, and why
    #[command(after_help = "Example:\n  suitecut model analyze model.uvl --explain")]
    Analyze {
        #[command(flatten)]
        source: Source,
        /// Say why each dead feature is dead, or with =NAMES only these [default: the first three]
        #[arg(long, value_name = "NAMES", num_args = 0..=1, require_equals = true)]
        explain: Option<Vec<String>>,
        #[command(flatten)]
        question: Question,
    },
    /// Check a full or partial configuration, or a table of them
    #[command(after_help = "Example:\n  suitecut model check model.uvl --select B,C --deselect R")]
    Check {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        choices: Choices,
        #[command(flatten)]
        question: Question,
    },
    /// Count the products exactly
    #[command(after_help = "Example:\n  suitecut model count model.uvl --where 'B & !C'")]
    Count {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        question: Question,
    },
    /// List the products as a table
    #[command(
        after_help = "Example:\n  suitecut model products model.uvl --limit 100 -o products.csv"
    )]
    Products {
        #[command(flatten)]
        export: Export,
        /// List at most this many
        #[arg(long, value_name = "N")]
        limit: Option<u64>,
        /// Stop after this long, with exit code 3 [default: no limit]
        #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
        time_limit: Option<Duration>,
    },
    /// List a few products in which every possible pair of choices occurs
    #[command(after_help = "Example:\n  suitecut model sample model.uvl -o products.csv")]
    Sample {
        #[command(flatten)]
        export: Export,
        /// Cover combinations of this many features: 1, 2 or 3
        #[arg(short = 't', long, value_name = "T", default_value_t = 2)]
        strength: usize,
        /// Leave abstract features out of the combinations
        #[arg(long)]
        concrete: bool,
        #[command(flatten)]
        search: SearchOptions,
    },
    /// Write the model as DIMACS CNF, with names
    #[command(after_help = "Example:\n  suitecut model cnf model.uvl -o model.dimacs")]
    Cnf(Export),
}

#[derive(clap::Args)]
pub struct Source {
    /// The feature model
    model: PathBuf,
    /// Only the products that satisfy this constraint
    #[arg(long = "where", alias = "condition", value_name = "CONDITION")]
    condition: Option<String>,
}

#[derive(clap::Args)]
pub struct Question {
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    source: Source,
    /// Write to this file
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

#[derive(clap::Args)]
pub struct Choices {
    /// Features that are selected
    #[arg(long, value_name = "NAMES")]
    select: Vec<String>,
    /// Features that are not
    #[arg(long, value_name = "NAMES")]
    deselect: Vec<String>,
    /// Check each row of this product table instead
    #[arg(long, value_name = "FILE", conflicts_with_all = ["select", "deselect"])]
    products: Option<PathBuf>,
    /// Take the features that are not mentioned as not selected, rather than as open
    #[arg(long)]
    full: bool,
}

impl Source {
    fn read(&self) -> Result<FeatureModel> {
        let mut notes = Notes::new();
        let model = read_model(&self.model, &mut notes)?;
        output::tell_notes(&notes);
        self.condition.as_ref().map(|condition| model.restricted(condition)).unwrap_or(Ok(model))
    }
}

impl Export {
    fn open(&self) -> Result<(FeatureModel, OutputFile)> {
        Ok((self.source.read()?, OutputFile::new(&self.output, [&self.source.model])?))
    }
}

pub fn run(command: &Command) -> Result<Exit, Stop> {
    match command {
        Command::Analyze { source, explain, question } => {
            analyze(&source.read()?, explain.as_deref(), question)
        }
        Command::Check { source, choices, question } => check(&source.read()?, choices, question),
        Command::Count { source, question } => {
            let (model, progress) = (source.read()?, Progress::new("counting"));
            let report = CountReport(features::count(&model, &question.search.limits()).ok());
            drop(progress);
            output::print_report(&report, question.json)?;
            Ok(report.0.map(|_| Exit::Done).ok_or(OutOfTime)?)
        }
        Command::Products { export, limit, time_limit } => {
            let (model, file) = export.open()?;
            let limits =
                time_limit.map_or_else(Limits::default, |time| Limits::default().with_time(time));
            let mut cut_short = false;
            let written = file.write(|out| {
                cut_short = list(out, &model, limit.unwrap_or(u64::MAX), &limits)?.is_err();
                // Failing keeps a file from being replaced by a part of the list.
                if cut_short { Err(io::ErrorKind::TimedOut.into()) } else { Ok(()) }
            });
            if cut_short { Err(OutOfTime.into()) } else { Ok(written.map(|()| Exit::Done)?) }
        }
        Command::Sample { export, strength, concrete, search } => {
            let ((model, file), progress) = (export.open()?, Progress::new("sampling"));
            let limits = progress.watching(search.start(), |size| size.to_string());
            let products = features::sample(
                &model,
                Sampling { strength: *strength, concrete_only: *concrete },
                &limits,
            )??;
            drop(progress);
            if products.is_empty() {
                return Err(Error::new("there is no product")
                    .with_remedy("`suitecut model analyze` tells why")
                    .in_file(&export.source.model)
                    .into());
            }
            file.write(|out| {
                let mut table = ProductWriter::new(out, &model)?;
                products.iter().try_for_each(|product| table.write(product))
            })?;
            output::tell("note", &format!("the sample has {}", counted(products.len(), "product")));
            Ok(Exit::Done)
        }
        Command::Cnf(export) => {
            let (model, file) = export.open()?;
            Ok(file.write(|out| write_dimacs(out, &model)).map(|()| Exit::Done)?)
        }
    }
}

fn list(
    out: &mut dyn Write,
    model: &FeatureModel,
    mut left: u64,
    limits: &Limits,
) -> io::Result<Result<(), OutOfTime>> {
    let mut table = ProductWriter::new(out, model)?;
    let end = features::list_products(model, limits, |product| {
        let Some(fewer) = left.checked_sub(1) else { return ControlFlow::Break(Ok(())) };
        left = fewer;
        table
            .write(product)
            .map_or_else(|error| ControlFlow::Break(Err(error)), ControlFlow::Continue)
    });
    match end {
        Ok(ControlFlow::Break(Err(error))) => Err(error),
        end => Ok(end.map(drop)),
    }
}

/// The features that `lists` name. Each is one name, or else names between commas.
fn named(model: &FeatureModel, lists: &[String]) -> Result<Vec<FeatureId>> {
    let features = |list: &String| match model.find(list) {
        Ok(feature) => vec![Ok(feature)],
        Err(_) => list.split(',').map(|name| model.find(name.trim())).collect(),
    };
    lists.iter().flat_map(features).collect()
}

fn analyze(
    model: &FeatureModel,
    explain: Option<&[String]>,
    question: &Question,
) -> Result<Exit, Stop> {
    let named = named(model, explain.unwrap_or_default())?;
    let (limits, progress) = (question.search.limits(), Progress::new("analyzing"));
    let analysis = features::analyze(model, &limits)?;
    let subjects: Vec<Option<FeatureId>> = analysis.as_ref().map_or(vec![None], |analysis| {
        let dead = analysis
            .dead
            .iter()
            .copied()
            .filter(|feature| named.is_empty() || named.contains(feature));
        dead.take(if explain.is_some() { usize::MAX } else { EXPLAINED }).map(Some).collect()
    });
    let mut finder = None;
    let mut cause = |subject| {
        Some((
            subject,
            finder.get_or_insert_with(|| Causes::new(model)).of_absence(subject, &limits).ok()?,
        ))
    };
    let causes: Vec<_> = subjects.iter().copied().map_while(&mut cause).collect();
    drop(progress);
    if causes.len() < subjects.len() {
        output::tell("note", "the time ran out before every cause was found");
    }
    output::print_report(
        &AnalysisReport { model, analysis: analysis.as_ref(), causes: &causes },
        question.json,
    )?;
    Ok(if analysis.is_some() { Exit::Done } else { Exit::CheckFailed })
}

fn check(model: &FeatureModel, choices: &Choices, question: &Question) -> Result<Exit, Stop> {
    let (names, mut configurations): (Vec<String>, _) = if let Some(path) = &choices.products {
        let table = read_products(path)?;
        let configurations = table.choices(model).map_err(|error| error.in_file(path))?;
        (table.products().map(|product| table.name(product).to_owned()).collect(), configurations)
    } else {
        let (selected, deselected) =
            (named(model, &choices.select)?, named(model, &choices.deselect)?);
        if let Some(&both) = selected.iter().find(|feature| deselected.contains(feature)) {
            let error =
                Error::new(format!("`{}` is both selected and deselected", model.name(both)));
            return Err(error.with_remedy("keep one").into());
        }
        let choose = |features: Vec<FeatureId>, selected| {
            features.into_iter().map(move |feature| Choice { feature, selected })
        };
        (
            vec!["the configuration".to_owned()],
            vec![choose(selected, true).chain(choose(deselected, false)).collect()],
        )
    };
    for own in configurations.iter_mut().filter(|_| choices.full) {
        let mentioned: foldhash::HashSet<FeatureId> =
            own.iter().map(|choice| choice.feature).collect();
        own.extend(
            model
                .features()
                .filter(|feature| !mentioned.contains(feature))
                .map(|feature| Choice { feature, selected: false }),
        );
    }
    let (limits, mut finder) = (question.search.limits(), None);
    let mut results = Vec::new();
    for ((name, own), validity) in names.into_iter().zip(&configurations).zip(features::check(
        model,
        &configurations,
        &limits,
    )?) {
        results.push(match validity {
            Validity::Valid { forced } => (name, Ok(forced)),
            Validity::Invalid => (
                name,
                Err(finder.get_or_insert_with(|| Causes::new(model)).of_conflict(own, &limits)?),
            ),
        });
    }
    let report = CheckReport { model, results: &results };
    output::print_report(&report, question.json)?;
    Ok(if report.is_valid() { Exit::Done } else { Exit::CheckFailed })
}
