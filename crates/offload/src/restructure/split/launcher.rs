//! Writes the host's part of a region: see [`gangway_abi::Launcher`].

use std::collections::HashMap;

use gangway_abi::symbol::{RUN_ALLOCATE, RUN_FETCH, RUN_LAUNCH, RUN_SET};
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Function, Module, Type, Value};

use super::cut::Pieces;
use super::travel::{Traffic, needed_operand};
use crate::base::replay::Replayer;

pub struct Launcher {
    pub function: Function,
    /// The call that launches each segment.
    launches: Vec<Value>,
}

impl Launcher {
    pub fn write(host: Module, region: Function, pieces: &Pieces, traffic: &Traffic) -> Launcher {
        let (function, Replayer { at, mut known }) = Replayer::on_host(host, region, "conduct");
        let [words, run] = function.parameters()[..] else { unreachable!("a launcher has two parameters") };
        let buffer_word = region.parameters().len() as u64;
        let buffer = at.load(Type::pointer(), at.offset(words, Value::word(8 * buffer_word)));
        let word_of = |value: Value| {
            let position = traffic.computed.iter().position(|&each| each == value).expect("the host computes it");
            Value::word(buffer_word + 1 + position as u64)
        };
        let blocks: HashMap<Block, Block> =
            pieces.starts.iter().map(|&start| (start, function.add_block(""))).collect();
        at.jump(blocks[&pieces.starts[0]]);
        for &phi in traffic.computed.iter().filter(|each| each.is(LLVMPHI)) {
            known.insert(phi, Builder::at_end(blocks[&phi.block()]).phi(phi.ty()));
        }

        let mut launches = Vec::new();
        for start in &pieces.starts {
            let mut here = Replayer::new(Builder::at_end(blocks[start]), known.clone());
            if let Some(&number) = pieces.homes.get(start) {
                launches.push(here.at.call_named(RUN_LAUNCH, Type::void(), &[run, Value::word(0), Value::word(0)]));
                let Some(next) = pieces.segments[number].next else {
                    here.at.ret();
                    continue;
                };
                for phi in next.phis() {
                    let edge = phi.incoming().into_iter().find(|(_, from)| pieces.homes[from] == number);
                    let value = here.value(edge.expect("the segment leads here").0).expect("the host knows its phis");
                    known[&phi].add_incoming(value, blocks[start]);
                }
                here.at.jump(blocks[&next]);
                continue;
            }
            for step in start.instructions() {
                let operand = needed_operand(step).map(|value| match traffic.fetched.get(&step) {
                    Some(local) => {
                        let (at, slot) = (&here.at, Value::word(traffic.slots[local]));
                        let arguments = [run, at.offset(buffer, slot), Value::word(value.ty().size())];
                        at.resize(at.call_named(RUN_FETCH, Type::i64(), &arguments), value.ty(), false)
                    }
                    None => here.value(value).expect("it would have been fetched"),
                });
                let at = &here.at;
                let allocate = |block, size| at.call_named(RUN_ALLOCATE, Type::pointer(), &[run, word_of(block), size]);
                if step.is_terminator() {
                    let copy = at.insert(step.duplicate());
                    copy.set_location(None);
                    copy.remove_metadata("llvm.loop");
                    operand.inspect(|&operand| copy.set_operand(0, operand));
                    start.successors().into_iter().for_each(|next| blocks[start].redirect(next, blocks[&next]));
                } else if step.is(LLVMPHI) {
                    let bits = at.resize(at.bits(known[&step]), Type::i64(), false);
                    at.call_named(RUN_SET, Type::void(), &[run, word_of(step), bits]);
                } else if let Some(count) = operand {
                    let unit = if step.is(LLVMAlloca) { step.allocated_type().size() } else { 1 };
                    let size = at.mul(at.resize(count, Type::i64(), false), Value::word(unit));
                    known.insert(step, allocate(step, at.max(size, Value::word(1))));
                } else {
                    allocate(step.operand(0), Value::word(0));
                }
            }
        }
        Launcher { function, launches }
    }

    /// Drops the launches of the segments that do nothing.
    pub(super) fn keep_launches(&mut self, busy: &[bool]) {
        let mut busy = busy.iter();
        self.launches.retain(|launch| busy.next() == Some(&true) || (launch.erase(), false).1);
    }

    /// Tells each launch of its kernels, once it is known how many versions each segment has.
    pub fn number_kernels(&self, versions: impl Iterator<Item = usize>) {
        let mut first = 0;
        for (launch, count) in self.launches.iter().zip(versions) {
            launch.set_operand(1, Value::word(first));
            launch.set_operand(2, Value::word(count as u64));
            first += count as u64;
        }
    }
}
