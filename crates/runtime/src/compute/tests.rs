use gangway_abi::{Action, Capture, Order, Parameter, Pass, Role, Target, UNNAMED, Variant};

use super::{implicit, *};
use crate::context::Context;
use crate::data::lifetime::shut_down;
use crate::device::check::hooks;
use crate::device::shared::Cores;
use crate::testing::*;

/// The first thread does `*sum += a[1] + value + snapshot[0]`, by way of the temporary.
extern "C" fn accumulate(words: *const u64, gang: u32, _gangs: u32) {
    let [scratch, a, value, sum, snapshot, temporary] = read(words as usize, 6)[..] else { unreachable!() };
    // SAFETY: the record lasts until the thread ends.
    if gang == 0 && (!hooks::in_kernel() || unsafe { (*hooks::thread()).lane } == 0) {
        if hooks::in_kernel() {
            [scratch, a + 8, sum, snapshot].into_iter().for_each(|address| touch(3, address, false));
            [temporary, sum].into_iter().for_each(|address| touch(3, address, true));
        }
        set(temporary, 0, get(a, 1) + value + get(snapshot, 0) + get(scratch, 0));
        set(sum, 0, get(sum, 0) + get(temporary, 0));
    }
}

fn parameter(pass: Pass) -> Parameter {
    Parameter {
        name: c"a".as_ptr(),
        pass,
        action: Action::Copy,
        flags: 0,
        capture: 0,
        global: std::ptr::null_mut(),
        offset: 0,
        size: 0,
        range: None,
        usage: std::ptr::null(),
        in_table: 0,
    }
}

struct Program {
    pointer: usize,
    value: usize,
    sum: usize,
}

impl Program {
    fn new() -> Program {
        Program { pointer: words([words([0, 100])]), value: words([10]), sum: words([1]) }
    }

    fn run(&self, context: &Context, queue: i64, with_clause: bool) -> Result {
        let passes =
            [(Pass::Pointer, 0), (Pass::Value, 1), (Pass::Mapped, 2), (Pass::Snapshot, 1), (Pass::Temporary, 1)];
        let parameters =
            passes.map(|(pass, capture)| Parameter { flags: Parameter::DEREFERENCED, capture, ..parameter(pass) });
        let variant = Variant {
            target: context.target,
            parameters: parameters.as_ptr(),
            parameter_count: parameters.len() as u64,
            kernels: kernel(accumulate, 0),
            kernel_count: 1,
            image: std::ptr::null(),
            binaries: std::ptr::null(),
            binary_count: 0,
            constants: std::ptr::null(),
            constant_count: 0,
            launcher: None,
            comparison: std::ptr::null(),
            origins: std::ptr::null(),
        };
        let captures = [self.pointer, self.value, self.sum].map(|address| Capture {
            address: address as *mut u8,
            size: 8,
            section_offset: 0,
        });
        let items = [item(c"a[1:1]", Action::CopyIn, self.pointer, &[(1, 1, 1, true)])];
        let order = Order { targets: u64::MAX, role: Role::Async, device: UNNAMED, queue };
        let directive = Directive { orders: &order, order_count: 1, ..directive(&items[..with_clause.into()]) };
        run(&task(context, &directive), &directive, Some(&variant), Captures(captures.as_ptr())).map(drop)
    }
}

#[test]
fn every_kind_of_parameter_reaches_the_kernel_on_every_device() {
    let cores = |target| Context::new(target, 0, Box::new(Cores { target }));
    for context in [context(), cores(Target::Multicore), cores(Target::Host)] {
        let program = Program::new();
        program.run(&context, gangway_abi::ASYNC_SYNC, true).unwrap();
        assert_eq!(get(program.sum, 0), 121);
        assert_eq!(context.table().mappings().count(), 0);
    }
}

#[test]
fn a_queued_region_keeps_its_values_and_memory_until_the_wait() {
    let (context, program) = (context(), Program::new());
    program.run(&context, 5, true).unwrap();
    set(program.value, 0, 0);
    assert_eq!(get(program.sum, 0), 1);
    context.device.finish(Queue::Async(5)).unwrap();
    assert_eq!(get(program.sum, 0), 121);
    shut_down(task(&context, &directive(&[]))).unwrap();
    assert_eq!(context.device.memory().unwrap(), (MEMORY, MEMORY));
}

#[test]
fn a_fault_names_the_access_the_kernel_and_the_untranslated_pointer() {
    let result = Program::new().run(&context(), gangway_abi::ASYNC_SYNC, false);
    assert_fails(result, &["host memory", "at test.c:3", "kernel at test.c:2", "the pointer a"]);
}

#[test]
fn absent_optional_arguments_read_as_zeros() {
    let context = context();
    let passes = [Pass::Value, Pass::CurrentValue, Pass::Pointer, Pass::Mapped, Pass::Attach, Pass::Snapshot];
    let parameters = passes.map(|pass| Parameter { offset: 16, size: 8, ..parameter(pass) });
    let absent = Capture { address: std::ptr::null_mut(), size: 24, section_offset: 0 };
    let mut session = Session::new(task(&context, &directive(&[])));
    let (mut clauses, mut arguments) = (Clauses::default(), Arguments::new(&context, Queue::Sync));
    implicit::map(&mut session, &mut clauses, &parameters, Captures(&absent), &arguments).unwrap();
    arguments.add_all(&parameters, Captures(&absent), Some(&session)).unwrap();
    session.end().unwrap();
    assert!(clauses.pieces.is_empty() && clauses.pointers.is_empty());
    assert_eq!((&arguments.words[..5], get(arguments.words[5] as usize, 0)), (&[0; 5][..], 0));
}
