//! Splits a `kernels` region into kernels that run in order (OpenACC 3.3, section 2.5.3).
//!
//! Gangs can't wait for each other, so each parallel loop at the top level gets a kernel, and so does the code
//! between two of them. A value that a later kernel needs is computed again there if it follows from the parameters,
//! and otherwise travels through a temporary buffer.

use std::collections::{HashMap, HashSet};

use gangway_abi::Pass;
use gangway_ir::{Block, Builder, Dominators, Function, Loops, Opcode::*, Type, Value, reachable};

use super::parameter::Parameter;
use crate::analysis::{Touch, is_live_after, launch_slice};
use crate::mark::{self, Marked, Reduction};
use crate::region::Region;

struct Piece {
    function: Function,
    parallel: Option<Marked>,
    /// Its own version of each value from elsewhere.
    imports: HashMap<Value, Value>,
}

/// Where each value that travels is kept in the buffer.
#[derive(Default)]
struct Buffer {
    offsets: HashMap<Value, u64>,
    size: u64,
}

impl Buffer {
    fn slot(&mut self, at: &Builder, value: Value, bytes: u64) -> Value {
        let offset = *self.offsets.entry(value).or_insert_with(|| {
            self.size += bytes.next_multiple_of(16);
            self.size - bytes.next_multiple_of(16)
        });
        at.offset(*at.block().function().parameters().last().expect("the buffer is a parameter"), Value::word(offset))
    }
}

/// `loops` are those that may run in parallel. Returns the kernels, and the marks of the loops that got their own.
pub fn kernels(
    function: Function,
    loops: &[Marked],
    region: &Region,
    parameters: &mut Vec<Parameter>,
) -> (Vec<Function>, HashSet<Value>) {
    let top = top_level(function, loops);
    if top.is_empty() {
        return (vec![function], HashSet::new());
    }
    // Locals are sorted out while one function's control flow can still tell which are live where.
    let locals: Vec<Value> = function.instructions().into_iter().filter(|each| each.is(LLVMAlloca)).collect();
    let mut private_to: HashSet<(Value, Value)> = HashSet::new();
    for marked in &top {
        let extent = marked.extent();
        let temporary = |local: &&Value| {
            let uses: Vec<_> = local.pointer_uses().into_iter().filter(|(user, _)| extent.contains(user)).collect();
            let combined = uses.iter().any(|&(user, _)| user.is_atomic() || Reduction::of(user).is_some());
            local.allocated_type().is_scalar()
                && !combined
                && !marked.exits().iter().any(|&exit| is_live_after(**local, exit, &HashSet::new()))
        };
        private_to.extend(locals.iter().filter(temporary).map(|&local| (local, marked.enter)));
    }

    let mut pieces = cut(function, &top, region);
    let mut buffer = Buffer::default();
    let mut buffered = HashSet::new();
    for local in locals {
        let homes: HashSet<Function> = (local.pointer_uses().into_iter())
            .filter(|&(user, pointer)| Touch::of(user, pointer) != Touch::None)
            .map(|(user, _)| user.function())
            .collect();
        if homes.len() > 1 {
            local.users().into_iter().filter(|user| user.is_lifetime_marker()).for_each(Value::erase);
            buffered.insert(local);
        }
    }
    for piece in &mut pieces {
        piece.imports = function.parameters().into_iter().zip(piece.function.parameters()).collect();
    }
    // Storing a value for a later piece adds to an earlier one, whose own imports must then follow.
    for index in (0..pieces.len()).rev() {
        let enter = pieces[index].parallel.as_ref().map(|marked| marked.enter);
        let is_private = |local| enter.is_some_and(|enter| private_to.contains(&(local, enter)));
        import(&mut pieces[index], &mut buffer, &buffered, &is_private);
    }
    for piece in &pieces {
        piece
            .function
            .instructions()
            .into_iter()
            .filter(|each| each.is(LLVMAlloca) && !each.is_used())
            .for_each(Value::erase);
        piece.function.run_passes("adce,loop-simplify");
        piece.function.adopt_locations(
            function,
            piece.parallel.as_ref().map_or(&region.location, |each| &each.location).line,
            true,
        );
    }
    function.erase();
    // With nothing to carry, a null variable keeps the word and gives the runtime nothing to allocate.
    parameters.push(Parameter::new(
        "",
        if buffer.size > 0 { Pass::Temporary } else { Pass::Mapped },
        Some(buffer.size),
    ));

    let acts = |instruction: &Value| {
        let on_stack =
            instruction.access().is_some_and(|(address, _)| address.objects().iter().all(|each| each.is(LLVMAlloca)));
        instruction.has_side_effect() && !on_stack && !mark::is_mark(*instruction)
            || Reduction::of(*instruction).is_some()
    };
    let (kernels, idle): (Vec<Function>, _) =
        pieces.iter().map(|piece| piece.function).partition(|each| each.instructions().iter().any(acts));
    idle.into_iter().for_each(Function::erase);
    (kernels, top.iter().map(|marked| marked.enter).collect())
}

/// The loops that run exactly once whenever the region does.
fn top_level(function: Function, loops: &[Marked]) -> Vec<Marked> {
    let dominators = Dominators::new(function);
    let cycles = Loops::new(&dominators);
    let [end] = function.returns()[..] else { return Vec::new() };
    // A local whose size is known only at run time can't go in the buffer.
    let sized = |marked: &Marked| {
        let extent = marked.extent();
        let locals =
            function.instructions().into_iter().filter(|each| each.is(LLVMAlloca) && each.allocated_size().is_none());
        locals
            .into_iter()
            .all(|local| extent.contains(&local) || !local.pointer_uses().iter().any(|(user, _)| extent.contains(user)))
    };
    let once = |marked: &&Marked| {
        let always = matches!(marked.exits()[..], [exit] if dominators.precedes(exit, end));
        always && cycles.index_of(marked.enter.block()).is_none() && sized(marked)
    };
    loops.iter().filter(once).cloned().collect()
}

fn cut(function: Function, top: &[Marked], region: &Region) -> Vec<Piece> {
    // Each piece starts at an instruction: the function's first, a loop's mark, or the one after a loop's exit.
    let mut starts = vec![(function.entry().first_after_phis(), None)];
    for marked in top {
        let (exit, after) = (marked.exits()[0], marked.exits()[0].next().expect("a call is not a terminator"));
        // The next loop may follow at once, and each piece needs an instruction to start at.
        let spacer = Builder::before(after).located(exit.location()).freeze(Value::word(0));
        starts.extend([(marked.enter, Some(marked.clone())), (spacer, None)]);
    }
    starts[0].0 = Builder::before(starts[0].0).freeze(Value::word(0));
    starts[1..].iter().for_each(|(start, _)| _ = start.split_off_head());
    let firsts: Vec<Block> = starts.iter().map(|(start, _)| start.block()).collect();
    let within = |block: Block| block.successors().into_iter().filter(|next| !firsts.contains(next)).collect();
    let extents: Vec<Vec<Block>> = firsts.iter().map(|&first| reachable(first, within)).collect();

    let types: Vec<Type> = function.parameters().iter().map(|each| each.ty()).chain([Type::pointer()]).collect();
    let piece = |(number, blocks): (usize, &Vec<Block>)| Piece {
        function: function.outline(blocks, &format!("{}_{number}", region.name), &types),
        parallel: starts[number].1.clone(),
        imports: HashMap::new(),
    };
    extents.iter().enumerate().map(piece).collect()
}

fn import(piece: &mut Piece, buffer: &mut Buffer, buffered: &HashSet<Value>, is_private: &impl Fn(Value) -> bool) {
    let own = piece.function;
    let at = Builder::before(own.entry().terminator());
    for user in own.instructions() {
        for value in user.operands() {
            let foreign = value.is_instruction() && (value.function() != own || buffered.contains(&value));
            if foreign && !piece.imports.contains_key(&value) {
                let leaf = |each: Value| each.is(LLVMAlloca);
                let Some(slice) = launch_slice(value, leaf) else {
                    if !buffer.offsets.contains_key(&value) {
                        let there = Builder::after(value);
                        there.store(value, buffer.slot(&there, value, value.ty().size()));
                    }
                    piece.imports.insert(value, at.load(value.ty(), buffer.slot(&at, value, value.ty().size())));
                    user.replace_operand(value, piece.imports[&value]);
                    continue;
                };
                let locals = slice.iter().flat_map(|each| each.operands()).chain([value]).filter(|&each| leaf(each));
                for local in locals.collect::<Vec<_>>() {
                    let stand_in = || import_local(&at, local, buffer, buffered.contains(&local), is_private(local));
                    piece.imports.entry(local).or_insert_with(stand_in);
                }
                at.replay(&slice, &mut piece.imports);
            }
            if let Some(&new) = piece.imports.get(&value) {
                user.replace_operand(value, new);
            }
        }
    }
}

fn import_local(at: &Builder, local: Value, buffer: &mut Buffer, buffered: bool, private: bool) -> Value {
    let (ty, size) = (local.allocated_type(), local.allocated_size().unwrap_or(0));
    if buffered && !private {
        return buffer.slot(at, local, size);
    }
    let copy = at.insert(local.duplicate()).named(&local.name());
    if buffered {
        at.store(at.load(ty, buffer.slot(at, local, size)), copy);
    }
    copy
}
