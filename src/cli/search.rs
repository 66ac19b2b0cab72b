//! What every search shares: its options, Ctrl-C, and a progress line on a terminal.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Limits;
use crate::report::printable;

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub struct SearchOptions {
    /// Stop searching after this long, with the best result so far; `inf` for no limit
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    pub time_limit: Duration,
    /// Seeds every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds >= 0.0 => {
            Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        }
        _ => Err("expected seconds, such as 30 or 0.5"),
    }
}

impl SearchOptions {
    /// Limits for preparing a search or checking its result.
    pub fn around_search(&self) -> Limits {
        Limits::around_search(self.time_limit)
    }

    /// Starts the clock, for a job that has no partial result to give on Ctrl-C.
    pub fn limits(&self) -> Limits {
        Limits::default().with_time(self.time_limit).with_seed(self.seed)
    }

    /// Starts the clock, for a search that Ctrl-C ends.
    pub fn start(&self) -> Limits {
        interruptible(self.limits())
    }
}

/// From now on Ctrl-C makes `limits` reached, and a second one ends the process.
pub fn interruptible(limits: Limits) -> Limits {
    const INTERRUPTED: i32 = 130;

    let stop = Arc::new(AtomicBool::new(false));
    let (flag, mut first) = (stop.clone(), None);
    // Without a handler Ctrl-C ends the process, which is the next best thing.
    let _ = ctrlc::set_handler(move || {
        flag.store(true, Ordering::Relaxed);
        // `timeout` signals the process and then its group, which is one request.
        if first.get_or_insert_with(Instant::now).elapsed() > Duration::from_millis(250) {
            std::process::exit(INTERRUPTED);
        }
    });
    limits.with_stop(stop)
}

/// A line on standard error that says what is going on. It is cleared when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(message: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self::show("{spinner} {elapsed} {wide_msg}", || {
            ProgressBar::new_spinner().with_message(message)
        })
    }

    /// A bar for this many steps.
    pub fn counting(steps: usize) -> Self {
        Self::show("{bar:24} {pos}/{len} {elapsed} {wide_msg}", || ProgressBar::new(steps as u64))
    }

    fn show(template: &str, bar: impl FnOnce() -> ProgressBar) -> Self {
        if !std::io::stderr().is_terminal() {
            return Self(ProgressBar::hidden());
        }
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = bar().with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(150));
        Self(bar)
    }

    /// Counts the step that `name` names as done.
    pub fn advance(&self, name: &str) {
        self.0.set_message(printable(name).into_owned());
        self.0.inc(1);
    }

    /// `limits`, showing the bounds that the search reaches as `show` words them.
    pub fn watching(
        &self,
        limits: Limits,
        show: impl Fn(u128) -> String + Send + Sync + 'static,
    ) -> Limits {
        if self.0.is_hidden() {
            return limits;
        }
        let bar = self.0.clone();
        limits.with_observer(move |bounds| {
            bar.set_message(format!(
                "best {}, lower bound {}; Ctrl-C takes the best",
                show(bounds.upper),
                show(bounds.lower)
            ));
        })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
