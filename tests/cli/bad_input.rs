//! Bad input is refused with its file, line and remedy.

use crate::sandbox::Sandbox;

#[test]
fn faults_are_named_at_their_line() {
    let sandbox = Sandbox::ticket_machine();
    for (text, options, words) in [
        ("", "", &["empty"][..]),
        ("test,covers\n", "", &["no rows"]),
        ("title\r\n\r\ntest,cost,covers\r\n\r\na,1,x\r\nb,-1,y\r\n", "", &["in:6:", "negative"]),
        ("test,cost,covers\na,NaN,x\n", "", &["in:2:", "not a number"]),
        ("test,cost,covers\na,1e999999999,x\n", "", &["in:2:", "out of range"]),
        ("test,cost,covers\na,\"1,234\",x\n", "", &["in:2:", "thousands"]),
        ("test,cost,covers\na,1,x\nb,,y\n", "", &["`b`", "--default-cost"]),
        ("test,cost,covers\na,1,x\na,2,y\n", "", &["in:3:", "costs 2"]),
        ("test,cost,covers\na,1,x\nb,1", "", &["in:3:", "3 columns"]),
        ("test,covers\na,\"x\nb,y\n", "", &["in:2:", "quote"]),
        ("test,covers\na,x\nb,\"x, y\"\n", "", &["in:3:", "spaces"]),
        ("test,covers\na,\"x\nb,\"y\"\n", "", &["in:2:", "quote"]),
        ("TN:a\nSF:a.c\nDA:1,1\nend_of_record\nTN:b\n", "", &["in:5:", "truncated"]),
        ("SQLite format 3\0\x10\0", "", &["truncated"]),
        ("test,conditon,covers\na,B,x\n", "", &["in:1:", "`condition`"]),
        ("test,x,y\na,1,2\n", "", &["in:2:", "1 or 0"]),
        ("test,condition,covers\na,,x\nb,B &,y\n", "--products products.csv", &["in:3:", "B &"]),
        ("test,condition,covers\na,tm,x\n", "--products products.csv", &["in:2:", "`TM`"]),
        ("test,goal,product\na,x,p9\n", "--products products.csv", &["in:2:", "`p9`"]),
        ("TN:\nSF:a.c\nDA:1,1\nend_of_record\n", "", &["names no tests", "--test-name"]),
        ("TN:t\nSF:a.c\nDA:1,1\n", "", &["in:3:", "truncated"]),
        ("TN:t\nSF:a.c\nDA:x\nend_of_record\n", "", &["in:3:", "DA:x"]),
        ("{\"files\": {\"a.py\": {}}}", "", &["names no tests", "--show-contexts"]),
        ("2 2\n1 1\n1 1\n", "", &["--format"]),
        ("2 2\n1 1\n1 1\n", "--format orlib", &["in:3:", "truncated"]),
        ("1 2\n1 1\n1 3\n", "--format orlib", &["in:3:", "`3`"]),
        ("p hs 99999999999 1\n1\n", "", &["in:1:", "number of columns"]),
    ] {
        sandbox.write("in", text);
        sandbox.refuses(&format!("minimize in {options} -o out.txt"), words);
        assert!(!sandbox.path("out.txt").exists());
    }
}

#[test]
fn an_unknown_test_in_a_suite_is_refused() {
    let sandbox = Sandbox::with(&[("s.csv", "test,covers\nlogin,x\n"), ("keep.txt", "\nlogni\n")]);
    sandbox.refuses("verify s.csv --suite keep.txt", &["keep.txt:2:", "`login`"]);
}

#[test]
fn deep_nesting_is_no_problem() {
    let sandbox = Sandbox::ticket_machine();
    let condition = format!("{}B{}", "!(".repeat(100_000), ")".repeat(100_000));
    sandbox.write("in", format!("test,condition,covers\na,{condition},x\n"));
    assert_eq!(sandbox.json("minimize in --products products.csv")["executions"], 4);
}

#[test]
fn what_could_mean_two_things_is_refused() {
    let junit = r#"<s><testcase classname="X" name="a" time="1"/><testcase classname="Y" name="a" time="9"/></s>"#;
    let sandbox = Sandbox::with(&[
        ("s.csv", "test,covers\na,x\n"),
        ("j.xml", junit),
        ("p.csv", "product,A\np,0\nq,\n"),
    ]);
    sandbox.refuses("minimize s.csv --costs j.xml", &["j.xml", "`X` or `Y`"]);
    sandbox.refuses("minimize s.csv --products p.csv", &["p.csv:3:", "`A`"]);
}
