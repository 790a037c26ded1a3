//! Turns [Fortran's markers](fortran) into [C's](marker).

use std::collections::{HashMap, HashSet};

use gangway_directive::marker::{self, Type as Class, fortran};
use gangway_directive::{ClauseKind, Directive, Kind, Model};
use gangway_idioms::flang::descriptor::{Category, Descriptor, descriptor_like, descriptor_type, stored_in};
use gangway_idioms::flang::teams::is_body;
use gangway_idioms::flang::types::DerivedType;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, DebugVariable, Dominators, Extents, Function, IntPredicate, Type, Value};

fn number(call: Value, index: usize) -> i64 {
    call.operand(index).as_int().expect("a front end writes this marker operand as a constant")
}

/// A character literal arrives as a copy on the stack.
pub fn literal(mut address: Value) -> String {
    while address.is(LLVMExtractValue) {
        address = address.operand(0).inserted(&[0]).expect("a character value is built in place");
    }
    let source = |user: Value| match user {
        _ if user.is_block_copy() => user.operand(1).as_string(),
        _ if user.is(LLVMStore) && user.operand(0).is(LLVMLoad) => user.operand(0).operand(0).as_string(),
        _ => None,
    };
    address.as_string().or_else(|| address.users().into_iter().find_map(source)).expect("`begin` has its text")
}

pub fn convert(function: Function, is_declared: &impl Fn(Value) -> bool) {
    let calls = |name| function.instructions().into_iter().filter(move |call| call.calls(name)).collect::<Vec<_>>();
    let mut directives: HashMap<i64, Directive> = HashMap::new();
    let mut handles: HashMap<i64, Value> = HashMap::new();
    for call in calls(fortran::BEGIN) {
        let (at, text) = (Builder::before(call), literal(call.operand(3)));
        let directive = gangway_directive::reread(&text).expect("a front end passes on directives that parse");
        let strings = [text, literal(call.operand(4))].map(|text| at.module().string(&text));
        let arguments = [call.operand(0), call.operand(1), strings[0], strings[1], call.operand(2)];
        let begin = at.call_named(marker::BEGIN, Type::pointer(), &arguments);
        let is_scoped = matches!(directive.kind, Kind::Data | Kind::HostData | Kind::Declare);
        if is_scoped && !crate::host::construct::declares_globals(function) {
            let handle = function.local(Type::pointer(), "acc.handle");
            Builder::after(handle).store(Value::null(), handle);
            at.store(begin, handle);
            handles.insert(number(call, 0), handle);
        }
        directives.insert(number(call, 0), directive);
        call.erase();
    }

    for call in calls(fortran::END) {
        let at = Builder::before(call);
        match handles.get(&number(call, 0)) {
            Some(&handle) => {
                at.call_named(marker::LEAVE, Type::void(), &[handle]);
                at.store(Value::null(), handle);
            }
            None => _ = at.call_named(marker::END, Type::void(), &[call.operand(0)]),
        }
        call.erase();
    }
    leave_on_return(&handles, &directives);

    for call in calls(fortran::VALUE).into_iter().chain(calls(fortran::CONDITION)) {
        value(call);
    }
    for call in calls(fortran::EXISTS) {
        let at = Builder::before(call);
        let base = Descriptor::new(&at, call.operand(2)).map_or(call.operand(2), |descriptor| descriptor.base(&at));
        call.replace_and_erase(at.resize(at.compare(IntPredicate::LLVMIntNE, base, Value::null()), call.ty(), false));
    }
    let mut sections: HashMap<(i64, i64), Value> =
        calls(fortran::SECTION).into_iter().map(|call| ((number(call, 0), number(call, 1)), call)).collect();
    let dominators = Dominators::new(function);
    let lines: HashSet<u32> = calls(fortran::VARIABLE).into_iter().filter_map(line).collect();
    for call in calls(fortran::VARIABLE) {
        let (id, operand) = (number(call, 0), number(call, 1));
        let clause = directives.get(&id).and_then(|directive| directive.operands().nth(operand as usize));
        let is_openmp = directives.get(&id).is_some_and(|directive| directive.model == Model::OpenMp);
        variable(
            call,
            sections.remove(&(id, operand)),
            (clause.map(|(it, _)| it.kind), is_openmp),
            &dominators,
            is_declared,
        );
    }
    // To pass an optional allocatable, flang copies its descriptor without asking whether it is there.
    for copy in
        function.instructions().into_iter().filter(|each| each.is_block_copy() && each.operand(1).is_parameter())
    {
        if let Some(source) = line(copy)
            .filter(|line| lines.contains(line))
            .and_then(|_| Descriptor::new(&Builder::before(copy), copy.operand(1)))
        {
            copy.set_operand(1, source.address);
        }
    }
}

/// A polymorphic dummy is passed to a marker in its own descriptor, and nothing else may show that it is one.
pub fn type_polymorphic_dummies(function: Function, variables: &HashMap<Value, (DebugVariable, Value)>) {
    for dummy in function.parameters().into_iter().filter(|&each| descriptor_type(each).is_none()) {
        let is_named = dummy.users().into_iter().any(|user| user.calls(fortran::VARIABLE));
        if let Some(ty) = variables.get(&dummy).and_then(|(variable, _)| variable.ty).filter(|_| is_named) {
            let words = 3 * (1 + ty.dimensions(&Extents::default()).len() as u64) + 2;
            let at = Builder::before(function.entry().first_after_phis());
            at.element(descriptor_like(8 * words), dummy, &[Value::i32(0); 2]);
        }
    }
}

fn line(instruction: Value) -> Option<u32> {
    instruction.location().map(|location| location.frame().line)
}

/// Ends, innermost first, each data region that a `return` can leave open. The runtime ignores a null handle.
fn leave_on_return(handles: &HashMap<i64, Value>, directives: &HashMap<i64, Directive>) {
    let mut open: Vec<(&i64, &Value)> =
        handles.iter().filter(|(id, _)| directives[id].kind != Kind::HostData).collect();
    open.sort_by_key(|(id, _)| -**id);
    for (_, &handle) in open {
        let opens = handle.users().into_iter().find(|user| user.is(LLVMStore) && !user.operand(0).is_null());
        let onward = opens
            .expect("`begin` stores its handle")
            .run_until(|each| each.calls(marker::LEAVE) && each.operand(0) == handle);
        for end in onward.into_iter().filter(|each| each.is(LLVMRet)) {
            Builder::before(end).call_named(marker::LEAVE, Type::void(), &[handle]);
        }
    }
}

fn value(call: Value) {
    let at = Builder::before(call);
    let descriptor = Descriptor::new(&at, call.operand(2)).expect("an expression arrives as a descriptor");
    let (size, class) = descriptor.scalar().map(classified).unwrap_or((4, Class::Signed));
    let (base, ty) = (descriptor.base(&at), Type::int(8 * size as u32));
    // A constant must still be one, for `collapse` and the launch shape.
    let stored = stored_in(base).filter(|_| base.name().is_empty()).map(|store| store.operand(0));
    let constant = base.as_global().filter(|global| global.is_constant()).and_then(|global| global.initializer());
    let value = stored.or(constant).filter(|value| value.ty() == ty).unwrap_or_else(|| at.load(ty, base));
    let value = if class == Class::Bool { at.compare(IntPredicate::LLVMIntNE, value, ty.zero()) } else { value };
    let word = at.resize(value, Type::i64(), class != Class::Bool);
    at.call_named(marker::VALUE, Type::void(), &[call.operand(0), call.operand(1), word]);
    if call.ty().is_void() { call.erase() } else { call.replace_and_erase(at.resize(word, call.ty(), false)) }
}

fn variable(
    call: Value,
    section: Option<Value>,
    (clause, is_openmp): (Option<ClauseKind>, bool),
    dominators: &Dominators,
    is_declared: &impl Fn(Value) -> bool,
) {
    let at = Builder::before(call);
    let (id, operand) = (call.operand(0), call.operand(1));
    let derived = Descriptor::new(&at, call.operand(2)).and_then(|descriptor| descriptor.derived_type());
    let description = derived.map_or(Value::null(), DerivedType::description);
    let emit = |address, size, class: Class| {
        at.call_named(
            marker::VARIABLE,
            Type::void(),
            &[id, operand, address, size, Value::i32(class as u32), description],
        );
    };
    let subscript = |lower, length, stride, indirect: bool| {
        at.call_named(
            marker::SUBSCRIPT,
            Type::void(),
            &[id, operand, lower, length, stride, Value::i32(indirect.into())],
        );
    };
    let (zero, one) = (Value::word(0), Value::word(1));
    let Some(whole) = Descriptor::new(&at, call.operand(2)) else {
        let is_hidden = is_body(call.function()) && !call.operand(2).is_constant();
        assert!(!is_hidden, "a descriptor that is passed to an OpenMP construct is rebuilt there");
        // flang knows that it is absent.
        emit(Value::null(), zero, Class::Other);
        return call.erase();
    };
    // The section's marker is skipped when there is nothing to subscript, so its descriptor comes through memory.
    let part = section.and_then(|section| {
        let (slot, ty) = (call.function().local(Type::pointer(), ""), descriptor_type(section.operand(2))?);
        Builder::after(slot).store(Value::null(), slot);
        Builder::before(section).store(section.operand(2), slot);
        section.erase();
        let address = at.load(Type::pointer(), slot);
        at.store(Value::null(), slot);
        Some(Descriptor::at(&at, address, ty))
    });
    let available = |value: Value| !value.is_instruction() || dominators.precedes(value, call);
    let origin = whole.origin(is_declared).filter(|&(address, _, _)| available(address));
    // A polymorphic dummy comes in its own descriptor.
    let origin = origin.or(call.operand(2).is_parameter().then_some((call.operand(2), whole.ty, false)));
    let base = whole.known_base().filter(|&base| available(base)).unwrap_or_else(|| whole.base(&at));
    // The program's own descriptor says the same as the temporary, and a kernel can tell what it says at launch.
    let (scalar, element) = (whole.scalar().map(classified), whole.element().map(classified));
    let reduced = element.filter(|_| clause == Some(ClauseKind::Reduction));
    let whole = origin.map_or(whole, |(address, ty, _)| Descriptor::at(&at, address, ty));
    let data = part.as_ref().unwrap_or(&whole);
    let (below, bytes) = data.span(&at);

    let names_address = clause == Some(ClauseKind::DevicePtr) || is_openmp && clause == Some(ClauseKind::UseDevice);
    match (origin, scalar) {
        // These clauses take a `c_ptr` for the pointer that it holds.
        (None, Some((size, _))) if names_address && derived.is_some_and(DerivedType::is_c_ptr) => {
            emit(base, Value::word(size), Class::Pointer)
        }
        (None, Some((size, class))) if part.is_none() => emit(base, Value::word(size), class),
        (None, _) if part.is_none() && bytes.is_constant() && reduced.is_none() => emit(base, bytes, Class::Other),
        _ => {
            let class = if origin.is_some_and(|(_, _, movable)| movable) { Class::Pointer } else { Class::Other };
            emit(
                origin.map_or(base, |(address, _, _)| address),
                origin.map_or(zero, |(_, ty, _)| Value::word(ty.size())),
                reduced.map_or(class, |(_, class)| class),
            );
            let offset = part.as_ref().map_or(zero, |part| at.sub(at.bits(part.base(&at)), at.bits(whole.base(&at))));
            if let Some((size, _)) = reduced {
                subscript(at.sub(offset, below), one, one, origin.is_some());
                let count = if scalar.is_some() { one } else { at.div(bytes, Value::word(size.max(1))) };
                subscript(zero, count, Value::word(size), false);
            } else if clause.is_some_and(ClauseKind::privatises) {
                subscript(at.sub(offset, below), bytes, one, origin.is_some());
            } else {
                subscript(offset, one, one, origin.is_some());
                data.dimensions(&at).into_iter().for_each(|(extent, stride)| subscript(zero, extent, stride, false));
                let length = data.element_length(&at);
                subscript(zero, at.intrinsic("umin", &[length, one]), length, false);
            }
        }
    }
    call.erase();
}

fn classified((size, category): (u64, Category)) -> (u64, Class) {
    let class = match category {
        Category::Integer => Class::Signed,
        Category::Unsigned => Class::Unsigned,
        Category::Logical => Class::Bool,
        Category::Real => Class::Real,
        Category::Complex => Class::Complex,
        Category::Other => Class::Other,
    };
    (size, class)
}
