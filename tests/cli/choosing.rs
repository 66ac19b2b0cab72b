//! Budgets, targets, redundancy, order, shards and pages.

use serde_json::json;

use crate::sandbox::Sandbox;

const SUITE: &str = "test,cost,covers\nslow,4,a b c d\nquick,0.5,a e\nrare,2,f\nagain,1,a b\n";

#[test]
fn a_budget_and_a_target_say_what_they_give_up() {
    let sandbox = Sandbox::with(&[("suite.csv", SUITE)]);
    let report = sandbox.json("minimize suite.csv --budget 4.99");
    assert_eq!((&report["tests"], &report["objective"]), (&json!(["quick", "slow"]), &json!(4.5)));
    assert_eq!((&report["covered"], &report["covered_upper_bound"]), (&json!(5), &json!(5)));
    assert_eq!(
        (&report["preserved"], &report["lost"]),
        (&json!(false), &json!([{"goal": "f", "product": null}]))
    );
    let run = sandbox.run("minimize suite.csv --target 50% --explain=rare");
    assert!(
        run.out.starts_with("optimal: a cost of 1.5, proved least\nlost: 3 of 6 goals; 50% kept"),
        "{}",
        run.out
    );
    assert!(
        run.out.contains("given up:\n  c\n  d\n  f\n")
            && run.out.contains("rare goes: f is given up")
    );
    sandbox.refuses("minimize suite.csv --budget 1 --keep slow", &["take 4 of a budget of 1"]);
    sandbox.refuses("minimize suite.csv --target 100 --exclude rare", &["6 pairs", "cover 5"]);
}

#[test]
fn redundancy_is_kept_and_verified() {
    let sandbox = Sandbox::with(&[("suite.csv", SUITE)]);
    sandbox.run("minimize suite.csv -o once.txt");
    sandbox.run("minimize suite.csv --redundancy 2 -o twice.txt");
    assert_eq!(sandbox.read("twice.txt"), "quick\nagain\nslow\nrare\n");
    assert_eq!(sandbox.run("verify suite.csv --redundancy 2 --suite twice.txt").code, 0);
    assert_eq!(
        sandbox.json("verify suite.csv --redundancy 2 --suite once.txt")["lost"],
        json!([{"goal": "b", "product": null}])
    );
}

#[test]
fn shards_are_even_where_the_longest_first_rule_is_not() {
    let sandbox =
        Sandbox::with(&[("suite.csv", "test,cost,covers\na,3,a\nb,3,b\nc,2,c\nd,2,d\ne,2,e\n")]);
    sandbox.run("minimize suite.csv --shards 2 -o keep.txt");
    let mut shards = [sandbox.read("keep.1.txt"), sandbox.read("keep.2.txt")];
    shards.sort();
    assert_eq!(shards, ["a\nb\n", "c\nd\ne\n"]);
    sandbox.run("minimize suite.csv --shards 2 -o keep.csv");
    assert!(sandbox.read("keep.csv").starts_with("test,shard\n"));
    assert_eq!(sandbox.run("verify suite.csv --suite keep.csv").code, 0);
}

#[test]
fn names_stay_text_in_pages_and_tables() {
    let suite = "test,product,covers\n<script>,<b>,x\n'=1+1,<b>,y\n\"a,\"\"b\"\"\",<b>,</table>\n";
    let sandbox = Sandbox::with(&[("=<script>.csv", suite)]);
    sandbox.run("minimize =<script>.csv --html page.html -o keep.csv");
    assert_eq!(
        sandbox.read("keep.csv"),
        "test,product\n<script>,<b>\n'=1+1,<b>\n\"a,\"\"b\"\"\",<b>\n"
    );
    assert_eq!(sandbox.run("verify =<script>.csv --suite keep.csv").code, 0);
    sandbox.run("compare =<script>.csv -o out.csv");
    let first = sandbox.read("out.csv");
    assert!(first.contains("\n'=<script>.csv,tests,"));
    sandbox.run("compare --merge out.csv -o again.csv --html batch.html");
    assert_eq!(sandbox.read("again.csv"), first);
    for page in ["page.html", "batch.html"].map(|name| sandbox.read(name)) {
        assert!(
            page.contains("&lt;script&gt;") && !page.contains("http:") && !page.contains("https:")
        );
        assert_eq!(page.matches("<script>").count(), 1);
        assert_eq!(page.matches("<table>").count(), page.matches("</table>").count());
    }
}
