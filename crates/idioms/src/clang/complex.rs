//! Makes clang's complex arithmetic look like flang's: whole loads and stores, with no branch between them.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Type, Value};

/// The complex variable, if `address` is that of its part with this index.
fn whole(address: Value, index: i64) -> Option<(Value, Type)> {
    let ty = address.is(LLVMGetElementPtr).then(|| address.indexed_type())?;
    let part = *ty.fields().first().filter(|part| part.is_real() && ty == Type::record(&[**part; 2]))?;
    let is_part = address.operands().len() == 3 && address.constant_displacement() == Some(index * part.size() as i64);
    is_part.then(|| (address.operand(0), ty))
}

pub fn join_halves(statement: &[Value]) {
    let accesses: Vec<Value> = statement.iter().copied().filter(|each| each.access().is_some()).collect();
    let pair = |pair: &[Value]| {
        let (first, second) = (pair[0].access()?.0, pair[1].access()?.0);
        let (address, ty) = whole(second, 1)?;
        let is_real_part = first == address || whole(first, 0) == Some((address, ty));
        (is_real_part && pair[0].opcode() == pair[1].opcode()).then_some((pair[0], pair[1], address, ty))
    };
    for (real, imaginary, address, ty) in accesses.windows(2).filter_map(pair).collect::<Vec<_>>() {
        if real.is(LLVMLoad) {
            let at = Builder::before(real);
            let value = at.load(ty, address);
            let parts = [0, 1].map(|index| at.extract(value, index));
            real.replace_and_erase(parts[0]);
            imaginary.replace_and_erase(parts[1]);
        } else if real.is(LLVMStore) {
            let at = Builder::before(imaginary);
            at.store(at.aggregate(ty, &[real.operand(0), imaginary.operand(0)]), address);
            real.erase();
            imaginary.erase();
        }
    }
}

/// A product is computed in line, and again by the library if that gives NaNs. Where a factor is the variable that is
/// being updated, this leaves it to the library alone.
pub fn straighten_products(statement: &[Value]) {
    let is_updated = |load: &Value| {
        let stores_it = |store: &Value| store.is(LLVMStore) && same_value(store.operand(1), load.operand(0));
        load.is(LLVMLoad) && statement.iter().any(stores_it)
    };
    let is_product = |branch: &Value| {
        branch.condition().is_some_and(|test| {
            branch.block().successors()[0].name().starts_with("complex_mul_imag_nan")
                && test.slice(|each| each.is_pure() || each.is(LLVMLoad)).iter().any(is_updated)
        })
    };
    for branch in statement.iter().copied().filter(is_product).collect::<Vec<_>>() {
        let [second, join] = branch.block().successors()[..] else { continue };
        let library = second.successors()[0];
        library
            .instructions()
            .into_iter()
            .filter(|each| !each.is_terminator())
            .for_each(|each| each.move_before(branch));
        join.phis().into_iter().for_each(|phi| phi.replace_and_erase(phi.incoming_from(library)));
        for test in [branch, second.terminator()] {
            test.condition().into_iter().for_each(|condition| condition.replace_and_erase(Type::int(1).zero()));
        }
    }
}

/// Whether two expressions of one statement are spelt alike.
pub fn same_value(left: Value, right: Value) -> bool {
    // Arguments passed by reference each get a temporary, and so does each use of a Fortran descriptor.
    let contents = |local: Value| {
        let fills = |user: &Value| user.is(LLVMStore) || user.is_block_copy() && user.operand(0) == local;
        let users = if local.is(LLVMAlloca) { local.users() } else { Vec::new() };
        match users.into_iter().filter(fills).collect::<Vec<_>>()[..] {
            [store] if store.is(LLVMStore) && local.name().starts_with("ref.tmp") => Some(store.operand(0)),
            [copy] if copy.is_block_copy() && local.name().is_empty() => Some(copy.operand(1)),
            _ => None,
        }
    };
    if let Some((left, right)) = contents(left).zip(contents(right)) {
        return same_value(left, right);
    }
    let comparable = left.is_instruction() && !left.is(LLVMAlloca) && left.opcode() == right.opcode();
    let (these, those) = (left.operands(), right.operands());
    left == right
        || comparable
            && left.ty() == right.ty()
            && left.constant_displacement() == right.constant_displacement()
            && these.len() == those.len()
            && these.into_iter().zip(those).all(|(left, right)| same_value(left, right))
}
