//! `lists`: a line per test, with an optional `name:` and then its goals.

use bstr::ByteSlice;

use super::source::{Source, utf8};
use super::words::Words;
use crate::error::{Error, Result, excerpt};
use crate::suite::Coverage;

pub fn read(source: Source) -> Result<Coverage> {
    // In `t1:a b` the colon ends a name, but not where goals have colons too, as in `f.c:1 f.c:2`.
    let lines = source.head.split(|&byte| byte == source.line_end());
    let goals_have_colons = lines
        .flat_map(|line| line.fields().skip(1))
        .any(|word| word.trim_with(|c| c == ':').contains(&b':'));
    let (mut coverage, mut words) = (Coverage::default(), Words::default());
    let mut number = 0;
    source.for_each_line(|line| {
        number += 1;
        if line.is_empty() {
            return Ok(());
        }
        let spaced = memchr::memchr_iter(b':', line).find(|&colon| {
            line.get(colon + 1).is_none_or(u8::is_ascii_whitespace) && is_balanced(&line[..colon])
        });
        let (name, goals) =
            match spaced.or_else(|| line.find_byte(b':').filter(|_| !goals_have_colons)) {
                Some(colon) => (utf8(&line[..colon])?.trim().to_owned(), &line[colon + 1..]),
                None => (number.to_string(), line),
            };
        if name.is_empty() || coverage.tests.find(&name).is_some() {
            return Err(Error::new(format!(
                "the test name `{}` is empty or used twice",
                excerpt(name)
            ))
            .with_remedy("give each test one line that starts `NAME: `"));
        }
        let test = coverage.test(&name);
        let claim = coverage.claim_everywhere(test);
        let goals = words.split(&mut coverage, goals)?;
        coverage.extend(claim, goals);
        Ok(())
    })?;
    Ok(coverage)
}

/// A colon inside brackets belongs to a test's parameters.
fn is_balanced(text: &[u8]) -> bool {
    let count = |brackets: &[u8]| text.iter().filter(|byte| brackets.contains(byte)).count();
    count(b"[(") <= count(b"])")
}
