//! Small rewrites of single instructions, each of which is a pass.

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Function, Value};

/// Rewrites as a `select` of two values what the source says in other ways, so that analysis has one form to read.
pub fn choices(function: Function) {
    of_addresses(function);
    function.blocks().into_iter().for_each(of_paths);
    function.instructions().into_iter().filter(|each| each.is(LLVMSelect)).for_each(of_choices);
    function.run_passes("unreachableblockelim");
}

/// flang keeps an extent from being negative once for the array, and again for each loop over it.
fn of_choices(outer: Value) {
    let inner = outer.operand(1);
    if inner.is(LLVMSelect) && [0, 2].into_iter().all(|index| inner.operand(index) == outer.operand(index)) {
        outer.replace_and_erase(inner);
    }
}

/// `if (x > m) m = x` leaves a branch round an empty block, where other paths join too.
fn of_paths(block: Block) {
    let (Some(test), &[first, second]) = (block.terminator().condition(), &block.successors()[..]) else { return };
    let is_detour = |&(side, join): &(Block, Block)| {
        side.instructions().len() == 1 && side.predecessors() == [block] && side.successors() == [join]
    };
    let Some((side, join)) = [(first, second), (second, first)].into_iter().find(is_detour) else { return };
    let at = Builder::before(block.terminator());
    for phi in join.phis() {
        let [taken, direct] = [side, block].map(|from| phi.incoming_from(from));
        let position = phi.incoming().iter().position(|(_, from)| *from == block).expect("the block leads there");
        let (then, otherwise) = if side == first { (taken, direct) } else { (direct, taken) };
        phi.set_operand(position, if then == otherwise { then } else { at.select(test, then, otherwise) });
    }
    block.reopen().jump(join);
}

/// `std::max(x[i], y[i])` loads both values, chooses an address, and loads again.
fn of_addresses(function: Function) {
    for block in function.blocks() {
        // The loads whose results are still what is in memory.
        let mut fresh: Vec<(Value, Value)> = Vec::new();
        for instruction in block.instructions() {
            if instruction.has_side_effect() {
                fresh.clear();
            } else if instruction.is(LLVMLoad) {
                let address = instruction.operand(0);
                let known = |side: Value| {
                    fresh.iter().find(|(at, value)| *at == side && value.ty() == instruction.ty()).map(|each| each.1)
                };
                let sides = address.is(LLVMSelect).then(|| known(address.operand(1)).zip(known(address.operand(2))));
                let chosen = sides
                    .flatten()
                    .map(|(one, other)| Builder::before(instruction).select(address.operand(0), one, other));
                chosen.inspect(|&value| instruction.replace_and_erase(value));
                fresh.push((address, chosen.unwrap_or(instruction)));
            }
        }
    }
}
