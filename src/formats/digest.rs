//! A hash of texts and files, to tell whether they have changed.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use md5::{Digest as _, Md5};

use super::folder;

#[derive(Default)]
pub struct Digest(Md5);

impl Digest {
    pub fn of(text: impl AsRef<[u8]>) -> Self {
        let mut digest = Self::default();
        digest.add(text);
        digest
    }

    pub fn add(&mut self, text: impl AsRef<[u8]>) {
        self.0.update((text.as_ref().len() as u64).to_le_bytes());
        self.0.update(text);
    }

    /// Adds a file's bytes, or the names and bytes of a folder's files. What cannot be read adds nothing.
    pub fn add_files(&mut self, path: &Path) {
        self.add_file(path);
        for file in folder::entries(path, usize::MAX).unwrap_or_default() {
            self.add(file.strip_prefix(path).unwrap_or(&file).as_os_str().as_encoded_bytes());
            self.add_file(&file);
        }
    }

    fn add_file(&mut self, path: &Path) {
        md5_of(path).into_iter().for_each(|own| self.add(own));
    }

    /// The first hexadecimal digits, after a letter that keeps a spreadsheet from seeing a number.
    pub fn short(self, letter: char, digits: usize) -> String {
        format!("{letter}{:032x}", u128::from_be_bytes(self.0.finalize().into()))[..=digits]
            .to_owned()
    }
}

/// The MD5 of a regular file, in hexadecimal.
pub fn md5_of(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| File::open(path).ok())??;
    let (mut reader, mut md5) = (BufReader::with_capacity(64 << 10, file), Md5::new());
    while let bytes @ [_, ..] = reader.fill_buf().ok()? {
        md5.update(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
    Some(format!("{:032x}", u128::from_be_bytes(md5.finalize().into())))
}
