//! Fills in the bounds that types don't hold: those of array parameters, which are pointers, and of `this`.

use std::collections::HashMap;
use std::ops::Range;

use gangway_directive::{ClauseKind, Directive, Operand, Subscript, Variable};

use crate::c::Dialect;
use crate::c::unit::Unit;

/// Clauses in which a bare pointer means the pointer, not what it points to.
const OF_POINTERS: [ClauseKind; 5] =
    [ClauseKind::DevicePtr, ClauseKind::UseDevice, ClauseKind::Attach, ClauseKind::Detach, ClauseKind::Cache];

/// The parameters in scope, and the local variables that may hide them.
#[derive(Default)]
pub struct Names<'a> {
    /// For each name, its declarations from the outermost: a parameter's token, or none for a local.
    meanings: HashMap<&'a [u8], Vec<Option<usize>>>,
    declared: Vec<&'a [u8]>,
}

impl<'a> Names<'a> {
    pub fn mark(&self) -> usize {
        self.declared.len()
    }

    /// Ends the scope of everything declared since `mark`.
    pub fn forget(&mut self, mark: usize) {
        for name in self.declared.drain(mark..) {
            self.meanings.get_mut(name).map(Vec::pop);
        }
    }

    fn declare(&mut self, name: &'a [u8], parameter: Option<usize>) {
        self.meanings.entry(name).or_default().push(parameter);
        self.declared.push(name);
    }

    pub fn declare_locals(&mut self, unit: &Unit<'a>, declaration: Range<usize>) {
        unit.declared_names(declaration).into_iter().for_each(|at| self.declare(unit.text(at), None));
    }

    pub fn declare_parameters(&mut self, unit: &Unit<'a>, head: Range<usize>) {
        let is_initialisers = |at| unit.text(at) == b":" && (head.start..at).any(|at| unit.text(at) == b")");
        let lists = unit.level(head.start).take_while(|&at| at < head.end && !is_initialisers(at));
        let lists = lists.filter(|&at| unit.text(at) == b"(").map(|open| unit.inside(open));
        let old_style = (unit.before(head.end) == b";").then(|| head.clone());
        for at in lists.chain(old_style).flat_map(|list| unit.declared_names(list)) {
            self.declare(unit.text(at), Some(at));
        }
    }

    pub fn complete_bounds(&self, unit: &Unit, directive: &mut Directive, is_strict: bool) {
        for clause in &mut directive.clauses {
            for argument in &mut clause.arguments {
                let Operand::Variable(variable) = &mut argument.operand else { continue };
                if unit.dialect == Dialect::Cxx && variable.base == "this" {
                    complete(variable, "1");
                } else if !OF_POINTERS.contains(&clause.kind)
                    && let Some(Some(parameter)) =
                        self.meanings.get(variable.base.as_bytes()).and_then(|all| all.last())
                    && let Some(extent) = unit.parameter_extent(*parameter)
                {
                    // NVIDIA's compilers take the declared extent, which is no element's subscript, for all of them.
                    if let Some(first) = variable.subscripts.first_mut()
                        && matches!(first, Subscript::Index(index) if !is_strict && index.trim() == extent.trim())
                    {
                        *first = Subscript::Range { lower: Some("0".into()), length: None };
                    }
                    complete(variable, &extent);
                }
            }
        }
    }
}

fn complete(variable: &mut Variable, extent: &str) {
    match variable.subscripts.first_mut() {
        None => variable.subscripts.push(Subscript::Range { lower: Some("0".into()), length: Some(extent.into()) }),
        Some(Subscript::Range { lower, length: length @ None }) => {
            *length = Some(lower.as_ref().map_or(extent.into(), |lower| format!("({extent}) - ({lower})")));
        }
        Some(_) => {}
    }
}
