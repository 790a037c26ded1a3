//! Checks that no jump enters a construct, and that none leaves one whose end marker it would miss.

use std::collections::HashMap;

use gangway_diagnostic::{Diagnostic, Location};
use gangway_directive::{ClauseKind, Kind, Liberty};

use super::Reader;
use super::construct::Open;
use crate::fortran::statement::{Construct, Jump};

/// A unit's labels and the jumps to them, each with the directives around it.
#[derive(Default)]
pub struct Jumps {
    labels: HashMap<u32, Vec<usize>>,
    gotos: Vec<(Location, u32, Vec<usize>)>,
}

impl Reader<'_> {
    pub(super) fn define_label(&mut self, label: Option<u32>) {
        if let Some(label) = label {
            self.frame.jumps.labels.insert(label, self.constructs());
        }
    }

    pub(super) fn jump(&mut self, jump: Jump) {
        let around = self.constructs();
        let target = |wanted: &str| {
            self.frame.open.iter().rposition(|open| match open {
                Open::Fortran { construct, .. } if wanted.is_empty() => matches!(construct, Construct::Do(_)),
                Open::Fortran { name, .. } => name == wanted,
                _ => false,
            })
        };
        let (word, first_left) = match jump {
            Jump::To(labels) => {
                let gotos = labels.into_iter().map(|label| (self.place.clone(), label, around.clone()));
                return self.frame.jumps.gotos.extend(gotos);
            }
            Jump::Return => ("return", Some(0)),
            Jump::Cycle(name) => ("cycle", target(name)),
            Jump::Exit(name) => ("exit", target(name).map(|at| at - usize::from(self.is_cut_short(at)))),
        };
        let Some(first_left) = first_left else { return };
        let left: Vec<usize> = self.frame.open[first_left..].iter().filter_map(Open::site).collect();
        self.leave(&self.place.clone(), word, &around, &left);
    }

    /// Whether an `exit` from the construct at `at` ends a loop whose directive promises all of its iterations.
    fn is_cut_short(&self, at: usize) -> bool {
        let Some(&Open::Loop(site)) = self.frame.open[..at].last() else { return false };
        !self.outline.sites[site].directive.has(ClauseKind::Seq)
    }

    pub(super) fn resolve_jumps(&mut self) {
        let Jumps { labels, gotos } = std::mem::take(&mut self.frame.jumps);
        for (place, label, from) in gotos {
            let Some(to) = labels.get(&label) else { continue };
            let shared = from.iter().zip(to).take_while(|(from, to)| from == to).count();
            self.leave(&place, "goto", &from, &from[shared..]);
            if let Some(&site) = to.get(shared) {
                self.refuse_jump(&place, "goto", site, "jump into", "move the label before the directive");
            }
        }
    }

    fn leave(&mut self, place: &Location, word: &str, around: &[usize], left: &[usize]) {
        let orphaned = !around.iter().any(|&site| self.kind(site).is_compute());
        for &site in left {
            let directive = &self.outline.sites[site].directive;
            let help = match directive.kind {
                Kind::Data | Kind::HostData if word == "return" => {
                    self.outline.refusals.push(Liberty::JumpOutOfData.refusal(word).at(place.clone()));
                    continue;
                }
                Kind::Declare if word == "return" => continue,
                Kind::Declare => "jump to a label on the `end block`, and go on from there",
                Kind::Data | Kind::HostData => "jump to a label before the `end` directive, and go on from there",
                Kind::Loop if directive.has(ClauseKind::Seq) || orphaned => {
                    if !directive.has(ClauseKind::Private) && !directive.has(ClauseKind::Reduction) {
                        if !directive.has(ClauseKind::Seq) {
                            self.outline.refusals.push(Liberty::JumpOutOfLoop.refusal(word).at(place.clone()));
                        }
                        self.outline.sites[site].silent = true;
                        continue;
                    }
                    "remove the loop's `private` and `reduction` clauses, or let it run to its end"
                }
                _ => "set a flag instead, as with `reduction(.or.:found)`, and test it after the construct",
            };
            return self.refuse_jump(place, word, site, "leave", help);
        }
    }

    fn refuse_jump(&mut self, place: &Location, word: &str, site: usize, verb: &str, help: &str) {
        let name = self.outline.sites[site].directive.name();
        let error = Diagnostic::error(format!("`{word}` can't {verb} the `{name}` construct"));
        self.errors.push(error.at(place.clone()).underline(word).note(self.starts_on(site)).help(help));
    }
}
