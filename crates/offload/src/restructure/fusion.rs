//! Fuses a loop with the next, if that reads an array which it has written. The values then come from registers or the cache, and
//! a private array may need no memory at all.
//!
//! What lies between the two goes before the first. Loops are taken from the outside in, so once two serial loops over the levels
//! of a column are one, the vector loops inside them are neighbours.

use std::collections::HashSet;

use gangway_diagnostic::Location;
use gangway_facts::edit::{Apart, Edit};
use gangway_facts::machine::Limits;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Function, Value, reachable};

use super::build::{are_alike, is_one_nest};
use super::conditions::Writer;
use crate::base::access::{Access, variables};
use crate::base::counted::Counted;
use crate::base::mark::{self, Claim, Header, Marked};
use crate::base::region::Region;
use crate::canonical::counting::Loops;
use crate::tree::dependence::Scope;
use crate::tree::dependence::forms::Reader;
use crate::tree::dependence::neighbours::fusion_test;
use crate::tree::{Node, Tree};

pub fn fuse(function: Function, region: &Region, loops: &mut Loops, limits: &Limits) -> Vec<(Location, Edit)> {
    // A team's threads pass values to each other, which one thread's accesses don't show.
    if Marked::all(function).iter().any(Marked::is_every_thread) {
        return Vec::new();
    }
    let (mut edits, mut refused) = (Vec::new(), HashSet::new());
    loop {
        let tree = Tree::new(function, variables(function, region));
        let fusion = Fusion::new(&tree, loops, region);
        let mut pairs = (0..loops.all.len()).filter_map(|first| Some((&loops.all[first], fusion.next(first)?)));
        let found = pairs.find(|(first, second)| {
            if !refused.contains(&second.enter) && fusion.passes_on(first, second) {
                let Err(cause) = fusion.test(first, second, false, limits) else { return true };
                edits.push((second.statement(), Edit::NotFused { line: first.statement().line, cause }));
            }
            refused.insert(second.enter);
            false
        });
        let Some((first, second)) = found.map(|(first, second)| (first.clone(), second.clone())) else { return edits };
        edits.push(carry_out(function, loops, &first, &second));
    }
}

/// Fuses two nests at all of their levels, if a test at the region's start can tell that it is legal. `require` is given that test.
pub fn fuse_if(
    function: Function,
    region: &Region,
    loops: &mut Loops,
    [first, second]: [Marked; 2],
    require: &dyn Fn(Value),
    limits: &Limits,
) -> Option<(Location, Edit)> {
    let tree = Tree::new(function, variables(function, region));
    let fusion = Fusion::new(&tree, loops, region);
    let position = loops.all.iter().position(|each| each.enter == first.enter)?;
    fusion.next(position).filter(|next| next.enter == second.enter)?;
    let marked = |index: usize| loops.all.iter().find(|each| tree.loops_of(each) == [index]).cloned();
    let inner = fusion
        .levels(&first, &second)?
        .get(first.headers().len())
        .and_then(|&[own, other]| Some([marked(own)?, marked(other)?]));
    let (test, whole) = (fusion.test(&first, &second, true, limits).ok()?, Scope::of_region(&tree));
    whole.can_compute(test).then(|| require(Writer::new(&whole).value(test)))?;
    let edit = carry_out(function, loops, &first, &second);
    inner.and_then(|pair| fuse_if(function, region, loops, pair, require, limits));
    Some(edit)
}

fn carry_out(function: Function, loops: &mut Loops, first: &Marked, second: &Marked) -> (Location, Edit) {
    let edit = (second.statement(), Edit::Fused { line: first.statement().line });
    loops.obstacles.remove(&second.enter);
    join(first, second);
    loops.list_again(function);
    edit
}

struct Fusion<'a> {
    tree: &'a Tree<'a>,
    loops: &'a Loops,
    /// The construct and the loop around each of those.
    places: Vec<(Option<usize>, Option<usize>)>,
    is_kernels: bool,
}

impl<'a> Fusion<'a> {
    fn new(tree: &'a Tree, loops: &'a Loops, region: &Region) -> Fusion<'a> {
        let place = |each: &Marked| (tree.parent(tree.position(each)), tree.loops.index_of(each.enter.block()));
        Fusion {
            tree,
            loops,
            places: loops.all.iter().map(place).collect(),
            is_kernels: region.is_kernels() || region.is_joined(),
        }
    }

    fn index(&self, marked: &Marked) -> usize {
        self.tree.loops_of(marked)[0]
    }

    /// The next loop of its kind beside the one at this position.
    fn next(&self, first: usize) -> Option<&Marked> {
        let all = &self.loops.all;
        let beside = (first + 1..all.len()).filter(|&other| self.places[other] == self.places[first]);
        beside.map(|other| &all[other]).find(|other| are_alike(self.loops, &all[first], other))
    }

    /// A parallel nest is fused at all of its levels or none, so that it stays tight.
    fn levels(&self, first: &Marked, second: &Marked) -> Option<Vec<[usize; 2]>> {
        let inner = |outer: &Marked| {
            let inside = self.loops.all.iter().filter(|each| self.tree.holds(self.tree.position(outer), each.enter));
            Vec::from_iter(inside.filter(|each| self.loops.is_parallel(each)))
        };
        let own = Vec::from_iter(
            self.tree.loops_of(first).into_iter().zip(self.tree.loops_of(second)).map(<[usize; 2]>::from),
        );
        match (&inner(first)[..], &inner(second)[..]) {
            _ if !self.loops.is_parallel(first) => Some(own),
            ([], []) => Some(own),
            ([one, ..], [other, ..]) if are_alike(self.loops, one, other) => {
                Some([own, self.levels(one, other)?].concat())
            }
            _ => None,
        }
    }

    /// Whether the second reads what the first writes, where that would then stay out of memory.
    fn passes_on(&self, first: &Marked, second: &Marked) -> bool {
        let (tree, is_parallel) = (self.tree, self.loops.is_parallel(first));
        let [one, other] = [first, second].map(|each| tree.summary(&Node::Loop(self.index(each))).accesses);
        let is_private = |origin: &Value| origin.is(LLVMAlloca) || origin.calls("malloc");
        let is_kernel = self.is_kernels && is_parallel && tree.parent(tree.position(first)).is_none();
        let is_passed_on = |write: &&Access| other.iter().any(|read| !read.writes && read.origins == write.origins);
        let mut written = one.iter().filter(|each| each.writes && !each.origins.is_empty()).filter(is_passed_on);
        written.any(|write| is_kernel || write.origins.iter().all(is_private))
    }

    /// Whether it is legal, as a value that is computed at the start of the first. That is a constant unless it `may_test`.
    fn test(&self, first: &Marked, second: &Marked, may_test: bool, limits: &Limits) -> Result<Value, Apart> {
        let size = first.code().len() + second.code().len();
        (!self.loops.is_parallel(first) || size <= limits.fused_instructions).then_some(()).ok_or(Apart::Size)?;
        let middle = [first, second].into_iter().all(is_tight_nest).then(|| between(first, second, 0));
        let (tree, middle) = (self.tree, middle.flatten().ok_or(Apart::Form)?);
        let middle = Vec::from_iter(middle.into_iter().flat_map(Block::instructions));
        let [own, other] = [first, second].map(|each| tree.loops.all[self.index(each)].instructions());
        let carried = Counted::new(first.headers()[0]).carried();
        let is_plain = |each: &Value| {
            !each.is_ordered()
                && (!each.has_side_effect() || each.is(LLVMStore) || mark::is_mark(*each) || each.is_lifetime_marker())
        };
        let accesses = |code: &[Value]| Vec::from_iter(code.iter().copied().flat_map(Access::all));
        let meet = |these: &[Access], those: &[Access]| {
            these
                .iter()
                .any(|one| those.iter().any(|two| (one.writes || two.writes) && tree.variables.may_meet(one, two)))
        };
        let targets = |marked: &Marked| accesses(&Vec::from_iter(marked.reductions().into_iter().map(|it| it.0)));
        let (earlier, later) = (accesses(&first.code()), [accesses(&other), targets(second)].concat());
        let code = [first.code(), middle.clone(), other.clone()].concat();
        let opening = first.enter.run_until(|each| each == first.headers()[0].0);
        let has_form = !opening.iter().chain(&middle).any(|each| each.is(LLVMAlloca))
            && [first, second].iter().flat_map(|each| each.reductions()).all(|each| each.is_scalar())
            && !own.iter().chain(&other).any(|each| each.is_ordered());
        let levels = self.levels(first, second).filter(|_| has_form).ok_or(Apart::Form)?;
        let is_free = middle.iter().all(is_plain)
            && !middle.iter().chain(&other).any(|each| each.operands().iter().any(|it| carried.contains(it)))
            && !meet(&earlier, &accesses(&middle))
            && !meet(&targets(first), &later);
        let scope = is_free.then(|| Scope::of_code(tree, code)).ok_or(Apart::Between)?;
        let mut reader = Reader::confined(tree, &scope.code);
        let is_declared = |index: &usize| {
            self.loops.all.iter().any(|each| each.claim == Claim::Independent && tree.loops_of(each).contains(index))
        };
        let test = fusion_test(&scope, &mut reader, &levels, levels.iter().flatten().all(is_declared), may_test);
        let test = test.ok_or(Apart::Accesses)?;
        Ok(Writer::new(&scope).condition(&reader, &test))
    }
}

/// Whether its loops have only arithmetic between them, and no branch.
fn is_tight_nest(marked: &Marked) -> bool {
    let is_tight = |pair: &[Header]| {
        let [outer, inner] = [pair[0], pair[1]].map(Counted::new);
        let mut own = outer.natural.blocks[1..].iter().filter(|block| !inner.natural.contains(**block));
        let is_idle = |each: Value| {
            each.is_pure() || each.is_lifetime_marker() || each.followers().len() == 1 && each.is_terminator()
        };
        outer.carried().is_empty() && own.all(|block| block.instructions().into_iter().all(is_idle))
    };
    is_one_nest(marked) && marked.headers().windows(2).all(is_tight)
}

/// The blocks from the end of one loop to the start of another, if there is no other way into them or out.
fn between(first: &Marked, second: &Marked, depth: usize) -> Option<Vec<Block>> {
    let [one, other] = [first, second].map(|each| Counted::new(each.headers()[depth]));
    let blocks = reachable(one.exit, |block| if block == other.preheader { Vec::new() } else { block.successors() });
    let is_closed = |block: &Block| {
        !block.successors().is_empty()
            && (*block == one.exit || block.predecessors().iter().all(|from| blocks.contains(from)))
    };
    (blocks.contains(&other.preheader) && !blocks.contains(&one.natural.header) && blocks.iter().all(is_closed))
        .then_some(blocks)
}

fn join(first: &Marked, second: &Marked) {
    // A local that ends between them is still in use until the fused loop does.
    let middle = between(first, second, 0).into_iter().flatten().flat_map(Block::instructions);
    let locals = Vec::from_iter(middle.filter(|each| each.calls_family("llvm.lifetime.end")));
    locals.into_iter().for_each(Value::erase);

    let pairs = Vec::from_iter(
        first.headers().into_iter().zip(second.headers()).map(|pair| <[Header; 2]>::from(pair).map(Counted::new)),
    );
    for [one, other] in &pairs {
        let inductions = [one.header.inductions(), other.header.inductions()].concat();
        other.header.0.erase();
        one.header.set_count(one.header.trips(), one.header.is_narrow(), one.header.last(), &inductions);
    }
    first.absorb(second, pairs[0][1].preheader.terminator());
    pairs.iter().for_each(|[one, other]| join_loops(one, other));
    first.enter.function().run_passes("unreachableblockelim");
}

/// Has the second's body follow the first's, and what was between the loops come before them.
fn join_loops(one: &Counted, other: &Counted) {
    let (header, gone) = (one.natural.header, other.natural.header);
    one.preheader.redirect(header, one.exit);
    other.preheader.redirect(gone, header);
    one.latch.redirect(header, other.body);
    other.latch.redirect(gone, header);
    header.redirect(one.exit, other.exit);
    header.map_predecessors(|from| Some(if from == one.latch { other.latch } else { other.preheader }));
    for each in gone.instructions().into_iter().filter(|each| !each.is_terminator()) {
        each.move_before(if each.is(LLVMPHI) { header.first_after_phis() } else { header.terminator() });
    }
    let test = gone.terminator().condition();
    gone.reopen().unreachable();
    test.into_iter().for_each(Value::erase_if_dead);
}
