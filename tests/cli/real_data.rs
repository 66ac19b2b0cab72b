//! Known optima of real suites and public benchmarks, which are not part of this repository.
//!
//! `SUITECUT_DATA` names their folder. These tests fail without it, so they run only on request.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::sandbox::json_in;

fn data(folder: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SUITECUT_DATA").expect("SUITECUT_DATA names the data folder"))
        .join(folder)
}

fn rows(table: &Path) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(table).unwrap().deserialize().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_proves(folder: &Path, arguments: &str, optimum: f64) -> serde_json::Value {
    let report = json_in(folder, &format!("minimize {arguments}"));
    let found = (report["status"].as_str(), report["objective"].as_f64());
    assert_eq!(found, (Some("optimal"), Some(optimum)), "{arguments} in {}", folder.display());
    report
}

#[test]
#[ignore = "needs SUITECUT_DATA"]
fn every_coverage_optimum_is_proved() {
    let rows = rows(&data("coverage/expected.csv"));
    assert!(!rows.is_empty());
    for row in rows {
        let input = match (row["input"].as_str(), row["goal"].as_str()) {
            ("all products", "line per product") => ". --products products.csv".to_owned(),
            ("all products", _) => ". --merge".to_owned(),
            (input, goal) => format!("{} --goal {goal}", input.replace('+', " --costs ")),
        };
        let (objective, scale) = match row["objective"].as_str() {
            "milliseconds" => ("cost", 1000.0),
            "executions" => ("executions", 1.0),
            _ => ("tests", 1.0),
        };
        let optimum = row["optimum"].parse::<f64>().unwrap() / scale;
        let report = assert_proves(
            &data("coverage").join(&row["dataset"]),
            &format!("{input} --objective {objective}"),
            optimum,
        );
        assert_eq!(report["full_suite"]["pairs"].to_string(), row["goals"], "{row:?}");
    }
}

#[test]
#[ignore = "needs SUITECUT_DATA"]
fn blind_suites_lose_the_known_pairs() {
    for (project, lost) in [("expat", 960), ("inih", 7)] {
        let report = json_in(
            &data("coverage").join(project),
            "verify . --products products.csv --suite one-blind-optimum.txt",
        );
        assert_eq!(report["lost"].as_array().unwrap().len(), lost);
    }
}

#[test]
#[ignore = "needs SUITECUT_DATA"]
fn real_suites_and_or_library_sets_4_to_e_are_proved() {
    let mut rows = rows(&data("setcover/datasets.csv"));
    let is_in_sets_4_to_e =
        |input: &str| input.starts_with("orlib/") && input.len() == "orlib/scp41.txt.gz".len();
    rows.retain(|row| row["input"].starts_with("suites/") || is_in_sets_4_to_e(&row["input"]));
    assert!(rows.len() >= 60);
    for row in rows {
        let arguments = format!("{} --format {}", row["input"], row["format"]);
        assert_proves(&data("setcover"), &arguments, row["best_known"].parse().unwrap());
    }
}
