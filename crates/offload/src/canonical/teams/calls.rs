//! The calls whose meaning depends on the threads that run them, and what each comes to.

use gangway_facts::machine::Machine;
use gangway_idioms::library::{IS_INITIAL_DEVICE, openmp_routine};
use gangway_ir::{Builder, Function, Module, Type, Value};

use super::threads::{Limit, Team};
use crate::base::mark::team::{BARRIER, LOCK};
use crate::base::primitive::ASK_PREFIX;

/// `ptr (i64 bytes)`: memory that the threads of the innermost `parallel` share.
pub const STORAGE: &str = "__gangway_team_storage";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Call {
    Team,
    Teams,
    Thread,
    Threads,
    OuterThread,
    OuterThreads,
    Level,
    MostThreads,
    SetThreads,
    ThreadLimit,
    Barrier,
    Storage,
    Lock,
}

const CALLS: &[(&str, Call)] = &[
    ("omp_get_team_num", Call::Team),
    ("omp_get_num_teams", Call::Teams),
    ("omp_get_thread_num", Call::Thread),
    ("omp_get_num_threads", Call::Threads),
    ("__gangway_outer_thread", Call::OuterThread),
    ("__gangway_outer_threads", Call::OuterThreads),
    ("omp_get_level", Call::Level),
    ("omp_get_max_threads", Call::MostThreads),
    ("omp_set_num_threads", Call::SetThreads),
    ("omp_get_thread_limit", Call::ThreadLimit),
    ("omp_get_num_procs", Call::ThreadLimit),
    (BARRIER, Call::Barrier),
    (STORAGE, Call::Storage),
    (LOCK, Call::Lock),
];

/// A function that makes one must be inlined.
pub fn is_team_call(instruction: Value) -> bool {
    Call::of(instruction).is_some() || instruction.calls_family(crate::base::cuda::PREFIX)
}

/// The `parallel` constructs around a call.
pub struct Surroundings<'a> {
    /// The outermost, if it has started threads. Those inside it have one each.
    pub team: Option<&'a Team>,
    pub depth: usize,
    pub limit: &'a Limit,
}

impl Call {
    pub(super) fn of(instruction: Value) -> Option<Call> {
        let name = instruction.callee().filter(|callee| !callee.is_defined())?.name();
        // With no interface, Fortran adds an underscore.
        CALLS.iter().find(|row| row.0 == name.trim_end_matches('_')).map(|row| row.1)
    }

    /// Whether only the nearest `parallel` around it matters.
    pub(super) fn is_about_innermost(self) -> bool {
        matches!(self, Call::Thread | Call::Threads | Call::Barrier | Call::Storage)
    }

    pub(super) fn answer(self, call: Value, &Surroundings { team, depth, limit }: &Surroundings) {
        let (at, team) = (Builder::before(call), team.filter(|_| depth == 1 || !self.is_about_innermost()));
        let ask = |what: &str| at.call_named(&format!("{ASK_PREFIX}{what}"), Type::i32(), &[]);
        let answer = match self {
            Call::Team => ask("gang"),
            Call::Teams => ask("gangs"),
            Call::Thread | Call::OuterThread => team.map_or(Value::i32(0), |team| at.load(Type::i32(), team.thread)),
            Call::Threads | Call::OuterThreads => team.map_or(Value::i32(1), |team| team.count),
            Call::Level => Value::i32(depth as u32),
            Call::MostThreads => limit.threads(&at, None)[0],
            Call::ThreadLimit => limit.value,
            Call::SetThreads => {
                (depth == 0).then(|| limit.set_usual(&at, call.operand(0)));
                return call.erase();
            }
            Call::Barrier if team.is_none() => return call.erase(),
            Call::Barrier | Call::Lock => return,
            Call::Storage => {
                let bytes = call.operand(0).as_int().expect("the size is a constant");
                let local = call.function().local(Type::bytes(bytes as u64), "").aligned(16);
                team.inspect(|team| team.marked.share(local));
                return call.replace_and_erase(local);
            }
        };
        call.replace_and_erase(at.resize(answer, call.ty(), true));
    }
}

/// Whether the code asks which team it is in, or how many there are.
pub fn counts_teams(function: Function) -> bool {
    function.instructions().into_iter().any(|each| each.calls_family(&format!("{ASK_PREFIX}gang")))
}

/// Returns the functions that have changed.
pub fn fold_initial_device(module: Module, machine: &Machine) -> Vec<Function> {
    let asked = module.functions().into_iter().filter(|each| openmp_routine(&each.name()) == Some(IS_INITIAL_DEVICE));
    let fold = |call: Value| {
        let function = call.function();
        call.replace_and_erase(call.ty().constant((!machine.separate_memory).into()));
        function
    };
    asked.flat_map(Function::calls).filter(|call| call.next().is_some()).map(fold).collect()
}
