//! Makes a region of each `attributes(global)` subroutine, and leaves under its name a procedure that launches it.

use gangway_abi::cuda::{Grid, LAUNCH};
use gangway_abi::{self as abi, MOST_THREADS};
use gangway_diagnostic::{Diagnostic, Location, Problems};
use gangway_directive::{Clause, ClauseKind, Directive, Kind, Language, Model};
use gangway_idioms::flang::descriptor::is_descriptor;
use gangway_idioms::lines::location_of;
use gangway_ir::{Builder, Function, Module, Type, Value};

use super::may_meet_others;
use crate::base::cuda::CudaKernel;
use crate::base::mark::team::THREAD_LIMIT;
use crate::base::mark::{Claim, Marked};
use crate::base::record::{self, fields, store_words};
use crate::base::region::{Asked, Pointer, Region, Sharing, Sizes, Variable};
use crate::host::Host;
use crate::host::record::reserve;

/// `(flags of the launch, most threads, least blocks)`
const MARK: &str = "gangway_cuda_mark_kernel";
/// `(flags, bytes, name)`, for each dummy argument in turn. The bytes are those of a descriptor, or of a record that is passed by value.
pub(super) const DUMMY: &str = "gangway_cuda_mark_dummy";
const HAS_DESCRIPTOR: i64 = 1;
const IS_ONLY_READ: i64 = 2;
const MAY_BE_ALIASED: i64 = 4;
const IS_OPTIONAL: i64 = 8;

/// One value that the body takes: a parameter, or the descriptor of a module's array.
#[derive(Default)]
struct Argument {
    name: String,
    flags: i64,
    bytes: u64,
}

/// Writes the launcher and the region's function side by side.
struct Passing {
    host: Builder,
    variables: Vec<Variable>,
    /// The address of each in the launcher.
    addresses: Vec<Value>,
    /// A thread may see what another has written, so that only what none writes is its alone.
    is_shared: bool,
}

pub fn outline(module: Module, host: &mut Host, problems: &mut Problems) {
    let mut marks = module.calls_to(MARK);
    marks.sort_by_key(|&mark| location_of(mark));
    marks.into_iter().for_each(|mark| outline_one(mark, host, problems));
}

fn outline_one(mark: Value, host: &mut Host, problems: &mut Problems) {
    let (body, module, location) =
        (mark.function(), mark.function().module(), location_of(mark).expect("a marker has a line"));
    let number = |call: Value, index| call.operand(index).as_int().expect("a marker takes constants");
    let (flags, bounds) = (number(mark, 0) as u64, [1, 2].map(|index| number(mark, index) as u32));
    let mut arguments = Vec::new();
    for dummy in body.instructions().into_iter().filter(|each| each.calls(DUMMY)) {
        let name = dummy.operand(2).as_string().unwrap_or_default();
        arguments.push(Argument {
            name,
            flags: number(dummy, 0),
            bytes: dummy.operand(1).as_int().unwrap_or(0) as u64,
        });
        dummy.erase();
    }
    mark.erase();
    let parameters = body.parameters();
    if arguments.iter().zip(&parameters).any(|(argument, own)| argument.bytes > 0 && !own.ty().is_pointer()) {
        let error = Diagnostic::error("a `bind(c)` kernel can't take a derived type by value").at(location);
        return problems.0.push(error.help("pass its components one by one, or leave out `bind(c)`"));
    }
    // The lengths of strings come last.
    arguments.resize_with(parameters.len(), Argument::default);

    let (name, parent) = (body.name(), body.source_name());
    body.value().named(&format!("{name}.body"));
    let launcher = module.add_function(&name, body.ty());
    launcher.copy_options_from(body);
    launcher.value().set_linkage(body.linkage());
    body.value().replace_uses(launcher.value());
    let descriptors = take_descriptors(body);
    let is_shared = may_meet_others(body);
    let body = body.with_parameters(|_| true, &vec![Type::pointer(); descriptors.len()]);
    body.make_internal();
    for (descriptor, parameter) in descriptors.iter().zip(&body.parameters()[arguments.len()..]) {
        body.instructions().into_iter().for_each(|each| each.replace_operand(*descriptor, *parameter));
        let (name, bytes) = (
            gangway_idioms::names::demangle(&descriptor.name()),
            descriptor.as_global().map_or(0, |it| it.ty().size()),
        );
        arguments.push(Argument { name, flags: HAS_DESCRIPTOR | MAY_BE_ALIASED, bytes });
    }

    let at = Builder::at_end(launcher.add_block("entry"));
    let at = Builder::before(at.ret());
    let mut passing = Passing { host: at, variables: Vec::new(), addresses: Vec::new(), is_shared };
    passing.add(
        "",
        launcher.local(Type::bytes(size_of::<Grid>() as u64), "grid").aligned(8),
        size_of::<Grid>() as u64,
        Sharing::Source,
    );
    let given = launcher.parameters().into_iter().chain(descriptors);
    let firsts = Vec::from_iter(arguments.iter().zip(given).map(|(argument, value)| passing.pass(argument, value)));
    let Passing { host: at, variables, addresses, .. } = passing;
    let captures = reserve::<abi::Capture>(&at, variables.len(), "captures");
    for (index, (variable, address)) in variables.iter().zip(addresses).enumerate() {
        let words = fields::<abi::Capture, 3>([address, Value::word(variable.size.unwrap_or(0)), Value::word(0)]);
        store_words(&at, captures, index * words.len(), &words);
    }
    let descriptor = module.add_variable("gangway.region", record::region(module, &[]));
    let site = record::site(module, &parent, &location);
    at.call_named(LAUNCH, Type::void(), &[site, descriptor.value().aligned(8), captures, Value::word(flags)]);

    let name = format!(
        "{}_{}_{}",
        parent.replace(|it: char| !it.is_ascii_alphanumeric(), "_"),
        location.line,
        host.regions.len()
    );
    let function = module.add_function(&name, Type::void().function(&vec![Type::pointer(); variables.len()]));
    let directive = Directive {
        kind: Kind::Parallel,
        clauses: vec![Clause::bare(ClauseKind::Teams)],
        language: Language::Fortran,
        model: Model::OpenMp,
    };
    write_threads(function, body, &directive, &location, arguments.iter().zip(firsts));
    let (sizes, cuda) = (Sizes([Asked::default(); 4]), Some(CudaKernel { bounds }));
    let region =
        Region { name, parent, location, directive, variables, default_present: false, sizes, joins: Vec::new(), cuda };
    host.regions.push((region, descriptor));
}

/// The descriptors of modules' arrays that the body names. Passed by value, they need no transfer at each launch.
fn take_descriptors(body: Function) -> Vec<Value> {
    let is_one =
        |symbol: Value| symbol.as_global().is_some_and(|global| !global.is_constant() && is_descriptor(global.ty()));
    body.instructions().into_iter().for_each(|each| each.expand_constants(&is_one));
    let mut found = Vec::new();
    for operand in body.instructions().into_iter().flat_map(Value::operands) {
        found.extend((is_one(operand) && !found.contains(&operand)).then_some(operand));
    }
    found
}

impl Passing {
    fn add(&mut self, name: &str, address: Value, size: u64, sharing: Sharing) {
        self.variables.push(Variable::new(name, Some(size), sharing));
        self.addresses.push(address);
    }

    fn spill(&self, value: Value) -> Value {
        let slot = self.host.block().function().local(value.ty(), "");
        self.host.store(value, slot);
        slot
    }

    /// Returns the position of its first variable. A descriptor has its bytes and then its pointer, and last comes
    /// the address that says whether an optional one, or an optional record, is there.
    fn pass(&mut self, &Argument { ref name, flags, bytes }: &Argument, value: Value) -> usize {
        let exclusive = flags & MAY_BE_ALIASED == 0 && (flags & IS_ONLY_READ != 0 || !self.is_shared);
        let (first, pointer) = (
            self.variables.len(),
            Sharing::Pointer(Pointer { exclusive, device: true, named: true, ..Pointer::default() }),
        );
        if bytes == 0 {
            self.add(
                name,
                self.spill(value),
                value.ty().size(),
                if value.ty().is_pointer() { pointer } else { Sharing::Source },
            );
            return first;
        }
        self.add(name, value, bytes, Sharing::Source);
        (flags & HAS_DESCRIPTOR != 0).then(|| self.add(name, value, 8, pointer));
        (flags & IS_OPTIONAL != 0).then(|| self.add(name, self.spill(value), 8, Sharing::Source));
        first
    }
}

/// Has every thread call the body. Each argument comes with the position of its first variable.
fn write_threads<'a>(
    function: Function,
    body: Function,
    region: &Directive,
    location: &Location,
    arguments: impl Iterator<Item = (&'a Argument, usize)>,
) {
    function.copy_options_from(body);
    function.add_attribute("nounwind");
    let (entry, start, words) = (function.add_block("entry"), function.add_block("threads"), function.parameters());
    Builder::at_end(entry).jump(start);
    let at = Builder::at_end(start);
    at.call_named(THREAD_LIMIT, Type::void(), &[Value::word(MOST_THREADS.into()), Value::word(0)]);
    let size = |index: usize| {
        at.load(Type::i32(), at.offset(words[0], Value::word((std::mem::offset_of!(Grid, threads) + 4 * index) as u64)))
    };
    let count = at.resize(at.mul(at.mul(size(0), size(1)), size(2)), Type::i64(), false);
    let clauses = vec![Clause::bare(ClauseKind::Threads), Clause::with_words(ClauseKind::NumThreads, 1)];
    let threads = Marked::write(
        &at,
        &Directive { kind: Kind::Scope, clauses, ..*region },
        location,
        Claim::Independent,
        &[count],
    );
    let receive = |((argument, first), parameter): ((&Argument, usize), Value)| {
        if argument.bytes == 0 {
            return at.load(parameter.ty(), words[first]);
        }
        let (own, has_descriptor) = (
            function.local(Type::bytes(argument.bytes), &argument.name).aligned(16),
            argument.flags & HAS_DESCRIPTOR != 0,
        );
        at.overloaded("lifetime.start", &[Type::pointer()], &[own]);
        at.copy(own, words[first], Value::word(argument.bytes), 1);
        has_descriptor.then(|| at.store(at.load(Type::pointer(), words[first + 1]), own));
        match argument.flags & IS_OPTIONAL {
            0 => own,
            _ => at.select(
                at.is_zero(at.load(Type::i64(), words[first + 1 + usize::from(has_descriptor)])),
                Value::null(),
                own,
            ),
        }
    };
    let values = Vec::from_iter(arguments.zip(body.parameters()).map(receive));
    let progress = |step: u32| {
        let thread = at.call_named("__gangway_outer_thread", Type::i32(), &[]);
        at.call_named(crate::base::cuda::PROGRESS, Type::void(), &[thread, Value::i32(step)]);
    };
    progress(0);
    at.call(body, &values);
    progress(3);
    threads.add_exit(&at);
    at.ret();
    function.adopt_locations(body, location.line, false);
}
