//! Hands bytes to a reader, which the first byte chooses. An error is a fine answer, and a panic is not.

use std::path::Path;
use std::time::Duration;

use suitecut::Limits;
use suitecut::formats::{self, DataSet, Format, Inputs};
use suitecut::suite::{Request, minimize};
use suitecut::verify::verify;

/// `folder` has an empty folder `one`, and nothing else that matters.
pub fn read(folder: &Path, data: &[u8]) {
    let Some((&reader, content)) = data.split_first() else { return };
    let (file, notes) = (&folder.join("one/input"), &mut Vec::new());
    std::fs::write(file, content).unwrap();
    let coverage = |path: &Path, format| Inputs {
        coverage: vec![path.to_owned()],
        format,
        ..Inputs::default()
    };
    let fixed = || {
        std::fs::write(folder.join("suite.csv"), "test,covers\na,x\nt.py::b,y\n").unwrap();
        coverage(&folder.join("suite.csv"), None)
    };
    match reader {
        b'c' => solve(&coverage(file, None)),
        b'o' => solve(&coverage(file, Some(Format::Orlib))),
        b'r' => solve(&coverage(file, Some(Format::Rail))),
        b'l' => solve(&coverage(file, Some(Format::Lists))),
        b'f' => solve(&coverage(&folder.join("one"), None)),
        b'j' => solve(&Inputs { costs: vec![file.clone()], ..fixed() }),
        b'p' => solve(&Inputs { products: Some(file.clone()), ..fixed() }),
        b'k' => {
            _ = formats::read_selection(
                file,
                &formats::read_suite(&fixed(), &Limits::default(), notes).unwrap(),
            )
        }
        b'm' => _ = formats::read_model(file, notes),
        b'b' => _ = formats::read_machine(file, notes),
        b's' => _ = formats::read_spec(file, notes),
        b'd' => _ = formats::read_diff(&folder.join("one"), file),
        b'a' => _ = formats::read_manifest(file, &DataSet::default()),
        b'e' => _ = suitecut::batch::read_results(file),
        b't' => {
            _ = (
                formats::read_paths(file, notes),
                formats::read_snapshots(file),
                formats::read_bindings(file),
            )
        }
        _ => {}
    }
}

/// What is read must also give a suite that keeps its coverage.
fn solve(inputs: &Inputs) {
    let limits = Limits::default().with_time(Duration::from_millis(200));
    let Ok(suite) = formats::read_suite(inputs, &limits, &mut Vec::new()) else { return };
    let result = minimize(&suite, &Request::default(), &limits).unwrap();
    assert!(verify(&suite, &result.selection, &Limits::default()).unwrap().is_preserved());
}
