//! `select`, on sources whose comments say which tests ran each line. `_` is import time.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub fn tracefile(files: &[(&str, &str)]) -> String {
    let mut records: BTreeMap<(&str, &str), String> = BTreeMap::new();
    for (path, text) in files {
        for (number, line) in (1..).zip(text.lines()) {
            for test in line.split_once("ran:").map_or("", |(_, tests)| tests).split_whitespace() {
                *records.entry((test.trim_matches('_'), path)).or_default() +=
                    &format!("DA:{number},1\n");
            }
        }
    }
    records
        .iter()
        .map(|((test, path), lines)| {
            format!("TN:{test}\nSF:/built/at/{path}\n{lines}end_of_record\n")
        })
        .collect()
}

/// A repository with `files` committed, and their coverage in `c.info`.
pub fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    for command in ["init", "add -A", "-c user.name=- -c user.email=- commit -m measured"] {
        assert!(
            Command::new("git")
                .current_dir(sandbox.path(""))
                .args(command.split(' '))
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    sandbox.write("c.info", tracefile(files));
    sandbox
}

fn sorted(names: &Value) -> String {
    let mut names: Vec<&str> =
        names.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
    names.sort_unstable();
    names.join(" ")
}

/// Each edit replaces some text of the first file that has it.
#[track_caller]
fn check(files: &[(&str, &str)], edits: &[(&str, &str, &str)]) {
    let (sandbox, mut wrong) = (project(files), Vec::new());
    for &(old, new, expected) in edits {
        let (path, text) = files.iter().find(|(_, text)| text.contains(old)).unwrap();
        sandbox.write(path, text.replacen(old, new, 1));
        let report = sandbox.json("select c.info --since HEAD");
        if sorted(&report["tests"]) != expected {
            wrong.push(format!(
                "`{old}` to `{new}` should select `{expected}`: {}",
                report["reasons"]
            ));
        }
        sandbox.write(path, text);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const PYTHON: &str = "\
import functools  # ran: _
RATE = 2  # ran: _
DOUBLE = RATE * 2  # ran: _
table = None  # ran: _

def price(n, extra=0):  # ran: _
    if n > 9:  # ran: a b
        n -= 1  # ran: a
    return n * DOUBLE + extra  # ran: a b

def build():  # ran: _
    return {1: 'one'}  # ran: c

def lookup(key):  # ran: _
    global table
    if table is None:  # ran: c d
        table = build()  # ran: c
    return table[key]  # ran: c d

@functools.cache  # ran: _
def slow():  # ran: _
    return 'slow'  # ran: e

def fast():  # ran: _
    return slow()  # ran: e f

def square(n):  # ran: _
    return n * n  # ran: _

SQUARE = square(3)  # ran: _

class Base:  # ran: _
    size = 5  # ran: _
    def area(self):  # ran: _
        return self.size + SQUARE  # ran: g h

class Wide(Base):  # ran: _
    pass  # ran: _

def wide():  # ran: _
    return Wide()  # ran: h
";

#[test]
fn python_changes_reach_what_can_see_them() {
    check(
        &[("m.py", PYTHON)],
        &[
            ("n -= 1", "n -= 2", "a"),
            ("        n -= 1", "        print(n)\n        n -= 1", "a"),
            ("    return n * DOUBLE", "        return n * DOUBLE", "a b"),
            ("return {1: 'one'}", "return ({\n 1: \"one\",  # why\n })", ""),
            ("extra=0", "extra=1", "a b"),
            ("RATE = 2", "RATE = 3", "a b"),
            ("'one'", "'uno'", "c d"),
            ("'slow'", "'slower'", "e f"),
            ("n * n", "n * n * n", "g h"),
            ("size = 5", "size = 6", "g h"),
            ("    size = 5", "    size = 5\n    def area(self): return 0", "g h"),
            ("    pass", "    def __len__(self): return 0", "h"),
            ("def square", "def cube", "a b c d e f g h"),
            ("table = None", "table = None\nprint()", "a b c d e f g h"),
        ],
    );
}

#[test]
fn registries_aliases_and_odd_caches_are_followed() {
    let registry = "\
from . import plugin  # ran: _
R = {}  # ran: _
T = {'a': 1}  # ran: _
U = T  # ran: _
U['a'] = 2  # ran: _
def register(c):  # ran: _
    R[c.__name__] = c()  # ran: _
    return c  # ran: _
def has(key):  # ran: _
    return key in R  # ran: a
def read():  # ran: _
    return T['a']  # ran: b
def double(x, known={}):  # ran: _
    if x not in known:  # ran: c d
        known[x] = x * 2  # ran: c
    return known[x]  # ran: c d
class Base:  # ran: _
    def __init_subclass__(own):  # ran: _
        R[own.__name__] = own  # ran: _
class Leaf(Base): pass  # ran: _
";
    let plugin = "from .m import register  # ran: _\n@register  # ran: _\nclass A:  # ran: _\n    def __init__(me):  # ran: _\n        me.v = 5  # ran: _\n";
    check(
        &[("m.py", registry), ("plugin.py", plugin)],
        &[
            ("from . import plugin", "", "a"),
            ("me.v = 5", "me.v = 6", "a"),
            ("class Leaf(Base): pass", "", "a"),
            ("U['a'] = 2", "U['a'] = 3", "b"),
            ("x * 2", "x * 3", "c d"),
        ],
    );
}

#[test]
fn c_names_from_lists_and_open_scopes_are_followed() {
    let source = "#define L(X) X(A) X(B)\n#define E(n) n,\nenum e { L(E) };\nstatic int k = 1;\n\
        int f(void) { // ran: a\n  return B; // ran: a\n}\n\
        int g(int x) { // ran: b c\n  switch (x) { // ran: b c\n  case 0:\n    x++; // ran: b\n    return 0; // ran: b\n  case 1:\n    return k; // ran: c\n  }\n}\n";
    check(
        &[("m.c", source)],
        &[("X(A) X(B)", "X(B) X(A)", "a"), ("x++;", "x++; static int k = 9;", "b c")],
    );
}

#[test]
fn tests_and_fixtures_need_no_coverage() {
    let source = "def one():  # ran: _\n    return 1  # ran: test_m.py::test_a[x]\ndef two():  # ran: _\n    return 2  # ran: test_m.py::test_b test_m.py::TestC::test_c\n";
    let tests = "import m, pytest\n@pytest.fixture(scope='session')\ndef shared():\n    return m.one()\n\
        def helper():\n    return 7\ndef test_a(shared):\n    assert shared\ndef test_b(shared):\n    m.two()\n\
        class TestC:\n    def test_c(self):\n        assert helper() > m.two()\n";
    check(
        &[("m.py", source), ("test_m.py", tests)],
        &[
            ("return 1", "return 0", "test_m.py::test_a[x] test_m.py::test_b"),
            ("return 7", "return 0", "test_m.py::TestC::test_c"),
            ("assert shared", "assert not shared", "test_m.py::test_a[x]"),
            (
                "class TestC:\n",
                "class TestC:\n    def test_new(self): pass\n",
                "test_m.py::TestC::test_new",
            ),
            (
                "class TestC:\n",
                "class TestC:\n    def setup_method(self): pass\n",
                "test_m.py::TestC::test_c",
            ),
        ],
    );
}

#[test]
fn c_macros_and_conditions_reach_their_users() {
    let header = "#ifndef H\n#define H\n#define SIZE 4\n#define TWICE (SIZE * 2)\n#if FAST\n#define STEP 2\n#else\n#define STEP 1\n#endif\nstruct box { int width; };\n#endif\n";
    let source = "#include \"m.h\"\nstatic int ready;\n\
        int size(void) { // ran: a\n  return TWICE; // ran: a\n}\n\
        int step(int n) { // ran: b c\n  if (n) { // ran: b c\n    return STEP; // ran: b\n  }\n  return 0; // ran: c\n}\n\
        int width(struct box* own) { // ran: d\n  return own->width; // ran: d\n}\n\
        int lazy(void) { // ran: e f\n  if (!ready) { // ran: e f\n    ready = 42; // ran: e\n  }\n  return ready; // ran: e f\n}\n";
    check(
        &[("m.h", header), ("m.c", source)],
        &[
            ("SIZE 4", "SIZE 5", "a"),
            ("(SIZE * 2)", "(SIZE*2) /* why */", ""),
            ("#if FAST", "#if !FAST", "b"),
            ("int width;", "long width;", "d"),
            ("  return 0;", "  n++;\n  return 0;", "c"),
            ("42", "43", "e f"),
            ("\"m.h\"", "\"n.h\"", "a b c d e f"),
        ],
    );
}

#[test]
fn the_other_languages_are_followed_too() {
    let rust = "const A: u8 = 1;\nfn a() -> u8 { // ran: a\n    A // ran: a\n}\nstruct S;\nimpl S {\n    fn b() -> String { // ran: b\n        let s = make(\"x y\"); // ran: b\n        s // ran: b\n    }\n}\n#[test]\nfn c() { // ran: c\n}\n";
    check(
        &[("m.rs", rust)],
        &[
            ("= 1", "= 2", "a"),
            ("x y", "x  y", "b"),
            ("struct S;", "struct S; // why", ""),
            ("#[test]", "#[test]\n#[should_panic]", "c"),
        ],
    );
    let java = "class A {\n  static final int N = 1;\n  int a() {\n    return N; // ran: a\n  }\n}\nclass B {\n  int b(int n) {\n    return A.N; // ran: b\n  }\n}\nclass C {\n  int c() {\n    return 3; // ran: c\n  }\n}\n";
    check(
        &[("M.java", java)],
        &[
            ("= 1", "= 2", "a b"),
            ("int n", "long n", "b"),
            ("  int c()", "  public int hashCode() { return 0; }\n  int c()", "c"),
        ],
    );
    let go = "package m\nconst N = 1\nfunc A() int { // ran: a\n\treturn N // ran: a\n}\ntype T struct{}\nfunc (t T) B() int { // ran: b\n\treturn 2 // ran: b\n}\n";
    check(
        &[("m.go", go)],
        &[
            ("N = 1", "N = 3", "a"),
            ("return 2", "return 3", "b"),
            ("type T", "func (t T) String() string { return \"\" }\ntype T", "b"),
        ],
    );
    let cpp = "namespace n {\nconstexpr int k() { return 1; }\nclass A { public: int a(int x = 1); };\nint A::a(int x) { // ran: a\n  return x; // ran: a\n}\ntemplate <class T> T b() { // ran: b\n  return k(); // ran: b\n}\n}\n";
    check(&[("m.cpp", cpp)], &[("return 1", "return 2", "b"), ("x = 1", "x = 2", "a")]);
}

#[test]
fn other_files_select_everything_unless_a_rule_says_otherwise() {
    let sandbox = project(&[("m.py", PYTHON)]);
    sandbox.write("data/rates.txt", "1");
    let report = sandbox.json("select c.info --since HEAD");
    assert!(
        report["unaffected"] == json!([])
            && report["reasons"]["a"].as_str().unwrap().contains("data/rates.txt")
    );
    sandbox.write("suitecut.toml", "always = ['h']\n[map]\n'data' = ['a', 'b']");
    assert_eq!(sorted(&sandbox.json("select c.info --since HEAD")["tests"]), "a b h");
    sandbox.write("suitecut.toml", "ignore = ['*.txt']");
    assert_eq!(sandbox.json("select c.info --since HEAD")["tests"], json!([]));
    sandbox.write("suitecut.toml", "\nignored = []");
    sandbox.refuses("select c.info --since HEAD", &["suitecut.toml:2", "ignored"]);
}

#[test]
fn a_diff_is_read_before_or_after_it_is_applied() {
    let diff = "--- a/m.py\n+++ b/m.py\n@@ -7,2 +7,2 @@\n-    if n > 9:  # ran: a b\n-        n -= 1  # ran: a\n+    if n > 8:\n+        n -= 2\n";
    let sandbox = Sandbox::with(&[
        ("m.py", PYTHON),
        ("d.diff", diff),
        ("c.info", &tracefile(&[("m.py", PYTHON)])),
    ]);
    let before = sandbox.json("select c.info --diff d.diff");
    assert_eq!(before["changed_lines"], json!({"a": 2, "b": 1}));
    sandbox.write("m.py", PYTHON.replace("9:  # ran: a b", "8:").replace("1  # ran: a", "2"));
    assert_eq!(sandbox.json("select c.info --diff d.diff"), before);
    sandbox.write("m.py", format!("\n{PYTHON}"));
    sandbox.refuses("select c.info --diff d.diff", &["neither side"]);
}

#[test]
fn coverage_of_another_version_is_refused() {
    let sandbox = project(&[("m.py", PYTHON)]);
    sandbox.write("m.py", PYTHON.replace("RATE = 2", "RATE = 3"));
    sandbox.write("c.info", tracefile(&[("m.py", &format!("\n{PYTHON}"))]));
    sandbox.refuses("select c.info --since HEAD", &["m.py:5", "does not fit"]);
    sandbox.write("c.info", "TN:a\nSF:m.py\nDA:2,1,1B2M2Y8AsgTpgAmY7PhCfg\nend_of_record\n");
    sandbox.refuses("select c.info --since HEAD", &["m.py:2", "checksum"]);
}

#[test]
fn changed_code_that_no_test_ran_is_named() {
    let source = "def f(n):  # ran: _\n    if n:  # ran: a\n        return 1\n";
    let sandbox = project(&[("m.py", source)]);
    sandbox.write("m.py", source.replace('1', "2"));
    let report = sandbox.json("select c.info --since HEAD");
    assert_eq!(json!([report["tests"], report["unreached"]]), json!([[], ["m.py:3"]]));
}

#[test]
fn code_matters_to_tests_that_never_get_to_it() {
    let c = "int g = 4;\nint f(int x) { // ran: a b\n  switch (x) { // ran: a b\n  case 1: {\n    x = 4; // ran: a\n    break; }\n  }\n  if (x == 9) { // ran: a b\n    x = 3;\n  }\n  return x + g; // ran: a b\n}\nint h() { // ran: c\n  return g; // ran: c\n}\n";
    let constructor = "int g = 4;\n__attribute__((constructor)) static void start(void) { g = 1; }";
    check(
        &[("m.c", c)],
        &[
            ("    x = 4;", "  case 2:\n    x = 4;", "a b"),
            ("x = 3;", "x = 3;\n#define g 7", "a b c"),
            ("int g = 4;", constructor, "a b c"),
            ("x = 3;", "x = 2;", ""),
        ],
    );
    let go = "package m\nvar all = map[string]int{}\nfunc add(k string) bool {\n\tall[k] = 1\n\treturn true\n}\nfunc N() int { // ran: TestN ExampleN\n\treturn len(all) // ran: TestN ExampleN\n}\n";
    let example = "package m\nfunc ExampleN() {\n\tprintln(N())\n\t// Output: 0\n}\n";
    check(
        &[("m.go", go), ("m_test.go", example)],
        &[
            ("func N", "var ok = add(\"b\")\nfunc N", "ExampleN TestN"),
            ("Output: 0", "Output: 1", "ExampleN"),
        ],
    );
    let rust = "fn f(b: bool) -> usize { // ran: a b\n    let mut x = Default::default(); // ran: a b\n    if b { // ran: a b\n        x = 1u8; // ran: a\n    }\n    size_of_val(&x) // ran: a b\n}\n";
    check(&[("m.rs", rust)], &[("1u8", "1u16", "a b")]);
    let module = "def a():  # ran: _\n    return 1  # ran: test_a\ndef b():  # ran: _\n    return 2  # ran: test_b\n";
    let tests = "from m import *\ndef test_a():\n    a()\ndef test_b():\n    b()\n";
    check(
        &[("m.py", module), ("test_m.py", tests)],
        &[("def a", "__all__ = ['a']\ndef a", "test_a test_b")],
    );
}
