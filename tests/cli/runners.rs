//! What other tools write and read: their coverage, `--emit`, `verify --rerun`, and stored recordings.

use serde_json::json;

use crate::sandbox::Sandbox;

const RECORDING: &str = include_str!("stored/recording-1.suitecut");

fn goals(sandbox: &Sandbox, options: &str) -> Vec<String> {
    sandbox.write("none.txt", "");
    let report = sandbox.json(&format!("verify {options} --suite none.txt"));
    report["lost"]
        .as_array()
        .unwrap()
        .iter()
        .map(|pair| pair["goal"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_recording_of_version_1_opens_whole_and_a_cut_one_does_not() {
    let sandbox =
        Sandbox::with(&[("all", RECORDING), ("later", &RECORDING.replacen(":1,", ":2,", 1))]);
    let report = sandbox.json("minimize all");
    assert_eq!(
        (&report["objective"], &report["plan"]),
        (&json!(0.002), &json!({"p": ["one"], "q": ["one"]}))
    );
    assert_eq!(
        goals(&sandbox, "all"),
        ["a.c:3", "a.c:3", "a.c:4", "a.c:5", "a.c:9", "a.c:branch:4,0,1"]
    );
    sandbox.refuses("minimize later", &["version 2"]);
    for (end, _) in RECORDING.trim_end().match_indices(['\n', '[']) {
        sandbox.write("cut", &RECORDING[..=end]);
        sandbox.refuses("minimize cut", &["cut"]);
    }
}

#[test]
fn folders_of_other_tools_coverage_are_read() {
    let cobertura = r#"<?xml version="1.0"?><coverage line-rate="1"><packages><package><classes><class name="A" filename="a.cs">
        <methods><method name="no" signature="()"><lines><line number="1" hits="0"/></lines></method><method name="f" signature="()"><lines><line number="2" hits="3"/></lines></method></methods>
        <lines><line number="1" hits="0"/><line number="2" hits="3"/></lines></class></classes></package></packages></coverage>"#;
    let jacoco = r#"<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report name="r"><package name="p/q">
        <class name="p/q/A" sourcefilename="A.java"><method name="f" desc="()V"><counter type="INSTRUCTION" missed="0" covered="2"/></method>
        <method name="no" desc="()V"><counter type="INSTRUCTION" missed="2" covered="0"/></method><counter type="INSTRUCTION" missed="2" covered="2"/></class>
        <sourcefile name="A.java"><line nr="3" mi="0" ci="2"/><line nr="5" mi="2" ci="0"/></sourcefile></package></report>"#;
    let gcov = r#"{"gcc_version":"12","current_working_directory":"/p/build","files":[{"file":"../a.c","functions":[],"lines":[{"line_number":4,"count":1,"branches":[{"count":0},{"count":1}]},{"line_number":5,"count":0}]}]}"#;
    let go = "mode: set\nm/a.go:3.10,4.8 1 1\nm/a.go:4.8,6.2 1 0\n";
    let sandbox = Sandbox::with(&[
        ("c/t.xml", cobertura),
        ("j/A#one/jacoco.xml", jacoco),
        ("g/TestA.out", go),
        ("v/t.json", gcov),
    ]);
    assert_eq!(goals(&sandbox, "c --goal line,function"), ["a.cs:2", "a.cs:function:A.f()"]);
    assert_eq!(
        goals(&sandbox, "j --goal line,function"),
        ["p/q/A.java:function:A.f()V", "p/q/A.java:3"]
    );
    assert_eq!(goals(&sandbox, "g"), ["m/a.go:block:3.10,4.8"]);
    assert_eq!(goals(&sandbox, "g --goal line"), ["m/a.go:3", "m/a.go:4"]);
    assert_eq!(goals(&sandbox, "v --goal line,branch"), ["/p/a.c:4", "/p/a.c:branch:4,0,1"]);
    assert_eq!(sandbox.json("minimize j g")["tests"], json!(["A#one", "TestA"]));
    sandbox.refuses("minimize c/t.xml", &["names no tests"]);
    // Beside tracefiles, such a report is of the whole suite.
    sandbox.write("c/one.info", "SF:a.cs\nDA:2,1\nend_of_record\n");
    assert_eq!(sandbox.json("minimize c")["full_suite"]["tests"], 1);
    sandbox.write("j/cut/jacoco.xml", &jacoco[..200]);
    sandbox.refuses("minimize j", &["jacoco.xml"]);
}

#[test]
fn a_selection_is_quoted_for_its_runner() {
    let emitted = |runner: &str, names: [&str; 3], options: &str| {
        let suite =
            format!("test,covers\n\"{}\",a\n\"{}\",b\n\"{}\",a\n", names[0], names[1], names[2]);
        Sandbox::with(&[("suite.csv", &suite)])
            .run(&format!("minimize suite.csv --emit {runner} {options}"))
            .out
    };
    assert_eq!(
        emitted("pytest", ["@a.py::t[x y]", "b.py::t", "c"], ""),
        "./@a.py::t[x y]\nb.py::t\n"
    );
    assert_eq!(emitted("pytest", ["a", "b", "c"], "--budget 0"), "--deselect=\n");
    assert_eq!(emitted("ctest", ["it's (1)", "a|b", "c"], ""), "-R '^(it'\\''s \\(1\\)|a\\|b)$'\n");
    assert_eq!(
        emitted("go", ["m/a TestA/x+y", "TestB", "c"], ""),
        "m/a -run '^TestA$/^x\\+y$'\n./... -run '^TestB$'\n"
    );
    assert_eq!(
        emitted("nextest", ["a::b t", "a u)", "a t"], ""),
        "((binary_id(=a::b) & test(=t)) | test(=u\\u{29}))\n"
    );
    assert!(
        emitted("maven", ["a.BTest.c[1]", "a.CTest", "c"], "")
            .starts_with("'-Dtest=a.BTest#c,a.CTest' ")
    );
}

#[test]
fn select_never_deselects_a_prefix_of_what_must_run() {
    let (code, diff) = (
        "def f():\n    return 1\ndef g():\n    return 2\n",
        "--- a/m.py\n+++ b/m.py\n@@ -4 +4 @@\n-    return 2\n+    return 3\n",
    );
    let suite = "test,covers\nt.py::a,m.py:2\nt.py::ab,m.py:4\nt.py::b,m.py:2\n";
    let sandbox = Sandbox::with(&[("m.py", code), ("change.diff", diff), ("suite.csv", suite)]);
    assert_eq!(
        sandbox.run("select suite.csv --diff change.diff --emit pytest").out,
        "--deselect=t.py::b\n"
    );
    assert_eq!(
        sandbox.run("select suite.csv --diff change.diff --emit ctest").out,
        "-E '^(t\\.py::a|t\\.py::b)$'\n"
    );
}

#[test]
fn a_rerun_names_what_order_lost_and_the_tests_to_add_back() {
    let suite = "test,cost,covers\nkept,1,src/a.c:1 src/a.c:2 src/a.c:3\ndear,5,src/a.c:2\ncheap,2,src/a.c:2\n";
    let run = |lines: &str| format!("SF:/elsewhere/src/a.c\n{lines}end_of_record\n");
    let sandbox = Sandbox::with(&[
        ("suite.csv", suite),
        ("keep.txt", "kept\n"),
        ("part.info", &run("DA:1,1\nDA:2,0\n")),
        ("all.info", &run("DA:1,1\nDA:2,1\nDA:3,1\n")),
    ]);
    assert_eq!(sandbox.run("verify suite.csv --rerun all.info").code, 0);
    assert_eq!(sandbox.run("verify suite.csv --rerun part.info").code, 1);
    let report = sandbox.json("verify suite.csv --suite keep.txt --rerun part.info");
    assert_eq!(
        report["lost"][0],
        json!({"goal": "src/a.c:2", "product": null, "expected_of": ["kept"]})
    );
    assert_eq!((&report["add_back"], &report["beyond_repair"]), (&json!(["cheap"]), &json!(1)));
}

#[test]
fn every_help_has_an_example_and_a_man_page() {
    let (sandbox, mut commands) = (Sandbox::with(&[]), vec![String::new()]);
    assert_eq!(sandbox.run("man pages").code, 0);
    while let Some(command) = commands.pop() {
        let help = sandbox.run(&format!("{command} --help")).out;
        assert!(
            help.contains("Example") && help.contains(&format!("  suitecut{command} ")),
            "{command}"
        );
        assert!(
            sandbox
                .read(&format!("pages/suitecut{}.1", command.replace(' ', "-")))
                .contains(".SH OPTIONS")
        );
        let listed = help
            .lines()
            .skip_while(|&line| line != "Commands:")
            .take_while(|line| !line.is_empty());
        let names = listed
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !["", "help"].contains(name));
        commands.extend(names.map(|name| format!("{command} {name}")));
    }
    assert!(sandbox.run("completions bash").out.contains("--redundancy"));
}
