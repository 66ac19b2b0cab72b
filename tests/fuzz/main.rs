//! The fuzzer's seeds and what it has found, whole and cut short.

mod readers;

#[test]
fn no_reader_panics() {
    let (folder, corpus) =
        (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fuzz/corpus"));
    std::fs::create_dir(folder.path().join("one")).unwrap();
    let files: Vec<_> =
        std::fs::read_dir(corpus).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        println!("{}", file.display());
        let data = std::fs::read(file).unwrap();
        (0..=data.len())
            .rev()
            .step_by(7)
            .for_each(|length| readers::read(folder.path(), &data[..length]));
    }
}
