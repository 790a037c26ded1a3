//! Edits that keep a function's control flow and phis consistent.

use std::collections::{HashMap, HashSet};

use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::core::*;

use crate::Opcode::*;
use crate::handles::builder::Builder;
use crate::handles::function::{Block, Function};
use crate::handles::module::Module;
use crate::handles::types::Type;
use crate::handles::value::Value;
use crate::reachable;

impl Block {
    /// Rewrites the incoming blocks of this block's phis; `None` drops the edge.
    pub fn map_predecessors(self, map: impl Fn(Block) -> Option<Block>) {
        // The C API can't change a phi's blocks, so each is made anew.
        for phi in self.phis() {
            let new = Builder::before(phi).phi(phi.ty());
            for (value, block) in phi.incoming() {
                if let Some(block) = map(block) {
                    new.add_incoming(value, block);
                }
            }
            let name = phi.name();
            phi.replace_and_erase(new);
            new.named(&name);
        }
    }

    /// An instruction that runs whenever this block goes on to `successor`, and only then unless it has several edges there.
    pub fn place_on_edge(self, successor: Block) -> Value {
        if self.successors().into_iter().filter(|&each| each == successor).count() > 1 {
            return self.terminator();
        }
        let between = self.function().add_block("");
        self.redirect(successor, between);
        successor.map_predecessors(|from| Some(if from == self { between } else { from }));
        Builder::at_end(between).located(self.terminator().location()).jump(successor)
    }

    /// Removes the terminator, and returns a builder for the new one.
    pub fn reopen(self) -> Builder {
        let location = self.terminator().location();
        self.terminator().erase();
        Builder::at_end(self).located(location)
    }
}

impl Value {
    /// Moves all that comes before this instruction into a new block, which takes over the predecessors and jumps to
    /// the old one. Returns the new block. No phi is replaced.
    pub fn split_off_head(self) -> Block {
        let tail = self.block();
        let head = tail.function().add_block("");
        head.place_after(tail);
        tail.place_after(head);
        for predecessor in tail.predecessors() {
            predecessor.redirect(tail, head);
        }
        let jump = Builder::at_end(head).located(self.location()).jump(tail);
        for instruction in tail.instructions().into_iter().take_while(|&instruction| instruction != self) {
            instruction.move_before(jump);
        }
        head
    }

    /// Inserts `if (condition) {}` before this instruction. Returns the block that tests and the empty one.
    pub fn insert_if(self, condition: Value) -> (Block, Block) {
        let head = self.split_off_head();
        let then = head.function().add_block("then");
        then.place_after(head);
        head.reopen().branch(condition, then, self.block());
        Builder::at_end(then).located(self.location()).jump(self.block());
        (head, then)
    }

    /// Turns an `invoke` into a call that has no handler.
    pub fn drop_handler(self) {
        let block = self.block();
        let [normal, handler] = block.successors()[..] else { unreachable!("an invoke has two successors") };
        let arguments = self.arguments();
        let call = Builder::before(self).call_value(self.called_type(), self.called_value(), &arguments);
        llvm!(LLVMSetInstructionCallConv(call.0, LLVMGetInstructionCallConv(self.0)));
        for index in (0..=arguments.len() as u32).chain([LLVMAttributeFunctionIndex]) {
            let mut attributes =
                vec![std::ptr::null_mut(); llvm!(LLVMGetCallSiteAttributeCount(self.0, index)) as usize];
            llvm!(LLVMGetCallSiteAttributes(self.0, index, attributes.as_mut_ptr()));
            for attribute in attributes {
                llvm!(LLVMAddCallSiteAttribute(call.0, index, attribute));
            }
        }
        if !self.ty().is_void() {
            self.replace_uses(call);
        }
        block.reopen().jump(normal);
        handler.map_predecessors(|from| (from != block).then_some(from));
    }

    /// Rewrites this instruction's constants that mention a `wanted` symbol as instructions, so that the symbol can be
    /// replaced by something that isn't constant.
    pub fn expand_constants(self, wanted: &impl Fn(Value) -> bool) {
        self.expand(wanted, true);
    }

    /// The same, but an address at a fixed distance from the symbol stays one constant.
    pub fn expose_addresses(self, wanted: &impl Fn(Value) -> bool) {
        self.expand(wanted, false);
    }

    fn expand(self, wanted: &impl Fn(Value) -> bool, addresses_too: bool) {
        for (index, operand) in self.operands().into_iter().enumerate() {
            let is_kept =
                !operand.is_constant() || operand.is_symbol() || operand.is(LLVMGetElementPtr) && !addresses_too;
            if !is_kept && !self.is(LLVMLandingPad) && operand.symbols().into_iter().any(wanted) {
                let place = if self.is(LLVMPHI) { self.incoming()[index].1.terminator() } else { self };
                let made = Builder::before(place).unfold(operand, wanted);
                self.set_operand(index, made.last().copied().unwrap_or(operand));
                made.into_iter().for_each(|each| each.expand(wanted, addresses_too));
            }
        }
    }

    /// Makes this a store, if it copies a small constant that holds the address of a `wanted` symbol. That is how clang
    /// starts a local array or record.
    pub fn unfold_initialiser(self, wanted: &impl Fn(Value) -> bool) {
        const LARGEST: u64 = 4096;
        let source = self.is_block_copy().then(|| self.operand(1).as_global()).flatten();
        let Some(contents) = source.filter(|global| global.is_constant()).and_then(|global| global.initializer())
        else {
            return;
        };
        let size = contents.ty().size();
        if size <= LARGEST
            && self.operand(2).as_int() == Some(size as i64)
            && contents.symbols().into_iter().any(wanted)
        {
            Builder::before(self).store(contents, self.operand(0)).aligned(1).expose_addresses(wanted);
            self.erase();
        }
    }

    /// The instructions that compute this value, operands first, going back as far as `inside` holds.
    pub fn slice(self, inside: impl Fn(Value) -> bool) -> Vec<Value> {
        let inside = |value: &Value| value.is_instruction() && inside(*value);
        if !inside(&self) {
            return Vec::new();
        }
        let mut slice = reachable(self, |value| value.operands().into_iter().filter(inside).collect());
        slice.reverse();
        slice
    }

    /// Erases this instruction, and then its operands, while they are unused and have no side effect.
    pub fn erase_if_dead(self) {
        let removable = |value: Value| value.is_pure() || value.is(LLVMLoad) && !value.is_ordered();
        for instruction in self.slice(removable).into_iter().rev() {
            if !instruction.is_used() {
                instruction.erase();
            }
        }
    }
}

impl Builder {
    /// The address that is as far into `copy` as `address` is into `original`.
    pub fn same_place(&self, address: Value, original: Value, copy: Value) -> Value {
        let distance = match address.base_and_offset() {
            (base, offset) if base == original => Value::word(offset as u64),
            _ => self.sub(self.bits(address), self.bits(original)),
        };
        self.offset(copy, distance)
    }

    /// The instructions that compute a constant from its parts, with its value last. A builder folds constants, so each
    /// starts with an operand that it can't fold.
    fn unfold(&self, constant: Value, wanted: &impl Fn(Value) -> bool) -> Vec<Value> {
        let parts = constant.operands();
        let with = |part: Value, make: &dyn Fn(Value) -> Value| {
            let stand_in = self.freeze(part);
            let made = make(stand_in);
            stand_in.replace_and_erase(part);
            made
        };
        let Some(opcode) = constant.opcode() else {
            let is_aggregate = constant.ty().is_record() || constant.ty().is_array();
            let fields =
                parts.into_iter().zip(0..).filter(|(part, _)| is_aggregate && part.symbols().into_iter().any(wanted));
            let insert = |whole: &mut Value, (part, index)| {
                *whole = with(part, &|part| self.with_field(*whole, index, part));
                Some(*whole)
            };
            return fields.scan(constant.without(wanted), insert).collect();
        };
        vec![with(parts[0], &|first| match opcode {
            LLVMGetElementPtr => self.element(constant.indexed_type(), first, &parts[1..]),
            _ if parts.len() == 1 => self.cast(opcode, first, constant.ty()),
            _ => self.binary(opcode, first, parts[1]),
        })]
    }

    /// Copies instructions, in order, to here. Operands go through `map`, which gains each copy.
    pub fn replay(&self, instructions: &[Value], map: &mut HashMap<Value, Value>) {
        for &instruction in instructions {
            if map.contains_key(&instruction) {
                continue;
            }
            let copy = self.insert(instruction.duplicate());
            for (index, operand) in copy.operands().into_iter().enumerate() {
                if let Some(&new) = map.get(&operand) {
                    copy.set_operand(index, new);
                }
            }
            map.insert(instruction, copy);
        }
    }
}

impl Function {
    /// Moves the entry block's locals to its top, so that it can be split after them. Returns the first other instruction.
    pub fn gather_locals(self) -> Value {
        let (locals, others): (Vec<_>, Vec<_>) =
            self.entry().instructions().into_iter().partition(|each| each.is_fixed_local());
        locals.into_iter().for_each(|local| local.move_before(others[0]));
        others[0]
    }

    /// A copy of this function without its debug info, and the copy of each parameter and instruction.
    pub fn duplicate(self, name: &str) -> (Function, HashMap<Value, Value>) {
        let copy = self.module().add_function(name, self.ty());
        copy.copy_options_from(self);
        copy.add_attribute("nounwind");
        let mut values: HashMap<Value, Value> = HashMap::new();
        values.extend(
            self.parameters().into_iter().zip(copy.parameters()).map(|(old, new)| (old, new.named(&old.name()))),
        );
        let blocks: HashMap<Block, Block> =
            self.blocks().into_iter().map(|old| (old, copy.add_block(&old.name()))).collect();
        for old in self.instructions() {
            let at = Builder::at_end(blocks[&old.block()]).located(old.location());
            values.insert(old, if old.is(LLVMPHI) { at.phi(old.ty()) } else { at.insert(old.duplicate()) });
            if !old.ty().is_void() {
                values[&old].named(&old.name());
            }
        }
        let mapped = |value: Value| values.get(&value).copied().unwrap_or(value);
        for old in self.instructions() {
            if old.is(LLVMPHI) {
                old.incoming()
                    .into_iter()
                    .for_each(|(value, from)| values[&old].add_incoming(mapped(value), blocks[&from]));
            } else {
                old.operands()
                    .into_iter()
                    .enumerate()
                    .for_each(|(index, each)| values[&old].set_operand(index, mapped(each)));
            }
        }
        for old in self.blocks() {
            old.successors().into_iter().for_each(|next| blocks[&old].redirect(next, blocks[&next]));
        }
        (copy, values)
    }

    /// A new function, with this one's options, made of `blocks`, which leave this function. Its own entry block jumps
    /// to the first of them, and edges that leave them become returns. Operands from outside are the caller's to mend.
    pub fn outline(self, blocks: &[Block], name: &str, parameters: &[Type]) -> Function {
        let outlined = self.module().add_function(name, Type::void().function(parameters));
        outlined.copy_options_from(self);
        outlined.add_attribute("nounwind");
        Builder::at_end(outlined.add_block("entry")).jump(blocks[0]);
        let members: HashSet<Block> = blocks.iter().copied().collect();
        blocks.iter().for_each(|block| block.move_to(outlined));
        let done = outlined.add_block("done");
        Builder::at_end(done).ret();
        let never = outlined.add_block("never");
        Builder::at_end(never).unreachable();
        for block in blocks {
            for outside in block.successors().into_iter().filter(|successor| !members.contains(successor)) {
                block.redirect(outside, if outside.first_after_phis().is(LLVMUnreachable) { never } else { done });
            }
        }
        for unused in [done, never].into_iter().filter(|block| block.predecessors().is_empty()) {
            llvm!(LLVMDeleteBasicBlock(unused.0));
        }
        outlined
    }
}

impl Module {
    /// Inlines every call of these functions, and of no other.
    pub fn inline_only(self, functions: &[Function]) {
        const ALWAYS: &str = "alwaysinline";
        let others =
            self.definitions().into_iter().filter(|each| each.has_attribute(ALWAYS) && !functions.contains(each));
        let others = Vec::from_iter(others);
        others.iter().for_each(|each| each.remove_attribute(ALWAYS));
        for function in functions {
            ["noinline", "optnone"].into_iter().for_each(|attribute| function.remove_attribute(attribute));
            function.add_attribute(ALWAYS);
        }
        self.run_passes("always-inline");
        others.iter().for_each(|each| each.add_attribute(ALWAYS));
    }
}
