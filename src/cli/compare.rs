//! `suitecut compare`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::output::{self, OutputFile};
use super::search::{Progress, SearchOptions};
use super::{Exit, Stop};
use crate::batch::{
    Batch, Contender, Row, Shard, complete, merge, read_results, write_results, write_row,
};
use crate::cover::Algorithm;
use crate::error::{Error, Result, counted};
use crate::formats::{DataSet, Inputs, find_data_sets, read_manifest};
use crate::report::CompareReport;
use crate::suite::Objective;

/// Run heuristics and the exact search on many data sets, and tabulate the gaps
#[derive(clap::Args)]
#[command(
    after_help = "Examples:
  suitecut compare suites/ -o results.csv --html results.html
  suitecut compare --manifest datasets.csv --shard 2/8 -o shard-2.csv
  suitecut compare --merge shard-*.csv -o results.csv

The same command resumes a batch that was killed.",
    mut_arg("coverage", |arg| arg.required(false).required_unless_present("manifest").conflicts_with("manifest").help("Data sets, or folders of them")),
    mut_arg("merge", |arg| arg.conflicts_with_all(["manifest", "shard", "algorithms"]).help("The inputs are the results of a batch's shards: join them")),
    mut_arg("time_limit", |arg| arg.help("The limit of one run; `inf` for none"))
)]
pub struct Arguments {
    /// A table of data sets: `input`, and any of format, model, products, costs, faults, objective, best_known
    #[arg(long, value_name = "CSV")]
    manifest: Option<PathBuf>,
    /// Write a row for each run here, as it ends
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What to run [default: every heuristic, and exact]
    #[arg(
        long,
        alias = "algorithm",
        value_name = "A,B",
        value_delimiter = ',',
        ignore_case = true
    )]
    algorithms: Vec<Contender>,
    /// What to minimize [default: cost if there are costs, else tests]
    #[arg(long, ignore_case = true)]
    objective: Option<Objective>,
    /// Run each algorithm with this many seeds, from --seed on
    #[arg(long, alias = "seeds", value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// Cover each pair this many times, or as often as the full suite does
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    redundancy: u32,
    /// Which faults each test detects, written as coverage is
    #[arg(long, value_name = "FILE")]
    faults: Option<PathBuf>,
    /// Run only every Nth data set, from the Ith
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write a page with the gaps, a performance profile, and time against quality
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    search: SearchOptions,
}

impl ValueEnum for Contender {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: std::sync::LazyLock<Vec<Contender>> = std::sync::LazyLock::new(|| {
            Algorithm::value_variants()
                .iter()
                .copied()
                .map(Contender::Aware)
                .chain([Contender::Blind])
                .collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Aware(algorithm) => algorithm.to_possible_value(),
            Self::Blind => Some(
                PossibleValue::new("blind")
                    .help("Exact, but ignoring products; reports the pairs that it loses"),
            ),
        }
    }
}

impl Arguments {
    pub fn run(&self) -> Result<Exit, Stop> {
        let batch = (!self.inputs.merge).then(|| self.batch()).transpose()?;
        let inputs = batch
            .iter()
            .flat_map(|own| &own.sets)
            .flat_map(DataSet::files)
            .chain(self.inputs.files())
            .chain(&self.manifest);
        let [Some(file), page] = OutputFile::all([&Some(self.output.clone()), &self.html], inputs)?
        else {
            unreachable!("-o is required")
        };
        let rows = match &batch {
            Some(batch) => self.run_batch(batch, &file)?,
            None => merge(
                self.inputs
                    .coverage
                    .iter()
                    .map(|path| read_results(path))
                    .collect::<Result<Vec<_>>>()?
                    .concat(),
            )?,
        };
        let carried = batch.as_ref().map_or_else(|| &rows[0].carried, |own| &own.sets[0].carried);
        file.write(|out| write_results(out, carried, &rows))?;
        let report = CompareReport { rows: &rows };
        if let Some(page) = &page {
            page.write(|out| report.write_html(out))?;
        }
        if !page.iter().chain([&file]).any(OutputFile::is_standard_output) {
            output::print_report(&report, self.json)?;
        }
        if batch.is_some() && self.shard.is_none() && rows.iter().all(|row| row.result.is_err()) {
            return Err(Error::new("every run failed")
                .with_remedy("the column `message` of the results says why")
                .into());
        }
        Ok(Exit::Done)
    }

    fn batch(&self) -> Result<Batch> {
        let defaults = DataSet {
            inputs: self.inputs.clone(),
            objective: self.objective,
            faults: self.faults.clone(),
            ..DataSet::default()
        };
        let outputs: Vec<&Path> =
            self.html.iter().chain([&self.output]).map(PathBuf::as_path).collect();
        let sets = match &self.manifest {
            Some(path) => read_manifest(path, &defaults)?,
            None => find_data_sets(&defaults, &outputs)?,
        };
        let mut contenders = Vec::new();
        let by_default =
            Algorithm::HEURISTICS.into_iter().chain([Algorithm::Exact]).map(Contender::Aware);
        for contender in
            self.algorithms.iter().copied().chain(by_default.filter(|_| self.algorithms.is_empty()))
        {
            contenders.extend(Some(contender).filter(|own| !contenders.contains(own)));
        }
        let seeds =
            (0..self.repeats).map(|repeat| self.search.seed.wrapping_add(repeat.into())).collect();
        Ok(Batch {
            sets,
            contenders,
            seeds,
            time_limit: self.search.time_limit,
            redundancy: self.redundancy,
        })
    }

    /// Keeps the rows of `file` that still hold, and appends each new one, so that a kill loses none.
    fn run_batch(&self, batch: &Batch, file: &OutputFile) -> Result<Vec<Row>> {
        let threads = rayon::current_num_threads();
        let mut rows = if file.is_stream() {
            batch.run(batch.plan(self.shard, Vec::new()), threads, |_| Ok(()))?
        } else {
            let _earlier_lock = self.output.exists().then(|| file.append_alone()).transpose()?;
            let earlier =
                if self.output.exists() { read_results(&self.output)? } else { Vec::new() };
            let plan = batch.plan(self.shard, earlier);
            if plan.stale > 0 {
                let mut names =
                    (1..u32::MAX).map(|number| self.output.with_extension(format!("{number}.old")));
                let copy = names.find(|name| !name.exists()).unwrap_or_default();
                std::fs::copy(&self.output, &copy)
                    .map_err(|error| Error::from(error).in_file(&copy))?;
                output::tell(
                    "note",
                    &format!(
                        "left out {} of other inputs or settings; {} has them",
                        counted(plan.stale, "earlier row"),
                        copy.display()
                    ),
                );
            }
            if !plan.done.is_empty() {
                output::tell(
                    "note",
                    &format!(
                        "resuming with {} done and {} to go",
                        counted(plan.done.len(), "run"),
                        plan.waiting()
                    ),
                );
            }
            file.write(|out| write_results(out, &batch.sets[0].carried, &plan.done))?;
            let (mut journal, progress) =
                (file.append_alone()?, Progress::counting(plan.waiting()));
            batch.run(plan, threads, |row| {
                progress.advance(&format!("{} on {}", row.algorithm, row.dataset));
                write_row(&mut journal, row)
                    .map_err(|error| Error::from(error).in_file(&self.output))
            })?
        };
        complete(&mut rows);
        Ok(rows)
    }
}
