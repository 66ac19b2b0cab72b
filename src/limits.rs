//! How long a search may run, and how it is watched and stopped.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::error::Error;

type Observer = Arc<dyn Fn(Bounds) + Send + Sync>;

/// The limit came before the answer. This is an outcome, and never a yes or a no.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the time ran out")]
pub struct OutOfTime;

/// Why a job ended without an answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub enum Stop {
    /// Its input is at fault.
    BadInput(#[from] Error),
    /// The limit came first.
    NoVerdict(#[from] OutOfTime),
}

/// What a running search knows: the optimum lies between these two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// No answer is better than this.
    pub lower: u128,
    /// The best answer so far.
    pub upper: u128,
}

/// The deadline, stop flag and seed of a search. The default has no limit and seed 0.
///
/// Searches run on the current [`rayon`] pool. Their results do not depend on its size.
#[derive(Clone, Default)]
pub struct Limits {
    deadline: Option<Instant>,
    stop: Option<Arc<AtomicBool>>,
    observer: Option<Observer>,
    seed: u64,
}

impl Limits {
    /// Ends the search `time` from now.
    #[must_use]
    pub fn with_time(mut self, time: Duration) -> Self {
        self.deadline = Instant::now().checked_add(time);
        self
    }

    /// Ends the search once `flag` is set.
    #[must_use]
    pub fn with_stop(mut self, flag: Arc<AtomicBool>) -> Self {
        self.stop = Some(flag);
        self
    }

    /// Seeds every random choice.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Calls `observer` from time to time with the bounds reached.
    #[must_use]
    pub fn with_observer(mut self, observer: impl Fn(Bounds) + Send + Sync + 'static) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    /// Whether the search must end now.
    pub fn reached(&self) -> bool {
        self.stop.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Limits for preparing a search or checking its result. A short `time_limit` is meant for the
    /// search, so these get at least a minute.
    pub(crate) fn around_search(time_limit: Duration) -> Self {
        Self::default().with_time(time_limit.max(Duration::from_secs(60)))
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn remaining(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub(crate) fn report(&self, bounds: Bounds) {
        if let Some(observer) = &self.observer {
            observer(bounds);
        }
    }

    /// The same limits for a subproblem, whose bounds would mislead the observer.
    pub(crate) fn unobserved(&self) -> Self {
        Self { observer: None, ..self.clone() }
    }

    /// The same limits for what is left to solve once `spent` is certain.
    pub(crate) fn offset(&self, spent: u128) -> Self {
        let Some(observer) = self.observer.clone() else { return self.clone() };
        self.clone().with_observer(move |rest| {
            observer(Bounds { lower: spent + rest.lower, upper: spent + rest.upper })
        })
    }

    /// Unobserved limits that leave at least `grace` to finish a result.
    pub(crate) fn extended(&self, grace: Duration) -> Self {
        let short = self.reached() || self.remaining().is_some_and(|time| time < grace);
        if short {
            Self::default().with_seed(self.seed).with_time(grace)
        } else {
            self.unobserved()
        }
    }

    /// Unobserved limits with this share of the time that is left.
    pub(crate) fn share(&self, share: f64) -> Self {
        self.remaining()
            .into_iter()
            .fold(self.unobserved(), |own, time| own.with_time(time.mul_f64(share)))
    }

    /// Does `work`, which cannot be interrupted, on a thread that is abandoned at the limit.
    pub(crate) fn abandoning<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, OutOfTime> {
        self.check()?;
        let (sender, receiver) = std::sync::mpsc::channel();
        std::thread::spawn(move || drop(sender.send(work())));
        self.wait_for(&receiver)
    }

    pub(crate) fn check(&self) -> Result<(), OutOfTime> {
        if self.reached() { Err(OutOfTime) } else { Ok(()) }
    }

    /// Waits for a thread that cannot be interrupted, and abandons it at the limit.
    pub(crate) fn wait_for<T>(&self, result: &Receiver<T>) -> Result<T, OutOfTime> {
        loop {
            match result.recv_timeout(Duration::from_millis(20)) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => self.check()?,
                Err(RecvTimeoutError::Disconnected) => panic!("a solver's thread failed"),
            }
        }
    }
}

impl fmt::Debug for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Limits")
            .field("remaining", &self.remaining())
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}
