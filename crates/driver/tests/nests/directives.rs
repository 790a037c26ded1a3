//! Chooses constructs and `loop` directives at random, among those that the simulation shows to be true.

use fastrand::Rng;

use crate::program::{Kind, Loop, Program, Region, Stmt};
use crate::simulate::Trace;
use crate::truth::is_independent;
use crate::uses::Uses;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Auto,
    Independent,
    Seq,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Construct {
    Kernels,
    KernelsLoop,
    ParallelLoop,
}

#[derive(Clone)]
pub struct LoopDirective {
    pub mode: Mode,
    /// How many loops it covers.
    pub collapsed: usize,
    pub clauses: Vec<String>,
}

pub struct Directives {
    pub regions: Vec<Construct>,
    pub loops: Vec<Option<LoopDirective>>,
}

pub fn choose(program: &Program, trace: &Trace, rng: &mut Rng) -> Directives {
    let chosen = Directives { regions: vec![Construct::Kernels; program.regions], loops: vec![None; program.loops] };
    let mut chooser = Chooser { program, trace, rng, chosen };
    chooser.host(&program.body);
    chooser.chosen
}

struct Chooser<'a> {
    program: &'a Program,
    trace: &'a Trace,
    rng: &'a mut Rng,
    chosen: Directives,
}

/// OpenACC 3.3, 2.9: the trip count must be known at the start, and the counter becomes private.
fn takes_directive(it: &Loop) -> bool {
    !it.has_break && !it.keeps_counter
}

impl Chooser<'_> {
    fn host(&mut self, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Region(region) => self.region(region),
                Stmt::While(_, body) | Stmt::For(Loop { body, .. }) => self.host(body),
                _ => {}
            }
        }
    }

    fn region(&mut self, region: &Region) {
        let construct = match &region.body[..] {
            [Stmt::For(it)] if takes_directive(it) && !it.is_time => match self.rng.u32(..10) {
                0..3 if is_independent(it, self.trace) => Construct::ParallelLoop,
                0..6 => Construct::KernelsLoop,
                _ => Construct::Kernels,
            },
            _ => Construct::Kernels,
        };
        self.chosen.regions[region.id] = construct;
        let density = self.rng.choice([0, 0, 0, 30, 70]).unwrap();
        let loops = Uses::of_block(&region.body).loops;
        let mut next = 0;
        while let Some(&it) = loops.get(next) {
            let combined = (next == 0 && construct != Construct::Kernels).then_some(construct);
            if combined.is_some() || takes_directive(it) && self.rng.u32(..100) < density {
                // OpenACC 3.3, 2.9.11: if one `loop` of a nest names a reduction, all that it spans must.
                let directive = self.directive(it, combined, construct, density > 0);
                next += directive.collapsed - 1;
                self.chosen.loops[it.id] = Some(directive);
            }
            next += 1;
        }
    }

    fn directive(
        &mut self,
        it: &Loop,
        combined: Option<Construct>,
        within: Construct,
        has_company: bool,
    ) -> LoopDirective {
        let mut covered = vec![it];
        let mode = match self.rng.u32(..10) {
            _ if combined == Some(Construct::ParallelLoop) => Mode::Independent,
            0 => Mode::Seq,
            1..4 if is_independent(it, self.trace) => Mode::Independent,
            _ => Mode::Auto,
        };
        while let [Stmt::For(inner)] = &covered[covered.len() - 1].body[..]
            && !it.is_time
            && takes_directive(inner)
            && covered.iter().all(|outer| !Uses::of_exprs([&inner.first, &inner.bound]).read.contains(&outer.counter))
            && (mode != Mode::Independent || is_independent(inner, self.trace))
            && self.rng.u32(..10) < 3
        {
            covered.push(inner);
        }

        let mut clauses = Vec::new();
        let implied = if within == Construct::ParallelLoop { Mode::Independent } else { Mode::Auto };
        if mode != implied || self.rng.u32(..10) < 4 {
            clauses.push(["auto", "independent", "seq"][mode as usize].to_owned());
        }
        if covered.len() > 1 {
            clauses.push(format!("collapse({})", covered.len()));
        }
        let uses = Uses::of_loop(it);
        if mode == Mode::Independent || has_company {
            let reductions = uses.reductions().map(|(var, op)| (op.symbol(), &self.program.vars[var].name));
            clauses.extend(reductions.map(|(op, name)| format!("reduction({op}:{name})")));
        }
        if mode == Mode::Independent {
            clauses.extend(self.private(&uses, &covered));
        }
        LoopDirective { mode, collapsed: covered.len(), clauses }
    }

    /// The clause for the temporaries of a loop that are declared outside it.
    fn private(&self, uses: &Uses, covered: &[&Loop]) -> Option<String> {
        let vars = uses.declared.iter().filter(|&&var| covered.iter().all(|it| it.counter != var));
        let vars = vars.map(|&var| &self.program.vars[var]).filter(|var| var.is_hoisted);
        let arrays = uses.declared_arrays.iter().map(|&view| &self.program.views[view]);
        let arrays = arrays.filter(|view| view.kind == Kind::Local { is_hoisted: true });
        let mut names: Vec<_> = vars.map(|var| &*var.name).chain(arrays.map(|view| &*view.name)).collect();
        names.sort_unstable();
        names.dedup();
        (!names.is_empty()).then(|| format!("private({})", names.join(", ")))
    }
}
