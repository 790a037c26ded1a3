//! One iteration of an index space, to be written again elsewhere: alone, or several in step.

use std::collections::{HashMap, HashSet};

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Copies, Dominators, Function, Loops, Type, Value, influence, reachable, set_apart};

use crate::base::mark;

/// Its number along each loop is an index plus a small offset. Those stand in the original as placeholders.
pub struct Iteration {
    blocks: Vec<Block>,
    indices: Vec<Value>,
    /// Of the rows and of the columns.
    offsets: [Value; 2],
    /// The scalar locals that only it uses, so that copies in step have one each. A copy that is written alone uses the
    /// original's, so they are found before there is any.
    locals: HashSet<Value>,
}

/// For copies in step.
#[derive(Clone, Copy)]
pub struct Style {
    /// How many neighbouring columns make a vector.
    pub lanes: usize,
    /// For each innermost loop.
    pub property: &'static str,
    pub value: Value,
}

impl Iteration {
    /// The code from `first` up to `after`, which has not been copied yet.
    pub fn new(first: Block, after: Block, indices: Vec<Value>, offsets: [Value; 2]) -> Iteration {
        let blocks = reachable(first, |block| block.successors().into_iter().filter(|&next| next != after).collect());
        let members = HashSet::<Value>::from_iter(blocks.iter().flat_map(|block| block.instructions()));
        let is_own = |value: &Value| {
            value.is(LLVMAlloca)
                && value.allocated_type().is_scalar()
                && value.users().into_iter().all(|user| members.contains(&user) || !is_kept(user))
        };
        let used = HashSet::<Value>::from_iter(members.iter().flat_map(|each| each.operands()));
        Iteration { locals: used.into_iter().filter(is_own).collect(), blocks, indices, offsets }
    }

    /// `offsets` and `indices` are words.
    pub fn write(&self, at: Builder, indices: &[Value], offsets: [Value; 2]) -> Builder {
        let mut copies = Copies::single();
        self.given(&at, indices, offsets).for_each(|(placeholder, value)| copies.set(placeholder, [0, 0], value));
        copies.write(at, &self.blocks, |each| !mark::is_mark(each))
    }

    /// For computing some of its values, or running part of it, in another iteration.
    pub fn elsewhere(&self, at: &Builder, indices: &[Value], offsets: [Value; 2]) -> Elsewhere<'_> {
        Elsewhere { iteration: self, known: self.given(at, indices, offsets).collect() }
    }

    pub fn offsets(&self) -> [Value; 2] {
        self.offsets
    }

    fn given(&self, at: &Builder, indices: &[Value], offsets: [Value; 2]) -> impl Iterator<Item = (Value, Value)> {
        let pairs =
            self.indices.iter().copied().zip(indices.iter().copied()).chain(self.offsets.into_iter().zip(offsets));
        pairs.map(|(placeholder, value)| (placeholder, at.resize(value, placeholder.ty(), false)))
    }

    /// One copy for each row offset and column offset. With no atomics, two may be the same iteration, as both
    /// load before either stores.
    pub fn write_in_step(&self, at: Builder, indices: &[Value], offsets: [&[Value]; 2], style: Style) -> Builder {
        let (function, inputs) = self.isolate();
        let input =
            |value: Value| inputs.iter().position(|&each| each == value).map(|index| function.parameters()[index]);
        let varying = |side: usize| {
            let own = function.instructions().into_iter().filter(|each| each.is(LLVMAlloca) || each.is_atomic());
            influence(own.chain(input(self.offsets[side])))
        };
        function.run_passes("sroa,instsimplify,simplifycfg,adce");
        // What two iterations load, none stores. Knowing that, LLVM keeps in a register what an inner loop updates.
        let sides: Vec<HashSet<Value>> = (0..2).filter(|&side| offsets[side].len() > 1).map(varying).collect();
        let is_shared = |each: &Value| each.is(LLVMLoad) && sides.iter().any(|side| !side.contains(each));
        let (shared, rest): (Vec<Value>, Vec<Value>) = function.instructions().into_iter().partition(is_shared);
        set_apart(&shared, &rest.into_iter().filter(|each| each.is(LLVMStore)).collect::<Vec<_>>());
        function.run_passes("loop-mssa(loop-rotate,licm),instsimplify");
        let loops = Loops::new(&Dominators::new(function));
        for (index, natural) in loops.all.iter().enumerate() {
            let latches = natural.latches.iter().filter(|_| loops.children(index).is_empty());
            latches.for_each(|latch| latch.terminator().set_loop_property(style.property, style.value));
        }

        let mut copies = Copies::in_step(offsets.map(<[Value]>::len), [0, 1].map(varying), style.lanes);
        inputs.iter().zip(function.parameters()).for_each(|(&outer, own)| copies.set(own, [0, 0], outer));
        let mut give = |placeholder: Value, place, value| {
            input(placeholder).inspect(|&own| copies.set(own, place, at.resize(value, own.ty(), false)));
        };
        self.indices.iter().zip(indices).for_each(|(&placeholder, &index)| give(placeholder, [0, 0], index));
        for (placeholder, values) in self.offsets.into_iter().zip(offsets) {
            values.iter().enumerate().for_each(|(copy, &value)| give(placeholder, [copy; 2], value));
        }
        let done = copies.write(at, &reachable(function.entry(), Block::successors), |_| true);
        function.erase();
        done
    }

    /// A function that does the same, which passes can work on alone, and the value that each of its parameters is.
    fn isolate(&self) -> (Function, Vec<Value>) {
        let code = || self.blocks.iter().flat_map(|block| block.instructions());
        let members: HashSet<Value> = code().collect();
        let mut seen = HashSet::new();
        let used = code().filter(|&each| is_kept(each)).flat_map(Value::operands);
        let outer = used.filter(|&each| (each.is_instruction() || each.is_parameter()) && !members.contains(&each));
        let is_own = |value: &Value| self.locals.contains(value);
        let (locals, inputs): (Vec<Value>, Vec<Value>) = outer.filter(|&each| seen.insert(each)).partition(is_own);

        let types: Vec<Type> = inputs.iter().map(|each| each.ty()).collect();
        let function = self.blocks[0].function().module().add_function("acc.iteration", Type::void().function(&types));
        let (at, mut copies) = (Builder::at_end(function.add_block("entry")), Copies::single());
        locals.into_iter().for_each(|local| copies.set(local, [0, 0], at.insert(local.duplicate())));
        inputs.iter().zip(function.parameters()).for_each(|(&outer, own)| copies.set(outer, [0, 0], own));
        copies.write(at, &self.blocks, is_kept).ret();
        (function, inputs)
    }
}

/// One iteration's values, as far as they have been computed in another place.
#[derive(Clone)]
pub struct Elsewhere<'a> {
    iteration: &'a Iteration,
    pub known: HashMap<Value, Value>,
}

impl Elsewhere<'_> {
    /// It must follow from what is known with no other phi.
    pub fn value(&mut self, at: &Builder, value: Value) -> Value {
        let slice =
            value.slice(|each| self.iteration.blocks.contains(&each.block()) && !self.known.contains_key(&each));
        at.replay(&slice, &mut self.known);
        self.known.get(&value).copied().unwrap_or(value)
    }

    /// Runs all of its code, or that up to a block which it always reaches.
    pub fn write_until(&self, at: Builder, end: Option<Block>) -> (Builder, Copies) {
        self.write(at, &self.blocks_from(self.iteration.blocks[0], end))
    }

    /// Computes what its code from such a block on takes from before that.
    pub fn prepare(&mut self, at: &Builder, start: Block) {
        let blocks = self.blocks_from(start, None);
        let code = blocks.iter().flat_map(|block| block.instructions()).filter(|&each| is_kept(each));
        let inputs =
            code.flat_map(Value::operands).filter(|each| each.is_instruction() && !blocks.contains(&each.block()));
        inputs.for_each(|input| _ = self.value(at, input));
    }

    /// Runs that code.
    pub fn write_from(&self, at: Builder, start: Block) -> Builder {
        self.write(at, &self.blocks_from(start, None)).0
    }

    fn blocks_from(&self, start: Block, end: Option<Block>) -> Vec<Block> {
        let is_own = |block: &Block| self.iteration.blocks.contains(block) && Some(*block) != end;
        reachable(start, |block| block.successors().into_iter().filter(is_own).collect())
    }

    fn write(&self, at: Builder, blocks: &[Block]) -> (Builder, Copies) {
        let mut copies = Copies::single();
        self.known.iter().for_each(|(&old, &new)| copies.set(old, [0, 0], new));
        (copies.write(at, blocks, is_kept), copies)
    }
}

fn is_kept(instruction: Value) -> bool {
    !mark::is_mark(instruction) && !instruction.is_lifetime_marker()
}
