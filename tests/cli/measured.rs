//! Coverage as tools write it, and how several inputs combine.

use serde_json::json;

use crate::sandbox::Sandbox;

fn record(test: &str, entries: &str) -> String {
    format!("TN:{test}\nSF:a.c\n{}\nend_of_record\n", entries.replace(' ', "\n"))
}

#[test]
fn lcov_has_line_branch_and_function_goals() {
    let trace = record("l", "DA:1,1 DA:2,0 BRDA:1,0,0,- FNDA:0,f")
        + &record("b", "DA:1,0,sum BRDA:1,0,0,3")
        + &record("f", "FNL:0,1 FNA:0,2,f")
        + &record("l", "DA:3,7,sum");
    let sandbox = Sandbox::with(&[("a.info", &trace)]);
    for (goal, tests) in
        [("line", json!(["l"])), ("branch", json!(["b"])), ("function,line", json!(["l", "f"]))]
    {
        assert_eq!(sandbox.json(&format!("minimize a.info --goal {goal}"))["tests"], tests);
    }
}

#[test]
fn a_folder_has_a_file_per_test() {
    for shared_name in ["", "all"] {
        let (small, large) = (record(shared_name, "DA:1,1"), record(shared_name, "DA:1,1 DA:2,1"));
        let sandbox = Sandbox::with(&[
            ("d/small.info", &small),
            ("d/sub/large.info", &large),
            ("d/README", "notes"),
        ]);
        assert_eq!(sandbox.json("minimize d")["tests"], json!(["sub/large"]));
    }
}

#[test]
fn repeated_measurements_are_products_unless_merged() {
    let p = record("a", "DA:1,1") + &record("b", "DA:1,1 DA:2,1");
    let q = record("a", "DA:1,1") + &record("b", "DA:2,1");
    let sandbox =
        Sandbox::with(&[("p.info", &p), ("q.info", &q), ("products.csv", "product\np\nq\nr\n")]);
    assert_eq!(
        sandbox.json("minimize p.info q.info")["plan"],
        json!({"p": ["b"], "q": ["b", "a"]})
    );
    assert_eq!(sandbox.json("minimize p.info q.info --merge")["tests"], json!(["b"]));
    sandbox.refuses("minimize p.info q.info --products products.csv", &["no coverage", "`r`"]);
    sandbox.write("s.info", &q);
    sandbox.refuses("minimize p.info s.info --products products.csv", &["s.info", "named after"]);
}

#[test]
fn lines_and_mutants_are_kept_together() {
    let lines = record("a", "DA:1,1") + &record("b", "DA:1,1 DA:2,1") + &record("c", "DA:1,1");
    let sandbox = Sandbox::with(&[("a.info", &lines), ("mutants.csv", "test,goal\nc,m1\n")]);
    let report = sandbox.json("minimize a.info mutants.csv");
    assert_eq!((&report["tests"], report.get("plan")), (&json!(["b", "c"]), None));
}

#[test]
fn coverage_py_contexts_join_into_tests() {
    let sandbox = Sandbox::with(&[]);
    let database = rusqlite::Connection::open(sandbox.path(".coverage")).unwrap();
    let script = "
        create table coverage_schema (version); insert into coverage_schema values (7);
        create table file (id, path); insert into file values (1, 'm.py');
        create table context (id, context);
        insert into context values (1, ''), (2, 't[a|b]|setup'), (3, 't[a|b]|run'), (4, 'u|run');
        create table arc (file_id, context_id, fromno, tono);
        create table line_bits (file_id, context_id, numbits);
        insert into line_bits values (1, 1, x'ff'), (1, 2, x'02'), (1, 3, x'000000000000000001'), (1, 4, x'02');";
    database.execute_batch(script).unwrap();
    sandbox.write("u.txt", "u");
    assert_eq!(sandbox.json("minimize .coverage")["tests"], json!(["t[a|b]"]));
    assert_eq!(
        sandbox.json("verify .coverage --suite u.txt")["lost"],
        json!([{"goal": "m.py:64", "product": null}])
    );

    database
        .execute_batch("insert into arc values (1, 3, -1, 1), (1, 3, 1, 2), (1, 4, 2, 1)")
        .unwrap();
    assert_eq!(sandbox.json("minimize .coverage")["objective"], 2);
    assert_eq!(sandbox.json("minimize .coverage --goal line")["objective"], 1);
}

#[test]
fn junit_gives_costs_and_a_failed_test_stands_in_for_no_other() {
    let coverage = r#"{"files": {"m.py": {"contexts": {
        "1": ["t/a.py::K::good[x.y/z]|run", "t/a.py::bad|run"], "2": ["t/a.py::skip|run"], "3": [""]}}}}"#;
    let junit = r#"<testsuite>
        <testcase classname="t.a.K" name="good[x.y/z]" time="2.5"/>
        <testcase classname="t.a" name="bad" time="0.001"><failure/></testcase>
        <testcase classname="t.a" name="skip" time="0"><skipped/></testcase></testsuite>"#;
    let sandbox = Sandbox::with(&[("c.json", coverage), ("j.xml", junit)]);
    let report = sandbox.json("minimize c.json --costs j.xml");
    assert_eq!(report["tests"], json!(["t/a.py::skip", "t/a.py::K::good[x.y/z]"]));
    assert_eq!((&report["objective"], &report["skipped"]), (&json!(2.5), &json!(["t/a.py::skip"])));

    sandbox.write("j.xml", junit.replace("\"skip\"", "\"other\""));
    sandbox.refuses("minimize c.json --costs j.xml", &["t/a.py::skip", "--default-cost"]);
    assert_eq!(sandbox.json("minimize c.json --costs j.xml --default-cost 1")["objective"], 3.5);
}
