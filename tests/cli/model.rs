//! The `model` command, the four model formats, and `--model`.

use serde_json::json;

use crate::sandbox::Sandbox;

const UVL: &str = "features\n\tR {abstract}\n\t\talternative\n\t\t\tA\n\t\t\tB\n\t\toptional\n\t\t\tC\n\t\t\tD\nconstraints\n\tC => A\n\tD => A\n\tD => B\n";

fn optional(count: usize) -> String {
    format!(
        "features\n R\n  optional\n{}",
        (0..count).map(|number| format!("   F{number}\n")).collect::<String>()
    )
}

#[test]
fn the_four_formats_agree() {
    let featureide = r#"<featureModel><struct><and name="R"><alt name="G" mandatory="true"><feature name="A"/><feature name="B"/></alt>
        <feature name="C"/><feature name="D"/></and></struct><constraints><rule><imp><var>C</var><var>A</var></imp></rule>
        <rule><description>x</description><imp><var>D</var><conj><var>A</var><var>B</var></conj></imp></rule></constraints></featureModel>"#;
    let sxfm = "<feature_model>\n<feature_tree>\n:r R & D(r)\n\t:g [1,1]\n\t\t: A(a)\n\t\t:m B (b)\n\t:o C(c)\n\t:o D\n</feature_tree>\n\
                <constraints>\nc1:~c or a\nc2: ~D or a\nc3: ~D or b\n</constraints>\n</feature_model>";
    let dimacs =
        "c 1 A\nc 2 B\nc 3 C bool\nc 4 D\np cnf 4 5\n1 2 0 -1 -2 0\n-3 1 0\n-4\n1 0\n-4 2 0\n";
    for text in [
        UVL,
        &UVL.replace('\n', "\r\n").replace('\t', "  "),
        featureide,
        sxfm,
        &sxfm.replace('\n', "\r"),
        dimacs,
    ] {
        let sandbox = Sandbox::with(&[("m", text)]);
        assert_eq!(sandbox.json("model count m")["products"], "3");
        assert_eq!(sandbox.json("model count m --where C")["products"], "1");
        assert_eq!(sandbox.json("model analyze m")["dead"], json!(["D"]));
    }
}

#[test]
fn causes_are_the_users_own_lines() {
    let sandbox = Sandbox::with(&[("m", UVL)]);
    assert!(
        sandbox
            .run("model analyze m")
            .out
            .ends_with("D is dead, because of:\n  m:11: D => A\n  m:12: D => B\n")
    );
    let run = sandbox.run("model check m --select C,B");
    assert!(
        run.code == 1 && run.out.contains("m:10: C => A") && run.out.contains("m:3:"),
        "{}",
        run.out
    );
    assert_eq!(
        sandbox.run("model check m --select C").out,
        "the configuration: valid, and forces R, A, !B, !D\n"
    );
}

#[test]
fn faults_in_models_are_named_at_their_line() {
    let sandbox = Sandbox::with(&[("m.uvl", "")]);
    for (text, words) in [
        (UVL.replace("D => B", "D => Bb"), &["m.uvl:12:", "`B`"][..]),
        (UVL.replace("D => B", "sum(x) > 1"), &["m.uvl:12:", "`sum`"]),
        (UVL.replace("\tC\n", "\tC cardinality [0..2]\n"), &["m.uvl:7:", "feature cardinality"]),
        (UVL.replace("\tC\n", "\tInteger C\n"), &["m.uvl:7:", "Integer"]),
        ("imports\n m\nfeatures\n R\n".to_owned(), &["m.uvl:2:", "imports itself"]),
        ("p cnf 2 1\n1 2".to_owned(), &["m.uvl:2:", "truncated"]),
        ("<featureModel><struct><feature name='A'/>".to_owned(), &["m.uvl:1:", "truncated"]),
    ] {
        sandbox.write("m.uvl", text);
        sandbox.refuses("model analyze m.uvl", words);
    }
}

#[test]
fn wide_and_deep_constraints_stay_linear() {
    let sandbox = Sandbox::with(&[]);
    let clauses = |size: usize| {
        let pairs: Vec<String> =
            (0..size / 2).map(|number| format!("F{} & F{}", 2 * number, 2 * number + 1)).collect();
        let chain: Vec<String> = (0..size).map(|number| format!("F{number}")).collect();
        let constraints = [pairs.join(" | "), chain.join(" <=> "), chain.join(" => ")].join("\n ");
        sandbox.write("m", format!("{}constraints\n {constraints}", optional(size)));
        sandbox.run("model cnf m").out.lines().count()
    };
    let (small, large) = (clauses(1000), clauses(10_000));
    assert!(small > 1000 && large < 11 * small, "{small} and {large}");
    sandbox.write("m", optional(1000).replace("optional", "alternative"));
    assert!(sandbox.run("model cnf m").out.lines().count() < 10_000);
    assert_eq!(sandbox.json("model count m")["products"], "1000");
}

#[test]
fn running_out_of_time_is_exit_3() {
    let sandbox = Sandbox::with(&[("m", &optional(60)), ("p.csv", "earlier")]);
    assert_eq!(sandbox.json("model count m --time-limit 0")["products"], json!(null));
    assert_eq!(sandbox.run("model products m --time-limit 0.01 -o p.csv").code, 3);
    assert_eq!(sandbox.read("p.csv"), "earlier");
    assert_eq!(sandbox.run("model products m --limit 5").out.lines().count(), 6);
}

#[test]
fn a_small_model_gives_a_plan_and_checks_a_table() {
    let sandbox = Sandbox::ticket_machine();
    for products in ["--model model.uvl", "--model model.uvl --products products.csv", ""] {
        assert_eq!(
            sandbox.json(&format!("minimize suite.csv {products} --objective executions"))["objective"],
            47
        );
    }
    sandbox.write("products.csv", sandbox.read("products.csv").replace("p3,1", "p3,0"));
    sandbox.refuses(
        "minimize suite.csv --model model.uvl --products products.csv",
        &["products.csv:4:", "`p3`"],
    );
}

#[test]
fn a_huge_model_gives_witnesses_and_a_sample_gives_executions() {
    let suite = "test,condition,covers\na,F1,g\nb,!F1 | F2,g\nc,F1 & F2,g\nd,!R,h\n";
    let sandbox = Sandbox::with(&[("m", &optional(700)), ("s.csv", suite), ("b.txt", "b")]);
    let report = sandbox.json("minimize s.csv --model m");
    assert_eq!((&report["tests"], &report["without_product"]), (&json!(["a", "b"]), &json!(["d"])));
    assert_eq!(
        sandbox.json("verify s.csv --model m --suite b.txt")["lost"],
        json!([{"goal": "g", "product": ["R", "F1"]}])
    );
    sandbox.refuses("minimize s.csv --model m --objective executions", &["model sample"]);
    sandbox.run("model sample m -t 1 -o p.csv");
    assert_eq!(
        sandbox.json("minimize s.csv --model m --products p.csv --objective executions")["objective"],
        2
    );
}

#[test]
fn a_plan_for_thousands_of_products_is_checked_run_by_run() {
    let sandbox =
        Sandbox::with(&[("m", &optional(11)), ("s.csv", "test,condition,covers\na,,g\n")]);
    sandbox.run("minimize s.csv --model m --objective executions -o plan.csv");
    assert_eq!(sandbox.run("verify s.csv --model m --suite plan.csv").code, 0);
    sandbox.write("plan.csv", sandbox.read("plan.csv").replace("a,p1\n", ""));
    assert_eq!(sandbox.run("verify s.csv --model m --suite plan.csv").code, 1);
    sandbox.write("m", optional(40));
    sandbox.refuses("verify s.csv --model m --suite plan.csv", &["plan.csv:2:", "too many"]);
}

#[test]
fn odd_names_are_not_mixed_up() {
    let sandbox = Sandbox::with(&[
        ("u", "features\n R\n  optional\n   \"a,b\"\n   \" x\"\n"),
        ("d", "c 2 clauses follow\nc 1 A\nc 2 B\np cnf 2 1\n1 2 0\n"),
        (
            "s",
            "<feature_model><feature_tree>\n:r R\n\t:o A (a)\n\t:o B (a)\n</feature_tree><constraints>\nc: ~a\n</constraints></feature_model>",
        ),
    ]);
    sandbox.run("model products u -o p.csv");
    assert_eq!(sandbox.run("model check u --products p.csv").code, 0);
    assert_eq!(sandbox.run("model check u --select a,b").code, 0);
    sandbox.refuses("model check u --select R --deselect R", &["both"]);
    assert_eq!(sandbox.json("model count d --where B")["products"], "2");
    sandbox.refuses("model count s", &["s:6:", "two features"]);
}
