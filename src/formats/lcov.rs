//! LCOV tracefiles, as `geninfo(1)` describes them.

use bstr::ByteSlice;

use super::recorder::{Criterion, Recorder, missing_goals};
use super::source::{Source, utf8};
use crate::error::{Error, Result, excerpt, truncated};
use crate::suite::{ClaimId, GoalId};

pub fn read(source: Source, recorder: &mut Recorder) -> Result<()> {
    use Criterion::{Branch, Function, Line};

    let criteria = recorder.criteria(Line, &[Line, Branch, Function], "")?;
    let wanted = [Line, Branch, Function].map(|criterion| criteria.contains(&criterion));
    let claim = recorder.test("");
    let mut reader = Reader {
        recorder,
        wanted,
        seen: [false; 3],
        claim,
        awaits_record: false,
        source: None,
        goals: Vec::new(),
    };
    let mut lines = 0;
    source.for_each_line(|line| {
        lines += 1;
        reader.line(line)
    })?;
    if reader.source.is_some() || reader.awaits_record {
        return Err(truncated("the last record has no `end_of_record`").on_line(lines - 1));
    }
    // A file that is one test may well list no goal of a kind.
    let missing = criteria.iter().find(|&&criterion| !reader.seen[criterion as usize]);
    match missing.filter(|_| reader.recorder.sole_test.is_none()) {
        Some(&criterion) => Err(missing_goals(
            criterion,
            "capture them (lcov's --branch-coverage), or change --goal",
        )),
        None => Ok(()),
    }
}

struct Reader<'a, 'b> {
    recorder: &'a mut Recorder<'b>,
    /// By criterion: whether it is asked for, and whether the file has it.
    wanted: [bool; 3],
    seen: [bool; 3],
    claim: Option<ClaimId>,
    /// Whether a test was named and has no record yet.
    awaits_record: bool,
    /// The source file and goals of the open record.
    source: Option<u32>,
    goals: Vec<GoalId>,
}

impl Reader<'_, '_> {
    #[inline]
    fn line(&mut self, line: &[u8]) -> Result<()> {
        let Some(fields) = line.strip_prefix(b"DA:") else { return self.other_line(line) };
        let (mut number, mut digits) = (0u64, 0);
        while let Some(digit @ b'0'..=b'9') = fields.get(digits) {
            number = number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            digits += 1;
        }
        let (1..=18, [b',', count @ ..]) = (digits, &fields[digits..]) else {
            return Err(malformed(line));
        };
        if let Some(source) = self.hit(Criterion::Line, count, line)? {
            self.goals.push(self.recorder.line(source, number));
            if let Some(comma) = count.iter().position(|&byte| byte == b',') {
                self.recorder.checksum(source, number, utf8(&count[comma + 1..])?);
            }
        } else if let (None, Some(source), [b'1'..=b'9', ..]) = (self.claim, self.source, count) {
            self.recorder.outside(source, number);
        }
        Ok(())
    }

    fn other_line(&mut self, line: &[u8]) -> Result<()> {
        match line.split_once_str(":") {
            _ if line.is_empty() || line[0] == b'#' => {}
            None if line == b"end_of_record" => {
                (self.source, self.awaits_record) = (None, false);
                if let Some(claim) = self.claim {
                    self.recorder.coverage.extend(claim, &self.goals);
                }
                self.goals.clear();
            }
            Some((b"TN" | b"SF" | b"KF", _)) if self.source.is_some() => {
                return Err(truncated("the record above has no `end_of_record`"));
            }
            Some((b"TN", name)) => {
                self.claim = self.recorder.test(utf8(name)?.trim());
                self.awaits_record = !name.is_empty();
            }
            Some((b"SF" | b"KF", path)) => {
                self.source = Some(self.recorder.source(utf8(path)?.trim()))
            }
            Some((b"BRDA", fields)) => {
                let (branch, count) = fields.rsplit_once_str(",").ok_or_else(|| malformed(line))?;
                if let Some(source) = self.hit(Criterion::Branch, count, line)? {
                    self.goals.push(
                        self.recorder.named(source, format_args!("branch:{}", utf8(branch)?)),
                    );
                }
            }
            Some((tag @ (b"FNDA" | b"FNA"), fields)) => {
                // `FNA` has an index before the count.
                let mut fields = fields
                    .splitn_str(if tag == b"FNA" { 3 } else { 2 }, ",")
                    .skip(usize::from(tag == b"FNA"));
                let (count, name) =
                    fields.next().zip(fields.next()).ok_or_else(|| malformed(line))?;
                if let Some(source) = self.hit(Criterion::Function, count, line)? {
                    self.goals.push(
                        self.recorder.named(source, format_args!("function:{}", utf8(name)?)),
                    );
                }
            }
            Some((tag, _)) if tag.iter().all(u8::is_ascii_uppercase) => {}
            _ => return Err(malformed(line)),
        }
        Ok(())
    }

    /// The record's source, if a goal with this `count` is covered by a test and is wanted.
    #[inline]
    fn hit(&mut self, criterion: Criterion, count: &[u8], line: &[u8]) -> Result<Option<u32>> {
        let source = self.source.ok_or_else(outside_record)?;
        self.seen[criterion as usize] = true;
        let covered = match count {
            [b'1'..=b'9', ..] => true,
            [b'0'] | [b'-'] => false,
            _ => unusual_count(count).ok_or_else(|| malformed(line))?,
        };
        if covered && self.claim.is_none() {
            self.recorder.skip_unnamed();
        }
        Ok((covered && self.claim.is_some() && self.wanted[criterion as usize]).then_some(source))
    }
}

/// Whether a count with a checksum after it, or with a sign from an overflow, is not zero.
fn unusual_count(count: &[u8]) -> Option<bool> {
    let count: f64 = count.split_str(",").next()?.trim_ascii().to_str().ok()?.parse().ok()?;
    Some(count != 0.0)
}

#[cold]
fn outside_record() -> Error {
    Error::new("this line is outside a record")
        .with_remedy("start each record with `SF:` and the source file")
}

#[cold]
fn malformed(line: &[u8]) -> Error {
    Error::new(format!("`{}` is not an LCOV line", excerpt(line)))
        .with_remedy("a line's entry reads `DA:LINE,COUNT`")
}
