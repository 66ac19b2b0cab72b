//! `minimize --proof` and `verify --proof`. VeriPB's part is checked in `benchmarks/proofs.py`.

use crate::sandbox::Sandbox;

const LISTED: &str = "suite.csv --products products.csv";

/// Changes `old` to `new` in a file of the proof, which must then be rejected with `words`.
#[track_caller]
fn rejects(sandbox: &Sandbox, inputs: &str, (file, old, new): (&str, &str, &str), words: &str) {
    let (file, text) = (format!("p/{file}"), sandbox.read(&format!("p/{file}")));
    assert!(text.contains(old), "{text}");
    sandbox.write(&file, text.replacen(old, new, 1));
    let run = sandbox.run(&format!("verify {inputs} --proof p"));
    assert!(run.code == 1 && run.out.contains(words), "{}{}", run.out, run.err);
    sandbox.write(&file, text);
}

#[test]
fn a_proof_is_rechecked_for_every_objective_and_constraint() {
    let sandbox = Sandbox::ticket_machine();
    for (options, bound) in [
        ("", 9),
        ("--objective executions", 47),
        ("--keep t1", 10),
        ("--exclude t7 --accept-loss", 8),
    ] {
        assert_eq!(
            sandbox.json(&format!("minimize {LISTED} --proof p {options}"))["lower_bound"],
            bound
        );
        let report = sandbox.json(&format!("verify {LISTED} --proof p"));
        assert!(
            report["proof_matches"] == true
                && report["preserved"] == true
                && report["claimed_lower_bound"] == bound,
            "{report}"
        );
    }
}

#[test]
fn tampering_with_the_problem_or_the_suite_is_caught() {
    let sandbox = Sandbox::ticket_machine();
    sandbox.run(&format!("minimize {LISTED} --proof p"));
    rejects(&sandbox, LISTED, ("problem.opb", "min: 1 x1", "min: 2 x1"), "cost");
    rejects(&sandbox, LISTED, ("problem.opb", ">= 1 ;\n", ">= 1 ;\n1 x1 >= 1 ;\n"), "constraint 2");
    rejects(&sandbox, LISTED, ("problem.opb", "1 x1 1 x3", "1 x1"), "constraint");
    rejects(&sandbox, LISTED, ("proof.pbp", "~x1", "x1"), "not the solution");
    sandbox.write("fewer.txt", "t3\nt4\nt5\nt6\nt7\nt8\nt9\nt10");
    let run = sandbox.run(&format!("verify {LISTED} --proof p --suite fewer.txt"));
    assert!(
        run.code == 1 && run.out.contains("lost") && run.out.contains("rejected"),
        "{}",
        run.out
    );
}

#[test]
fn unlisted_products_get_witnesses_and_a_refutation() {
    let sandbox = Sandbox::ticket_machine();
    let idle: String = (0..11).map(|number| format!("\t\t\tF{number}\n")).collect();
    sandbox.write("large.uvl", sandbox.read("model.uvl") + &idle);
    let inputs = "suite.csv --model large.uvl";
    assert_eq!(sandbox.json(&format!("minimize {inputs} --proof p"))["objective"], 9);
    assert!(
        sandbox.run(&format!("verify {inputs} --proof p")).out.contains("checked: varisat's proof")
    );
    rejects(&sandbox, inputs, ("rows.csv", "[]", "[1]"), "constraint");
    rejects(&sandbox, inputs, ("lost.cnf", "\n1 0", "\n-1 0"), "not the formula");
    sandbox.write("p/lost.varisat", "");
    assert!(
        sandbox.run(&format!("verify {inputs} --proof p")).out.contains("rejected: lost.varisat")
    );
}

#[test]
fn only_the_exact_search_proves() {
    let sandbox = Sandbox::ticket_machine();
    sandbox.refuses(&format!("minimize {LISTED} --proof p --algorithm greedy"), &["exact"]);
    assert!(!sandbox.path("p").exists());
    sandbox.refuses(&format!("minimize {LISTED} --proof ."), &["suite.csv"]);
}
