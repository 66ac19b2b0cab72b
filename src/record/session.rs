//! A whole recording: each product is built, its tests are listed, and those not yet known are run.
//!
//! Each result goes to a journal at once. The recording itself is replaced only when all are there.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::Path;
use std::sync::Mutex;

use rayon::prelude::*;

use super::carry::carry_over;
use super::measure::Meter;
use super::options::{Event, Options};
use super::recorded::{Failure, Recorded};
use super::runners::{Setting, prepare};
use super::sources::Sources;
use crate::error::{Error, Result, excerpt};
use crate::formats::{Baseline, Digest, Header, Reached, Recording, Source, md5_of, repository_of};
use crate::suite::Outcome;
use crate::{Limits, Stop};

/// The folder in the project that holds builds, the journal and the output of failed tests.
const WORK: &str = ".suitecut";

/// Records the project's tests for the file `output`. What that file or an unfinished attempt at it
/// has is kept, unless a change affects it. When `limits` stop it, the next call resumes.
pub fn record(
    options: &Options,
    output: &Path,
    limits: &Limits,
    observe: &(dyn Fn(Event) + Sync),
) -> Result<Recorded, Stop> {
    let folder = options
        .folder
        .canonicalize()
        .map_err(|error| Error::from(error).in_file(&options.folder))?;
    let (root, work) =
        (repository_of(&folder).unwrap_or_else(|| folder.clone()), folder.join(WORK));
    let _lock = open_work(&work).map_err(|error| error.in_file(&work))?;
    let (mut recorded, mut journal) = begin(options, &folder, output, observe)?;
    let sources = Sources::new(&root, &folder, &work, &options.source, &options.omit);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.max(1)).build();
    let pool = pool.map_err(|error| Error::new(error.to_string()).with_remedy("lower --jobs"))?;
    // Each run's place in the recording, which is that of a plain loop.
    let mut turns = HashMap::new();
    for (product, features) in options.configurations() {
        limits.check()?;
        observe(Event::Building(product));
        let setting = Setting { options, folder: &folder, work: &work, product, features, observe };
        let on_product = |error: Error| {
            product.into_iter().fold(error, |error, name| {
                error.within(format_args!("the product `{}`", excerpt(name)))
            })
        };
        let prepared = prepare(&setting);
        limits.check()?;
        let tests = prepared.map_err(on_product)?;
        let mut waiting = indexmap::IndexSet::<String>::from_iter(tests.names());
        waiting.iter().for_each(|test| {
            _ = turns.insert((product.map(str::to_owned), test.clone()), turns.len())
        });
        let known: BTreeSet<&String> = recorded
            .recording
            .runs
            .iter()
            .filter(|run| run.product.as_deref() == product)
            .map(|run| &run.test)
            .collect();
        waiting.retain(|test| !known.contains(test));
        observe(Event::Running(waiting.len()));
        let (meter, keeper) = (
            Meter { setting: &setting, tests: &*tests, sources: &sources, limits },
            Mutex::new((&mut recorded, &mut journal)),
        );
        let run_one = |test: &String| -> Result<(), Stop> {
            let measurement = meter.measure(test)?;
            observe(Event::Ran(test));
            let (recorded, journal) = &mut *keeper.lock().expect("keeping a run does not panic");
            Ok(recorded.keep(measurement, journal)?)
        };
        pool.install(|| waiting.iter().par_bridge().try_for_each(run_one))?;
    }
    Ok(finish(recorded, &turns, &root)?)
}

/// Makes the work folder, and keeps other recordings out of it until the result is dropped.
fn open_work(work: &Path) -> Result<File> {
    std::fs::create_dir_all(work.join("failures"))?;
    std::fs::write(work.join(".gitignore"), "*\n")?;
    let lock = File::create(work.join("lock"))?;
    if matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
        return Err(
            Error::new("another recording is under way here").with_remedy("wait for it to end")
        );
    }
    let _ = std::fs::remove_dir_all(work.join("runs"));
    std::fs::create_dir_all(work.join("runs"))?;
    Ok(lock)
}

/// What is already known, and a journal that has it.
fn begin(
    options: &Options,
    folder: &Path,
    output: &Path,
    observe: &dyn Fn(Event),
) -> Result<(Recorded, File)> {
    if output.metadata().is_ok_and(|own| own.is_file() && own.len() > 0)
        && Header::of(output).is_none()
    {
        return Err(Error::new("this file is no recording that can be renewed")
            .with_remedy("name another with -o, or remove it")
            .in_file(output));
    }
    let is_own = |path: &Path| {
        path.components().any(|part| part.as_os_str() == "__pycache__")
            || Header::of(path).is_some()
    };
    let header = options.header(Baseline::of(folder, is_own)?);
    let name =
        Digest::of(std::path::absolute(output)?.as_os_str().as_encoded_bytes()).short('j', 12);
    let journal = folder.join(WORK).join(name).with_extension("journal");
    let earlier = [&journal, output].into_iter().filter(|path| path.is_file() && !options.fresh);
    let attempts = earlier.map(|path| {
        carry_over(
            Source::read(path, |source| Recording::read(source.whole_lines()?))?,
            &header,
            folder,
            is_own,
        )
    });
    let recording = match attempts.reduce(Result::or) {
        Some(Ok(carried)) => carried,
        failed => {
            failed.into_iter().flat_map(Result::err).for_each(|why| {
                observe(Event::Note(&format!("every test runs again: {}", why.message())))
            });
            Recording { header, ..Recording::default() }
        }
    };
    let draft = journal.with_extension("draft");
    let mut file = File::create(&draft)?;
    recording
        .write(&mut file)
        .and_then(|()| std::fs::rename(draft, &journal))
        .map_err(|error| Error::from(error).in_file(&journal))?;
    let failed = recording.runs.iter().filter(|run| run.outcome == Outcome::Failed);
    let failures = failed
        .map(|run| Failure {
            test: run.test.clone(),
            product: run.product.clone(),
            timed_out: false,
            log: None,
        })
        .collect();
    Ok((Recorded { recording, failures, journal, ..Recorded::default() }, file))
}

/// Drops the runs of tests that are gone, and gives the recording its end.
fn finish(
    mut recorded: Recorded,
    turns: &HashMap<(Option<String>, String), usize>,
    root: &Path,
) -> Result<Recorded> {
    let turn = |product: &Option<String>, test: &String| {
        turns.get(&(product.clone(), test.clone())).copied()
    };
    recorded.failures.sort_by_key(|own| turn(&own.product, &own.test));
    let Recording { runs, outside, files, .. } = &mut recorded.recording;
    runs.retain(|run| turn(&run.product, &run.test).is_some());
    runs.sort_by_cached_key(|run| turn(&run.product, &run.test));
    let refusal = if runs.is_empty() {
        Error::new("the runner lists no test")
            .with_remedy("check the folder and the runner's arguments")
    } else if let Some(log) = recorded
        .failures
        .iter()
        .find_map(|own| own.log.as_ref())
        .filter(|_| recorded.failures.len() >= runs.len())
    {
        Error::new("every test failed")
            .with_remedy(format!("{} has the output of one", log.display()))
    } else if runs.iter().all(|run| run.reached.is_empty()) {
        Error::new("no test reached any of the project's code")
            .with_remedy("check that coverage is measured, or name the code with --source")
    } else {
        let reached = runs
            .iter()
            .flat_map(|run| [&run.reached, &run.test_code])
            .chain([&*outside])
            .flat_map(Reached::keys);
        *files = Some(
            BTreeSet::from_iter(reached)
                .into_iter()
                .filter_map(|path| Some((path.clone(), md5_of(&root.join(path))?)))
                .collect(),
        );
        return Ok(recorded);
    };
    recorded.close();
    Err(refusal)
}
