//! Makes the statement under an `atomic` directive indivisible (OpenACC 3.3, section 2.12).
//!
//! The statement is compiled as usual. Its variable `x` is the one that it both loads and stores. Whatever depends on
//! the load moves down to the store, and there the two become one operation: an `atomicrmw` if one fits, else a
//! compare-and-swap loop around the arithmetic. So every spelling, in any language, takes the same route.

mod update;
mod wide;

use gangway_diagnostic::Problems;
use gangway_directive::{ClauseKind, Language};
use gangway_facts::problem::Problem;
use gangway_idioms::clang::complex::{self, same_value};
use gangway_idioms::lines::location_of;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Type, Value, reachable};

use self::update::Update;
pub use self::wide::{allow_inlining, is_atomic_step, is_too_wide, supply};
use super::construct::Construct;

pub fn lower(construct: &Construct, problems: &mut Problems) {
    let forms = [ClauseKind::Read, ClauseKind::Write, ClauseKind::Capture];
    let form = forms.into_iter().find(|&form| construct.directive.has(form)).unwrap_or(ClauseKind::Update);
    complex::join_halves(&statement(construct));
    complex::straighten_products(&statement(construct));
    let statement = statement(construct);
    let place = statement.iter().rfind(|each| each.is(LLVMStore)).and_then(|&store| location_of(store));
    // flang leaves only the result of `x = x .and. .false.`, or of any operation that doesn't depend on `x`.
    let stores: Vec<&Value> = statement.iter().filter(|each| each.is(LLVMStore)).collect();
    let is_folded = matches!(stores[..], [only] if matches!(only.operand(0).as_int(), Some(-1..=1)));
    let is_write = form == ClauseKind::Update && construct.directive.language == Language::Fortran && is_folded;
    let form = if is_write { ClauseKind::Write } else { form };
    let problem = match rewrite(&statement, form, construct.value(ClauseKind::If)) {
        Ok(()) => return,
        Err(Refusal::Form) => Problem::BadAtomic { form: form.name(), language: construct.directive.language },
        Err(Refusal::Type) => Problem::AtomicType,
    };
    problems.report(place.as_ref().unwrap_or(&construct.location), problem);
}

enum Refusal {
    Form,
    Type,
}

fn statement(construct: &Construct) -> Vec<Value> {
    reachable(construct.begin, |at| match at {
        _ if construct.ends.contains(&at) => Vec::new(),
        _ if at.is(LLVMInvoke) => Vec::from_iter(at.block().successors()[0].first()),
        _ => at.followers(),
    })
}

/// Under a false `condition` an update is a plain one (OpenACC 3.4). A read or write costs no more for being atomic.
fn rewrite(statement: &[Value], form: ClauseKind, condition: Option<Value>) -> Result<(), Refusal> {
    let stores: Vec<Value> = statement.iter().copied().filter(|each| each.is(LLVMStore)).collect();
    // A record or a string is assigned by a copy, and any store before that only fills a temporary.
    if statement.iter().rfind(|each| each.is(LLVMStore) || each.is_block_write()).is_some_and(|it| it.is_block_write())
    {
        return Err(Refusal::Type);
    }
    let loads_of = |store: Value| -> Vec<Value> {
        let same = |load: &Value| load.ty() == store.operand(0).ty() && same_value(load.operand(0), store.operand(1));
        statement.iter().copied().filter(|each| each.is(LLVMLoad)).filter(same).collect()
    };
    let update = |store: Value| {
        check_type(store.operand(0).ty())?;
        let update = Update::read(statement, store, &loads_of(store)).ok_or(Refusal::Form)?;
        update.rewrite(condition, form == ClauseKind::Capture);
        Ok(())
    };
    match form {
        ClauseKind::Read => {
            let value = stores.last().ok_or(Refusal::Form)?.operand(0);
            let computed = value.slice(|value| value.is_pure() || value.is(LLVMLoad));
            let load = computed.into_iter().rev().find(|value| value.is(LLVMLoad)).ok_or(Refusal::Form)?;
            check_type(load.ty())?;
            if is_native(load.ty()) {
                load.make_atomic();
            } else {
                let at = Builder::before(load);
                load.replace_and_erase(wide::value(&at, wide::read(&at, load.operand(0), load.ty()), load.ty()));
            }
            Ok(())
        }
        // Writing a bit-field reads its neighbours.
        ClauseKind::Write => update(*stores.last().ok_or(Refusal::Form)?),
        _ => {
            // Under `capture`, `x` is the variable whose value goes to another, and not a cursor into the results.
            let is_captured = |store: Value| {
                let values = [loads_of(store), vec![store.operand(0)]].concat();
                let reaches = |other: &Value| {
                    other
                        .operand(0)
                        .slice(Value::is_pure)
                        .into_iter()
                        .flat_map(Value::operands)
                        .chain([other.operand(0)])
                        .any(|each| values.contains(&each) && !each.is_constant())
                };
                form != ClauseKind::Capture || stores.iter().filter(|&&other| other != store).any(reaches)
            };
            let store = stores.iter().copied().rfind(|&store| !loads_of(store).is_empty() && is_captured(store));
            update(store.ok_or(Refusal::Form)?)
        }
    }
}

/// Whether every target has instructions for it.
fn is_native(ty: Type) -> bool {
    ty.is_scalar() && ty.size() <= 8 && u64::from(ty.bits()) == 8 * ty.size()
}

fn check_type(ty: Type) -> Result<(), Refusal> {
    if is_native(ty) || wide::covers(ty) { Ok(()) } else { Err(Refusal::Type) }
}
