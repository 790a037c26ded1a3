//! Takes the waits for memory out of a recurrence that one thread runs, as in the sweeps of a tridiagonal solver.
//!
//! Each iteration would store its result, and the next would load that back and then load its own inputs. Here what an
//! iteration has stored or loaded stays in a register for the next, and the next one's other loads start an iteration early:
//!
//! ```text
//! for (k = 1; k < n; k++)                      before = x[0]; own = x[s];
//!   x[k * s] -= f * x[(k - 1) * s];    =>      for (k = 1; k < n; k++) {
//!                                                if (k + 1 < n) next = x[(k + 1) * s];
//!                                                x[k * s] = before = own - f * before;
//!                                                own = next;
//!                                              }
//! ```

use std::collections::{BTreeSet, HashMap};

use gangway_ir::Opcode::*;
use gangway_ir::{Arithmetic, Block, Builder, Dominators, Footprint, Loop, Loops, Polynomial, Value, reachable};

use super::strides::Addresses;

/// A longer loop has enough to do while it waits, and few registers to spare.
const MOST_INSTRUCTIONS: usize = 512;

/// Rewrites the recurrences among `blocks`, and returns whether there are any. Each may keep `room` bytes in registers.
pub fn load_ahead(blocks: &[Block], addresses: &mut Addresses, room: u64) -> bool {
    let mut sweeps = Sweep::all(blocks);
    sweeps.retain(|sweep| Plan::new(sweep.clone(), &mut addresses.clone(), room).is_some());
    // This replaces the phis, so it comes before the plans that count.
    sweeps.iter().for_each(|Sweep { natural, .. }| _ = natural.preheader().place_on_edge(natural.header));
    let plans = Vec::from_iter(sweeps.into_iter().filter_map(|sweep| Plan::new(sweep, addresses, room)));
    plans.iter().for_each(Plan::carry_out);
    !plans.is_empty()
}

/// Whether more loads could go ahead, if run-time strides were known to be long.
pub fn needs_long_strides(blocks: &[Block], room: u64) -> bool {
    let count =
        |sweep: &Sweep, mut addresses| Plan::new(sweep.clone(), &mut addresses, room).map(|it| it.sources.len());
    Sweep::all(blocks).iter().any(|it| count(it, Addresses::with_long_strides()) > count(it, Addresses::default()))
}

/// An innermost loop that ends only at its latch, and in which nothing but plain loads and stores reaches memory.
#[derive(Clone)]
struct Sweep {
    natural: Loop,
    latch: Block,
    /// In their order, each with whether every iteration makes it.
    accesses: Vec<(Value, bool)>,
}

impl Sweep {
    fn all(blocks: &[Block]) -> Vec<Sweep> {
        let dominators = Dominators::new(blocks[0].function());
        let loops = Loops::new(&dominators);
        let innermost = loops.all.iter().enumerate().filter(|&(index, _)| loops.children(index).is_empty());
        let own = innermost.map(|(_, natural)| natural).filter(|natural| blocks.contains(&natural.header));
        own.filter_map(|natural| Sweep::new(natural, &dominators)).collect()
    }

    fn new(natural: &Loop, dominators: &Dominators) -> Option<Sweep> {
        let ([latch], [(exiting, _)], code) = (&natural.latches[..], &natural.exits()[..], natural.instructions())
        else {
            return None;
        };
        let is_access = |each: &Value| (each.is(LLVMLoad) || each.is(LLVMStore)) && !each.is_ordered();
        let is_plain = |each: &Value| {
            is_access(each) || each.is_pure() || matches!(each.opcode(), Some(LLVMPHI | LLVMFreeze | LLVMBr))
        };
        let is_simple = latch == exiting && natural.header.predecessors().len() == 2;
        let is_made = |access: Value| (access, dominators.dominates(access.block(), *latch));
        (is_simple && code.len() <= MOST_INSTRUCTIONS && code.iter().all(is_plain)).then(|| Sweep {
            natural: natural.clone(),
            latch: *latch,
            accesses: code.iter().copied().filter(is_access).map(is_made).collect(),
        })
    }

    /// Whether each iteration only adds to a phi of the header something that the loop leaves alone.
    fn is_counter(&self, phi: Value) -> bool {
        let is_step = |each: &Value| matches!(each.opcode(), Some(LLVMAdd | LLVMSub | LLVMGetElementPtr));
        let next = phi.incoming_from(self.latch);
        let inputs = next.slice(|each| self.natural.defines(each) && each != phi);
        inputs.iter().all(is_step) && inputs.iter().any(|each| each.operands().contains(&phi))
    }

    /// The bytes or the number that each iteration adds to a counter, if that doesn't wrap around.
    fn step(&self, counter: Value, arithmetic: &mut Arithmetic) -> Option<Polynomial> {
        let next = counter.incoming_from(self.latch);
        // An address that would be poison for a negative counter shows that no iteration has one.
        let rules_out_negative = |&(access, is_always_made): &(Value, bool)| {
            let (_, indices) = access.access().expect("it is an access").0.steps();
            let is_promise = |it: Value| it.is(LLVMZExt) && it.signed_opcode().is_some() && it.operand(0) == counter;
            is_always_made && indices.into_iter().flat_map(Value::operands).any(is_promise)
        };
        let step = if counter.ty().is_pointer() {
            Some(arithmetic.address(next)).filter(|(base, _)| *base == counter)?.1
        } else if counter.ty().bits() > 64 {
            return None;
        } else if next.is(LLVMAdd) && next.operand(0) == counter && self.accesses.iter().any(rules_out_negative) {
            arithmetic.integer(next.operand(1))
        } else {
            arithmetic.integer(next) - &arithmetic.integer(counter)
        };
        let is_fixed = step.atoms().all(|atom| !self.natural.defines(arithmetic.atom(atom)));
        is_fixed.then_some(step)
    }

    /// The instructions that compute a value from the header's phis.
    fn slice(&self, value: Value) -> Vec<Value> {
        value.slice(|each| self.natural.defines(each) && !(each.is(LLVMPHI) && each.block() == self.natural.header))
    }

    /// Whether a value can be computed at the start of its iteration, from the counters alone.
    fn follows_from(&self, counters: &[Value], value: Value) -> bool {
        let inputs = value.slice(|each| self.natural.defines(each) && !counters.contains(&each));
        inputs.into_iter().all(|each| each.is_pure() && !each.is_division())
    }

    /// Whether a value of the iteration before leads to one that is stored.
    fn feeds_store(&self, carried: Value) -> bool {
        let users = |value: Value| value.users().into_iter().filter(|&user| self.natural.defines(user)).collect();
        let dependents = reachable(carried, users);
        dependents.iter().any(|each| each.is(LLVMStore) && dependents.contains(&each.operand(0)))
    }

    /// Where a load is in the next iteration, in terms of this one's values.
    fn following(
        &self,
        load: &Footprint,
        steps: &HashMap<Value, Polynomial>,
        addresses: &Addresses,
    ) -> Option<Footprint> {
        let mut next = load.clone();
        let atoms = BTreeSet::from_iter(load.offset.atoms());
        for atom in atoms.into_iter().filter(|&atom| self.natural.defines(addresses.arithmetic.atom(atom))) {
            let step = steps.get(&addresses.arithmetic.atom(atom))?;
            next.offset = next.offset.substitute(atom, &(Polynomial::atom(atom) + step));
        }
        if self.natural.defines(load.base) {
            next.offset = next.offset + steps.get(&load.base)?;
        }
        (next.offset != load.offset).then_some(next)
    }
}

/// Where a load's value comes from.
#[derive(Clone, Copy)]
enum Source {
    /// This access of its own iteration.
    Earlier(Value),
    /// This access of the iteration before.
    Before(Value),
    /// A load at the start of the iteration before.
    Ahead,
}

/// What a load finds on its way back through some accesses.
enum Way {
    Same(Value),
    Clear,
    Blocked,
}

fn trace(load: &Footprint, accesses: &[(Footprint, bool)], addresses: &mut Addresses) -> Way {
    for (other, is_always_made) in accesses.iter().rev() {
        if *is_always_made && other.is_same_as(load) {
            return Way::Same(other.access);
        } else if other.access.is(LLVMStore) && !addresses.are_apart(other, load) {
            return Way::Blocked;
        }
    }
    Way::Clear
}

fn value_of(access: Value) -> Value {
    if access.is(LLVMStore) { access.operand(0) } else { access }
}

struct Plan {
    sweep: Sweep,
    counters: Vec<Value>,
    /// In the order of the loads.
    sources: Vec<(Value, Source)>,
}

impl Plan {
    /// `None` unless the loop is a recurrence, and some of its loads can move.
    fn new(sweep: Sweep, addresses: &mut Addresses, mut room: u64) -> Option<Plan> {
        let (counters, others): (Vec<_>, Vec<_>) =
            sweep.natural.header.phis().into_iter().partition(|&phi| sweep.is_counter(phi));
        sweep.latch.terminator().condition().filter(|&test| sweep.follows_from(&counters, test))?;
        // Only a recurrence may add to the strides that the launch must have.
        let mut trial = addresses.clone();
        let steps =
            HashMap::from_iter(counters.iter().filter_map(|&it| Some((it, sweep.step(it, &mut trial.arithmetic)?))));
        let all = Vec::from_iter(sweep.accesses.iter().map(|&(access, is_made)| (trial.of(access), is_made)));
        let mut sources = Vec::new();
        for (place, (own, is_always_made)) in all.iter().enumerate() {
            let address = Some(own.access).filter(|it| it.is(LLVMLoad) && *is_always_made).map(|load| load.operand(0));
            let is_far = |address: &Value| address.objects().iter().all(|it| it.is_parameter());
            let known = address.filter(is_far).filter(|&address| sweep.follows_from(&counters, address));
            let Some(next) = known.and_then(|_| sweep.following(own, &steps, &trial)) else { continue };
            let source = match trace(own, &all[..place], &mut trial) {
                Way::Same(other) => Source::Earlier(other),
                Way::Clear if own.bytes <= room => match trace(&next, &all, &mut trial) {
                    Way::Same(other) => Source::Before(other),
                    Way::Clear => Source::Ahead,
                    Way::Blocked => continue,
                },
                _ => continue,
            };
            room -= if matches!(source, Source::Earlier(_)) { 0 } else { own.bytes };
            sources.push((own.access, source));
        }
        let reloads = sources.iter().filter(|(_, source)| matches!(source, Source::Before(it) if it.is(LLVMStore)));
        let is_recurrence = reloads.map(|&(load, _)| load).chain(others).any(|each| sweep.feeds_store(each));
        (is_recurrence && sources.iter().any(|(_, source)| !matches!(source, Source::Earlier(_)))).then(|| {
            *addresses = trial;
            Plan { sweep, counters, sources }
        })
    }

    fn carry_out(&self) {
        let Sweep { natural, latch, .. } = &self.sweep;
        let (entry, start) = (natural.preheader().terminator(), natural.header.first_after_phis());
        let test = latch.terminator().condition().expect("the latch ends the loop");
        let goes_on_if_true = latch.successors()[0] == natural.header;
        let slices = Vec::from_iter(self.sources.iter().map(|&(load, _)| self.sweep.slice(load)));

        // The values of this iteration at its start, and those of the first and the next one.
        let (top, mut now) = (Builder::before(start), HashMap::new());
        let mut early = |value: Value| {
            top.replay(&self.sweep.slice(value), &mut now);
            now.get(&value).copied().unwrap_or(value)
        };
        let mut next = HashMap::from_iter(self.counters.iter().map(|&phi| (phi, early(phi.incoming_from(*latch)))));
        let mut first = HashMap::from_iter(self.counters.iter().map(|&phi| (phi, phi.incoming_from(entry.block()))));
        let goes_on = if goes_on_if_true { early(test) } else { top.is_zero(early(test)) };
        let (header, ahead) = start.insert_if(goes_on);

        let mut replacements = Vec::new();
        for (&(load, source), slice) in self.sources.iter().zip(&slices) {
            let from_latch = match source {
                Source::Earlier(other) => {
                    replacements.push((load, other));
                    continue;
                }
                Source::Before(other) => value_of(other),
                Source::Ahead => {
                    Builder::before(ahead.terminator()).replay(slice, &mut next);
                    let joined = Builder::before(start).phi(load.ty());
                    joined.add_incoming(next[&load], ahead);
                    joined.add_incoming(load.ty().poison(), header);
                    joined
                }
            };
            Builder::before(entry).replay(slice, &mut first);
            let carried = Builder::before(header.first_after_phis()).phi(load.ty());
            carried.add_incoming(first[&load], entry.block());
            carried.add_incoming(from_latch, *latch);
            replacements.push((load, carried));
        }
        // The last goes first, since an earlier load may be its source. None is erased, as addresses may be known in its terms.
        replacements.into_iter().rev().for_each(|(load, source)| load.replace_uses(value_of(source)));
    }
}
