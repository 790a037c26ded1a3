//! OpenMP's target tasks (OpenMP 5.1, section 2.14): what a directive with `nowait` leaves to be done later.
//!
//! On a device, all such work goes on one queue, and a task of libomp's ends when it has. That task also enqueues the work, unless
//! doing so at once can't hold the host up. Those with no `depend` clause keep the order that they were met in.

use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::{Once, PoisonError, RwLock};

use gangway_abi::{Capture, Directive, Item, Parameter, Pass, Variant};

use crate::compute::ahead;
use crate::context::Context;
use crate::data::Clauses;
use crate::device::shared::tasks::{self, Dependence, Tasks};
use crate::error::Result;
use crate::host::{self, Span};
use crate::queue::Queue;
use crate::records::{self, Captures};
use crate::task::Task;

/// How many tasks have not ended, and how many of those have yet to enqueue their work.
static OPEN: AtomicUsize = AtomicUsize::new(0);
static HELD_BACK: AtomicUsize = AtomicUsize::new(0);
/// Data counts as present as soon as its upload is on a queue. So nothing is put on ours while a directive runs beside it.
static QUEUE: RwLock<()> = RwLock::new(());

thread_local! {
    /// Of directives whose clauses are still being evaluated, the innermost last.
    static DEPENDENCES: RefCell<Vec<Vec<Dependence>>> = const { RefCell::new(Vec::new()) };
}

pub fn note_dependences(list: usize, count: usize) {
    DEPENDENCES.with_borrow_mut(|all| all.push(Dependence::listed(list, count)));
}

/// A compute construct's variant, and its variables.
pub type Region<'a> = Option<(&'a Variant, Captures)>;

/// Does one of OpenMP's directives, now or later.
pub fn run(
    task: Task<'static>,
    directive: &Directive,
    region: Region,
    work: impl FnOnce(Task<'static>, &Directive, Captures) -> Result + 'static,
) -> Result {
    let captures = region.map_or(Captures::NONE, |region| region.1);
    let has = |flag| directive.flags & flag != 0;
    let dependences = has(Directive::DEPENDS).then(|| DEPENDENCES.with_borrow_mut(Vec::pop)).flatten();
    let is_on_device = !task.context.shares_memory();
    let libomp = tasks::loaded().filter(|_| has(Directive::NO_WAIT) && (is_on_device || dependences.is_some()));
    let (Some(libomp), Some(values)) = (libomp, libomp.and_then(|_| Values::of(region))) else {
        catch_up(None)?;
        libomp.zip(dependences).into_iter().for_each(|(libomp, list)| libomp.wait_for(list));
        let task = Task { runs_on: task.runs_on && !has(Directive::NO_WAIT), ..task };
        return in_turn(task.context, || work(task, directive, captures));
    };
    let clauses = if directive.enabled == 0 { Clauses::default() } else { Clauses::of(directive)? };
    let goes_at_once = dependences.is_none()
        && HELD_BACK.load(Acquire) == 0
        && region.is_some_and(|region| moves_nothing(task.context, &clauses, region));
    let bare =
        Directive { orders: std::ptr::null(), order_count: 0, items: std::ptr::null(), item_count: 0, ..*directive };
    // In a series of regions, one task at the end does for all.
    if goes_at_once && ahead::is_allowed(&task) && OPEN.load(Acquire) == 0 {
        catch_up(Some((&task, true)))?;
        return in_turn(task.context, || clauses.hand_on(|| work(task, &bare, captures)));
    }
    catch_up(None)?;
    let task = Task { queue: if is_on_device { Queue::OPENMP } else { Queue::Sync }, ..task };
    let enqueue = move || {
        let _alone = is_on_device.then(|| QUEUE.write().unwrap_or_else(PoisonError::into_inner));
        clauses.hand_on(|| work(task, &bare, values.captures()))
    };
    let finish = move || task.device().finish(task.queue);
    let placed = move |outcome: Result| outcome.map_err(|error| error.at(task.place).within(task.construct));
    if goes_at_once {
        enqueue()?;
        start(libomp, Vec::new(), true, move || placed(finish()));
    } else {
        defer(libomp, dependences, is_on_device, enqueue, finish, placed);
    }
    Ok(())
}

/// Waits for the region that this thread has [left running](ahead), or if that has `nowait`, leaves it to a task. `next` is a
/// region that is about to start, with whether it has `nowait`.
pub fn catch_up(next: Option<(&Task, bool)>) -> Result {
    let Some((last, is_nowait)) = ahead::take_running(next) else { return Ok(()) };
    let placed = move |outcome: Result| outcome.map_err(|error| error.at(last.place).within(last.construct));
    let Some(libomp) = tasks::loaded().filter(|_| is_nowait) else { return placed(last.settle()) };
    let _alone = QUEUE.write().unwrap_or_else(PoisonError::into_inner);
    placed(last.device().join(Queue::OPENMP, Queue::Sync))?;
    start(libomp, Vec::new(), true, move || placed(last.device().finish(Queue::OPENMP)));
    Ok(())
}

/// Does an asynchronous copy, which has the dependences of some `omp_depend_t`s.
pub fn copy(
    objects: &[usize],
    work: impl FnOnce() -> Result + 'static,
    placed: impl Fn(Result) -> Result + 'static,
) -> Result {
    let Some(libomp) = tasks::loaded() else { return work() };
    let dependences = Vec::from_iter(objects.iter().flat_map(|&object| Dependence::of_object(object)));
    defer(libomp, Some(dependences).filter(|list| !list.is_empty()), true, work, || Ok(()), placed);
    Ok(())
}

fn defer(
    libomp: &Tasks,
    dependences: Option<Vec<Dependence>>,
    is_for_helper: bool,
    enqueue: impl FnOnce() -> Result + 'static,
    finish: impl FnOnce() -> Result + 'static,
    placed: impl Fn(Result) -> Result + 'static,
) {
    let in_order = Dependence::on(&raw const HELD_BACK as usize, dependences.is_none());
    HELD_BACK.fetch_add(1, AcqRel);
    start(libomp, [dependences.unwrap_or_default(), vec![in_order]].concat(), is_for_helper, move || {
        let outcome = enqueue();
        HELD_BACK.fetch_sub(1, AcqRel);
        placed(outcome.and_then(|()| finish()))
    });
}

fn start(libomp: &Tasks, dependences: Vec<Dependence>, is_for_helper: bool, work: impl FnOnce() -> Result + 'static) {
    struct Handed<T>(T);
    // SAFETY: its addresses are of static records, of what it owns, and of data that the program must keep for the task.
    unsafe impl<T> Send for Handed<T> {}
    impl<T: FnOnce() -> Result> Handed<T> {
        fn run(self) {
            self.0().unwrap_or_else(|error| error.stop());
            OPEN.fetch_sub(1, AcqRel);
        }
    }
    static AT_EXIT: Once = Once::new();
    OPEN.fetch_add(1, AcqRel);
    let work = Handed(work);
    libomp.start(dependences, is_for_helper, Box::new(move || work.run()));
    // SAFETY: the library that holds the handler is never unloaded.
    AT_EXIT.call_once(|| _ = unsafe { libc::atexit(wait_if_serial) });
}

/// Programs leave out the `taskwait` before their next directive, or before they end, as other compilers let them.
extern "C" fn wait_if_serial() {
    if OPEN.load(Acquire) > 0 {
        tasks::loaded().inspect(|libomp| libomp.wait_if_serial());
    }
}

/// Does work that the host waits for, after what is on our queue.
pub fn in_turn<T>(context: &Context, work: impl FnOnce() -> Result<T>) -> Result<T> {
    if context.shares_memory() {
        return work();
    }
    wait_if_serial();
    let _beside = QUEUE.read().unwrap_or_else(PoisonError::into_inner);
    if OPEN.load(Acquire) > 0 {
        context.device.finish(Queue::OPENMP)?;
    }
    work()
}

/// Whether a region finds all its data present. The host would have to wait for a copy from or to ordinary memory.
fn moves_nothing(context: &Context, clauses: &Clauses, (variant, captures): (&Variant, Captures)) -> bool {
    let is_mapped =
        |parameter: &&Parameter| matches!(parameter.pass, Pass::Mapped | Pass::CurrentValue | Pass::Returned);
    let variables = records::parameters(variant).iter().filter(is_mapped).map(|parameter| {
        let variable = captures.variable(parameter);
        (parameter.pass == Pass::Mapped).then(|| Span::new(variable.address as usize, variable.size.max(1) as usize))
    });
    let pieces =
        clauses.pieces.iter().map(|piece| (!piece.has(Item::ALWAYS_IN | Item::ALWAYS_OUT)).then_some(piece.span));
    let mut spans = variables.chain(pieces);
    context.read_table(|table| spans.all(|span| span.is_some_and(|span| table.overlapping(span).next().is_some())))
}

/// A region's captures, with the values that its firstprivate variables had at the directive.
#[derive(Default)]
struct Values {
    captures: Vec<Capture>,
    copies: Vec<Vec<u8>>,
}

impl Values {
    /// `None` if one of those is not among the captures.
    fn of(region: Region) -> Option<Values> {
        let Some((variant, captures)) = region else { return Some(Values::default()) };
        let is_value = |parameter: &Parameter| match parameter.pass {
            Pass::Value | Pass::Snapshot => Some(true),
            Pass::Pointer => Some(parameter.flags & Parameter::ITSELF_PRESENT == 0),
            Pass::Mapped | Pass::CurrentValue | Pass::Attach | Pass::Returned => Some(false),
            _ => None,
        };
        let (global, captured): (Vec<_>, Vec<_>) =
            records::parameters(variant).iter().partition(|parameter| parameter.capture == Parameter::NO_CAPTURE);
        let mut values = Values::default();
        for index in 0..captured.iter().map(|parameter| parameter.capture + 1).max().unwrap_or(0) {
            let mut capture = captures.get(index);
            let uses = captured.iter().filter(|parameter| parameter.capture == index).filter_map(|it| is_value(it));
            if uses.reduce(|all, each| all && each) == Some(true) && !capture.address.is_null() && capture.size > 0 {
                let mut copy = host::read(Span::new(capture.address as usize, capture.size as usize));
                capture.address = copy.as_mut_ptr();
                values.copies.push(copy);
            }
            values.captures.push(capture);
        }
        global.into_iter().all(|parameter| is_value(parameter) != Some(true)).then_some(values)
    }

    fn captures(&self) -> Captures {
        Captures(self.captures.as_ptr())
    }
}
