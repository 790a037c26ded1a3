//! Checks that no jump enters a construct, and that none leaves one whose end marker it would miss.

use gangway_diagnostic::Diagnostic;
use gangway_directive::{ClauseKind, Kind, Liberty};

use super::{Around, Function, Reader, Shape};

impl Reader<'_, '_> {
    /// The constructs between here and the nearest of the `targets`, outermost first.
    fn constructs_within(&self, targets: &[Around]) -> Vec<usize> {
        let around = self.function.as_ref().map_or(&[][..], |function| &function.around);
        let inner = around.rsplit(|around| targets.contains(around)).next().unwrap_or_default();
        inner
            .iter()
            .filter_map(|&around| if let Around::Construct(site) = around { Some(site) } else { None })
            .collect()
    }

    pub(super) fn label(&mut self, at: usize) {
        let name = self.unit.text(at);
        if matches!(name, b"case" | b"default") {
            return self.enter(at, &self.constructs_within(&[Around::Switch]));
        }
        let constructs = self.constructs_within(&[]);
        if let Some(function) = &mut self.function {
            function.labels.entry(name).or_default().push((at, constructs));
        }
    }

    pub(super) fn jump(&mut self, at: usize) {
        let targets: &[Around] = match self.unit.text(at) {
            b"break" => &[Around::Loop, Around::Switch],
            b"continue" => &[Around::Loop],
            _ => &[],
        };
        let constructs = self.constructs_within(targets);
        if let Some([.., Around::Construct(site), Around::Loop]) = self.function.as_ref().map(|it| &it.around[..])
            && let directive = &self.outline.sites[*site].directive
            && self.unit.text(at) == b"break"
            && directive.kind.includes(Kind::Loop)
            && !directive.has(ClauseKind::Seq)
        {
            self.tolerate(at, Liberty::JumpOutOfLoop, "break");
        }
        match &mut self.function {
            Some(function) if self.unit.text(at) == b"goto" => function.gotos.push((at, constructs)),
            _ => self.leave(at, &constructs),
        }
    }

    /// A computed `goto` is taken to leave every construct around it.
    pub(super) fn resolve_gotos(&mut self, function: &Function) {
        for (at, from) in &function.gotos {
            let labels = function.labels.get(self.unit.text(at + 1)).into_iter().flatten();
            let to = labels.min_by_key(|label| label.0.abs_diff(*at)).map_or(&[][..], |label| &label.1);
            let shared = from.iter().zip(to).take_while(|(from, to)| from == to).count();
            self.leave(*at, &from[shared..]);
            self.enter(*at, &to[shared..]);
        }
    }

    fn enter(&mut self, at: usize, constructs: &[usize]) {
        if let Some(&site) = constructs.first() {
            self.refuse_jump(at, site, "jump into", "move the label before the directive");
        }
    }

    fn leave(&mut self, at: usize, constructs: &[usize]) {
        for &site in constructs {
            let (directive, word) = (&self.outline.sites[site].directive, self.unit.tokens[at].spelling());
            let help = match directive.kind {
                Kind::Data | Kind::HostData => {
                    self.tolerate(at, Liberty::JumpOutOfData, &word);
                    continue;
                }
                Kind::Atomic => "move it out of the atomic statement",
                Kind::Loop if directive.has(ClauseKind::Seq) || self.outline.sites[site].orphaned => {
                    if !directive.has(ClauseKind::Private) && !directive.has(ClauseKind::Reduction) {
                        if !directive.has(ClauseKind::Seq) {
                            self.tolerate(at, Liberty::JumpOutOfLoop, &word);
                        }
                        self.outline.sites[site].shape = Shape::PlainLoop;
                        continue;
                    }
                    "remove the loop's `private` and `reduction` clauses, or let it run to its end"
                }
                _ => "set a flag instead, as with `reduction(||:found)`, and test it after the construct",
            };
            return self.refuse_jump(at, site, "leave", help);
        }
    }

    /// Whether no compute construct of this function is around the text being read.
    pub(super) fn is_orphaned(&self) -> bool {
        !self.constructs_within(&[]).iter().any(|&site| self.outline.sites[site].directive.kind.is_compute())
    }

    fn refuse_jump(&mut self, at: usize, site: usize, verb: &str, help: &str) {
        let (word, site) = (self.unit.tokens[at].spelling(), &self.outline.sites[site]);
        let message = format!("`{word}` can't {verb} the `{}` construct", site.directive.name());
        let error = Diagnostic::error(message).underline(word).note(self.starts_on(site)).help(help);
        self.report(at, error);
    }
}
