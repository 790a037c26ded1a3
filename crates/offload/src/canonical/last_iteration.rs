//! Answers the marks that ask whether a loop is in its last iteration, for `lastprivate`.

use gangway_directive::ClauseKind;
use gangway_ir::{Builder, Function, Type};

use super::last_value::is_last;
use crate::base::counted::Counted;
use crate::base::mark::{Marked, team};
use crate::base::primitive::ASK_PREFIX;

/// A loop that could not be counted runs in order, so each iteration may act as if it were the last.
pub fn answer(function: Function) {
    for marked in Marked::all(function) {
        for question in marked.last_questions() {
            let (at, headers) = (Builder::before(question), marked.headers());
            let counted =
                headers.iter().all(|header| header.is_counted()).then(|| headers.into_iter().map(Counted::new));
            let nest = Vec::from_iter(counted.into_iter().flatten().filter(|each| !each.is_guessed()));
            let mut tests = Vec::from_iter(
                nest.iter().filter(|each| each.contains(question.block())).map(|each| is_last(&at, each)),
            );
            if tests.is_empty() && !nest.is_empty() {
                let has_gangs = !marked.directive.has(ClauseKind::InTeam) && !marked.directive.has(ClauseKind::Seq);
                let gang = has_gangs.then(|| at.call_named(&format!("{ASK_PREFIX}gang"), Type::i32(), &[]));
                let own = team::all(function).into_iter().find(|team| team.extent().contains(&question));
                let thread = own
                    .filter(|_| marked.directive.has(ClauseKind::Threads))
                    .and_then(|it| it.headers().pop()?.stepped().pop());
                tests.extend(gang.into_iter().chain(thread).map(|number| at.is_zero(number)));
            }
            question.replace_and_erase(tests.into_iter().fold(Type::int(1).constant(1), |all, each| at.and(all, each)));
        }
    }
}
