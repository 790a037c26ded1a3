//! Keeps `private` from taking a variable along with the name that `associate` has given it.
//!
//! Both names are one address by the time that copies are made, so what a loop wrote through the variable's own name would be lost.

use gangway_directive::{Argument, Clause, ClauseKind, Directive, Operand};

use super::Reader;
use super::construct::Open;
use crate::fortran::statement::{after, construct_name, group, name, split};

/// A name, and the variable and components of its selector.
pub struct Alias {
    name: String,
    path: Vec<String>,
}

/// Those that the statement with this key makes, if it is an `associate` or a `select`.
pub fn made_by(key: &str) -> Vec<Alias> {
    let list = after(construct_name(key).1, "associate selecttype selectrank").and_then(group);
    let pairs = list.into_iter().flat_map(|(list, _)| split(list, ',')).filter_map(|pair| pair.split_once("=>"));
    let alias = |(name, selector): (&str, &str)| Alias {
        name: name.into(),
        path: path(selector).into_iter().map(String::from).collect(),
    };
    pairs.map(alias).collect()
}

/// The names in the designator that `key` starts with: `a` and `b` for `a(i)%b(2) + 1`.
fn path(key: &str) -> Vec<&str> {
    let (first, mut rest) = name(key);
    while let Some((_, next)) = group(rest) {
        rest = next;
    }
    [first].into_iter().chain(rest.strip_prefix('%').into_iter().flat_map(path)).collect()
}

/// Every designator in a statement, but for those of which only the shape is asked.
fn paths(key: &str) -> impl Iterator<Item = Vec<&str>> {
    let is_start = |&at: &usize| !key[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || "_$%".contains(c));
    let is_read = |&at: &usize| !["size(", "bound(", "shape(", "kind("].iter().any(|word| key[..at].ends_with(word));
    key.match_indices(|c: char| c.is_ascii_alphabetic())
        .map(|(at, _)| at)
        .filter(is_start)
        .filter(is_read)
        .map(|at| path(&key[at..]))
}

/// Whether the designator may reach the data of `aliases[private]`, other than through that name. The innermost alias is last.
fn bypasses<'a>(mut used: Vec<&'a str>, aliases: &[&'a Alias], private: usize) -> bool {
    let mut own = vec![aliases[private].name.as_str()];
    for (index, alias) in aliases.iter().enumerate().rev() {
        if used[0] == alias.name && index == private {
            return false;
        }
        let paths = [Some(&mut used), Some(&mut own).filter(|_| index <= private)];
        for path in paths.into_iter().flatten().filter(|path| path[0] == alias.name) {
            path.splice(..1, alias.path.iter().map(String::as_str));
        }
    }
    used.iter().zip(own).all(|(one, other)| *one == other)
}

impl Reader<'_> {
    /// For each executable statement. A loop that uses both names shares the variable, so it and those around it are parallel only where that is safe.
    pub(super) fn share_aliases(&mut self, key: &str) {
        let aliases = Vec::from_iter(self.frame.open.iter().flat_map(Open::aliases));
        let (mut seen, mut names, mut loops, mut clashes) = (0, Vec::new(), Vec::new(), Vec::new());
        for open in &self.frame.open {
            for alias in open.aliases() {
                names.extend(paths(key).any(|used| bypasses(used, &aliases, seen)).then(|| alias.name.clone()));
                seen += 1;
            }
            loops.extend(open.site().filter(|_| matches!(open, Open::Loop(_))));
            if let Some(site) = open.site().filter(|&site| unlist(&mut self.outline.sites[site].directive, &names)) {
                clashes.push((site, loops.clone()));
            }
        }
        for (site, loops) in clashes {
            if loops.last() == Some(&site) {
                loops.into_iter().for_each(|each| leave_to_analysis(&mut self.outline.sites[each].directive));
            } else {
                let problem = "has a name from `associate` in `private` or `firstprivate`, and uses its variable too";
                self.refuse(site, problem, "declare a variable of its own for the private copy");
            }
        }
    }
}

/// Whether any of the names was private.
fn unlist(directive: &mut Directive, names: &[String]) -> bool {
    let is_named = |it: &Argument| matches!(&it.operand, Operand::Variable(variable) if names.contains(&variable.base));
    let makes_copies = |clause: &Clause| matches!(clause.kind, ClauseKind::Private | ClauseKind::FirstPrivate);
    let lists = directive.clauses.iter_mut().filter(|clause| makes_copies(clause));
    let count: usize = lists.map(|clause| clause.arguments.extract_if(.., |it| is_named(it)).count()).sum();
    directive.clauses.retain(|clause| !makes_copies(clause) || !clause.arguments.is_empty());
    count > 0
}

fn leave_to_analysis(directive: &mut Directive) {
    directive.clauses.retain(|clause| clause.kind != ClauseKind::Independent);
    if !directive.has(ClauseKind::Seq) && !directive.has(ClauseKind::Auto) {
        let (modifiers, arguments) = (Vec::new(), Vec::new());
        let auto = Clause { kind: ClauseKind::Auto, modifiers, operator: None, operator_spelling: None, arguments };
        directive.clauses.insert(0, auto);
    }
}
