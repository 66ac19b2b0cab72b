//! Random UVL models, with their products found by trying every set of features.

use std::fmt::Write;

use fastrand::Rng;
use suitecut::features::FeatureModel;
use suitecut::formats::read_model;

/// Sets of features are bit masks, and feature `i` is named `Fi`.
pub type Predicate = Box<dyn Fn(u32) -> bool>;

pub fn formula(rng: &mut Rng, features: usize, depth: u32) -> (String, Predicate) {
    if depth == 0 || rng.u8(..5) == 0 {
        let (feature, negated) = (rng.usize(..features), rng.bool());
        return (
            format!("{}F{feature}", if negated { "!" } else { "" }),
            Box::new(move |set| has(set, feature) != negated),
        );
    }
    let ((left, a), (right, b)) =
        (formula(rng, features, depth - 1), formula(rng, features, depth - 1));
    let (operator, negated) = (rng.usize(..4), rng.u8(..4) == 0);
    let text = format!(
        "{}({left} {} {right})",
        if negated { "!" } else { "" },
        ["&", "|", "=>", "<=>"][operator]
    );
    (
        text,
        Box::new(move |set| {
            [a(set) & b(set), a(set) | b(set), !a(set) | b(set), a(set) == b(set)][operator]
                != negated
        }),
    )
}

pub fn has(set: u32, feature: usize) -> bool {
    set >> feature & 1 == 1
}

pub struct RandomModel {
    pub features: usize,
    pub text: String,
    pub tree: Vec<Predicate>,
    /// Each with its line.
    pub constraints: Vec<(u64, Predicate)>,
    /// Each child that is not mandatory, with its parent.
    pub optional: Vec<(usize, usize)>,
}

impl RandomModel {
    /// With `padding` more optional features under the root, which no rule mentions.
    pub fn new(rng: &mut Rng, padding: usize) -> Self {
        let (text, tree): (_, Vec<Predicate>) =
            ("features\n F0\n".to_owned(), vec![Box::new(|set| has(set, 0))]);
        let mut this =
            Self { features: 1, text, tree, constraints: Vec::new(), optional: Vec::new() };
        while this.features < 7 {
            this.add_group(rng, 0, 2);
        }
        if padding > 0 {
            this.text.push_str("  optional\n");
            (0..padding).for_each(|number| writeln!(this.text, "   Pad{number}").unwrap());
        }
        this.text.push_str("constraints\n");
        for _ in 0..rng.usize(..4) {
            let depth = rng.u32(1..6);
            let (text, holds) = formula(rng, this.features, depth);
            writeln!(this.text, " {text}").unwrap();
            this.constraints.push((this.text.lines().count() as u64, holds));
        }
        this
    }

    fn add_group(&mut self, rng: &mut Rng, parent: usize, indent: usize) {
        let (size, least) = (rng.u32(1..6), rng.u32(..3));
        let most = least + rng.u32(..3);
        let between = format!("[{least}..{most}]");
        let kinds = [
            ("mandatory", size, 9),
            ("optional", 0, 9),
            ("or", 1, 9),
            ("alternative", 1, 1),
            (&between, least, most),
        ];
        let (kind, least, most) = rng.choice(kinds).unwrap();
        let size = size.min(11 - self.features as u32);
        writeln!(self.text, "{:indent$}{kind}", "").unwrap();
        let (mut children, mut count) = (0u32, 0);
        while count < size && self.features < 11 {
            let child = self.features;
            (self.features, children, count) = (child + 1, children | 1 << child, count + 1);
            writeln!(self.text, "{:indent$} F{child}", "").unwrap();
            self.optional.extend((kind != "mandatory").then_some((child, parent)));
            if self.features < 9 && rng.u8(..4) == 0 {
                self.add_group(rng, child, indent + 2);
            }
        }
        let range = if kind == "mandatory" { count..=count } else { least..=most };
        let holds = move |set: u32| {
            if has(set, parent) {
                range.contains(&(set & children).count_ones())
            } else {
                set & children == 0
            }
        };
        self.tree.push(Box::new(holds));
    }

    /// The products under the constraints whose lines are `counted`.
    pub fn products_under(&self, counted: impl Fn(u64) -> bool) -> Vec<u32> {
        let constraints =
            self.constraints.iter().filter(|(line, _)| counted(*line)).map(|(_, holds)| holds);
        let rules: Vec<&Predicate> = self.tree.iter().chain(constraints).collect();
        (0..1 << self.features).filter(|&set| rules.iter().all(|holds| holds(set))).collect()
    }

    pub fn products(&self) -> Vec<u32> {
        self.products_under(|_| true)
    }

    pub fn read(&self) -> FeatureModel {
        read_text(self.text.as_bytes())
    }
}

pub fn read_text(text: &[u8]) -> FeatureModel {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    read_model(file.path(), &mut Vec::new()).unwrap()
}
