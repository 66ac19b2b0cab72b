//! `simulate`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const FLIGHTS: &str = include_str!("../../data/flights/flights.lsc");

const HEADER: &str =
    "environment U\nsystem S, T\nvar S.n: 0..2 = 0\nevent U -> S: go\nevent U -> S: stop\n";

/// A spec whose own lines start at line 6.
fn spec(text: &str) -> Sandbox {
    Sandbox::with(&[("s.lsc", &format!("{HEADER}{text}"))])
}

fn each(report: &Value, keys: &[&str]) -> Value {
    let conflicts = report["conflicts"].as_array().unwrap().iter();
    conflicts.map(|own| keys.iter().map(|&key| own[key].clone()).collect::<Value>()).collect()
}

fn repaired() -> Sandbox {
    let rule = "A(f: Fare) -> abortDeny(f) | abortConfirm(f)";
    Sandbox::with(&[(
        "s.lsc",
        &FLIGHTS.replace(rule, "A(f: Fare) -> abortDeny(f) if f = 0 | abortConfirm(f) if f = 1"),
    )])
}

#[test]
fn the_flights_have_the_published_conflicts_and_counts() {
    let sandbox = Sandbox::with(&[("s.lsc", FLIGHTS)]);
    let report = sandbox.json("simulate s.lsc");
    assert_eq!(
        json!([report["consistent"], report["states"], sandbox.run("simulate s.lsc").code]),
        json!([false, 6, 1])
    );
    let expected = json!([
        ["ConfirmAbort", ["order(0)", "orderAbort(0)", "abortConfirm(0)"]],
        ["DenyAbort", ["order(1)", "orderAbort(1)", "abortDeny(1)"]],
    ]);
    assert_eq!(each(&report, &["chart", "trace"]), expected);
    for (length, (all, conflicting)) in
        (3..).zip([(7, 2), (11, 2), (27, 10), (51, 22), (99, 46), (211, 118), (403, 238)])
    {
        let report = sandbox.json(&format!("simulate s.lsc --max-length {length}"));
        assert_eq!(
            json!([report["sentences"], report["conflicting"]]),
            json!([all.to_string(), conflicting.to_string()])
        );
        assert_eq!(
            sandbox
                .run(&format!("simulate s.lsc --max-length {length} --sentences all"))
                .out
                .lines()
                .count(),
            all
        );
    }
    assert_eq!(sandbox.json("simulate s.lsc --max-length 1000")["checked_up_to"], 1000);
}

#[test]
fn the_repaired_flights_are_consistent_and_covered() {
    let sandbox = repaired();
    let report = sandbox.json("simulate s.lsc --system system.json -o suite.csv");
    let system: Value = serde_json::from_str(&sandbox.read("system.json")).unwrap();
    assert_eq!(
        json!([report["consistent"], system["states"].as_array().unwrap().len()]),
        json!([true, 6])
    );
    let kept = sandbox.json("minimize suite.csv --objective tests");
    assert_eq!(kept["full_suite"]["pairs"], system["transitions"].as_array().unwrap().len());
    assert_eq!(kept["objective"], report["suite"]["lower_bound"]);
    let charts = sandbox.json("simulate s.lsc -o charts.csv --cover charts")["suite"].clone();
    assert_eq!(
        json!([charts["goals"], charts["sentences"].as_array().unwrap().len()]),
        json!([7, 1])
    );
}

#[test]
fn a_limit_is_never_a_pass() {
    for limit in ["--max-states 3", "--time-limit 0"] {
        let run = repaired().run(&format!("simulate s.lsc {limit}"));
        assert!(run.code == 3 && run.out.starts_with("unknown"), "{}", run.out);
    }
}

#[test]
fn each_kind_of_conflict_is_found() {
    for (main, grammar, kind, trace) in [
        ("U -> S: stop", "go go stop", "violation", json!(["go", "go"])),
        ("cold U -> S: stop; forbid S.n = 0", "go", "violation", json!(["go"])),
        ("hot S.n = 1", "stop go stop", "stuck", json!(["stop", "go"])),
        ("loop { S -> T: x }", "go", "divergence", json!(["go"])),
        ("while S.n = 0 { let a = 1 }", "go", "divergence", json!(["go"])),
        ("let a = S.n + 1; S.n := a", "go G | empty", "domain", json!(["go", "go", "go"])),
        ("U -> S: stop", "go stop G | go", "unfinished", json!(["go"])),
    ] {
        let report = spec(&format!(
            "chart C when {{ U -> S: go }} then {{ {main} }}\ngrammar {{ G -> {grammar} }}"
        ))
        .json("simulate s.lsc");
        assert_eq!(each(&report, &["kind", "trace", "line"]), json!([[kind, trace, 6]]), "{main}");
    }
}

#[test]
fn opposite_orders_are_stuck_and_a_race_is_named() {
    let chart =
        |name: &str, main: &str| format!("chart {name} when {{ U -> S: go }} then {{ {main} }}\n");
    let opposite =
        spec(&(chart("A", "S -> T: x; S -> T: y") + &chart("B", "S -> T: y; S -> T: x")))
            .json("simulate s.lsc");
    assert_eq!(
        each(&opposite, &["chart", "kind", "depends_on_order"]),
        json!([["A", "stuck", false], ["B", "stuck", false]])
    );
    let race = spec(&(chart("A", "S.n := 1") + &chart("B", "S.n := 2; S -> T: x; S.n = 2")))
        .json("simulate s.lsc");
    assert_eq!(each(&race, &["chart", "depends_on_order"]), json!([["B", true]]));
}

#[test]
fn a_witness_is_a_whole_sentence_without_conflict() {
    let charts = "chart C when { U -> S: stop; S.n = 0 } then { false }\nchart D when { U -> S: go; U -> S: go } then { S.n := 1 }
        existential E { U -> S: go }\nexistential Never { U -> S: go; S.n = 2 }\ngrammar { G -> go G | go stop }";
    assert_eq!(
        spec(charts).json("simulate s.lsc")["witnesses"],
        json!({"E": ["go", "go", "stop"], "Never": null})
    );
}

#[test]
fn a_cycle_leaves_the_verdict_without_counts() {
    let report = spec("grammar { G -> G G | go | empty }").json("simulate s.lsc --max-length 4");
    assert_eq!(
        json!([report["consistent"], report["sentences"], report["conflicting"]]),
        json!([true, null, null])
    );
}

#[test]
fn a_few_sentences_use_every_production() {
    let run = spec("grammar { G -> go H G | empty; H -> stop | H go }")
        .run("simulate s.lsc --sentences productions");
    assert_eq!(run.out, "go stop go\n  G -> go H G\n  H -> H go\n  H -> stop\n  G -> empty\n");
}

#[test]
fn the_tree_and_the_diagram_show_the_conflicts() {
    let sandbox = Sandbox::with(&[("s.lsc", FLIGHTS)]);
    sandbox.run("simulate s.lsc --tree tree.dot --depth 7 --diagram d.mmd");
    assert_eq!(sandbox.read("tree.dot").matches("conflict in ").count(), 2);
    assert_eq!(sandbox.read("d.mmd").matches("is stuck at").count(), 2);
}

#[test]
fn a_mistake_is_shown_at_its_line() {
    for (text, words) in [
        ("chart C when { U -> S: goo } then { }", "did you mean `go`"),
        ("chart C when { U -> V: go } then { }", "unknown object `V`"),
        ("chart C when { U -> S: go(1) } then { }", "takes 0 arguments"),
        ("chart C when { U -> S: go } then { S.n := true }", "expected an integer"),
        ("chart C(v: 0..1) when { U -> S: go } then { S -> T: x(v) }", "`v` is not bound"),
        ("chart C when { U -> S: go; S.n := 1 } then { }", "only a main chart"),
        ("grammar { G -> go G }", "`G` derives nothing"),
        ("grammar { G -> H(0); H(v: 0..1) -> go H(v + 1) | empty }", "not in 0..1"),
        ("grammar { G -> go Nothing }", "`Nothing`"),
    ] {
        spec(text).refuses("simulate s.lsc", &["s.lsc:6", words]);
    }
    let run = spec("grammar { G -> go | stop H; H -> go H }").run("simulate s.lsc");
    assert!(run.code == 0 && run.err.contains("s.lsc:6: `H` derives nothing"), "{}", run.err);
}
