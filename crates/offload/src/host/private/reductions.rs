//! Reads the variables of `reduction` clauses, and marks them.

use gangway_diagnostic::{Diagnostic, Problems};
use gangway_directive::marker::Type as Class;
use gangway_directive::{Language, Model, Operator};
use gangway_facts::problem::Problem;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, DebugType, Encoding, Shape, Type, Value};

use super::super::capture::Scope;
use super::super::construct::{Construct, Named};
use super::super::place::Place;
use super::storage;
use crate::base::mark::{Marked, Reduction};
use crate::base::reduction::{Elements, Reducer, Run};

pub struct Reduced<'a> {
    pub named: Named<'a>,
    form: Form,
}

enum Form {
    Scalar(Reducer),
    /// `bytes` of elements, which start `skipped` bytes into the array or the pointer's target.
    Elements {
        elements: Elements,
        skipped: Value,
        bytes: Value,
        alignment: u32,
    },
}

pub fn read<'a>(construct: &'a Construct, scope: &Scope, problems: &mut Problems) -> Vec<Reduced<'a>> {
    let mut found: Vec<Reduced> = Vec::new();
    for named in construct.variables() {
        let Some(operator) = named.clause.operator else { continue };
        let name = &named.variable.base;
        let refuse = |text: String| Diagnostic::error(text).underline(name);
        // Only OpenACC reduces a derived type component by component.
        let is_declared = operator == Operator::Declared
            || construct.directive.model == Model::OpenMp && named.derived_type().is_some();
        let built_in = || (!is_declared).then(|| form(&named, operator, scope))?;
        let problem = if found.iter().any(|earlier| earlier.named.variable.base == *name) {
            refuse(format!("two parts of `{name}` can't be reduced by one directive"))
                .help("name one section that covers both, or reduce into scalars")
        } else if named.subscripts.iter().skip(1).any(|subscript| subscript.indirect)
            || construct.directive.language == Language::C && named.place().root.is(LLVMGetElementPtr)
        {
            refuse(format!("`{}` is reached through an element of another array", named.variable))
                .help("reduce into a scalar, or through a pointer of its own")
        } else if let Some(form) = declared_form(&named, construct, scope).or_else(built_in) {
            found.push(Reduced { named, form });
            continue;
        } else if is_declared {
            refuse(format!(
                "no `declare reduction` that can be seen here is for the type of `{name}`, or it is no plain data"
            ))
            .help("declare one for a type that has no allocatable component and no destructor")
        } else {
            Problem::BadReduction { operator: operator.spelling(construct.directive.language), name: name.clone() }
                .into()
        };
        problems.report(&construct.location, problem);
    }
    found
}

/// With the program's own combiner.
fn declared_form(named: &Named, construct: &Construct, scope: &Scope) -> Option<Form> {
    let (function, size) = scope.combiners.find(named, construct, element_type(named, scope))?;
    let (at, reducer) = (named.at(), Reducer::declared(function, size));
    let bytes = named.bytes(&at);
    if !named.is_indirect() && named.subscripts.is_empty() && bytes == Value::word(size) {
        return Some(Form::Scalar(reducer));
    }
    let elements = Elements { stride: size, runs: vec![Run { offset: 0, count: 1, reducer }] };
    Some(Form::Elements { elements, skipped: named.first_byte(&at), bytes, alignment: storage::alignment(None) })
}

fn form(named: &Named, operator: Operator, scope: &Scope) -> Option<Form> {
    if named.subscripts.is_empty() && named.class() != Class::Other {
        return Reducer::new(operator, named.class(), named.known_size()?).map(Form::Scalar);
    }
    let elements = match named.subscripts.last() {
        // Only Fortran gives a section the class of its elements.
        Some(last) if !matches!(named.class(), Class::Other | Class::Pointer) => {
            let stride = last.stride.as_int()? as u64;
            Elements { stride, runs: vec![Run::new(operator, 0, 1, named.class(), stride)?] }
        }
        _ => elements(element_type(named, scope)?, operator)?,
    };
    let at = named.at();
    let bytes = named.bytes(&at);
    let alignment = storage::alignment(element_type(named, scope));
    Some(Form::Elements { elements, skipped: named.first_byte(&at), bytes, alignment })
}

fn element_type(named: &Named, scope: &Scope) -> Option<DebugType> {
    let declared = |address: Value| scope.variable_at(address)?.ty;
    let ty = named.witnessed_type(declared).or_else(|| declared(named.address()))?;
    // An allocatable scalar is described as a pointer.
    Some(match (ty.shape(), named.variable.language) {
        (Shape::Pointer(target), Language::Fortran) => target?.innermost(),
        _ => ty.innermost(),
    })
}

fn elements(ty: DebugType, operator: Operator) -> Option<Elements> {
    let runs = ty.numbers()?.into_iter().map(|numbers| {
        // A GPU can't reach the members of a packed record whole.
        let unit = if numbers.encoding == Encoding::Complex { numbers.size / 2 } else { numbers.size };
        (numbers.offset.is_multiple_of(unit) && ty.size().is_multiple_of(unit)).then_some(())?;
        let class = match numbers.encoding {
            Encoding::Boolean => Class::Bool,
            Encoding::Signed => Class::Signed,
            Encoding::Unsigned => Class::Unsigned,
            Encoding::Real => Class::Real,
            Encoding::Complex => Class::Complex,
        };
        Run::new(operator, numbers.offset, numbers.count, class, numbers.size)
    });
    let runs = runs.collect::<Option<Vec<Run>>>().filter(|runs| !runs.is_empty())?;
    Some(Elements { stride: ty.size(), runs })
}

impl Reduced<'_> {
    pub fn as_scalar(&self) -> Option<Reducer> {
        if let Form::Scalar(reducer) = self.form { Some(reducer) } else { None }
    }

    /// Returns the mark, which has no target yet, and what the construct is to use in place of the variable.
    pub fn mark(&self, marked: &Marked, at: &Builder) -> (Reduction, Value) {
        let name = &self.named.variable.base;
        match &self.form {
            Form::Scalar(reducer) => {
                let reduction = marked.add_reduction(at, *reducer, name, Value::null(), false);
                (reduction, reduction.copy())
            }
            Form::Elements { elements, skipped, bytes, alignment } => {
                let reduction = marked.add_array_reduction(at, elements, *bytes, name, Value::null(), false);
                (reduction, storage::stand_in(&self.named, at, reduction.copy().aligned(*alignment), *skipped))
            }
        }
    }

    /// `base` is the variable as the code around the construct sees it.
    pub fn aim(&self, reduction: Reduction, base: Option<&Place>) {
        let at = Builder::before(reduction.0);
        let address = base.map_or(self.named.address(), |place| place.address(&at));
        reduction.set_target(match self.form {
            Form::Scalar(_) => address,
            Form::Elements { skipped, .. } if self.named.is_indirect() => {
                at.offset(at.load(Type::pointer(), address), skipped)
            }
            Form::Elements { skipped, .. } => at.offset(address, skipped),
        });
    }
}
