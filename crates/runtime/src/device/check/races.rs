//! The wording of a race within one kernel, with the clause that most likely is missing.

use gangway_abi::check::Access;

use super::finding::{Element, Party, allowable};
use crate::error::Error;
use crate::settings::check::Kind;

/// `thread` is the gang, worker and lane of the earlier access.
#[cold]
pub fn race(element: &Element, later: Party, earlier: Party, [gang, worker, lane]: [u32; 3]) -> Error {
    let headline = format!("a race: a kernel {} {element}, which another iteration {}", later.verb(), earlier.verb());
    let error = element.error(headline);
    let error =
        error.note(format!("gang {gang}, worker {worker}, lane {lane} {} it {}", earlier.verb(), earlier.place()));
    allowable(error.fix(fix(element, later, earlier)), Kind::Race, element)
}

fn fix(element: &Element, later: Party, earlier: Party) -> String {
    let name = element.variable();
    if later.has(Access::ATOMIC) || earlier.has(Access::ATOMIC) {
        return "only one of the two accesses is atomic: make the other so too, or join them in one `atomic capture`"
            .to_owned();
    }
    if later.has(Access::UPDATE) && earlier.has(Access::UPDATE) {
        let operator = match later.author.and_then(|author| author.operator()) {
            Some('<') => "min".to_owned(),
            Some('>') => "max".to_owned(),
            Some('?') => return format!("add reduction(max:{name}) or reduction(min:{name}) to the loop"),
            Some(operator @ ('&' | '|' | '^')) if element.is_fortran() => {
                ["iand", "ior", "ieor"]["&|^".find(operator).unwrap_or(0)].to_owned()
            }
            Some(operator) => operator.to_string(),
            None => return "put `atomic update` before the statement, or make the loop `seq`".to_owned(),
        };
        return match element.is_scalar() {
            true => {
                format!(
                    "add reduction({operator}:{name}) to the loop, or put `atomic update` before the statement; \
                     if the loop also reads the running value, make it `seq`"
                )
            }
            false => format!(
                "put `atomic update` before the statement, or add reduction({operator}:{}) to the loop",
                element.operand()
            ),
        };
    }
    if later.is_write && earlier.is_write || element.is_scalar() || element.owner.is_none() {
        let private =
            format!("if {name} is a temporary, add private({}) to the innermost parallel loop", element.operand());
        return format!("{private}; if any one iteration's value will do, put `atomic write` before the statement");
    }
    let fix = "one iteration depends on another: make the loop `seq`, or write the results to a second array";
    match later.place() == earlier.place() {
        true => fix.to_owned(),
        false => format!("{fix}; if the lines are in two loops, give each a compute construct of its own"),
    }
}
