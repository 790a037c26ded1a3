//! Chooses how each buffer gets to the device, and which pointers are `restrict`.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::program::{Kind, Program, ViewId};
use crate::simulate::Trace;

#[derive(Clone, Copy, PartialEq)]
enum Supply {
    /// A clause on each compute construct.
    Clause,
    /// A `data` construct around the function's body.
    Function,
    /// A `data` construct around the call, which names the whole buffer.
    Caller,
    Nothing,
}

pub struct Data {
    /// The clause for each view, on a compute construct that uses it.
    on_compute: Vec<Option<String>>,
    on_function: Vec<Option<String>>,
    pub from_caller: Vec<usize>,
    pub is_restrict: Vec<bool>,
}

/// `bare_pointers` changes nothing but the clauses of the pointers that would have none.
pub fn choose(program: &Program, trace: &Trace, rng: &mut Rng, bare_pointers: bool) -> Data {
    let restricts = rng.choice([0, 0, 50, 100]).unwrap();
    let mut data = Data {
        on_compute: vec![None; program.views.len()],
        on_function: vec![None; program.views.len()],
        from_caller: Vec::new(),
        is_restrict: trace.views.iter().map(|view| rng.u32(..100) < restricts && !view.is_aliased).collect(),
    };
    let supplies = [Supply::Clause, Supply::Clause, Supply::Function, Supply::Caller, Supply::Nothing, Supply::Nothing];
    let usual = rng.choice(supplies).unwrap();
    for buffer in program.global_buffers() {
        let wish = if rng.u32(..5) == 0 { rng.choice(supplies).unwrap() } else { usual };
        let supply = allowed(program, buffer, wish, bare_pointers);
        if supply == Supply::Caller {
            data.from_caller.push(buffer);
        }
        let is_alone = program.views_of(buffer).count() == 1;
        for (id, view) in program.views_of(buffer) {
            let (is_tight, is_repeated) = (rng.bool(), rng.bool());
            let section = section(program, trace, id, is_tight && is_alone && supply == Supply::Clause);
            let copy =
                format!("{}({section})", if is_alone && !trace.views[id].is_written { "copyin" } else { "copy" });
            let present = format!("present({section})");
            match supply {
                Supply::Clause => data.on_compute[id] = Some(copy),
                Supply::Function => {
                    data.on_function[id] = Some(copy);
                    data.on_compute[id] = is_repeated.then_some(present);
                }
                // Only a clause attaches a member.
                Supply::Caller if view.kind == Kind::Member => data.on_compute[id] = Some(copy),
                Supply::Caller => data.on_compute[id] = is_repeated.then_some(present),
                Supply::Nothing => {}
            }
        }
    }
    data
}

/// The nearest valid thing to `wish`.
fn allowed(program: &Program, buffer: usize, wish: Supply, bare_pointers: bool) -> Supply {
    let views: Vec<_> = program.views_of(buffer).map(|(_, view)| view).collect();
    let is_implicit = matches!(views[..], [view] if view.kind == Kind::Global);
    let is_inferred = bare_pointers && views.iter().all(|view| view.kind == Kind::Pointer && view.has_plain_range);
    // Sections that partly overlap can't each be made present.
    let coincide = views.len() == 1 || views.iter().all(|view| view.offset == views[0].offset && view.row() == 1);
    match wish {
        Supply::Nothing if is_implicit || is_inferred => wish,
        _ if !coincide => Supply::Caller,
        Supply::Nothing => Supply::Clause,
        _ => wish,
    }
}

/// A tight section has only what is touched, so that `check` stops any access beyond it.
fn section(program: &Program, trace: &Trace, id: ViewId, is_tight: bool) -> String {
    let view = &program.views[id];
    let rows = match &trace.views[id].touched {
        _ if view.kind == Kind::Global => return program.path(id),
        Some(touched) if is_tight && view.extents.is_empty() => touched.clone(),
        _ => 0..(trace.lengths[view.buffer] - view.offset) / view.row(),
    };
    format!("{}[{}:{}]", program.path(id), rows.start, rows.end - rows.start)
}

impl Data {
    pub fn compute_clauses(&self, program: &Program, used: &BTreeSet<ViewId>) -> Vec<String> {
        clauses(program, used.iter().filter_map(|&view| Some((view, self.on_compute[view].as_ref()?))))
    }

    pub fn function_clauses(&self, program: &Program) -> Vec<String> {
        clauses(
            program,
            self.on_function.iter().enumerate().filter_map(|(view, clause)| Some((view, clause.as_ref()?))),
        )
    }
}

/// The struct comes first, so that its members are attached.
fn clauses<'a>(program: &Program, named: impl Iterator<Item = (ViewId, &'a String)> + Clone) -> Vec<String> {
    let has_member = named.clone().any(|(view, _)| program.views[view].kind == Kind::Member);
    let holder = if program.struct_is_pointer { "copyin(held[0:1])" } else { "copyin(held)" };
    has_member.then(|| holder.to_owned()).into_iter().chain(named.map(|(_, clause)| clause.clone())).collect()
}
