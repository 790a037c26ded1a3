//! Which clauses of a directive hold for one device (OpenACC 3.3, section 2.4).

use crate::table::EXCLUSIVE;
use crate::{Clause, ClauseKind, Directive, Kind, Operand};

impl Directive {
    /// Whether `device_type` starts groups of clauses here, and doesn't pick a device to act on.
    pub fn depends_on_device(&self) -> bool {
        self.has(ClauseKind::DeviceType) && !matches!(self.kind, Kind::Init | Kind::Shutdown | Kind::Set)
    }

    /// For each clause, whether it holds for the device that has these `names`, the most specific first.
    /// A default clause gives way to the device's own of the same name, and to one that it can't stand beside.
    pub fn holds_for(&self, names: &[&str]) -> Vec<bool> {
        let sets = || EXCLUSIVE.iter().filter(|row| self.kind.includes(row.0)).map(|row| row.1);
        self.holds_if(names, |default, own| {
            default == own || sets().any(|it| it.contains(&default) && it.contains(&own))
        })
    }

    pub(crate) fn holds_if(&self, names: &[&str], gives_way: impl Fn(ClauseKind, ClauseKind) -> bool) -> Vec<bool> {
        if !self.depends_on_device() {
            return vec![true; self.clauses.len()];
        }
        let is_heading = |clause: &Clause| clause.kind == ClauseKind::DeviceType;
        let rank = |heading: &Clause| {
            let ranks = heading.arguments.iter().filter_map(|argument| match &argument.operand {
                Operand::Name(name) => names.iter().position(|each| each.eq_ignore_ascii_case(name)),
                _ => Some(names.len()),
            });
            ranks.min()
        };
        let best = self.clauses.iter().filter(|each| is_heading(each)).filter_map(rank).min();
        let mut heading = None;
        // `None` for a default clause, and otherwise whether it is for this device.
        let specific = self.clauses.iter().map(|clause| {
            heading = Some(clause).filter(|each| is_heading(each)).or(heading);
            heading.map(|heading| !is_heading(clause) && best.is_some() && rank(heading) == best)
        });
        let pairs: Vec<(&Clause, Option<bool>)> = self.clauses.iter().zip(specific).collect();
        let is_replaced =
            |kind| pairs.iter().any(|&(other, is_ours)| gives_way(kind, other.kind) && is_ours == Some(true));
        pairs.iter().map(|&(clause, is_ours)| is_ours.unwrap_or_else(|| !is_replaced(clause.kind))).collect()
    }

    /// The directive as that device sees it, and the position here of each of its operands.
    pub fn for_device(&self, names: &[&str]) -> (Directive, Vec<usize>) {
        let (mut directive, mut positions) = (Directive { clauses: Vec::new(), ..*self }, Vec::new());
        let mut first = 0;
        for (clause, holds) in self.clauses.iter().zip(self.holds_for(names)) {
            if holds {
                directive.clauses.push(clause.clone());
                positions.extend(first..first + clause.arguments.len());
            }
            first += clause.arguments.len();
        }
        (directive, positions)
    }
}

#[cfg(test)]
mod tests {
    fn seen(text: &str, names: &[&str]) -> (String, Vec<usize>) {
        let (directive, positions) = crate::parse(text).unwrap().for_device(names);
        (directive.to_string(), positions)
    }

    #[test]
    fn the_most_specific_group_replaces_like_named_defaults() {
        let text = "parallel num_gangs(2) async(7) dtype(*) num_workers(3) dtype(HOST) num_gangs(4) dtype(multicore)";
        assert_eq!(seen(text, &["nvidia"]), ("parallel num_gangs(2) async(7) num_workers(3)".into(), vec![0, 1, 3]));
        assert_eq!(seen(text, &["host"]), ("parallel async(7) num_gangs(4)".into(), vec![1, 5]));
        assert_eq!(seen(text, &["multicore", "host"]), ("parallel num_gangs(2) async(7)".into(), vec![0, 1]));
    }

    #[test]
    fn a_default_gives_way_to_a_clause_that_excludes_it() {
        assert_eq!(seen("loop seq dtype(nvidia) gang", &["nvidia"]).0, "loop gang");
        assert_eq!(seen("loop gang dtype(nvidia) worker", &["nvidia"]).0, "loop gang worker");
        assert_eq!(seen("routine gang dtype(nvidia) worker", &["nvidia"]).0, "routine worker");
    }
}
