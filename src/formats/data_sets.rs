//! The data sets of a batch: from a manifest, or from files and folders.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::combine::{Inputs, is_one_suite};
use super::cost_column::single_cost;
use super::folder;
use super::source::Source;
use super::table::Table;
use crate::error::{Error, Result, excerpt, nearest};
use crate::suite::{Amount, Objective};

/// A manifest's own columns, after `input`.
const COLUMNS: [&str; 7] =
    ["format", "model", "products", "costs", "faults", "objective", "best_known"];

/// In a folder, files with these endings or names are not data.
const DOCUMENTS: [&str; 10] =
    ["md", "rst", "html", "pdf", "png", "svg", "old", "readme", "license", "licence"];

/// One suite of a batch, and what to do with it.
#[derive(Clone, Debug, Default)]
pub struct DataSet {
    /// Its name in the results.
    pub name: String,
    /// Its files.
    pub inputs: Inputs,
    /// What to minimize, if not the default.
    pub objective: Option<Objective>,
    /// Coverage whose goals are the faults that each test detects.
    pub faults: Option<PathBuf>,
    /// The best objective that is published.
    pub best_known: Option<Amount>,
    /// A manifest's other columns, with their cells.
    pub carried: Vec<(String, String)>,
    /// What is wrong with its row of the manifest.
    pub flaw: Option<Error>,
}

/// Reads a manifest. What a row leaves empty is as in `defaults`.
pub fn read_manifest(path: &Path, defaults: &DataSet) -> Result<Vec<DataSet>> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let read = |table: &mut Table| {
        let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let columns =
            COLUMNS.map(|name| table.names.iter().position(|own| letters(own) == letters(name)));
        let others = table.other_columns(&columns);
        let mut sets = Vec::new();
        while table.advance()? {
            for &column in &others {
                refuse_misspelling(
                    &table.names[column],
                    &folder.join(table.text(column)?),
                    &columns,
                )?;
            }
            let cell =
                |&column: &usize| Ok((table.names[column].clone(), table.text(column)?.to_owned()));
            let (name, carried) = (
                table.text(table.key)?.to_owned(),
                others.iter().map(cell).collect::<Result<_>>()?,
            );
            let mut set = DataSet { name, carried, ..defaults.clone() };
            set.inputs.coverage = vec![folder.join(&set.name)];
            for (name, column) in
                COLUMNS.iter().zip(&columns).filter_map(|(name, own)| Some((name, (*own)?)))
            {
                let filled = set.fill(name, table, column, folder);
                set.flaw = set.flaw.or(filled.err().map(|error| error.at(&table.place())));
            }
            sets.push(set);
        }
        Ok(sets)
    };
    let sets = Source::read(path, |source| Table::read(source, "input", read))?;
    if sets.is_empty() {
        return Err(Error::new("the manifest has no data set")
            .with_remedy("add a row for each")
            .in_file(path));
    }
    Ok(sets)
}

/// A column that names a file and is called nearly as one of ours is not just to be carried along.
fn refuse_misspelling(name: &str, cell: &Path, found: &[Option<usize>]) -> Result<()> {
    let absent =
        COLUMNS.into_iter().zip(found).filter(|(_, column)| column.is_none()).map(|(own, _)| own);
    match nearest(name, absent).filter(|_| cell.is_file()) {
        Some(meant) => Err(Error::new(format!("unknown column `{}`", excerpt(name)))
            .with_remedy(format!("did you mean `{meant}`?"))),
        None => Ok(()),
    }
}

impl DataSet {
    fn fill(&mut self, name: &str, table: &Table, column: usize, folder: &Path) -> Result<()> {
        let text = table.text(column)?;
        match name {
            _ if text.is_empty() => {}
            "best_known" if ["-", "?", "na", "n/a"].contains(&text.to_lowercase().as_str()) => {}
            "format" => self.inputs.format = Some(one_of(name, text)?),
            "objective" => self.objective = Some(one_of(name, text)?),
            "model" => self.inputs.model = Some(folder.join(text)),
            "products" => self.inputs.products = Some(folder.join(text)),
            "costs" => self.inputs.costs = vec![folder.join(text)],
            "faults" => self.faults = Some(folder.join(text)),
            _ => self.best_known = single_cost(table, column)?,
        }
        Ok(())
    }

    /// Every file and folder that is read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.files().chain(&self.faults)
    }
}

fn one_of<T: ValueEnum>(column: &str, text: &str) -> Result<T> {
    T::from_str(text, true).map_err(|_| {
        let values: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
        let names: Vec<&str> = values.iter().map(|value| value.get_name()).collect();
        Error::new(format!("unknown {column} `{}`", excerpt(text)))
            .with_remedy(format!("write one of {}", names.join(", ")))
    })
}

/// A data set like `defaults` for each of its coverage inputs. A folder stands for what it holds,
/// less `outputs`, unless it is the coverage of one suite.
pub fn find_data_sets(defaults: &DataSet, outputs: &[&Path]) -> Result<Vec<DataSet>> {
    let template = DataSet {
        inputs: Inputs { coverage: Vec::new(), ..defaults.inputs.clone() },
        ..defaults.clone()
    };
    let others = template.files().map(PathBuf::as_path).chain(outputs.iter().copied());
    let others: Vec<PathBuf> = others.filter_map(|path| path.canonicalize().ok()).collect();
    let is_data = |path: &PathBuf| {
        let is_document =
            |part: &std::ffi::OsStr| DOCUMENTS.iter().any(|own| part.eq_ignore_ascii_case(own));
        let is_results = || {
            Source::read(path, |source| Ok(source.head.starts_with(b"dataset,minimized,")))
                .unwrap_or(false)
        };
        !path.extension().into_iter().chain(path.file_stem()).any(is_document)
            && !path.canonicalize().is_ok_and(|own| others.contains(&own))
            && !is_results()
    };
    let (mut waiting, mut sets) =
        (Vec::from_iter(defaults.inputs.coverage.iter().rev().cloned()), Vec::new());
    while let Some(path) = waiting.pop() {
        if path.is_dir() && !is_one_suite(&path, &defaults.inputs) {
            waiting.extend(folder::entries(&path, 1)?.into_iter().rev().filter(is_data));
        } else {
            let mut set = DataSet { name: path.display().to_string(), ..template.clone() };
            set.inputs.coverage.push(path);
            sets.push(set);
        }
    }
    if sets.is_empty() {
        return Err(Error::new("there is no data set in these folders")
            .with_remedy("put a coverage file for each in them"));
    }
    Ok(sets)
}
