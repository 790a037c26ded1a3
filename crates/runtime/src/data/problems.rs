//! The wording of errors about present data.

use gangway_abi::Action;

use crate::error::{Code, Error};
use crate::piece::Piece;
use crate::records::without_bounds;
use crate::table::{Mapping, Table};

const MOST_SHOWN: usize = 8;

fn clause(action: Action) -> &'static str {
    match action {
        Action::Copy => "COPY",
        Action::CopyIn => "COPYIN",
        Action::CopyOut => "COPYOUT",
        Action::Create => "CREATE",
        Action::Present | Action::Components | Action::Within => "PRESENT",
        Action::NoCreate => "NO_CREATE",
        Action::Delete => "DELETE",
        Action::Attach => "ATTACH",
        Action::Detach => "DETACH",
        Action::UpdateDevice => "UPDATE DEVICE",
        Action::UpdateSelf => "UPDATE SELF",
        Action::UseDevice => "USE_DEVICE",
    }
}

/// Some or all of a piece is not on the device. Scripts match the first line, which names the variable without its
/// bounds and numbers devices from one.
pub fn absent(table: &Table, device_number: usize, piece: &Piece) -> Error {
    let (name, span) = (piece.name.to_string(), piece.span);
    let variable = without_bounds(&name);
    let is_partial = table.overlapping(span).next().is_some();
    let problem =
        if is_partial && piece.action != Action::Present { "is only partly present" } else { "was not found" };
    let mut error = Error::new(format!(
        "data in {} clause {problem} on device {}: name={variable} host:{:#x}",
        clause(piece.action),
        device_number + 1,
        span.start
    ))
    .code(if is_partial { Code::PartlyPresent } else { Code::NotPresent });
    let show = |error: Error, relation: &str, Mapping { name, host, place, structured, dynamic, .. }: &Mapping| {
        error.note(format!(
            "{relation} {name} ({host}), mapped {place}, with structured count {structured} and dynamic count {dynamic}"
        ))
    };
    if is_partial {
        error = error.note(format!("{name} ({span}) is partly present"));
        let error = table.overlapping(span).take(MOST_SHOWN).fold(error, |error, it| show(error, "it overlaps", it));
        return error.fix("make the first mapping cover all that is used later, or remove it before this one");
    }
    error = error.note(format!("{name} ({span}) is not present"));
    // Another section of the same array, or what a pointer led to before, is the likeliest to have been meant.
    let mut others: Vec<&Mapping> = table.mappings().collect();
    others.sort_by_cached_key(|it| {
        (without_bounds(&it.name.to_string()) != variable, it.host.start.abs_diff(span.start))
    });
    let error = others.into_iter().take(MOST_SHOWN).fold(error, |error, it| show(error, "the device has", it));
    error.fix(format!(
        "put it on the device first, with a data region or `enter data copyin({name})`, on this same device"
    ))
}
