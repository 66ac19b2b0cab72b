//! Standard output, notes on standard error, and files that appear whole or not at all.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::report::{Diagram, Notation, Report, printable};

/// Writes to standard error. There is nowhere to report a failure of that.
pub fn tell(label: &str, message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    let _ = writeln!(io::stderr(), "{label}: {}", lines.join("\n"));
}

pub fn tell_notes(notes: &[String]) {
    notes.iter().for_each(|note| tell("note", note));
}

/// Writes to standard output. A reader that has seen enough and left is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn print_report(report: &dyn Report, json: bool) -> Result<()> {
    print(|out| if json { report.write_json(out) } else { report.write_text(out) })
}

fn buffered(
    out: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    write(&mut out)?;
    out.flush()
}

/// A file to be written once there is a result.
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Checks now that `path` can be written and is none of the `inputs`, so that no search is wasted.
    pub fn new<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let file = Self { path: path.canonicalize().unwrap_or_else(|_| path.to_owned()) };
        let refusal = if path.is_dir() {
            Some(Error::new("this is a folder").with_remedy("name a file to write"))
        } else if inputs.into_iter().any(|input| {
            input.canonicalize().is_ok_and(|input| input == file.path && input.is_file())
        }) {
            Some(
                Error::new("writing here would overwrite an input")
                    .with_remedy("choose another name"),
            )
        } else if file.is_stream() {
            None
        } else {
            file.temporary().err().map(Error::from)
        };
        refusal.map_or(Ok(file), |error| Err(error.in_file(path)))
    }

    /// The files of several options, no two of which may be the same.
    pub fn all<'a, const N: usize>(
        paths: [&Option<PathBuf>; N],
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<[Option<Self>; N]> {
        let (inputs, mut files) = (Vec::from_iter(inputs), [(); N].map(|()| None::<Self>));
        for (slot, path) in
            paths.iter().enumerate().filter_map(|(slot, path)| Some((slot, path.as_ref()?)))
        {
            let file = Self::new(path, inputs.iter().copied())?;
            if files.iter().flatten().any(|other| other.path == file.path) {
                return Err(Error::new("two options write to this file")
                    .with_remedy("give each its own")
                    .in_file(path));
            }
            files[slot] = Some(file);
        }
        Ok(files)
    }

    /// The file beside it with `tag` before the extension, as `keep.1.txt` is to `keep.txt`.
    pub fn sibling<'a>(
        &self,
        tag: &str,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Self> {
        // Python cannot import a name with a dot in it.
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.extend(
            [if self.has_extension("py") { "_" } else { "." }, &tag.replace(['/', '\\'], "_")]
                .map(OsString::from),
        );
        name.extend(self.path.extension().into_iter().flat_map(|own| [".".as_ref(), own]));
        Self::new(&self.path.with_file_name(name), inputs)
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.extension() == extension
    }

    /// Whether it is `-`, a pipe or a device, which cannot be replaced.
    pub fn is_stream(&self) -> bool {
        self.path == Path::new("-") || (self.path.exists() && !self.path.is_file())
    }

    /// Whether it takes the place of the report.
    pub fn is_standard_output(&self) -> bool {
        self.path == Path::new("-")
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        let folder = self
            .path
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        tempfile::Builder::new()
            .prefix(".suitecut")
            .make_in(folder, |path| std::fs::File::create_new(path))
    }

    /// Opens it for appending, and keeps other processes that do so out until it is closed.
    pub fn append_alone(&self) -> Result<std::fs::File> {
        let file = std::fs::File::options()
            .append(true)
            .open(&self.path)
            .map_err(|error| Error::from(error).in_file(&self.path))?;
        // Some network file systems have no locks, which is no reason to stop.
        match file.try_lock() {
            Err(std::fs::TryLockError::WouldBlock) => {
                Err(Error::new("another process is writing to this file")
                    .with_remedy("give each shard a file of its own")
                    .in_file(&self.path))
            }
            _ => Ok(file),
        }
    }

    /// Writes `diagram` in the notation that the file's name asks for.
    pub fn draw(&self, diagram: &Diagram) -> Result<()> {
        self.write(|out| diagram.write(out, Notation::of_file(&self.path)))
    }

    /// Writes beside the file, and then renames, so that a failure leaves any earlier file whole.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if self.is_standard_output() {
            return print(write);
        }
        let attempt = || {
            if self.is_stream() {
                return buffered(std::fs::File::options().write(true).open(&self.path)?, write);
            }
            let temporary = self.temporary()?;
            buffered(temporary.as_file(), write)?;
            if let Ok(earlier) = self.path.metadata() {
                temporary.as_file().set_permissions(earlier.permissions())?;
            }
            temporary.as_file().sync_data()?;
            temporary.persist(&self.path).map(drop).map_err(|failure| failure.error)
        };
        attempt().map_err(|error| Error::from(error).in_file(&self.path))
    }
}
