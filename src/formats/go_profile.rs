//! Go's cover profiles: a `mode:` line, then `FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT` for each block.

use super::recorder::{Criterion, Recorder};
use super::source::{Source, utf8};
use crate::error::{Error, Result, excerpt};

const MAX_BLOCK_LINES: u64 = 100_000;

pub fn read(source: Source, recorder: &mut Recorder) -> Result<()> {
    use Criterion::{Branch, Line};

    let criteria = recorder.criteria(
        Branch,
        &[Line, Branch],
        "a Go profile has blocks, which count as branches, and lines",
    )?;
    let claim = recorder.sole_claim()?;
    source.for_each_line(|line| {
        // Profiles that were joined with `cat` repeat their first line.
        if line.is_empty() || line.starts_with(b"mode:") {
            return Ok(());
        }
        let Block { path, span, first, last, count } =
            Block::parse(utf8(line)?).ok_or_else(|| {
                Error::new(format!("`{}` is not a line of a Go profile", excerpt(line)))
                    .with_remedy("write it with `go test -coverprofile`")
            })?;
        let source = (count > 0).then(|| recorder.source(path));
        if let Some(source) = source.filter(|_| criteria.contains(&Branch)) {
            recorder.reached(claim, source, format_args!("block:{span}"));
        }
        if let Some(source) = source.filter(|_| criteria.contains(&Line)) {
            (first..=last).for_each(|line| recorder.ran(Some(claim), source, line));
        }
        Ok(())
    })
}

struct Block<'a> {
    path: &'a str,
    span: &'a str,
    first: u64,
    last: u64,
    count: u64,
}

impl<'a> Block<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (path, rest) = line.rsplit_once(':')?;
        let mut fields = rest.split_ascii_whitespace();
        let (span, count) = (fields.next()?, fields.nth(1)?.parse().ok()?);
        let line_of = |position: &str| position.split_once('.')?.0.parse::<u64>().ok();
        let (start, end) = span.split_once(',')?;
        let (first, last) = (line_of(start)?, line_of(end)?);
        (last.checked_sub(first)? <= MAX_BLOCK_LINES).then_some(Self {
            path,
            span,
            first,
            last,
            count,
        })
    }
}
