//! Walks over an XML document's elements, with lines for errors.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{Error, Result, excerpt, truncated};

pub enum Node<'a> {
    Open(Element<'a>),
    Close,
    /// A piece of text. References and comments split a text into several.
    Text(&'a str),
}

pub struct Element<'a> {
    start: &'a BytesStart<'a>,
    pub line: u64,
}

impl Element<'_> {
    /// The name without any namespace prefix.
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    pub fn attribute(&self, name: &str) -> Result<Option<String>> {
        for attribute in self.start.attributes() {
            let attribute = attribute.map_err(malformed)?;
            if attribute.key.local_name().into_inner() == name {
                return Ok(Some(
                    attribute
                        .normalized_value(XmlVersion::Implicit1_0)
                        .map_err(malformed)?
                        .into_owned(),
                ));
            }
        }
        Ok(None)
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Result<T> {
        let text = self.required(name)?;
        text.trim().parse().map_err(|_| {
            Error::new(format!("`{name}` is `{}`, which is no count", excerpt(&text)))
                .with_remedy("write the file again")
        })
    }

    pub fn required(&self, name: &str) -> Result<String> {
        self.attribute(name)?.ok_or_else(|| {
            Error::new(format!("<{}> has no `{name}`", self.name()))
                .with_remedy(format!("add the attribute `{name}`"))
        })
    }
}

/// Calls `visit` for each node of a well-formed document, and names the line in any error.
pub fn walk(text: &str, mut visit: impl FnMut(Node) -> Result<()>) -> Result<()> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut line, mut counted, mut depth) = (1, 0, 0usize);
    loop {
        let position = reader.buffer_position() as usize;
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..position]).count() as u64;
        counted = position;
        let step = match reader.read_event() {
            Ok(Event::Start(start)) => {
                depth += 1;
                visit(Node::Open(Element { start: &start, line }))
            }
            Ok(Event::End(_)) => {
                depth -= 1;
                visit(Node::Close)
            }
            Ok(Event::Text(piece)) => visit(Node::Text(&piece.xml10_content())),
            Ok(Event::CData(piece)) => visit(Node::Text(&piece.xml10_content())),
            Ok(Event::GeneralRef(name)) => {
                quick_xml::escape::unescape(&format!("&{};", name.xml10_content()))
                    .map_err(malformed)
                    .and_then(|piece| visit(Node::Text(&piece)))
            }
            Ok(Event::Eof) if depth == 0 => return Ok(()),
            Ok(Event::Eof) => Err(truncated("the XML ends inside an element")),
            Ok(_) => Ok(()),
            Err(error) => Err(malformed(error)),
        };
        step.map_err(|error| error.or_on_line(line))?;
    }
}

fn malformed(error: impl std::fmt::Display) -> Error {
    Error::new(format!("the XML is not well formed: {error}"))
        .with_remedy("correct it, or write the file again")
}
