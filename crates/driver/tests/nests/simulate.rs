//! Runs a program in order and watches every access, which gives the truth about its loops and pointers with no
//! analysis. `None` means that the program is undefined, inexact or too long, and must be drawn again.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::arithmetic::Value;
use crate::program::{Expr, Loop, LoopId, Op, Place, Program, Stmt, Type, VarId, ViewId};

const MOST_STEPS: usize = 1 << 15;
const MOST_ELEMENTS: i128 = 6000;

/// What was seen over all the runs of a loop.
#[derive(Clone, Default)]
pub struct LoopTrace {
    /// Two iterations of one run met at an element, and one of them wrote it.
    pub has_conflict: bool,
    /// The most iterations of one run that stored or accumulated something.
    pub working_trips: usize,
    /// The most innermost iterations in one run.
    pub total_trips: usize,
}

#[derive(Clone, Default)]
pub struct ViewTrace {
    pub touched: Option<Range<i64>>,
    pub is_written: bool,
    /// It shares a written element with another view, so it can't be `restrict`.
    pub is_aliased: bool,
}

pub struct Trace {
    pub loops: Vec<LoopTrace>,
    pub views: Vec<ViewTrace>,
    /// Of each buffer, in elements.
    pub lengths: Vec<i64>,
    /// What the program prints.
    pub output: String,
}

/// A buffer, which life of it, and an element.
type Address = (usize, usize, i64);

#[derive(Default)]
struct Cell {
    stored: Option<i128>,
    views: BTreeSet<ViewId>,
}

struct Running {
    id: LoopId,
    trip: usize,
    inner_trips: usize,
    /// The first iteration to touch each element, and whether any has written it.
    seen: HashMap<Address, (usize, bool)>,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Continue,
    Break,
}

struct Machine<'a> {
    program: &'a Program,
    vars: Vec<i128>,
    memory: HashMap<Address, Cell>,
    lives: Vec<usize>,
    running: Vec<Running>,
    steps: usize,
    work: usize,
    trace: Trace,
}

pub fn simulate(program: &Program) -> Option<Trace> {
    let mut machine = Machine {
        program,
        vars: vec![0; program.vars.len()],
        memory: HashMap::new(),
        lives: vec![0; program.buffers.len()],
        running: Vec::new(),
        steps: 0,
        work: 0,
        trace: Trace {
            loops: vec![LoopTrace::default(); program.loops],
            views: vec![ViewTrace::default(); program.views.len()],
            lengths: vec![0; program.buffers.len()],
            output: String::new(),
        },
    };
    for &(var, value) in program.parameters.iter().chain(&program.results) {
        machine.set(var, Value(value.into(), Type::Long))?;
    }
    for (id, view) in program.views.iter().enumerate() {
        machine.reach(id, view.length.into())?;
    }
    machine.block(&program.body)?;
    Some(machine.finish())
}

impl Machine<'_> {
    fn finish(mut self) -> Trace {
        for cell in self.memory.values().filter(|cell| cell.stored.is_some() && cell.views.len() > 1) {
            cell.views.iter().for_each(|&view| self.trace.views[view].is_aliased = true);
        }
        for &(var, _) in &self.program.results {
            self.trace.output += &format!("{} {}\n", self.program.vars[var].name, self.vars[var] as i64);
        }
        for buffer in self.program.global_buffers() {
            let elements = (0..self.trace.lengths[buffer]).map(|index| self.peek((buffer, 0, index)) as u64);
            let hash = elements.fold(0, |hash: u64, element| hash.wrapping_mul(1_000_003).wrapping_add(element));
            self.trace.output += &format!("{} {hash}\n", self.program.buffer_name(buffer));
        }
        self.trace
    }

    fn step(&mut self) -> Option<()> {
        self.steps += 1;
        (self.steps < MOST_STEPS).then_some(())
    }

    fn block(&mut self, block: &[Stmt]) -> Option<Flow> {
        for stmt in block {
            let flow = self.stmt(stmt)?;
            if flow != Flow::Next {
                return Some(flow);
            }
        }
        Some(Flow::Next)
    }

    fn stmt(&mut self, stmt: &Stmt) -> Option<Flow> {
        self.step()?;
        match stmt {
            Stmt::Let(var, value) | Stmt::Set(var, None, value) => {
                let value = self.eval(value)?;
                self.set(*var, value)?;
            }
            Stmt::Set(var, Some(op), value) => {
                let value = self.get(*var).apply(*op, self.eval(value)?)?;
                self.set(*var, value)?;
            }
            Stmt::LetArray(view) => self.lives[self.program.views[*view].buffer] += 1,
            Stmt::Store(place, op, value) => self.store(place, *op, value)?,
            Stmt::Reduce { var, op, term, spelled } => {
                let term = self.eval(term)?;
                (*op != Op::Add || self.get(*var).sums_safely(term)).then_some(())?;
                self.work += 1;
                self.stmt(spelled)?;
            }
            Stmt::If(condition, then, otherwise) => {
                let holds = self.eval(condition)?.0 != 0;
                return self.block(if holds { then } else { otherwise });
            }
            Stmt::While(condition, body) => {
                while self.eval(condition)?.0 != 0 {
                    self.block(body)?;
                }
            }
            Stmt::For(it) => self.for_loop(it)?,
            Stmt::Continue => return Some(Flow::Continue),
            Stmt::Break => return Some(Flow::Break),
            Stmt::Region(region) => return self.block(&region.body),
        }
        Some(Flow::Next)
    }

    fn for_loop(&mut self, it: &Loop) -> Option<()> {
        let first = self.eval(&it.first)?;
        self.set(it.counter, first)?;
        self.running.push(Running { id: it.id, trip: 0, inner_trips: 0, seen: HashMap::new() });
        let mut working_trips = 0;
        while self.get(it.counter).apply(it.test, self.eval(&it.bound)?)?.0 != 0 {
            // A counter that has wrapped gives the loop no trip count, even if a `break` ends it.
            (0..MOST_ELEMENTS).contains(&self.vars[it.counter]).then_some(())?;
            self.step()?;
            self.running.last_mut()?.trip += 1;
            let work = self.work;
            let flow = self.block(&it.body)?;
            working_trips += usize::from(self.work > work);
            if flow == Flow::Break {
                break;
            }
            self.set(it.counter, self.get(it.counter).apply(Op::Add, Value(it.step.into(), Type::Int))?)?;
        }
        let ended = self.running.pop()?;
        let trips = ended.trip.max(ended.inner_trips);
        let trace = &mut self.trace.loops[it.id];
        trace.working_trips = trace.working_trips.max(working_trips);
        trace.total_trips = trace.total_trips.max(trips);
        if let Some(outer) = self.running.last_mut() {
            outer.inner_trips += trips;
        }
        Some(())
    }

    fn get(&self, var: VarId) -> Value {
        Value(self.vars[var], self.program.vars[var].ty)
    }

    fn set(&mut self, var: VarId, value: Value) -> Option<()> {
        self.vars[var] = value.to(self.program.vars[var].ty)?.0;
        self.program.vars[var].points_into.map_or(Some(()), |view| self.reach(view, self.vars[var]))
    }

    fn eval(&mut self, expr: &Expr) -> Option<Value> {
        match expr {
            Expr::Const(value) => Some(Value((*value).into(), Type::Int)),
            Expr::Var(var) => Some(self.get(*var)),
            Expr::Load(place) => {
                let address = self.access(place, false)?;
                Some(Value(self.peek(address), self.program.element(place.view)))
            }
            Expr::Binary(op, sides) => self.eval(&sides[0])?.apply(*op, self.eval(&sides[1])?),
            Expr::Cast(ty, inner) => self.eval(inner)?.to(*ty),
            Expr::Choose(parts) => {
                let chosen = if self.eval(&parts[0])?.0 != 0 { 1 } else { 2 };
                self.eval(&parts[chosen])?.to(self.program.type_of(expr))
            }
            Expr::At(parts) => {
                let [row, pitch, column] = parts.each_ref().map(|part| self.eval(part)?.to(Type::Int));
                row?.apply(Op::Mul, pitch?)?.apply(Op::Add, column?)
            }
        }
    }

    fn store(&mut self, place: &Place, op: Option<Op>, value: &Expr) -> Option<()> {
        let ty = self.program.element(place.view);
        let mut value = self.eval(value)?;
        let address = self.access(place, true)?;
        if let Some(op) = op {
            value = Value(self.peek(address), ty).apply(op, value)?;
        }
        self.memory.get_mut(&address)?.stored = Some(value.to(ty)?.0);
        self.work += usize::from(!self.program.views[place.view].is_local());
        Some(())
    }

    fn peek(&self, address: Address) -> i128 {
        let buffer = &self.program.buffers[address.0];
        let first = (address.2 * buffer.factor + 3) % buffer.modulus;
        self.memory.get(&address).and_then(|cell| cell.stored).unwrap_or(first.into())
    }

    /// Makes the view's buffer long enough for the whole row that has this element.
    fn reach(&mut self, view: ViewId, index: i128) -> Option<()> {
        (0..MOST_ELEMENTS).contains(&index).then_some(())?;
        let view = &self.program.views[view];
        let length = &mut self.trace.lengths[view.buffer];
        *length = (*length).max(view.offset + (index as i64 / view.row() + 1) * view.row());
        Some(())
    }

    fn access(&mut self, place: &Place, writes: bool) -> Option<Address> {
        let view = &self.program.views[place.view];
        let mut index = self.eval(&place.subscripts[0])?.0 + place.cursor.map_or(0, |cursor| self.vars[cursor]);
        for (subscript, &(_, extent)) in place.subscripts[1..].iter().zip(&view.extents) {
            let subscript = Some(self.eval(subscript)?.0).filter(|it| (0..extent.into()).contains(it))?;
            index = index * i128::from(extent) + subscript;
        }
        self.reach(place.view, index)?;
        let index = index as i64;
        let trace = &mut self.trace.views[place.view];
        let touched = trace.touched.get_or_insert(index..index + 1);
        *touched = touched.start.min(index)..touched.end.max(index + 1);
        trace.is_written |= writes;

        let address = (view.buffer, self.lives[view.buffer], view.offset + index);
        self.memory.entry(address).or_default().views.insert(place.view);
        for running in &mut self.running {
            let (first_trip, is_written) = running.seen.entry(address).or_insert((running.trip, false));
            *is_written |= writes;
            self.trace.loops[running.id].has_conflict |= *is_written && *first_trip != running.trip;
        }
        Some(address)
    }
}
