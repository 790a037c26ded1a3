//! Gives each function between `begin declare variant` and its end a name of its own, and binds its base to that.

use gangway_directive::openmp::directive;
use gangway_directive::{Clause, ClauseKind, Kind, Language, Operand};

use super::steps::Writer;
use super::tree::Tree;
use super::{Edits, written};

/// `index` is that of the pragma which begins the run.
pub fn rename(tree: &Tree, index: usize, context: &Clause) -> Edits {
    let (unit, first) = (&tree.unit, tree.next_token(index));
    let mut depth = 0;
    let edges = tree.pragmas[index..].iter().filter_map(|pragma| {
        let name = written(pragma).filter(|it| it.name.ends_with(&["declare", "variant"]) && it.name.len() == 3)?.name;
        depth += if name[0] == "begin" { 1 } else { -1 };
        Some((pragma.start, depth))
    });
    let edges = Vec::from_iter(edges);
    let depth_at = |byte: usize| edges.iter().take_while(|edge| edge.0 < byte).last().map_or(0, |edge| edge.1);
    let (mut edits, mut start) = (Edits::new(), first);
    for at in unit.level(first).take_while(|&at| edges.iter().all(|edge| edge.1 > 0 || unit.tokens[at].start < edge.0))
    {
        let head = unit.function_head(start, false).filter(|_| unit.text(at) == b"{");
        if let Some((_, open)) =
            head.filter(|&(_, open)| unit.is_word(open - 1) && depth_at(unit.tokens[at].start) == 1)
        {
            let (name, first) = (&unit.tokens[open - 1], &unit.tokens[start]);
            let own = format!("{}__variant_{index}", name.spelling());
            let named = |kind, name: String| Clause::of(kind, [Operand::Name(name)]);
            let clauses = vec![
                named(ClauseKind::Routine, name.spelling()),
                named(ClauseKind::Bind, own.clone()),
                context.clone(),
            ];
            let mut writer = Writer::new(first.place, unit.dialect);
            writer.ours(&directive(Kind::Routine, clauses, Language::C));
            edits.push((first.start..first.start, [writer.text, first.place.marker()].concat()));
            edits.push((name.start..name.end, own.into()));
        }
        if head.is_some() || unit.text(at) == b";" {
            start = unit.after(at);
        }
    }
    edits
}
