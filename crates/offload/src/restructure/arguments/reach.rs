//! Tells the runtime what the region reaches through each parameter: which sections, and which pointers.

use std::collections::HashSet;

use gangway_abi as abi;
use gangway_abi::Pass;
use gangway_diagnostic::Problems;
use gangway_directive::Language;
use gangway_facts::machine::Machine;
use gangway_facts::problem::Problem;
use gangway_ir::Opcode::*;
use gangway_ir::{DebugType, Function, Shape, Value};

use super::passing::Use;
use crate::base::parameter::{IS_TRANSIENT, Parameter};
use crate::base::region::{Element, Region, Sharing, Variable};
use crate::base::usage::{self, Subject, Usage};
use crate::base::uses::callees;

type Plan = Vec<(Parameter, Use)>;

/// Adds parameters after those of each variable. `function` still takes the variables' addresses. The host's pointers in
/// `statics` are nothing to a device.
pub fn describe(function: Function, region: &Region, machine: &Machine, statics: &HashSet<String>, plan: Plan) -> Plan {
    let code: HashSet<Function> = callees(function).into_iter().chain([function]).collect();
    let (mut described, mut rest) = (Plan::new(), plan.into_iter().peekable());
    while let Some((mut parameter, used)) = rest.next() {
        // The members of a record have a parameter each, and the notes follow the last.
        let is_last = rest.peek().is_none_or(|(next, _)| next.capture.is_none() || next.capture != parameter.capture);
        let mut notes = Plan::new();
        if is_last && matches!(parameter.pass, Pass::Pointer | Pass::Mapped) {
            let variable = parameter.capture.map(|index| &region.variables[index]);
            let is_member = parameter.flags & abi::Parameter::MEMBER != 0;
            let more = variable.iter().flat_map(|each| &each.sections.more).filter(|_| !is_member);
            notes.extend(more.map(|&index| {
                (Parameter { capture: Some(index), ..Parameter::new("", Pass::Section, None) }, Use::Nothing)
            }));
            if machine.separate_memory && !parameter.global.as_ref().is_some_and(|name| statics.contains(name)) {
                notes.extend(examine(&mut parameter, variable, function, region, &code));
            }
            let asks = |call: &Value| {
                call.function() == function && call.operand(0).as_int().map(|it| it as usize) == parameter.capture
            };
            let questions = function.module().calls_to(IS_TRANSIENT).into_iter().filter(asks);
            notes.extend(questions.map(|call| (Parameter::new("", Pass::Transient, None), Use::Result(call))));
        }
        described.push((parameter, used));
        described.extend(notes);
    }
    described
}

/// The values that are the address of a variable, or of a pointer's target.
fn addresses(variable: &Variable, address: Value) -> Vec<Value> {
    match variable.sharing {
        Sharing::Pointer(_) => address.users().into_iter().filter(|user| user.is(LLVMLoad)).collect(),
        _ => vec![address],
    }
}

fn examine(
    parameter: &mut Parameter,
    variable: Option<&Variable>,
    function: Function,
    region: &Region,
    code: &HashSet<Function>,
) -> Plan {
    let symbol = variable.map_or(&parameter.global, |variable| &variable.global).as_ref();
    let global = symbol.filter(|_| parameter.pass == Pass::Mapped).and_then(|name| function.module().global(name));
    let own =
        variable.zip(parameter.capture).map(|(variable, index)| addresses(variable, function.parameters()[index]));
    let target = |ty: DebugType| match ty.shape() {
        Shape::Pointer(target) if parameter.pass == Pass::Pointer || variable?.descriptor.is_some() => target,
        _ => Some(ty),
    };
    let subject = Subject {
        name: &parameter.name,
        addresses: own.into_iter().flatten().chain(global.map(|global| global.value())).collect(),
        ty: variable.and_then(|variable| variable.ty).and_then(target),
        layout: global.map(|global| global.ty()),
        is_fortran: region.directive.language == Language::Fortran,
    };
    let found = usage::examine(subject, code);
    let is_whole = parameter.flags & abi::Parameter::MEMBER == 0;
    let takes_any =
        is_whole && (parameter.known_to_callees.is_some() || variable.is_none_or(|it| !it.sections.are_named));
    parameter.flags |= found.flags | (u64::from(takes_any) * abi::Parameter::ANY_SECTION);

    // What only a callee names is copied whatever the default.
    let flags = u64::from(region.default_present && variable.is_some()) * abi::Parameter::NO_COPIES;
    let usage = found.usage.map(|usage| Usage { descriptor: variable.and_then(|it| it.descriptor), ..usage });
    let usage = usage
        .map(|usage| (Parameter { usage: Some(usage), flags, ..Parameter::new("", Pass::Usage, None) }, Use::Nothing));
    let bases = found.virtual_bases.into_iter().filter(|(load, _)| is_whole && load.function() == function);
    let base = |(load, slots): (Value, usage::Slots)| {
        (
            Parameter {
                offset: slots.offset as u64,
                in_table: slots.step,
                ..Parameter::new("", Pass::VirtualBase, None)
            },
            Use::Result(load),
        )
    };
    usage.into_iter().chain(bases.map(base)).collect()
}

/// Warns where the clauses name one element of an array that the region walks.
pub fn warn_of_single_elements(function: Function, region: &Region, problems: &mut Problems) {
    for (variable, address) in region.variables.iter().zip(function.parameters()) {
        let Some(element) = variable.sections.element.clone() else { continue };
        let walks = |&(subscript, scale): &(Value, i64)| {
            element.bytes.is_none_or(|bytes| scale.unsigned_abs() >= bytes)
                && subscript.slice(|_| true).iter().any(|each| each.is(LLVMPHI))
        };
        let derive = |pointer: Value| pointer.users().into_iter().filter(|user| user.is(LLVMGetElementPtr)).collect();
        let mut steps = addresses(variable, address).into_iter().flat_map(|start| gangway_ir::reachable(start, derive));
        let is_of_records =
            element.bytes.is_none() && variable.ty.is_some_and(|ty| matches!(ty.innermost().shape(), Shape::Aggregate));
        if !is_of_records
            && steps.any(|step| step.displacement().is_some_and(|(_, subscripts)| subscripts.iter().any(walks)))
        {
            let Element { location, written, section, .. } = element;
            problems.report(&location, Problem::OneElement { name: variable.name.clone(), written, section });
        }
    }
}
