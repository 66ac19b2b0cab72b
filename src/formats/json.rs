//! JSON, with errors that name the line and the kind of file.

use serde::Deserialize;

use crate::error::{Error, Result, truncated};

/// Parses `text` as the kind of JSON file that `what` names.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str, what: &str, remedy: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| fault(&error, what, remedy))
}

pub fn fault(error: &serde_json::Error, what: &str, remedy: &str) -> Error {
    let fault = if error.is_eof() {
        truncated("the JSON ends too early")
    } else {
        Error::new(format!("this is not {what}: {error}")).with_remedy(remedy)
    };
    fault.on_line(error.line() as u64)
}
