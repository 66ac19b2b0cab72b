//! `select` on product lines.

use serde_json::json;

use crate::select::{project, tracefile};

const REGIONS: [(&str, &str); 7] = [
    ("A", "P1"),
    ("B", "P2"),
    ("C", "P3"),
    ("D", "P1 P2"),
    ("E", "P1 P3"),
    ("F", "P2 P3"),
    ("G", "P1 P2 P3"),
];

const CALL: &str = "select c.info --since HEAD --products p.csv --bindings b.csv --method srts";

fn function(name: &str, tests: &str) -> String {
    format!("int {name}(void) {{\n  return 0; // ran: {tests}\n}}\n")
}

#[test]
fn the_suites_of_table_1_are_kept() {
    let files = REGIONS.map(|(name, _)| {
        (format!("{name}.c"), function(name, if name == "G" { "A B C D E F G" } else { "" }))
    });
    let sandbox = project(&files.each_ref().map(|(path, text)| (path.as_str(), text.as_str())));
    let rows = REGIONS
        .map(|(name, products)| format!("file,{name}.c,{products}\ntest,{name},{products}\n"));
    sandbox.write("b.csv", format!("kind,name,products\n{}", rows.concat()));
    sandbox.write("p.csv", "product\nP1\nP2\nP3");
    for ((path, text), kept) in files.iter().zip(["A", "B", "C", "ABD", "ACE", "BCF", "ABCDEFG"]) {
        sandbox.write(path, text.replace('0', "1"));
        let report = sandbox.json(CALL);
        assert_eq!(report["tests"], json!(kept.chars().collect::<Vec<_>>()));
        assert_eq!(
            report["regions"][3],
            json!({"products": ["P1", "P2"], "files": ["D.c"], "tests": ["D"]})
        );
        sandbox.write(path, text);
    }
}

#[test]
fn two_products_are_enough_to_instrument() {
    let text = function("common", "t1 t2 t3");
    let sandbox = project(&[("G.c", &text)]);
    sandbox.write("b.csv", "kind,name,products\ntest,t1,P1\ntest,t2,P2\ntest,t3,P1 P3");
    sandbox.write("p.csv", "product\nP1\nP2\nP3");
    sandbox.write("G.c", text.replace('0', "1"));
    assert_eq!(sandbox.json(CALL)["plan"], json!({"P1": ["t1", "t3"], "P2": ["t2"]}));
    assert_eq!(sandbox.json(&CALL.replace("srts", "safe"))["executions"], 4);
}

#[test]
fn a_test_runs_once_only_where_no_feature_can_reach_it() {
    let text = function("plain", "a b")
        + "int sized(int n) {\n  n++; // ran: b\n  return n ? 7 : SIZE;\n}\n";
    let sandbox = project(&[("m.c", &text)]);
    ["small", "large"]
        .iter()
        .for_each(|name| sandbox.write(&format!("cov/{name}.info"), tracefile(&[("m.c", &text)])));
    sandbox.write("p.csv", "product,SIZE\nsmall,0\nlarge,1");
    sandbox.write("suitecut.toml", "ignore = ['c.info']");
    let plan = |new: &str| {
        sandbox.write("m.c", text.replace("return 0", new));
        sandbox.json("select cov --products p.csv --since HEAD")["plan"].clone()
    };
    assert_eq!(plan("return 1"), json!({"small": ["a", "b"], "large": ["b"]}));
    assert_eq!(plan("return sized(0)"), json!({"small": ["a", "b"], "large": ["a", "b"]}));
}
