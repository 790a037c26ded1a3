//! Where a call goes to the procedure that another is bound to: on a device, or as OpenMP's `declare variant` says.

use std::collections::HashMap;

use gangway_abi::device_type::NOT_HOST;
use gangway_directive::{ClauseKind, Directive, Kind, Model, Operand, marker, reread};
use gangway_ir::{Builder, Function, Type, Value};

pub const ON_DEVICE: &str = "acc_on_device";

#[derive(Clone, PartialEq, Eq)]
pub struct Context {
    /// `None` if it holds on the host and on devices.
    on_device: Option<bool>,
    /// OpenMP's, outermost first. Only `target` reaches into callees.
    constructs: Vec<String>,
}

impl Context {
    pub fn of(directive: &Directive) -> Context {
        let Some(clause) = directive.clauses.iter().find(|clause| clause.kind == ClauseKind::Context) else {
            return Context { on_device: Some(true), constructs: Vec::new() };
        };
        let names = clause
            .arguments
            .iter()
            .filter_map(|each| if let Operand::Name(name) = &each.operand { Some(name.clone()) } else { None });
        let (places, constructs): (Vec<_>, _) = names.partition(|name| name.ends_with("host"));
        Context { on_device: places.first().map(|place| place == "nohost"), constructs }
    }

    /// Of two that hold, the one with more wins (OpenMP 5.1, section 2.3.3).
    pub fn score(&self) -> (bool, usize, bool) {
        (self.on_device.is_some(), self.constructs.len(), self.constructs.last().is_some_and(|last| last != "target"))
    }

    /// Whether it may hold for a call that has these constructs around it.
    pub fn fits(&self, around: &[&str]) -> bool {
        let mut around = around.iter();
        self.constructs.iter().filter(|leaf| *leaf != "target").all(|wanted| around.any(|leaf| leaf == wanted))
    }

    /// The rest of the test, which every target folds.
    pub fn holds(&self, at: &Builder) -> Value {
        let is = |call: Value, wanted: bool| {
            at.compare(gangway_ir::IntPredicate::LLVMIntEQ, at.is_zero(call), Type::int(1).constant((!wanted).into()))
        };
        let place = self
            .on_device
            .map(|wanted| is(at.call_named(ON_DEVICE, Type::i32(), &[Value::i32(NOT_HOST as u32)]), wanted));
        let needs_region = self.constructs.iter().any(|leaf| leaf == "target");
        let region = needs_region.then(|| is(at.call_named(marker::IN_REGION, Type::i32(), &[]), true));
        place.into_iter().chain(region).reduce(|all, each| at.and(all, each)).unwrap_or(Type::int(1).constant(1))
    }
}

/// For each call in a function: the leaves of the OpenMP constructs of ours that are around it, outermost first.
pub fn constructs_around(function: Function) -> HashMap<Value, Vec<&'static str>> {
    let (is_any, mut around) =
        (|call: Value, names: [&str; 2]| names.iter().any(|name| call.calls(name)), HashMap::<_, Vec<_>>::new());
    for begin in
        function.instructions().into_iter().filter(|&each| is_any(each, [marker::BEGIN, marker::fortran::BEGIN]))
    {
        let directive = begin.arguments().into_iter().find_map(|text| reread(&text.as_string()?).ok());
        let Some(directive) = directive.filter(|it| it.model == Model::OpenMp && it.kind.is_construct()) else {
            continue;
        };
        let (has, is_loop) = (|kind| directive.has(kind), directive.kind.includes(Kind::Loop));
        let has_teams = has(ClauseKind::Teams) || directive.kind == Kind::ParallelLoop && !has(ClauseKind::InTeam);
        let leaves = [
            ("teams", has_teams),
            ("parallel", has(ClauseKind::Threads)),
            ("for", is_loop && has(ClauseKind::Threads)),
        ];
        let is_end =
            |each: Value| is_any(each, [marker::END, marker::fortran::END]) && each.operand(0) == begin.operand(0);
        for call in begin.run_until(is_end).into_iter().filter(|each| each.is_call()) {
            around.entry(call).or_default().extend(leaves.iter().filter(|leaf| leaf.1).map(|leaf| leaf.0));
        }
    }
    around
}
