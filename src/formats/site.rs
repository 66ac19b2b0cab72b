//! The names of measured goals: a path, a colon, and a site.

use super::recorder::Criterion;

/// What follows the path in the name of a measured goal.
#[derive(Clone, Copy)]
pub enum Site<'a> {
    Line(u32),
    /// `3->7`, `branch:3,0,1` or `block:3.5,7.2`.
    Branch(&'a str),
    /// `function:NAME`.
    Function(&'a str),
}

impl<'a> Site<'a> {
    /// A goal's path and site.
    pub fn split(goal: &'a str) -> Option<(&'a str, Self)> {
        let tagged = [":function:", ":branch:", ":block:"].iter().find_map(|tag| goal.find(tag));
        let colon = tagged.or_else(|| goal.rfind(':'))?;
        Some((&goal[..colon], Self::parse(&goal[colon + 1..])?))
    }

    pub fn parse(text: &'a str) -> Option<Self> {
        match text.split_once(':') {
            Some(("function", _)) => Some(Self::Function(text)),
            Some(("branch" | "block", _)) => Some(Self::Branch(text)),
            None if text.contains("->") => Some(Self::Branch(text)),
            _ => text.parse().ok().map(Self::Line),
        }
    }

    pub fn criterion(self) -> Criterion {
        match self {
            Self::Line(_) => Criterion::Line,
            Self::Branch(_) => Criterion::Branch,
            Self::Function(_) => Criterion::Function,
        }
    }

    /// Its first line, if it tells.
    pub fn line(self) -> Option<u32> {
        match self {
            Self::Line(line) => Some(line),
            Self::Branch(text) => {
                text.split(|c: char| !c.is_ascii_digit()).find_map(|own| own.parse().ok())
            }
            Self::Function(_) => None,
        }
    }

    /// Its text once its lines are where `moved` says.
    pub fn moved(self, moved: impl Fn(u32) -> Option<u32>) -> Option<String> {
        // Each of these parts starts with a line, which in an arc may have a sign.
        let part = |text: &str| {
            let (sign, rest) = text.split_at(usize::from(text.starts_with('-')));
            let (line, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            Some(format!("{sign}{}{rest}", moved(line.parse().ok()?)?))
        };
        let both = |text: &str, between| {
            text.split(between)
                .map(part)
                .collect::<Option<Vec<_>>>()
                .map(|parts| parts.join(between))
        };
        match self {
            Self::Line(line) => moved(line).map(|line| line.to_string()),
            Self::Function(text) => Some(text.to_owned()),
            Self::Branch(text) => match text.split_once(':') {
                Some(("block", span)) => Some(format!("block:{}", both(span, ",")?)),
                Some((tag, rest)) => Some(format!("{tag}:{}", part(rest)?)),
                None => both(text, "->"),
            },
        }
    }
}
