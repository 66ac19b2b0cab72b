//! What is wrong with an input, where, and what to do about it.

use std::fmt;
use std::path::{Path, PathBuf};

/// A fault in what the user gave. Running out of time is never one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    place: Place,
    message: String,
    remedy: Option<String>,
}

/// The result of anything that reads or checks an input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A position in an input, as far as it is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// The file.
    pub file: Option<PathBuf>,
    /// The line, counted from 1.
    pub line: Option<u64>,
}

impl Place {
    pub(crate) fn new(file: &Path, line: u64) -> Self {
        Self { file: Some(file.to_owned()), line: Some(line) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}", file.display()),
            (Some(file), None) => write!(f, "{}", file.display()),
            (None, Some(line)) => write!(f, "line {line}"),
            (None, None) => Ok(()),
        }
    }
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { place: Place::default(), message: message.into(), remedy: None }))
    }

    pub(crate) fn with_remedy(mut self, remedy: impl Into<String>) -> Self {
        self.0.remedy = Some(remedy.into());
        self
    }

    /// Suggests the candidate nearest to the unknown `name`, or `otherwise` if none is near.
    pub(crate) fn suggesting<'a>(
        self,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) -> Self {
        match nearest(name, candidates) {
            Some(candidate) => self.with_remedy(format!("did you mean `{candidate}`?")),
            None => self.with_remedy(otherwise),
        }
    }

    /// Says first what the message is about.
    pub(crate) fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// Names the file, unless a more exact source already has.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.0.place.file.get_or_insert_with(|| file.to_owned());
        self
    }

    pub(crate) fn on_line(mut self, line: u64) -> Self {
        self.0.place.line = Some(line);
        self
    }

    /// Names the line, unless a more exact source already has.
    pub(crate) fn or_on_line(mut self, line: u64) -> Self {
        self.0.place.line.get_or_insert(line);
        self
    }

    pub(crate) fn at(mut self, place: &Place) -> Self {
        self.0.place = place.clone();
        self
    }

    /// Where the fault is.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn remedy(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self.place() != Place::default() {
            write!(f, "{}: ", self.place())?;
        }
        f.write_str(self.message())?;
        self.remedy().map_or(Ok(()), |remedy| write!(f, "\n  help: {remedy}"))
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{NotFound, UnexpectedEof};

        match error.downcast::<Self>() {
            Ok(own) => own,
            Err(error) if error.kind() == UnexpectedEof => truncated("the file ends too early"),
            Err(error) if error.kind() == NotFound => {
                Self::new("no such file or folder").with_remedy("check the path")
            }
            Err(error) => Self::new(error.to_string()),
        }
    }
}

/// The error for a file that stops in the middle.
pub(crate) fn truncated(message: impl Into<String>) -> Error {
    Error::new(message).with_remedy("it may be truncated: write or copy it again")
}

pub(crate) fn declared_twice(name: &str) -> Error {
    Error::new(format!("`{}` is declared twice", excerpt(name))).with_remedy("rename or remove one")
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = excerpt(name).to_lowercase();
    let tolerance = usize::from(name.len() > 1) + name.len() / 3;
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The start of a user's text, short enough for a message.
pub(crate) fn excerpt(text: impl AsRef<[u8]>) -> String {
    const LENGTH: usize = 120;
    let text = text.as_ref();
    let ellipsis = if text.len() > LENGTH { "..." } else { "" };
    format!("{}{ellipsis}", String::from_utf8_lossy(&text[..text.len().min(LENGTH)]))
}

/// The first few of `names`, for a message.
pub(crate) fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 5;
    let mut names = names.into_iter();
    let shown: Vec<String> =
        names.by_ref().take(SHOWN).map(|name| format!("`{}`", excerpt(name))).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 test`, `2 tests`.
pub(crate) fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
