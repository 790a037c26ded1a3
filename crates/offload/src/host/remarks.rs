//! What `-Minfo=accel` says of a directive's own clauses.

use gangway_diagnostic::Location;
use gangway_directive::{ClauseKind, Directive, Kind, Model, openmp};

use crate::base::remark::Remark;
use crate::host;

/// What a directive's own data clauses do.
pub(crate) fn of_directive(function: &str, location: &Location, directive: &Directive) -> Option<Remark> {
    let mut text = Vec::new();
    for clause in &directive.clauses {
        let moves =
            matches!(clause.kind, ClauseKind::Copy | ClauseKind::CopyIn | ClauseKind::CopyOut | ClauseKind::Create);
        text.push(match directive.kind {
            Kind::Cache => format!("Leaving {clause} to the hardware's caches"),
            _ if host::action(clause.kind).is_none() => continue,
            _ if directive.model == Model::OpenMp => {
                format!("Generating {} {}", directive.name(), openmp::as_written(clause))
            }
            Kind::EnterData | Kind::ExitData | Kind::Update => format!("Generating {} {clause}", directive.kind.name()),
            _ => format!("Generating {clause}{}", if moves { " [if not already present]" } else { "" }),
        });
    }
    (!text.is_empty()).then(|| Remark { function: function.into(), line: location.line, text })
}
