//! The reports of `model analyze`, `model check` and `model count`.

use std::io::{self, Write};

use indexmap::IndexMap;
use num_bigint::BigUint;
use serde::Serialize;

use super::{Report, printable, write_json};
use crate::error::{Place, counted};
use crate::features::{Analysis, Cause, Choice, FeatureId, FeatureModel, RuleId};

#[derive(Serialize)]
struct JsonRule {
    file: Option<String>,
    line: Option<u64>,
    rule: String,
}

fn json_rules(model: &FeatureModel, rules: &[RuleId]) -> Vec<JsonRule> {
    let json = |&rule: &RuleId| {
        let Place { file, line } = model.place(rule);
        JsonRule {
            file: file.map(|file| file.display().to_string()),
            line,
            rule: model.describe(rule),
        }
    };
    rules.iter().map(json).collect()
}

fn write_rules(out: &mut dyn Write, model: &FeatureModel, rules: &[RuleId]) -> io::Result<()> {
    rules.iter().try_for_each(|&rule| {
        let place = Some(model.place(rule)).filter(|place| place.file.is_some());
        let place = place.map_or("--where".to_owned(), |place| place.to_string());
        writeln!(out, "  {place}: {}", printable(&model.describe(rule)))
    })
}

/// What a model implies about its features.
pub struct AnalysisReport<'a> {
    /// The model.
    pub model: &'a FeatureModel,
    /// `None` if it has no product.
    pub analysis: Option<&'a Analysis>,
    /// Why dead features are so or, for `None`, why there is no product.
    pub causes: &'a [(Option<FeatureId>, Vec<RuleId>)],
}

impl AnalysisReport<'_> {
    /// The core, dead and false-optional features.
    fn lists(&self) -> [Vec<&str>; 3] {
        let names = |features: &Vec<FeatureId>| {
            features.iter().map(|&feature| self.model.name(feature)).collect()
        };
        self.analysis
            .map(|found| [&found.core, &found.dead, &found.false_optional].map(names))
            .unwrap_or_default()
    }
}

impl Report for AnalysisReport<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let verdict = if self.analysis.is_some() { "satisfiable" } else { "void" };
        writeln!(out, "{verdict}: {}", counted(self.model.features().len(), "feature"))?;
        for (title, names) in ["core", "dead", "false optional"]
            .into_iter()
            .zip(self.lists())
            .filter(|_| self.analysis.is_some())
        {
            writeln!(
                out,
                "{title} ({}){} {}",
                names.len(),
                if names.is_empty() { "" } else { ":" },
                printable(&names.join(", "))
            )?;
        }
        for (feature, rules) in self.causes {
            let subject = feature.map_or("there is no product".to_owned(), |feature| {
                format!("{} is dead", self.model.name(feature))
            });
            writeln!(out, "\n{}, because of:", printable(&subject))?;
            write_rules(out, self.model, rules)?;
        }
        Ok(())
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Json<'a> {
            features: usize,
            satisfiable: bool,
            core: Vec<&'a str>,
            dead: Vec<&'a str>,
            false_optional: Vec<&'a str>,
            void_because: Option<Vec<JsonRule>>,
            dead_because: IndexMap<&'a str, Vec<JsonRule>>,
        }
        let ([core, dead, false_optional], model) = (self.lists(), self.model);
        let causes =
            || self.causes.iter().map(|(feature, rules)| (*feature, json_rules(model, rules)));
        let void_because = causes().find_map(|(feature, rules)| feature.is_none().then_some(rules));
        let dead_because =
            causes().filter_map(|(feature, rules)| Some((model.name(feature?), rules))).collect();
        let (features, satisfiable) = (model.features().len(), self.analysis.is_some());
        write_json(
            out,
            &Json { features, satisfiable, core, dead, false_optional, void_because, dead_because },
        )
    }
}

/// Whether configurations are valid.
pub struct CheckReport<'a> {
    /// The model.
    pub model: &'a FeatureModel,
    /// Each configuration's name, with what it forces or why it is invalid.
    pub results: &'a [(String, Result<Vec<Choice>, Cause>)],
}

impl CheckReport<'_> {
    /// Whether all are valid.
    pub fn is_valid(&self) -> bool {
        self.results.iter().all(|(_, result)| result.is_ok())
    }

    fn named(&self, choices: &[Choice]) -> IndexMap<&str, bool> {
        choices.iter().map(|choice| (self.model.name(choice.feature), choice.selected)).collect()
    }
}

impl Report for CheckReport<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let list = |choices: &[Choice]| {
            let literals = self
                .named(choices)
                .into_iter()
                .map(|(name, selected)| format!("{}{name}", if selected { "" } else { "!" }));
            printable(&literals.collect::<Vec<_>>().join(", ")).into_owned()
        };
        for (name, result) in self.results {
            let name = printable(name);
            match result {
                Ok(forced) if forced.is_empty() => writeln!(out, "{name}: valid")?,
                Ok(forced) => writeln!(out, "{name}: valid, and forces {}", list(forced))?,
                Err(cause) if cause.choices.is_empty() => {
                    writeln!(out, "{name}: invalid, as there is no product, because of:")?
                }
                Err(cause) => writeln!(
                    out,
                    "{name}: invalid, as no product has {}, because of:",
                    list(&cause.choices)
                )?,
            }
            result
                .as_ref()
                .err()
                .map_or(Ok(()), |cause| write_rules(out, self.model, &cause.rules))?;
        }
        Ok(())
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Entry<'a> {
            name: &'a str,
            valid: bool,
            forced: IndexMap<&'a str, bool>,
            conflicting: IndexMap<&'a str, bool>,
            because: Vec<JsonRule>,
        }
        #[derive(Serialize)]
        struct Json<'a> {
            valid: bool,
            configurations: Vec<Entry<'a>>,
        }
        let no_cause = Cause::default();
        let entries = self.results.iter().map(|(name, result)| {
            let cause = result.as_ref().err().unwrap_or(&no_cause);
            let forced = self.named(result.as_deref().unwrap_or_default());
            Entry {
                name,
                valid: result.is_ok(),
                forced,
                conflicting: self.named(&cause.choices),
                because: json_rules(self.model, &cause.rules),
            }
        });
        write_json(out, &Json { valid: self.is_valid(), configurations: entries.collect() })
    }
}

/// The number of products, or `None` if the time ran out.
pub struct CountReport(pub Option<BigUint>);

impl Report for CountReport {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.0.as_ref().map_or("unknown".to_owned(), BigUint::to_string))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write_json(out, &serde_json::json!({ "products": self.0.as_ref().map(BigUint::to_string) }))
    }
}
