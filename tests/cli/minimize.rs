//! Objectives, constraints, reports and output files, mostly on the ticket machine.

use serde_json::json;

use crate::sandbox::Sandbox;

const MINIMIZE: &str = "minimize suite.csv --products products.csv";
const VERIFY: &str = "verify suite.csv --products products.csv --suite";

#[test]
fn the_ticket_machine_gives_the_known_answers() {
    let sandbox = Sandbox::ticket_machine();
    for (options, tests, executions) in [
        ("--algorithm removal", 9, 48),
        ("--objective tests", 9, 48),
        ("--objective executions", 10, 47),
        ("--objective executions --algorithm ilp", 10, 47),
    ] {
        let report = sandbox.json(&format!("{MINIMIZE} {options}"));
        assert_eq!(report["tests"].as_array().unwrap().len(), tests);
        assert_eq!(
            (&report["executions"], &report["status"]),
            (&json!(executions), &json!("optimal"))
        );
    }
}

#[test]
fn the_readme_shows_the_real_report() {
    let report = Sandbox::ticket_machine().run(MINIMIZE).out;
    assert!(include_str!("../../README.md").contains(report.split("\n\n").next().unwrap()));
}

#[test]
fn a_suite_blind_to_products_loses_twenty_pairs() {
    let sandbox = Sandbox::ticket_machine();
    sandbox.write("blind.txt", "t2\nt4\nt7\nt8\nt9\nt10\nt11\n");
    assert_eq!(sandbox.run(&format!("{VERIFY} blind.txt")).code, 1);
    let report = sandbox.json(&format!("{VERIFY} blind.txt"));
    assert_eq!(
        (&report["preserved"], report["lost"].as_array().unwrap().len()),
        (&json!(false), 20)
    );
    assert_eq!(report["lost"][0], json!({"goal": "e", "product": "p1"}));
}

#[test]
fn a_written_plan_is_checked_run_by_run() {
    let sandbox = Sandbox::ticket_machine();
    sandbox.run(&format!("{MINIMIZE} --objective executions -o plan.csv"));
    assert_eq!(sandbox.run(&format!("{VERIFY} plan.csv")).code, 0);
    sandbox.write("plan.csv", sandbox.read("plan.csv").replace("t3,p1\n", ""));
    assert_eq!(
        sandbox.json(&format!("{VERIFY} plan.csv"))["lost"],
        json!([{"goal": "e", "product": "p1"}])
    );
}

#[test]
fn odd_names_survive_every_kind_of_suite_file() {
    let sandbox = Sandbox::with(&[(
        "s.csv",
        "test,covers\n{x},a\n=1+1,b\n\"a,\"\"b\"\"\",c\n#4,d\ntest,e\n",
    )]);
    for file in ["out.txt", "out.csv", "out.json"] {
        assert_eq!(
            sandbox.json(&format!("minimize s.csv -o {file}"))["tests"],
            json!(["{x}", "=1+1", "a,\"b\"", "#4", "test"])
        );
        assert_eq!(sandbox.run(&format!("verify s.csv --suite {file}")).code, 0, "{file}");
    }
    assert!(sandbox.read("out.csv").contains("\n'=1+1\n"));
}

#[test]
fn an_exclusion_that_loses_coverage_names_the_pairs_and_writes_nothing() {
    let sandbox = Sandbox::ticket_machine();
    let run = sandbox.run(&format!("{MINIMIZE} --exclude t10 -o out.txt"));
    assert!(run.code == 1 && run.out.contains("r on p5") && !sandbox.path("out.txt").exists());
    let report = sandbox.json(&format!("{MINIMIZE} --exclude t10 --accept-loss"));
    assert_eq!(
        (&report["preserved"], report["lost"].as_array().unwrap().len()),
        (&json!(false), 4)
    );
}

#[test]
fn kept_tests_stay_and_reasons_are_given() {
    let report = Sandbox::ticket_machine().json(&format!("{MINIMIZE} --keep t1* --explain"));
    assert_eq!(report["objective"], 10);
    assert_eq!(report["reasons"]["t1"], json!({"reason": "kept"}));
    assert_eq!(report["reasons"]["t8"], json!({"reason": "needed", "goal": "p", "product": "p1"}));
    assert_eq!(report["reasons"]["t2"]["reason"], "replaced");
}

#[test]
fn decimal_costs_are_exact() {
    let table =
        "test,cost,covers\na,0.1,x\nb,0.2,y\nc,0.30000000000000000001,x y\nd,1000000000000,z\n";
    let run = Sandbox::with(&[("s.csv", table)]).run("minimize s.csv --json");
    assert!(run.out.contains("\"objective\": 1000000000000.3,"), "{}", run.out);
}

#[test]
fn the_lp_file_states_the_problem() {
    let sandbox = Sandbox::with(&[("s.csv", "test,cost,covers\na,0.5,x y\nb,2,y\n")]);
    sandbox.run("minimize s.csv --keep b --export-lp s.lp");
    let expected = "Minimize\n objective:\n  + 0.5 x1 \\ \"a\"\n  + 2 x2 \\ \"b\"\nSubject To\n \\ \"x\"\n r1: + x1 >= 1\n \
                    \\ \"y\"\n r2: + x1 + x2 >= 1\n keep2: x2 = 1\nBinary\n x1\n x2\nEnd\n";
    assert_eq!(sandbox.read("s.lp"), expected);
}

#[test]
fn an_input_is_never_overwritten() {
    Sandbox::ticket_machine().refuses(&format!("{MINIMIZE} -o ./products.csv"), &["overwrite"]);
}
