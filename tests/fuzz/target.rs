//! The target that `scripts/fuzz.py` gives to cargo-fuzz.
#![no_main]

mod readers;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = std::env::temp_dir().join(format!("fuzz-{}", std::process::id()));
    std::fs::create_dir_all(folder.join("one")).unwrap();
    readers::read(&folder, data);
});
