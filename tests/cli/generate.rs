//! `generate`, `replace` and `machine`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn outcome(report: &Value) -> Value {
    json!([report["status"], report["objective"], report["tests"].as_array().unwrap().len()])
}

#[test]
fn the_ticket_machine_has_the_known_optima() {
    let sandbox = Sandbox::ticket_machine();
    let call = "generate machine.fsm --products products.csv";
    assert_eq!(outcome(&sandbox.json(call)), json!(["optimal", 5, 5]));
    let runs = sandbox.json(&format!("{call} --objective executions"));
    assert_eq!((outcome(&runs), &runs["executions"]), (json!(["optimal", 16, 6]), &json!(16)));
    assert_eq!(
        runs["paths"]["t1"][0],
        json!({"id": "a", "from": "Idle", "action": "a", "to": "Select"})
    );
}

#[test]
fn replace_makes_the_published_replacements() {
    let report =
        Sandbox::ticket_machine().json("replace suite.csv --machine machine.fsm --model model.uvl");
    assert_eq!((outcome(&report), &report["executions"]), (json!(["feasible", 7, 7]), &json!(36)));
    assert_eq!(report["removed"], json!(["t1", "t2"]));
    let expected = json!([
        {"pair": ["t3", "t4"], "by": "t12", "goals": ["c", "e", "l"]},
        {"pair": ["t9", "t10"], "by": "t13", "goals": ["h", "q", "r"]},
    ]);
    assert_eq!(report["replacements"], expected);
}

#[test]
fn the_table_is_read_back_under_every_criterion() {
    let sandbox = Sandbox::ticket_machine();
    for criterion in ["states", "transitions", "pairs"] {
        let options = format!("--model model.uvl --criterion {criterion}");
        let made = sandbox.json(&format!("generate machine.fsm {options} -o out.csv"));
        let kept = sandbox.json("minimize out.csv --model model.uvl --objective tests");
        assert_eq!(kept["objective"], made["tests"].as_array().unwrap().len());
        assert_eq!(
            sandbox.json("verify out.csv --model model.uvl --suite out.csv")["preserved"],
            true
        );
        let replayed = sandbox.run(&format!("machine replay machine.fsm out.csv {options}"));
        assert_eq!(replayed.out, sandbox.read("out.csv"));
    }
    sandbox.refuses("replace out.csv --machine machine.fsm", &["out.csv:2", "--criterion"]);
}

#[test]
fn a_replay_names_the_step_that_cannot_fire() {
    let sandbox = Sandbox::ticket_machine();
    for (path, why) in [
        (
            "a e c f g g g j l",
            "step 8, `j`, cannot fire: its guard `paid >= price` is false when coins = 3",
        ),
        ("a g", "step 2, `g`, cannot fire: it leaves `Pay`, but the path is in `Select`"),
        ("a c f h i p", "step 6, `p`"),
        ("a c f g h i p", "step 7, `p`, cannot fire: it needs `!B`"),
        ("a z", "no transition `z`"),
    ] {
        sandbox.write("paths.csv", format!("test,path\nfine,a\nbad,{path}\n"));
        sandbox.refuses("machine replay machine.fsm paths.csv", &["paths.csv:3", "`bad`", why]);
    }
}

#[test]
fn the_bound_grows_for_a_goal_unless_it_is_given() {
    let machine = "var n: 0..60\nstart A\nup: A -> A when n < 60 do n := n + 1\nend: A -> B when n = 60\nnever: B -> A for X & !X\n";
    let sandbox = Sandbox::with(&[("m.fsm", machine)]);
    let report = sandbox.json("generate m.fsm");
    assert_eq!(
        json!([report["max_length"], report["steps"], report["unreachable"]]),
        json!([61, 61, ["never"]])
    );
    assert_eq!(sandbox.json("generate m.fsm --max-length 60")["too_far"], json!(["end"]));
}

#[test]
fn a_transition_system_binds_and_like_or() {
    let system = r#"<f:fts xmlns:f="u"><f:start>a b</f:start><f:states><f:state id="a b">
        <f:transition target="c" fexpression="A || B &amp;&amp; C"/></f:state></f:states></f:fts>"#;
    let sandbox = Sandbox::with(&[("m.fts", system)]);
    let table = sandbox.run("generate m.fts --criterion states -o -").out;
    assert_eq!(table, "test,cost,condition,covers,path\nt1,1,(A | B) & C,a_b c,1\n");
}

fn walker(guard: &str, action: &str) -> Sandbox {
    let vertex = |id: &str| json!({"id": id, "name": id, "sharedState": "S", "properties": []});
    let models = json!({"models": [
        {"name": "one", "startElementId": "e0", "vertices": [vertex("v")], "edges": [{"id": "e0", "targetVertexId": "v"}]},
        {"name": "two", "actions": ["n = 0"], "vertices": [vertex("w")], "edges": [
            {"id": "e0", "sourceVertexId": "w", "targetVertexId": "w", "actions": [action]},
            {"id": "e1", "sourceVertexId": "w", "targetVertexId": "w", "guard": guard},
        ]},
    ]});
    Sandbox::with(&[("m.json", &format!("/* licence\n */ {models}"))])
}

#[test]
fn graphwalker_models_join_and_count_without_end() {
    let table = walker("n > 2", "n++; unread += 1;")
        .run("generate m.json --objective cost --max-length none -o -")
        .out;
    assert!(table.ends_with(",one.e0 two.e0 two.e0 two.e0 e1\n"), "{table}");
    let endless = walker("n % 7 == -3", "n -= 1");
    assert_eq!(endless.json("generate m.json")["steps"], 5);
    endless.refuses("generate m.json --max-length none", &["too many values"]);
}

#[test]
fn a_script_beyond_integers_is_refused_by_name() {
    for (guard, action, name) in [
        ("Math.random() > 1", "n++", "Math.random"),
        ("n / 2 > 1", "n++", "`/`"),
        ("n & 1", "n++", "`&`"),
        ("n > 0", "n = \"a\"", "string"),
        ("n > 0.5", "n++", "0.5"),
        ("n > 0", "if (n) n = 1", "`if`"),
        ("other > 0", "n++", "`two.other` before it has a value"),
    ] {
        walker(guard, action).refuses("generate m.json", &["m.json:2", name]);
    }
}

#[test]
fn a_mistake_in_a_machine_is_shown_at_its_line() {
    for (line, words) in [
        ("a: A -> B when cions > 0", "did you mean `coins`"),
        ("a: A -> B when coins", "expected a condition"),
        ("a: A -> B do coins := 7", "7 is not in 0..3"),
        ("a: A -> B do coins := 1 / coins", "divides by zero"),
        ("a: A => B", "expected `->`"),
        ("var coins: bool", "declared twice"),
    ] {
        let machine = format!("var coins: 0..3 = 0\nstart A\n{line}\n");
        Sandbox::with(&[("m.fsm", &machine)]).refuses("generate m.fsm", &["m.fsm:3", words]);
    }
}

#[test]
fn a_drawing_marks_coverage_and_keeps_names_as_text() {
    let system = r#"<fts><start>s</start><states><state id="s">
        <transition target="&lt;b&gt;&quot;\" action="x"/><transition target="s"/></state></states></fts>"#;
    let sandbox = Sandbox::with(&[("m.fts", system), ("suite.txt", "t: 1")]);
    let dot = sandbox.run("machine draw m.fts --suite suite.txt").out;
    assert!(
        dot.contains(r#"[label="<b>\"\\"]"#) && dot.contains(r##""2\n0 tests", color="#cf222e""##),
        "{dot}"
    );
    let mermaid = sandbox.run("machine draw m.fts --as mermaid").out;
    assert!(mermaid.contains(r##"n1["#60;b#62;#34;#92;"]"##), "{mermaid}");
}
