//! Other programs: tools, whose failure is an error, and tests, whose failure is a result.

use std::fs::File;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::Limits;
use crate::error::{Error, Result, excerpt};

/// How much of a failed tool's output an error shows.
const LINES_SHOWN: usize = 25;

/// What `command` prints. If it fails, the error has the end of what it said.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output =
        command.stdin(Stdio::null()).output().map_err(|error| not_started(command, &error))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    // Some tools write their messages to standard output, and cargo its JSON.
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let lines: Vec<&str> = said.lines().filter(|line| !line.starts_with('{')).collect();
    let words: Vec<_> = [command.get_program()]
        .into_iter()
        .chain(command.get_args())
        .map(|word| word.to_string_lossy())
        .collect();
    let end = lines[lines.len().saturating_sub(LINES_SHOWN)..]
        .iter()
        .flat_map(|line| ["\n    ", line])
        .collect::<String>();
    Err(Error::new(format!("`{}` ended with {}{end}", excerpt(words.join(" ")), output.status))
        .with_remedy("make this command work, and record again"))
}

fn not_started(command: &Command, error: &std::io::Error) -> Error {
    Error::new(format!("`{}` cannot be run: {error}", command.get_program().display()))
        .with_remedy("install it, or put it on the PATH")
}

/// How a test's process ended.
pub struct Ending {
    /// `None` if the limit ended it.
    pub passed: Option<bool>,
    pub time: Duration,
}

/// Runs a test with its output in `log`. At the limit it is killed, with the processes that it started.
pub fn run_test(command: &mut Command, log: &Path, limits: &Limits) -> Result<Ending> {
    let log = File::create(log)?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let start = Instant::now();
    let mut child = command.spawn().map_err(|error| not_started(command, &error))?;
    let (kill, (sender, receiver)) = (killer(&child), std::sync::mpsc::channel());
    std::thread::spawn(move || sender.send((child.wait(), start.elapsed())));
    let Ok((status, time)) = limits.wait_for(&receiver) else {
        kill();
        let _ = receiver.recv();
        return Ok(Ending { passed: None, time: start.elapsed() });
    };
    Ok(Ending { passed: Some(status?.success()), time })
}

#[cfg(unix)]
fn killer(child: &Child) -> impl FnOnce() + use<> {
    use rustix::process::{Pid, Signal, kill_process_group};

    let group = Pid::from_child(child);
    move || _ = kill_process_group(group, Signal::KILL)
}

#[cfg(not(unix))]
fn killer(child: &Child) -> impl FnOnce() + use<> {
    let id = child.id().to_string();
    move || _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id]).output()
}
