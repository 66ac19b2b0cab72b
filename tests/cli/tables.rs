//! Tables as people save them, and the plain set-cover formats.

use std::io::Write;

use serde_json::json;

use crate::sandbox::Sandbox;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_spelling_of_a_table_gives_one_result() {
    let clean = "test,cost,covers\na,1.5,x y\nb,1000.25,y z\nc,2000,x y z\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean,
        "\u{feff}Test Name,COST,Covers\r\na,1.5,x y\r\n,,\r\n\r\nb,\"1,000.25\",\"y z\"\r\nc,2e3,x y z",
        "Test, coverage report;;\nsep=;\ntest;cost;covers\na;1,5;x\u{a0}y\nb;1.000,25;y z\nc;2.000;x y z\n",
        "test\tcost\tcovers\t\ra\t1.5\tx  y\t\rb\t1 000.25\ty z z\t\rc\t2000\tx y z\t\r",
        "covers, test, cost\n \"x y\", a, 1.5\n# a remark\ny z, b, 1000.25\ncovers, test, cost\nx y z, c, 2000\n",
        "test,goal,cost\na,x,1.5\nc,x,2000\na,y,1.5\nb,y,1000.25\nc,y,\nb,z,1000.25\nc,z,2000\n",
        "test,cost,x,y,z\na,1.5,1,TRUE,0\nb,1000.25,,x,1.0\nc,2000,1,1,1\n",
    ];
    let sandbox = Sandbox::with(&[]);
    for bytes in texts.map(Vec::from).into_iter().chain([utf16, gzip(clean.as_bytes())]) {
        sandbox.write("s.csv", &bytes);
        let report = sandbox.json("minimize s.csv");
        assert_eq!((&report["tests"], &report["objective"]), (&json!(["a", "b"]), &json!(1001.75)));
        assert_eq!(report["full_suite"], json!({"tests": 3, "pairs": 3, "cost": 3001.75}));
    }
}

#[test]
fn a_truncated_archive_is_an_error() {
    let (sandbox, whole) = (Sandbox::with(&[]), gzip(b"test,covers\na,x\nb,y\n"));
    sandbox.write("s.csv.gz", &whole[..whole.len() - 5]);
    sandbox.refuses("minimize s.csv.gz", &["s.csv.gz", "truncated"]);
}

#[test]
fn a_product_column_names_the_products_and_their_costs_add_up() {
    let sandbox = Sandbox::with(&[
        ("s.csv", "test,goal,product\na,x,p\nb,x,p\nb,x,q\n"),
        ("costs.csv", "product,test,milliseconds\np,a,1\np,b,0.1\nq,b,0.2\n"),
    ]);
    let report = sandbox.json("minimize s.csv --costs costs.csv");
    assert_eq!(
        (&report["plan"], &report["objective"]),
        (&json!({"p": ["b"], "q": ["b"]}), &json!(0.3))
    );
}

#[test]
fn the_set_cover_formats_agree() {
    for (format, text) in [
        ("orlib", "3 3\n1 1 1\n2 1 2\n2 2\n3 1 3\n"),
        ("rail", "3 3\n1 1 1\n1 2 1 2\n1 2 2 3\n"),
        ("hgr", "c a remark\np hs 3 3\n1 2\n2 3\n3\n"),
        ("lists", "a\na b a\nb c\n"),
        ("lists", "1:a\n2: a b\n3:b c\n"),
        ("lists", "f.c:1\nf.c:1 f.c:2\nf.c:2 f.c:3\n"),
    ] {
        let report = Sandbox::with(&[("in", text)])
            .json(&format!("minimize in --format {format} --algorithm removal"));
        assert_eq!(report["tests"], json!(["2", "3"]), "{text}");
    }
}

#[test]
fn a_name_in_a_list_may_hold_colons() {
    let report = Sandbox::with(&[("in", "a::t[x: 1]: g\n")]).json("minimize in --format lists");
    assert_eq!(report["tests"], json!(["a::t[x: 1]"]));
}
