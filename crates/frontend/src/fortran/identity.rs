//! Gives `compiler_version()` and `compiler_options()` Gangway's answers. flang's would describe one of the stages.
//!
//! Programs print them, and some look there for `nvfortran` and its flags before they choose their code for the GPU.

use super::mend::runs;
use super::names::Names;
use super::source::{Body, Source};
use super::text::ends_in_literal;

impl Source {
    /// Puts `version` and `options` in the place of the calls, and says whether there was any.
    pub fn identify(&mut self, version: &str, options: &str) -> bool {
        let mut is_changed = false;
        for (function, answer) in [("compiler_version", version), ("compiler_options", options)] {
            let literal = format!("('{}')", answer.replace('\'', "''").replace(['\n', '\r', '\\'], " "));
            for call in self.names_of(function).iter().map(|name| format!("{name}()")) {
                for item in &mut self.items {
                    if let Body::Statement(statement) = &mut item.body
                        && statement.key.contains(&call)
                    {
                        is_changed |= replace(&mut statement.text, &call, &literal);
                    }
                }
            }
        }
        is_changed
    }

    /// What the file calls this function of `iso_fortran_env`. It has no name for it if it may mean a function of its own.
    fn names_of(&self, function: &str) -> Vec<String> {
        let keys = Vec::from_iter(self.items.iter().filter_map(|item| match &item.body {
            Body::Statement(statement) => Some(statement.key.as_str()),
            _ => None,
        }));
        let mut names = Vec::new();
        for key in keys.iter().filter(|key| key.starts_with("use") && key.contains("iso_fortran_env")) {
            let mut listed = Names::default();
            listed.declare(key);
            let local = listed.used.into_iter().find(|(_, (_, original))| original == function).map(|it| it.0);
            names.extend(local.or_else(|| (!key.contains(",only:")).then(|| function.into())));
        }
        names.retain(|name| !keys.iter().any(|key| key.contains(&format!("function{name}("))));
        names
    }
}

/// Replaces each `call` that is outside the literals, and is not the end of a longer name or a component.
fn replace(text: &mut Vec<u8>, call: &str, literal: &str) -> bool {
    let is_own = |run: &Vec<usize>| {
        let before = &text[..run[0]];
        !ends_in_literal(before) && before.trim_ascii_end().last().is_some_and(|byte| b"(,=/*[.)'\"".contains(byte))
    };
    let calls = Vec::from_iter(runs(text, call.as_bytes()).into_iter().filter(is_own));
    for run in calls.iter().rev() {
        text.splice(run[0]..=run[run.len() - 1], literal.bytes());
    }
    !calls.is_empty()
}
