//! `record`, with a shell script as the runner. `benchmarks/round_trips.py` has the presets.
#![cfg(unix)]

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const CODE: &str = "int a() {\n  return 1;\n}\nint b() {\n  return 2;\n}\n";

/// Each test reaches the line of `code.c` that returns its number.
const RUNNER: &str = r#"
printf '%s\n' "$1" >> .suitecut/ran
reach() { printf 'SF:code.c\nDA:%s,1\nend_of_record\n' "$(grep -n "return $1" code.c | cut -d: -f1)" >> "$2/t.info"; }
case $1 in
  first) reach 1 "$2" ;;
  broken) reach 1 "$2"; echo boom; exit 1 ;;
  hangs) sleep 600 ;;
  flaky) reach 1 "$2"; rmdir .suitecut/odd || { mkdir .suitecut/odd; reach 2 "$2"; } ;;
  kills) rm .suitecut/armed && kill -9 $PPID; reach 2 "$2" ;;
  product) reach "$(wc -w < .suitecut/built | tr -d ' ')" "$2" ;;
  *) reach 2 "$2" ;;
esac
"#;

const RECORD: &str = "record --list 'cat names' --run 'sh run.sh {test} {out}'";

fn project(names: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("code.c", CODE), ("run.sh", RUNNER), ("names", names)]);
    for arguments in
        ["init -q", "add .", "-c user.name=test -c user.email=test@example.test commit -qm start"]
    {
        assert!(
            Command::new("git")
                .current_dir(sandbox.path(""))
                .args(arguments.split(' '))
                .status()
                .unwrap()
                .success()
        );
    }
    sandbox
}

/// The tests that ran since this was last asked.
fn ran(sandbox: &Sandbox) -> String {
    let names = sandbox.read(".suitecut/ran");
    sandbox.write(".suitecut/ran", "");
    names
}

fn lines_of(sandbox: &Sandbox) -> Vec<String> {
    let entries: Vec<Value> = sandbox
        .read("coverage.suitecut")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    entries
        .iter()
        .filter_map(|entry| Some(entry["run"]["reached"]["code.c"]["lines"].as_str()?.to_owned()))
        .collect()
}

#[test]
fn names_are_arguments_and_failures_stand_in_for_nothing() {
    let name = "$(touch hit); `touch hit` {out} \"'";
    let sandbox = project(&format!("broken\nfirst\n{name}\nhangs\n"));
    let report = sandbox.json(&format!("{RECORD} --time-limit 2 --jobs 4"));
    assert_eq!((&report["passed"], &report["failed"][1]["timed_out"]), (&json!(2), &json!(true)));
    assert_eq!(
        std::fs::read_to_string(report["failed"][0]["log"].as_str().unwrap()).unwrap(),
        "boom\n"
    );
    assert!(ran(&sandbox).contains(name) && !sandbox.path("hit").exists());
    assert_eq!(sandbox.json("minimize coverage.suitecut --objective tests")["failed"], json!([]));
    sandbox
        .refuses("record --list 'cat names' --run \"bash -ec 'run {test}'\"", &["SUITECUT_TEST"]);
    sandbox.refuses(&format!("{RECORD} -o code.c"), &["no recording"]);
    sandbox.refuses(&format!("{RECORD} --build 'sh -c \"echo oops; exit 3\"'"), &["oops"]);
}

#[test]
fn a_goal_that_is_reached_only_sometimes_is_not_credited() {
    let sandbox = project("flaky\n");
    assert_eq!(sandbox.json(&format!("{RECORD} --repeats 3"))["varying"], json!(["flaky"]));
    assert_eq!(lines_of(&sandbox), ["2"]);
    sandbox.write("code.c", CODE.replace("return 2", "return 2 + 0"));
    assert_eq!(sandbox.json("select coverage.suitecut")["tests"], json!(["flaky"]));
}

#[test]
fn it_resumes_after_a_kill() {
    let sandbox = project("first\nkills\nlast\n");
    sandbox.write(".suitecut/armed", "");
    assert_eq!(sandbox.command(RECORD).stderr(Stdio::null()).status().unwrap().code(), None);
    assert_eq!(
        (ran(&sandbox).as_str(), sandbox.path("coverage.suitecut").exists()),
        ("first\nkills\n", false)
    );
    assert_eq!(sandbox.run(RECORD).code, 0);
    assert_eq!(
        (ran(&sandbox).as_str(), lines_of(&sandbox)),
        ("kills\nlast\n", ["2", "5", "5"].map(String::from).into())
    );
}

#[test]
fn only_what_a_change_affects_runs_again_and_other_lines_move() {
    let sandbox = project("first\nsecond\n");
    let after = |file: &str, text: &str| {
        sandbox.write(file, text);
        let run = sandbox.run(RECORD);
        assert_eq!(run.code, 0, "{}", run.err);
        (ran(&sandbox), lines_of(&sandbox).join(" "))
    };
    assert_eq!(after("code.c", CODE), ("first\nsecond\n".into(), "2 5".into()));
    assert_eq!(after("code.c", CODE), (String::new(), "2 5".into()));
    assert_eq!(
        after("code.c", &CODE.replace("  return 1", "  b();\n  return 1")),
        ("first\n".into(), "3 6".into())
    );
    // That was recorded without a commit, so going back to the commit is a change.
    assert_eq!(after("code.c", CODE), ("first\n".into(), "2 5".into()));
    assert_eq!(after("input.dat", "anything"), ("first\nsecond\n".into(), "2 5".into()));
    sandbox.write("code.c", format!("\n{CODE}"));
    sandbox.run(RECORD);
    sandbox.refuses("select coverage.suitecut --since HEAD", &["code.c", "was another"]);
}

#[test]
fn each_product_is_built_and_recorded() {
    let sandbox = project("product\n");
    sandbox.write("products.csv", "product,A,B\nsmall,0,1\nlarge,1,1\n");
    let build = "--build \"sh -c 'echo $@ > .suitecut/built' - -D{feature}\"";
    assert_eq!(sandbox.json(&format!("{RECORD} --products products.csv {build}"))["runs"], 2);
    assert_eq!(
        (sandbox.read(".suitecut/built").as_str(), lines_of(&sandbox).join(" ").as_str()),
        ("-DA -DB\n", "2 5")
    );
    assert_eq!(
        sandbox.json("minimize coverage.suitecut")["plan"],
        json!({"small": ["product"], "large": ["product"]})
    );
}
