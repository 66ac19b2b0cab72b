//! Known optima of real suites and public benchmarks, which are not part of this repository.
//!
//! `SUITECUT_DATA` names their folder. These tests fail without it, so they run only on request.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::sandbox::{json_in, run_in};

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

#[test]
#[ignore = "needs SUITECUT_DATA"]
fn feature_models_have_the_known_figures() {
    let folder = data("feature-models");
    let models = rows(&folder.join("expected.csv"));
    assert!(models.len() >= 39);
    for row in &models {
        let report = json_in(&folder, &format!("model analyze {}", row["file"]));
        let length = |key: &str| report[key].as_array().unwrap().len().to_string();
        let found = [report["features"].to_string(), length("core"), length("dead")];
        assert_eq!(
            found,
            ["features", "core", "dead"].map(|key| row[key].clone()),
            "{}",
            row["file"]
        );
    }
    let probes = folder.join("probes");
    for (folder, rows) in [(&folder, models), (&probes, rows(&probes.join("expected.csv")))] {
        for row in rows.iter().filter(|row| !row["products"].is_empty()) {
            assert_eq!(
                json_in(folder, &format!("model count {}", row["file"]))["products"],
                row["products"],
                "{}",
                row["file"]
            );
        }
    }
}

#[test]
#[ignore = "needs SUITECUT_DATA"]
fn uvl_conformance_files_are_read_or_refused_by_name() {
    let folder = data("feature-models/uvl-conformance");
    let faulty = HashMap::from([
        ("faulty/illegalname.uvl", 4),
        ("faulty/missingreference.uvl", 7),
        ("faulty/same_feature_names.uvl", 22),
        ("faulty/wrong_attribute_name.uvl", 2),
        ("faulty/wrongindent.uvl", 3),
        ("lexing/dotinfeaturename.uvl", 2),
    ]);
    for entry in walkdir::WalkDir::new(&folder)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_file())
    {
        let name = entry.path().strip_prefix(&folder).unwrap().to_str().unwrap();
        let run = run_in(&folder, &format!("model count {name}"));
        let is_right = match faulty.get(name) {
            Some(line) => run.code == 2 && run.err.contains(&format!("{name}:{line}:")),
            None => {
                run.code == 0
                    || (!name.starts_with("boolean_level") && run.err.contains("Boolean level"))
            }
        };
        assert!(is_right, "{name}: {}", run.err);
    }
}

#[test]
#[ignore = "needs SUITECUT_DATA"]
fn product_line_optima_are_proved() {
    let rows = rows(&data("product-lines/datasets.csv"));
    assert!(rows.len() >= 14);
    for row in rows {
        let arguments =
            format!("{} --model {} --objective {}", row["input"], row["model"], row["objective"]);
        assert_proves(&data("product-lines"), &arguments, row["best_known"].parse().unwrap());
    }
}

#[test]
#[ignore = "needs SUITECUT_DATA"]
fn every_graphwalker_sample_takes_the_least_steps() {
    for (model, steps, unreachable) in [
        ("DependencyModel", 4, 0),
        ("DualPathModel", 6, 0),
        ("Login", 9, 0),
        ("ModelWithPredefinedPath", 4, 0),
        ("PetClinic", 26, 0),
        ("SmallModel", 4, 0),
        ("SuperLarge", 1820, 0),
        ("UC01", 17, 0),
        ("example", 3, 1),
        ("graphWithBlockedElements", 7, 3),
    ] {
        let call = format!("generate {model}.json --objective cost --max-length none");
        let report = json_in(&data("behaviour-models/graphwalker"), &call);
        let found = (report["objective"].as_u64(), report["unreachable"].as_array().map(Vec::len));
        assert_eq!(
            (found, report["status"].as_str()),
            ((Some(steps), Some(unreachable)), Some("optimal")),
            "{model}"
        );
    }
}
