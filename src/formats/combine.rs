//! Reads all inputs of a job, decides which product each one measures, and makes them one suite.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::detect::{Format, read_file};
use super::folder::{self, Folder};
use super::recorder::Criterion;
use super::source::Source;
use super::{Notes, costs, read_model, read_products};
use crate::Limits;
use crate::error::{Error, Result, counted, some_of};
use crate::features::ProductTable;
use crate::names::Names;
use crate::suite::{Amount, Coverage, Products, Suite};

/// The files that make up a suite, and how to read them.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct Inputs {
    /// Coverage files, or folders with a file per test; any may be gzip-compressed
    #[arg(value_name = "INPUT", required = true)]
    pub coverage: Vec<PathBuf>,
    /// A feature model: coverage is kept on every product that it allows
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// List a model's products if there are at most this many, as `executions` needs
    #[arg(skip)]
    pub list_up_to: usize,
    /// A product table; an input named after a product is that product's coverage
    #[arg(long, value_name = "FILE")]
    pub products: Option<PathBuf>,
    /// Costs and outcomes, from JUnit XML or a table; several add up
    #[arg(long, value_name = "FILE")]
    pub costs: Vec<PathBuf>,
    /// The cost of each test that has none
    #[arg(long, value_name = "COST")]
    pub default_cost: Option<Amount>,
    /// The kind of any input whose content does not tell
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub format: Option<Format>,
    /// What to keep of measured coverage [default: arcs where coverage.py has them, else lines]
    #[arg(
        long = "goal",
        alias = "goals",
        alias = "criterion",
        value_name = "KIND",
        value_delimiter = ',',
        ignore_case = true
    )]
    pub criteria: Vec<Criterion>,
    /// Merge inputs that measure the same tests on the same code, rather than keep each as a product
    #[arg(long)]
    pub merge: bool,
}

impl Inputs {
    /// Every file and folder that is read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.coverage.iter().chain(&self.products).chain(&self.model).chain(&self.costs)
    }
}

/// One input's coverage, and the product that it measures.
struct Piece {
    path: PathBuf,
    coverage: Coverage,
    product: Option<String>,
}

/// Reads `inputs` as one suite. What the user should know goes into `notes`.
pub fn read_suite(inputs: &Inputs, limits: &Limits, notes: &mut Notes) -> Result<Suite> {
    let model = inputs.model.as_deref().map(|path| read_model(path, notes)).transpose()?;
    let table = inputs.products.as_deref().map(read_products).transpose()?;
    let mut paths = Vec::new();
    for path in &inputs.coverage {
        paths.extend(
            table.as_ref().map_or(Ok(vec![path.clone()]), |table| products_within(path, table))?,
        );
    }
    let mut pieces = read_pieces(&paths, inputs, table.as_ref(), notes)?;
    if let Some(table) = &table {
        check_products(&pieces, table)
            .map_err(|error| error.in_file(inputs.products.as_deref().unwrap_or(Path::new(""))))?;
    }
    if !inputs.merge {
        separate_repeats(&mut pieces, table.is_some() || model.is_some(), notes)?;
    }
    let mut coverage = Coverage::default();
    for Piece { path, coverage: own, product } in pieces {
        coverage.merge(own, product.as_deref()).map_err(|error| error.in_file(&path))?;
    }
    if !inputs.costs.is_empty() {
        costs::apply(&inputs.costs, &mut coverage, notes)?;
    }
    inputs.default_cost.iter().for_each(|cost| coverage.set_default_cost(cost));
    let main_file = inputs.costs.iter().chain(&inputs.coverage).next();
    let table = table.or(coverage.provenance.products.take());
    let products = Products { table, model, list_up_to: inputs.list_up_to };
    notes.extend(products.note(coverage.scopes.keys().any(|scope| scope.condition.is_some())));
    Suite::new(coverage, products, limits)
        .map_err(|error| main_file.into_iter().fold(error, |error, file| error.in_file(file)))
}

fn read_pieces(
    paths: &[PathBuf],
    inputs: &Inputs,
    table: Option<&ProductTable>,
    notes: &mut Notes,
) -> Result<Vec<Piece>> {
    let read = |path: &PathBuf| {
        let mut notes = Notes::new();
        let product = table.and_then(|table| product_of(path, table));
        let coverage = if path.is_dir() {
            match folder::read(path, &inputs.criteria, &mut notes)
                .map_err(|error| error.in_file(path))?
            {
                Folder::Tests(coverage) => *coverage,
                Folder::Inputs(files) => {
                    let mut pieces = read_pieces(&files, inputs, table, &mut notes)?;
                    pieces
                        .iter_mut()
                        .filter(|_| product.is_some())
                        .for_each(|piece| piece.product.clone_from(&product));
                    return Ok((pieces, notes));
                }
            }
        } else {
            Source::read(path, |source| {
                read_file(source, inputs.format, &inputs.criteria, &mut notes)
            })?
        };
        if coverage.goals.len() == 0 {
            return Err(Error::new("no test here covers any goal")
                .with_remedy("check that coverage was measured")
                .in_file(path));
        }
        Ok((vec![Piece { path: path.clone(), coverage, product }], notes))
    };
    let mut pieces = Vec::new();
    for result in paths.par_iter().map(read).collect::<Vec<Result<_>>>() {
        let (own, own_notes) = result?;
        pieces.extend(own);
        notes.extend(own_notes);
    }
    Ok(pieces)
}

/// Whether `folder` holds a file for each test or an input for each product, and not several suites.
pub(super) fn is_one_suite(folder: &Path, inputs: &Inputs) -> bool {
    let table = inputs.products.as_deref().and_then(|path| read_products(path).ok());
    let entries = folder::entries(folder, 1).unwrap_or_default();
    let is_measured = |path: &PathBuf| {
        Source::read(path, |source| Ok(Format::of(&source).is_some_and(Format::is_measured)))
            .unwrap_or(false)
    };
    table.is_some_and(|table| entries.iter().any(|entry| named_product(entry, &table).is_some()))
        || (entries.iter().any(is_measured)
            && matches!(
                folder::read(folder, &inputs.criteria, &mut Notes::new()),
                Ok(Folder::Tests(_))
            ))
}

/// The product that `path` is named after, as `p03.info.gz` and `p03/` are, or else its folder is.
pub(super) fn product_of(path: &Path, table: &ProductTable) -> Option<String> {
    named_product(path, table).or_else(|| named_product(path.parent()?, table))
}

fn named_product(path: &Path, table: &ProductTable) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    let prefixes = name.rmatch_indices('.').map(|(dot, _)| &name[..dot]);
    [name, folder::stem(name)]
        .into_iter()
        .chain(prefixes)
        .find(|name| table.has_product(name))
        .map(str::to_owned)
}

/// The inputs that `path` stands for: if it is a folder of products' coverage, its entries.
pub(super) fn products_within(path: &Path, table: &ProductTable) -> Result<Vec<PathBuf>> {
    if !path.is_dir() || named_product(path, table).is_some() {
        return Ok(vec![path.to_owned()]);
    }
    let mut entries = folder::entries(path, 1)?;
    if !entries.iter().any(|entry| named_product(entry, table).is_some()) {
        return Ok(vec![path.to_owned()]);
    }
    // Whatever cannot be opened stays, so that reading it reports why.
    entries.retain(|entry| {
        let is_coverage =
            |format: Format| format.names_tests() || named_product(entry, table).is_some();
        let holds_coverage = |source: Source| Ok(Format::of(&source).is_some_and(is_coverage));
        entry.is_dir() || Source::read(entry, holds_coverage).unwrap_or(true)
    });
    Ok(entries)
}

/// Once one input is named after a product, inputs and products must match up.
fn check_products(pieces: &[Piece], table: &ProductTable) -> Result<()> {
    let measured: foldhash::HashSet<&str> =
        pieces.iter().filter_map(|piece| piece.product.as_deref()).collect();
    if measured.is_empty() {
        return Ok(());
    }
    if let Some(stray) =
        pieces.iter().find(|piece| piece.product.is_none() && !piece.coverage.is_scoped())
    {
        return Err(Error::new("other inputs are named after products, but this one is not")
            .with_remedy("name it after a row of the product table, or give its table a `product` or `condition` column")
            .in_file(&stray.path));
    }
    let missing: Vec<&str> = table
        .products()
        .map(|product| table.name(product))
        .filter(|name| !measured.contains(name))
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::new(format!(
        "there is no coverage for {}: {}",
        counted(missing.len(), "product"),
        some_of(missing)
    ))
    .with_remedy("add an input named after each product, or remove its row"))
}

/// Merging two measurements of the same tests on the same code would let a test's coverage in one
/// stand for the other's, so each becomes a product. So does any other input about that code.
fn separate_repeats(
    pieces: &mut [Piece],
    products_are_given: bool,
    notes: &mut Notes,
) -> Result<()> {
    let mut free: Vec<&mut Piece> = pieces
        .iter_mut()
        .filter(|piece| piece.product.is_none() && !piece.coverage.is_scoped())
        .collect();
    let share = |a: &Names, b: &Names| a.iter().any(|name| b.find(name).is_some());
    let same_code = |a: usize, b: usize| share(&free[a].coverage.goals, &free[b].coverage.goals);
    let repeats = |a: usize, b: usize| {
        a != b && share(&free[a].coverage.tests, &free[b].coverage.tests) && same_code(a, b)
    };
    let all = 0..free.len();
    let repeated: Vec<usize> =
        all.clone().filter(|&a| all.clone().any(|b| repeats(a, b))).collect();
    let separate: Vec<usize> = all.filter(|&a| repeated.iter().any(|&b| same_code(a, b))).collect();
    let Some(&first) = repeated.first() else { return Ok(()) };
    if products_are_given {
        return Err(Error::new("this input and another measure the same tests on the same code")
            .with_remedy("name each after its product, or pass --merge")
            .in_file(&free[first].path));
    }
    let stem = |&piece: &usize| {
        folder::stem(&free[piece].path.file_name().unwrap_or_default().to_string_lossy()).to_owned()
    };
    let mut names: Vec<String> = separate.iter().map(stem).collect();
    if names.iter().collect::<foldhash::HashSet<_>>().len() < names.len() {
        names = separate.iter().map(|&piece| free[piece].path.display().to_string()).collect();
    }
    notes.push(format!(
        "{} measure the same tests on the same code, so each counts as a product of its own; --merge joins them",
        some_of(names.iter().map(String::as_str))
    ));
    separate.into_iter().zip(names).for_each(|(piece, name)| free[piece].product = Some(name));
    Ok(())
}
