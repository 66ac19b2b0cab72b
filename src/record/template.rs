//! Commands that the user gives, with `{placeholders}`. No shell sees them: they are split into
//! words first, and a value never leaves its word.

use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result, excerpt};

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "zsh", "ksh", "fish", "ash"];

/// Each feature, and whether a product has it.
pub type Features = Vec<(String, bool)>;

/// A command line, split as a shell would split it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template(Vec<String>);

impl FromStr for Template {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |why: &str, remedy: &str| {
            Err(Error::new(format!("the command `{}` {why}", excerpt(text))).with_remedy(remedy))
        };
        let Some(words) = shlex::split(text).filter(|words| !words.is_empty()) else {
            return refuse(
                "is empty, or has a quote that is not closed",
                "write a program and its arguments",
            );
        };
        let is_shell = |word: &String| {
            Path::new(word).file_name().is_some_and(|name| SHELLS.iter().any(|&own| name == own))
        };
        let takes_script =
            |word: &&String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
        let script = words
            .iter()
            .skip_while(|word| !is_shell(word))
            .skip_while(|word| !takes_script(word))
            .nth(1);
        if script.is_some_and(|script| script.contains("{test}")) {
            return refuse(
                "would have a shell interpret a test's name",
                "write \"$SUITECUT_TEST\" in the script",
            );
        } else if words
            .iter()
            .any(|word| ["&&", "||", "|", ">", ">>", "2>&1"].contains(&word.as_str()))
        {
            return refuse("needs a shell", "write it as sh -c '...'");
        }
        Ok(Self(words))
    }
}

impl Template {
    pub(super) fn mentions(&self, text: &str) -> bool {
        self.0.iter().any(|word| word.contains(text))
    }

    /// The words with `values` filled in. A word with `{feature}` stands once for each of `features`
    /// that is on, and one with `{option}` once for each, with its `{value}` of 1 or 0.
    pub(super) fn words(
        &self,
        values: &[(&str, &str)],
        features: &[(String, bool)],
    ) -> Vec<String> {
        let expand = |word: &String| {
            let (for_all, for_some) = (word.contains("{option}"), word.contains("{feature}"));
            if !for_all && !for_some {
                return vec![fill(word, values)];
            }
            let one = |(name, is_on): &(String, bool)| {
                fill(
                    word,
                    &[
                        values,
                        &[
                            ("{option}", name),
                            ("{feature}", name),
                            ("{value}", if *is_on { "1" } else { "0" }),
                        ],
                    ]
                    .concat(),
                )
            };
            features.iter().filter(|(_, is_on)| for_all || *is_on).map(one).collect()
        };
        self.0.iter().flat_map(expand).collect()
    }
}

/// In one pass, so that a value that looks like a placeholder stays as it is.
fn fill(word: &str, values: &[(&str, &str)]) -> String {
    let (mut filled, mut rest) = (String::new(), word);
    while let Some(next) = rest.chars().next() {
        let own = &rest[..next.len_utf8()];
        let (key, value) =
            values.iter().copied().find(|(key, _)| rest.starts_with(key)).unwrap_or((own, own));
        filled.push_str(value);
        rest = &rest[key.len()..];
    }
    filled
}
