//! Says which procedure each `routine` directive is about, in terms that the middle end can look up.

use gangway_diagnostic::{Diagnostic, Location};
use gangway_directive::routine::{Note, Routine, unquoted};
use gangway_directive::{Argument, Clause, ClauseKind, Directive, Operand};

use super::read::{Unit, scopes};
use super::statement::UnitKind;

/// A directive, and the unit among whose declarations it stands.
pub struct Placed {
    pub directive: Directive,
    pub place: Location,
    pub unit: Option<usize>,
}

/// `None` if it names no procedure, and stands in none.
pub fn note(id: usize, placed: &Placed, units: &[Unit]) -> Result<Option<Note>, Diagnostic> {
    let around: Vec<&Unit> = placed.unit.iter().flat_map(|&unit| scopes(units, unit)).collect();
    let mut directive = placed.directive.clone();
    if !directive.has(ClauseKind::Routine) {
        let Some(own) = around.first().filter(|unit| unit.is_subprogram()) else {
            let error = Diagnostic::error("this `routine` is in no subroutine or function").underline("routine");
            return if directive.has(ClauseKind::Bind) { Err(error.help("write `routine(name)`")) } else { Ok(None) };
        };
        let arguments = vec![Argument { label: None, operand: Operand::Name(own.name.clone()) }];
        directive.clauses.insert(0, Clause { arguments, ..Clause::bare(ClauseKind::Routine) });
    }
    for clause in directive.clauses.iter_mut().filter(|it| matches!(it.kind, ClauseKind::Routine | ClauseKind::Bind)) {
        if let Operand::Name(name) = &mut clause.arguments[0].operand
            && unquoted(name).is_none()
            && let Some(symbol) = symbol(name, &around, units)
        {
            *name = format!("\"{symbol}\"");
        }
    }
    let names = around.iter().rev().filter(|unit| !unit.header.starts_with("program")).map(|unit| &unit.name);
    let scope = names.flat_map(|name| name.split_whitespace()).map(String::from).collect();
    Ok(Some(Note::Routine(Routine { id, directive, location: placed.place.clone(), scope })))
}

/// The link name of a procedure that the middle end might not find by its own name.
fn symbol(name: &str, around: &[&Unit], units: &[Unit]) -> Option<String> {
    let mut local = units.iter().filter(|unit| unit.is_subprogram() && unit.name == name).peekable();
    if local.peek().is_some() {
        return local.find_map(|unit| unit.label.clone());
    }
    let (module, original) = around.iter().find_map(|unit| unit.names.used.get(name))?;
    let renamed = units.iter().find(|unit| unit.kind != UnitKind::Module && unit.name == *original);
    renamed.and_then(|unit| unit.label.clone()).or(Some(format!("_QM{module}P{original}")))
}
