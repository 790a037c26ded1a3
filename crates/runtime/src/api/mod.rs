//! Every exported symbol, declared once.

mod callees;
mod compiled;
mod cudafor;
mod devices;
mod fortran;
pub mod managed;
mod memory;
mod migrate;
mod openmp;
mod queues;
mod state;
mod target_tasks;
#[cfg(test)]
mod tests;

use std::ffi::{c_char, c_int, c_uint};

use gangway_abi::Action::{CopyIn, CopyOut, Create, Delete, UpdateDevice, UpdateSelf};
use gangway_abi::check::{Access, Layout, Step, Thread};
use gangway_abi::cuda::Variable as StaticVariable;
use gangway_abi::{ASYNC_SYNC, Answer, Directive, Region, Site, interface_6};

use crate::compute::{self, Run};
use crate::data::Count::{Dynamic, Finalize};
use crate::data::lifetime::{current, numbered};
use crate::data::{declared, more};
use crate::descriptor::Descriptor;
use crate::device::check::{Touch, hooks, shapes, watch};
use crate::device::cuda;
use crate::device_type::DeviceType;
use crate::error::Result;
use crate::host::Span;
use crate::openmp::{
    TEAM_THREADS, TEAMS, default_device, device_count, number_of, require_unified, set_default_device,
};
use crate::records::{Captures, Place};
use crate::tools::{self, Callback};
use crate::{heap, queue, select};
use cudafor::launches::{self, Chevrons};
use cudafor::memory::memory_of;
use cudafor::{at, events, ranges, status, streams, transfers};
use devices::Property;
pub use fortran::interfaces::fortran_header;
use fortran::{Characters, Length, OptionalLength, PointerVariable, Variable, WHOLE};
use memory::Call;
use openmp::Block;

/// `void *`
type Address = usize;
/// `void **`
type PointerAddress = usize;
/// `acc_event_t`, `acc_callback`, `acc_register_t` and `acc_query_fn`
type EventType = c_int;
type OptionalCallback = Option<Callback>;
type Registration = c_int;
type Query = usize;
/// The procedure of a kernel of CUDA Fortran's.
type Kernel = extern "C" fn();

const SYNC: c_int = ASYNC_SYNC as c_int;

/// A row of the table, as text.
struct Signature {
    name: &'static str,
    /// The name and the type of each.
    parameters: &'static [(&'static str, &'static str)],
    result: &'static str,
}

impl Signature {
    /// Whether it is one of chapter 5's, which only C has.
    fn is_for_tools(&self) -> bool {
        self.name.starts_with("acc_prof_") || self.name.starts_with("acc_callback_")
    }

    fn is_in_fortran(&self) -> bool {
        self.name.starts_with("acc_") && !self.is_for_tools() || self.name.starts_with("__pgi_")
    }
}

const fn starts_with(symbol: &str, prefix: &str) -> bool {
    let mut at = 0;
    while at < prefix.len() && at < symbol.len() && symbol.as_bytes()[at] == prefix.as_bytes()[at] {
        at += 1;
    }
    at == prefix.len()
}

/// The name that the program has for an entry point.
const fn as_called(symbol: &str) -> &str {
    if starts_with(symbol, "gangway_omp_") { symbol.split_at("gangway_".len()).1 } else { symbol }
}

/// Whether the program goes on with its own code after an entry point. Kernels and launchers call the others.
const fn ends_visit(symbol: &str) -> bool {
    !starts_with(symbol, "gangway_check_") && !starts_with(symbol, "gangway_run_")
}

/// Each row gives a symbol's signature and its body, which is a [`Result`]: an error stops the program. A body may
/// use the name given to `call`, for the routine's [`Call`].
macro_rules! entry_points {
    ($call:ident; $($(#[$hidden:meta])? $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? = $body:expr;)*) => {
        #[repr(C)]
        struct EntryPoints {
            size: usize,
            $($name: extern "C" fn($($type),*) $(-> $result)?,)*
        }

        static ENTRY_POINTS: EntryPoints = EntryPoints {
            size: size_of::<EntryPoints>(),
            $($name: {
                extern "C" fn $name($($argument: $type),*) $(-> $result)? {
                    let $call = Call(Place::Routine(const { as_called(stringify!($name)) }));
                    let result: Result<_> = $body;
                    if const { ends_visit(stringify!($name)) } {
                        cuda::end_visit(select::if_chosen);
                    }
                    result.unwrap_or_else(|error| error.at($call.0).stop())
                }
                $name
            },)*
        };

        $($(#[$hidden])?
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? {
            let table = state::entry_points(std::mem::offset_of!(EntryPoints, $name));
            // SAFETY: the table lasts for ever and has this entry.
            (unsafe { (*table).$name })($($argument),*)
        })*

        const SIGNATURES: &[Signature] = &[$($(#[$hidden])? Signature {
            name: stringify!($name),
            parameters: &[$((stringify!($argument), stringify!($type))),*],
            result: stringify!($($result)?),
        }),*];
    };
}

// Copies of other versions index this table too, so once it is released new rows go at the end. A row that is
// hidden by `cfg(false)` has no symbol, and only keeps its place.
entry_points! {
    call;

    gangway_register(version: u64, targets: u64) = select::register(version, targets);
    gangway_linked_for(targets: u64) = { select::linked_for(targets); Ok(()) };
    gangway_declare(directive: &Directive) = compiled::at(directive, declared::declare);
    gangway_data_begin(directive: &Directive) -> Option<Box<compiled::DataRegion>> = compiled::at(directive, compiled::data_begin);
    gangway_data_end(handle: &mut Option<Box<compiled::DataRegion>>) = compiled::data_end(handle.take());
    gangway_enter_data(directive: &Directive) = compiled::at(directive, compiled::enter_data);
    gangway_exit_data(directive: &Directive) = compiled::at(directive, compiled::exit_data);
    gangway_update(directive: &Directive) = compiled::at(directive, compiled::update);
    gangway_wait(directive: &Directive) = compiled::at(directive, compiled::wait);
    gangway_use_device(directive: &Directive, item: usize, host: Address) -> Address =
        compiled::at(directive, |directive| compiled::use_device(directive, item, host));
    gangway_compute(directive: &Directive, region: &interface_6::Region, captures: Captures) =
        compiled::at(directive, |directive| compiled::compute_6(directive, region, captures));

    gangway_check_thread() -> *const Thread = Ok(hooks::thread());
    gangway_check_barrier(site: *const Site, group: u64) = { hooks::barrier(site, group); Ok(()) };
    gangway_check_shuffle(site: *const Site, word: u32, source: u32, width: u32) -> u32 =
        Ok(hooks::shuffle(site, word, source, width));
    #[cfg(false)] unused_1() = Ok(());
    gangway_check_malloc(size: usize) -> Address = Ok(hooks::malloc(size));
    gangway_check_free(address: Address) = { hooks::free(address); Ok(()) };

    acc_get_num_devices(kind: DeviceType) -> c_int = Ok(devices::count(kind));
    acc_set_device_type(kind: DeviceType) = kind.target().map(select::set_target);
    acc_get_device_type() -> DeviceType = select::target().map(DeviceType::of);
    acc_set_device_num(number: c_int, kind: DeviceType) = devices::set(Some(number.into()), kind);
    acc_get_device_num(kind: DeviceType) -> c_int = Ok(devices::number(kind));
    acc_get_property(number: c_int, kind: DeviceType, property: Property) -> usize =
        devices::property(number, kind, property);
    acc_get_property_string(number: c_int, kind: DeviceType, property: Property) -> *const c_char =
        devices::property_string(number, kind, property);
    acc_init(kind: DeviceType) = devices::init(None, kind, call.by());
    acc_init_device(number: c_int, kind: DeviceType) = devices::init(Some(number.into()), kind, call.by());
    acc_shutdown(kind: DeviceType) = devices::shut_down(None, kind, call.by());
    acc_shutdown_device(number: c_int, kind: DeviceType) = devices::shut_down(Some(number.into()), kind, call.by());
    acc_on_device(kind: DeviceType) -> c_int = Ok(devices::is_running_on(kind).into());

    acc_async_test(queue: c_int) -> c_int = queues::test(current(), queue);
    acc_async_test_device(queue: c_int, device: c_int) -> c_int = queues::test(numbered(device), queue);
    acc_async_test_all() -> c_int = queues::test_all(current());
    acc_async_test_all_device(device: c_int) -> c_int = queues::test_all(numbered(device));
    acc_wait(other: c_int) = queues::wait(call, current(), Some(other), SYNC);
    acc_wait_device(other: c_int, device: c_int) = queues::wait(call, numbered(device), Some(other), SYNC);
    acc_wait_async(other: c_int, queue: c_int) = queues::wait(call, current(), Some(other), queue);
    acc_wait_device_async(other: c_int, queue: c_int, device: c_int) =
        queues::wait(call, numbered(device), Some(other), queue);
    acc_wait_all() = queues::wait(call, current(), None, SYNC);
    acc_wait_all_device(device: c_int) = queues::wait(call, numbered(device), None, SYNC);
    acc_wait_all_async(queue: c_int) = queues::wait(call, current(), None, queue);
    acc_wait_all_device_async(queue: c_int, device: c_int) = queues::wait(call, numbered(device), None, queue);
    acc_wait_any(count: c_int, list: *mut c_int) -> c_int = queues::wait_any(current(), count, list);
    acc_wait_any_device(count: c_int, list: *mut c_int, device: c_int) -> c_int =
        queues::wait_any(numbered(device), count, list);
    acc_async_wait(other: c_int) = queues::wait(call, current(), Some(other), SYNC);
    acc_async_wait_all() = queues::wait(call, current(), None, SYNC);
    acc_get_default_async() -> c_int = Ok(queue::default() as c_int);
    acc_set_default_async(queue: c_int) = queue::set_default(queue.into());

    acc_copyin(data: Address, bytes: usize) -> Address = call.enter(CopyIn, data, bytes, SYNC);
    acc_copyin_async(data: Address, bytes: usize, queue: c_int) = call.enter(CopyIn, data, bytes, queue).map(drop);
    acc_pcopyin(data: Address, bytes: usize) -> Address = call.enter(CopyIn, data, bytes, SYNC);
    acc_present_or_copyin(data: Address, bytes: usize) -> Address = call.enter(CopyIn, data, bytes, SYNC);
    acc_create(data: Address, bytes: usize) -> Address = call.enter(Create, data, bytes, SYNC);
    acc_create_async(data: Address, bytes: usize, queue: c_int) = call.enter(Create, data, bytes, queue).map(drop);
    acc_pcreate(data: Address, bytes: usize) -> Address = call.enter(Create, data, bytes, SYNC);
    acc_present_or_create(data: Address, bytes: usize) -> Address = call.enter(Create, data, bytes, SYNC);
    acc_copyout(data: Address, bytes: usize) = call.leave(CopyOut, Dynamic, data, bytes, SYNC);
    acc_copyout_async(data: Address, bytes: usize, queue: c_int) = call.leave(CopyOut, Dynamic, data, bytes, queue);
    acc_copyout_finalize(data: Address, bytes: usize) = call.leave(CopyOut, Finalize, data, bytes, SYNC);
    acc_copyout_finalize_async(data: Address, bytes: usize, queue: c_int) =
        call.leave(CopyOut, Finalize, data, bytes, queue);
    acc_delete(data: Address, bytes: usize) = call.leave(Delete, Dynamic, data, bytes, SYNC);
    acc_delete_async(data: Address, bytes: usize, queue: c_int) = call.leave(Delete, Dynamic, data, bytes, queue);
    acc_delete_finalize(data: Address, bytes: usize) = call.leave(Delete, Finalize, data, bytes, SYNC);
    acc_delete_finalize_async(data: Address, bytes: usize, queue: c_int) =
        call.leave(Delete, Finalize, data, bytes, queue);
    acc_update_device(data: Address, bytes: usize) = call.update(UpdateDevice, data, bytes, SYNC);
    acc_update_device_async(data: Address, bytes: usize, queue: c_int) = call.update(UpdateDevice, data, bytes, queue);
    acc_update_self(data: Address, bytes: usize) = call.update(UpdateSelf, data, bytes, SYNC);
    acc_update_self_async(data: Address, bytes: usize, queue: c_int) = call.update(UpdateSelf, data, bytes, queue);
    acc_is_present(data: Address, bytes: usize) -> c_int = memory::is_present(data, bytes).map(c_int::from);
    acc_deviceptr(data: Address) -> Address = memory::device_address(data);
    acc_hostptr(device: Address) -> Address = memory::host_address(device);
    acc_map_data(data: Address, device: Address, bytes: usize) = call.map(data, device, bytes);
    acc_unmap_data(data: Address) = call.unmap(data);
    acc_attach(pointer: PointerAddress) = call.attach(pointer, SYNC);
    acc_attach_async(pointer: PointerAddress, queue: c_int) = call.attach(pointer, queue);
    acc_detach(pointer: PointerAddress) = call.detach(Dynamic, pointer, SYNC);
    acc_detach_async(pointer: PointerAddress, queue: c_int) = call.detach(Dynamic, pointer, queue);
    acc_detach_finalize(pointer: PointerAddress) = call.detach(Finalize, pointer, SYNC);
    acc_detach_finalize_async(pointer: PointerAddress, queue: c_int) = call.detach(Finalize, pointer, queue);

    acc_malloc(bytes: usize) -> Address = call.allocate(bytes);
    acc_free(device: Address) = call.free(device);
    acc_memcpy_to_device(to: Address, from: Address, bytes: usize) = call.upload(to, from, bytes, SYNC);
    acc_memcpy_to_device_async(to: Address, from: Address, bytes: usize, queue: c_int) =
        call.upload(to, from, bytes, queue);
    acc_memcpy_from_device(to: Address, from: Address, bytes: usize) = call.download(to, from, bytes, SYNC);
    acc_memcpy_from_device_async(to: Address, from: Address, bytes: usize, queue: c_int) =
        call.download(to, from, bytes, queue);
    acc_memcpy_device(to: Address, from: Address, bytes: usize) = call.copy(to, from, bytes, SYNC);
    acc_memcpy_device_async(to: Address, from: Address, bytes: usize, queue: c_int) =
        call.copy(to, from, bytes, queue);
    acc_memcpy_d2d(to: Address, from: Address, bytes: usize, to_device: c_int, from_device: c_int) =
        call.copy_between((to, to_device), (from, from_device), bytes, SYNC);
    acc_memcpy_d2d_async(to: Address, from: Address, bytes: usize, to_device: c_int, from_device: c_int, queue: c_int) =
        call.copy_between((to, to_device), (from, from_device), bytes, queue);

    acc_get_cuda_stream(queue: c_int) -> Address = queues::cuda_stream(queue);
    __pgi_gangidx() -> c_int = Ok(devices::gang_index());
    __pgi_workeridx() -> c_int = Ok(0);
    __pgi_vectoridx() -> c_int = Ok(0);
    __pgi_blockidx(dimension: c_int) -> c_int = Ok(if dimension == 1 { devices::gang_index() } else { 0 });
    __pgi_threadidx(_dimension: c_int) -> c_int = Ok(0);
    gangway_print_devices() = { devices::print(crate::describe_devices()); Ok(()) };

    gangway_f_copyin(data: Variable, bytes: OptionalLength) = fortran::enter(call, CopyIn, data, bytes, SYNC);
    gangway_f_copyin_async(data: Variable, bytes: Length, queue: c_int) =
        fortran::enter(call, CopyIn, data, bytes, queue);
    gangway_f_copyin_async_whole(data: Variable, queue: c_int) = fortran::enter(call, CopyIn, data, WHOLE, queue);
    gangway_f_create(data: Variable, bytes: OptionalLength) = fortran::enter(call, Create, data, bytes, SYNC);
    gangway_f_create_async(data: Variable, bytes: Length, queue: c_int) =
        fortran::enter(call, Create, data, bytes, queue);
    gangway_f_create_async_whole(data: Variable, queue: c_int) = fortran::enter(call, Create, data, WHOLE, queue);
    gangway_f_copyout(data: Variable, bytes: OptionalLength) =
        fortran::leave(call, CopyOut, Dynamic, data, bytes, SYNC);
    gangway_f_copyout_async(data: Variable, bytes: Length, queue: c_int) =
        fortran::leave(call, CopyOut, Dynamic, data, bytes, queue);
    gangway_f_copyout_async_whole(data: Variable, queue: c_int) =
        fortran::leave(call, CopyOut, Dynamic, data, WHOLE, queue);
    gangway_f_copyout_finalize(data: Variable, bytes: OptionalLength) =
        fortran::leave(call, CopyOut, Finalize, data, bytes, SYNC);
    gangway_f_copyout_finalize_async(data: Variable, bytes: Length, queue: c_int) =
        fortran::leave(call, CopyOut, Finalize, data, bytes, queue);
    gangway_f_copyout_finalize_async_whole(data: Variable, queue: c_int) =
        fortran::leave(call, CopyOut, Finalize, data, WHOLE, queue);
    gangway_f_delete(data: Variable, bytes: OptionalLength) = fortran::leave(call, Delete, Dynamic, data, bytes, SYNC);
    gangway_f_delete_async(data: Variable, bytes: Length, queue: c_int) =
        fortran::leave(call, Delete, Dynamic, data, bytes, queue);
    gangway_f_delete_async_whole(data: Variable, queue: c_int) =
        fortran::leave(call, Delete, Dynamic, data, WHOLE, queue);
    gangway_f_delete_finalize(data: Variable, bytes: OptionalLength) =
        fortran::leave(call, Delete, Finalize, data, bytes, SYNC);
    gangway_f_delete_finalize_async(data: Variable, bytes: Length, queue: c_int) =
        fortran::leave(call, Delete, Finalize, data, bytes, queue);
    gangway_f_delete_finalize_async_whole(data: Variable, queue: c_int) =
        fortran::leave(call, Delete, Finalize, data, WHOLE, queue);
    gangway_f_update_device(data: Variable, bytes: OptionalLength) =
        fortran::update(call, UpdateDevice, data, bytes, SYNC);
    gangway_f_update_device_async(data: Variable, bytes: Length, queue: c_int) =
        fortran::update(call, UpdateDevice, data, bytes, queue);
    gangway_f_update_device_async_whole(data: Variable, queue: c_int) =
        fortran::update(call, UpdateDevice, data, WHOLE, queue);
    gangway_f_update_self(data: Variable, bytes: OptionalLength) = fortran::update(call, UpdateSelf, data, bytes, SYNC);
    gangway_f_update_self_async(data: Variable, bytes: Length, queue: c_int) =
        fortran::update(call, UpdateSelf, data, bytes, queue);
    gangway_f_update_self_async_whole(data: Variable, queue: c_int) =
        fortran::update(call, UpdateSelf, data, WHOLE, queue);
    gangway_f_is_present(data: Variable, bytes: OptionalLength) -> c_int = fortran::is_present(data, bytes);
    gangway_f_attach(pointer: PointerVariable) = fortran::attach(call, pointer, SYNC);
    gangway_f_attach_async(pointer: PointerVariable, queue: c_int) = fortran::attach(call, pointer, queue);
    gangway_f_detach(pointer: PointerVariable) = fortran::detach(call, Dynamic, pointer, SYNC);
    gangway_f_detach_async(pointer: PointerVariable, queue: c_int) = fortran::detach(call, Dynamic, pointer, queue);
    gangway_f_detach_finalize(pointer: PointerVariable) = fortran::detach(call, Finalize, pointer, SYNC);
    gangway_f_detach_finalize_async(pointer: PointerVariable, queue: c_int) =
        fortran::detach(call, Finalize, pointer, queue);
    gangway_f_get_property_string(number: c_int, kind: DeviceType, property: Property, string: Characters) =
        devices::property_string(number, kind, property).map(|text| fortran::assign(string, text));
    gangway_f_wait_any(count: c_int, list: *mut c_int) -> c_int =
        queues::wait_any(current(), count, list).map(fortran::from_one);
    gangway_f_wait_any_device(count: c_int, list: *mut c_int, device: c_int) -> c_int =
        queues::wait_any(numbered(device), count, list).map(fortran::from_one);

    gangway_run_launch(run: &mut Run, first: usize, count: usize) = run.launch(first..first + count);
    gangway_run_set(run: &mut Run, word: usize, value: u64) = { run.set(word, value); Ok(()) };
    gangway_run_allocate(run: &mut Run, word: usize, size: usize) -> Address = run.allocate(word, size);
    gangway_run_fetch(run: &mut Run, device: Address, size: usize) -> u64 = run.fetch(device, size);
    #[cfg(false)] unused_2() = Ok(());

    #[cfg(false)] unused_3() = Ok(());
    gangway_devices(directive: &Directive, kind: i64, number: i64) =
        compiled::at(directive, |directive| compiled::devices(directive, kind, number));
    acc_set_cuda_stream(queue: c_int, stream: Address) = queues::set_cuda_stream(queue, stream);
    acc_get_current_cuda_device() -> Address = devices::cuda_device();
    acc_get_current_cuda_context() -> Address = devices::cuda_context();
    acc_present_dump() = memory::describe_table().map(devices::print);
    acc_callback_register(event: EventType, callback: OptionalCallback, how: Registration) =
        { tools::register(event, callback, how); Ok(()) };
    acc_callback_unregister(event: EventType, callback: OptionalCallback, how: Registration) =
        { tools::unregister(event, callback, how); Ok(()) };
    acc_prof_register(event: EventType, callback: OptionalCallback, how: Registration) =
        { tools::register(event, callback, how); Ok(()) };
    acc_prof_unregister(event: EventType, callback: OptionalCallback, how: Registration) =
        { tools::unregister(event, callback, how); Ok(()) };
    acc_prof_lookup(name: *const c_char) -> Query = Ok(tools::lookup(name));

    gangway_f_malloc(bytes: Length) -> Address = fortran::size(bytes).and_then(|bytes| call.allocate(bytes));
    gangway_f_map_data(data: Address, device: Address, bytes: Length) =
        fortran::size(bytes).and_then(|bytes| call.map(data, device, bytes));
    gangway_f_memcpy_to_device(to: Address, from: Address, bytes: Length) =
        fortran::size(bytes).and_then(|bytes| call.upload(to, from, bytes, SYNC));
    gangway_f_memcpy_to_device_async(to: Address, from: Address, bytes: Length, queue: c_int) =
        fortran::size(bytes).and_then(|bytes| call.upload(to, from, bytes, queue));
    gangway_f_memcpy_from_device(to: Address, from: Address, bytes: Length) =
        fortran::size(bytes).and_then(|bytes| call.download(to, from, bytes, SYNC));
    gangway_f_memcpy_from_device_async(to: Address, from: Address, bytes: Length, queue: c_int) =
        fortran::size(bytes).and_then(|bytes| call.download(to, from, bytes, queue));
    gangway_f_memcpy_device(to: Address, from: Address, bytes: Length) =
        fortran::size(bytes).and_then(|bytes| call.copy(to, from, bytes, SYNC));
    gangway_f_memcpy_device_async(to: Address, from: Address, bytes: Length, queue: c_int) =
        fortran::size(bytes).and_then(|bytes| call.copy(to, from, bytes, queue));
    gangway_f_memcpy_d2d(to: Address, from: Address, bytes: Length, to_device: c_int, from_device: c_int) =
        fortran::size(bytes).and_then(|bytes| call.copy_between((to, to_device), (from, from_device), bytes, SYNC));
    gangway_f_memcpy_d2d_async(
        to: Address, from: Address, bytes: Length, to_device: c_int, from_device: c_int, queue: c_int
    ) = fortran::size(bytes).and_then(|bytes| call.copy_between((to, to_device), (from, from_device), bytes, queue));

    #[cfg(false)] unused_4() = Ok(());
    gangway_heap_start(is_managed: c_int, sees_every_free: c_int) -> c_int =
        Ok(managed::start(is_managed != 0, sees_every_free != 0).into());
    gangway_heap_allocate(size: usize, alignment: usize) -> Address = Ok(heap::allocate(size, alignment));
    gangway_heap_free(block: Address) -> c_int = heap::free(block).map(c_int::from);
    gangway_heap_size(block: Address) -> usize = heap::size_of(block);
    gangway_heap_resize(block: Address, size: usize) -> c_int = heap::resize(block, size).map(c_int::from);

    #[cfg(false)] unused_5() = Ok(());
    gangway_check_read(access: &'static Access, address: Address, size: usize, subscript: i64) -> u64 =
        Ok(hooks::read(access, address, size, subscript));
    gangway_check_write(access: &'static Access, address: Address, size: usize, subscript: i64, source: Address, taint: u64) =
        { hooks::write(access, address, size, subscript, source, taint); Ok(()) };
    gangway_check_copy(to: &'static Access, address: Address, from: &'static Access, source: Address, size: usize) =
        { hooks::copy(Touch::whole(to, address, size), Touch::whole(from, source, size)); Ok(()) };
    gangway_check_word(access: &'static Access, word: usize) -> u64 = Ok(hooks::word(access, word));
    gangway_check_use(taint: u64) = hooks::use_taint(taint);
    gangway_check_local(access: &'static Access, subscript: i64, is_write: u64) =
        { hooks::local(Touch::new(access, 0, 0, subscript), is_write != 0); Ok(()) };
    gangway_check_fence() = { hooks::fence(); Ok(()) };
    gangway_check_step(step: Step) = { hooks::step(step); Ok(()) };
    gangway_check_host_read(access: &'static Access, address: Address, size: usize, subscript: i64) -> u64 =
        watch::read(Touch::new(access, address, size, subscript));
    gangway_check_host_write(access: &'static Access, address: Address, size: usize, subscript: i64) =
        watch::write(Touch::new(access, address, size, subscript));
    gangway_check_host_elements(access: &'static Access, descriptor: Descriptor, is_write: u64) =
        watch::elements(access, descriptor, is_write != 0);
    gangway_check_host_free(access: &'static Access, address: Address) = watch::free(access, address);
    gangway_check_host_forget(address: Address, size: usize) = watch::forget(address, size);
    gangway_check_shape(name: *const c_char, address: Address, kind: Layout, bounds: *const [i64; 2], rank: usize) =
        { shapes::describe(name, address, kind, bounds, rank); Ok(()) };

    gangway_interface_6() = Ok(());
    gangway_device_of(directive: &Directive) -> c_int = compiled::at(directive, number_of);
    gangway_omp_get_num_devices() -> c_int = Ok(device_count());
    gangway_omp_get_initial_device() -> c_int = Ok(device_count());
    gangway_omp_get_device_num() -> c_int = Ok(device_count());
    gangway_omp_get_default_device() -> c_int = Ok(default_device());
    gangway_omp_set_default_device(device: c_int) = set_default_device(device);
    gangway_omp_get_mapped_ptr(data: Address, device: c_int) -> Address = openmp::mapped(data, device);
    gangway_omp_target_alloc(bytes: usize, device: c_int) -> Address = openmp::allocate(call, bytes, device);
    gangway_omp_target_free(block: Address, device: c_int) = openmp::free(call, block, device);
    gangway_omp_target_is_present(data: Address, device: c_int) -> c_int = openmp::is_present(data, device);
    gangway_omp_target_is_accessible(data: Address, _bytes: usize, device: c_int) -> c_int =
        openmp::is_accessible(data, device);
    gangway_omp_target_memcpy(
        to: Address, from: Address, bytes: usize, to_offset: usize, from_offset: usize, to_device: c_int, from_device: c_int
    ) -> c_int = openmp::copy(call, (to + to_offset, to_device), (from + from_offset, from_device), bytes);
    gangway_omp_target_memcpy_rect(
        to: Address, from: Address, element: usize, rank: c_int, volume: Address, to_offsets: Address,
        from_offsets: Address, to_extents: Address, from_extents: Address, to_device: c_int, from_device: c_int
    ) -> c_int = {
        let ends = [([to, to_offsets, to_extents], to_device), ([from, from_offsets, from_extents], from_device)];
        Block::new(ends, element, rank, volume).map_or_else(Ok, |block| block.copy(call))
    };
    gangway_omp_target_associate_ptr(data: Address, block: Address, bytes: usize, offset: usize, device: c_int) -> c_int =
        openmp::associate(call, Span::new(data, bytes), block + offset, device);
    gangway_omp_target_disassociate_ptr(data: Address, device: c_int) -> c_int = openmp::disassociate(call, data, device);

    gangway_interface_7() = Ok(());
    gangway_compute_region(directive: &Directive, region: &Region, captures: Captures) =
        compiled::at(directive, |directive| compiled::compute(directive, region, captures, false));
    gangway_gangs_cut(directive: &Directive, is_cut: u64, gangs: u64) = {
        (is_cut != 0 && directive.enabled != 0).then(|| compute::warn_of_fewer_gangs(Place::of(directive.site), gangs));
        Ok(())
    };
    gangway_check_abort() = hooks::abort();
    acc_clear_freelists() = devices::clear_free_lists();
    gangway_f_wait_any_wide(count: c_int, list: *mut i64) -> c_int =
        queues::wait_any(current(), count, list).map(fortran::from_one);
    gangway_f_wait_any_device_wide(count: c_int, list: *mut i64, device: c_int) -> c_int =
        queues::wait_any(numbered(device), count, list).map(fortran::from_one);
    gangway_f_set_cuda_stream(queue: c_int, stream: Address) = queues::set_cuda_stream(queue, stream);
    gangway_f_set_cuda_stream_wide(queue: c_int, stream: usize) = queues::set_cuda_stream(queue, stream);
    gangway_check_part_barrier(site: *const Site, threads: u32) = { hooks::meet(site, threads as usize); Ok(()) };
    gangway_more_items(directive: &Directive, mode: u32) = compiled::at(directive, |directive| more::add(directive, mode));
    gangway_depend(count: c_int, list: Address) = { target_tasks::note_dependences(list, count as usize); Ok(()) };
    gangway_require_unified() = { require_unified(); Ok(()) };
    gangway_omp_set_num_teams(count: c_int) = { TEAMS.set(count); Ok(()) };
    gangway_omp_get_max_teams() -> c_int = Ok(TEAMS.get());
    gangway_omp_set_teams_thread_limit(count: c_int) = { TEAM_THREADS.set(count); Ok(()) };
    gangway_omp_get_teams_thread_limit() -> c_int = Ok(TEAM_THREADS.get());
    gangway_omp_target_memcpy_async(
        to: Address, from: Address, bytes: usize, to_offset: usize, from_offset: usize, to_device: c_int, from_device: c_int,
        count: c_int, objects: Address
    ) -> c_int = openmp::copy_later(call, (to + to_offset, to_device), (from + from_offset, from_device), bytes, count, objects);
    gangway_omp_target_memcpy_rect_async(
        to: Address, from: Address, element: usize, rank: c_int, volume: Address, to_offsets: Address,
        from_offsets: Address, to_extents: Address, from_extents: Address, to_device: c_int, from_device: c_int,
        count: c_int, objects: Address
    ) -> c_int = {
        let ends = [([to, to_offsets, to_extents], to_device), ([from, from_offsets, from_extents], from_device)];
        Block::new(ends, element, rank, volume).map_or_else(Ok, |block| openmp::later(call, count, objects, move || block.copy(call)))
    };
    gangway_compute_ahead(directive: &Directive, region: &Region, captures: Captures) =
        compiled::at(directive, |directive| compiled::compute(directive, region, captures, true));
    gangway_may_join(first: &Directive, region: &Region) -> u32 =
        compiled::at(first, |first| compiled::joined(first, region)).map(|found| found.is_some().into());
    gangway_can_join(parts: *const &Directive, count: usize, region: &Region, captures: Captures) -> u32 =
        compiled::can_join(crate::records::directives(parts, count), region, captures).map(u32::from);
    gangway_catch_up() = target_tasks::catch_up(None);
    gangway_ask_callee(callee: Address, answer: &'static Answer) -> u32 = callees::ask(callee, answer).map(u32::from);
    gangway_answer_caller(own: Address) -> u32 = Ok(callees::answer(own).into());
    gangway_check_is_own(address: Address) -> u32 = Ok(hooks::is_own(address).into());
    gangway_check_draw(count: u64) -> u64 = Ok(hooks::draw(count));

    gangway_cuda_at(site: *const Site) = { cudafor::note_site(site); Ok(()) };
    gangway_cuda_register(variable: Option<&'static StaticVariable>) = cudafor::memory::register(variable);
    gangway_cuda_static(variable: &StaticVariable) -> Address = at(cudafor::memory::address_of(variable));
    gangway_cuda_local(bytes: usize, memory: c_int, name: *const c_char) -> Address =
        at(cudafor::memory::allocate(bytes, memory_of(memory), name));
    gangway_cuda_release(block: Address) -> c_int = cudafor::memory::release(block).map(c_int::from);
    gangway_cuda_adopt(variable: Descriptor, memory: c_int, name: *const c_char, has_value: c_int, may_fail: c_int) -> c_int =
        at(cudafor::memory::adopt(variable, memory_of(memory), name, has_value != 0, may_fail != 0));
    gangway_cuda_copy(to: Address, from: Address, bytes: usize) = at(transfers::copy(to, from, bytes));
    gangway_cuda_assign(to: Descriptor, from: Descriptor, name: *const c_char) = at(transfers::assign(to, from, name));
    gangway_cuda_assign_whole(to: Descriptor, from: Descriptor, name: *const c_char, lower: Descriptor) =
        at(transfers::assign_whole(to, from, name, lower));
    gangway_cuda_try_assign(to: Descriptor, from: Descriptor, name: *const c_char) -> c_int =
        at(transfers::try_assign(to, from, name)).map(c_int::from);
    gangway_cuda_fetch(bytes: Descriptor, from: Descriptor, name: *const c_char) = at(transfers::fetch(bytes, from, name));
    gangway_cuda_configure(blocks: Descriptor, threads: Descriptor, bytes: i64, stream: usize) =
        at(launches::configure(blocks, threads, bytes, stream));
    gangway_cuda_peek(chevrons: &mut Chevrons) -> usize = at(launches::peek(chevrons));
    gangway_cuda_withdraw() = { launches::withdraw(); Ok(()) };
    gangway_cuda_launch(site: *const Site, region: &Region, captures: Captures, flags: u64) =
        launches::launch(site, region, captures, flags);
    gangway_cuda_queue(stream: usize, is_named: c_int) -> i64 = at(streams::queue_of_loop((is_named != 0).then_some(stream)));
    gangway_cuda_wait() = at(streams::finish(streams::usual(&[]))).map(drop);
    gangway_cuda_owns(address: Address) -> c_int = Ok(cudafor::memory::is_device_array(address).into());
    gangway_cuda_last_error(clears: c_int) -> c_int = Ok(status::last(clears != 0));
    gangway_cuda_meaning(code: c_int) -> *const c_char = Ok(status::meaning(code));
    gangway_cuda_count(count: &mut c_int) -> c_int = at(cudafor::devices::count()).map(|found| { *count = found; 0 });
    gangway_cuda_device(number: &mut c_int) -> c_int = at(cudafor::devices::number()).map(|found| { *number = found; 0 });
    gangway_cuda_version(version: &mut c_int) -> c_int = { *version = cudafor::devices::version(); Ok(0) };
    gangway_cuda_set_device(number: c_int) -> c_int = status::of(cudafor::devices::set(number));
    gangway_cuda_attribute(value: &mut c_int, attribute: c_int, number: c_int) -> c_int =
        at(cudafor::devices::attribute(value, attribute, number));
    gangway_cuda_describe(name: Address, memory: &mut usize, number: c_int) -> c_int =
        status::of(cudafor::devices::describe(name, memory, number));
    gangway_cuda_memory(free: &mut usize, total: &mut usize) -> c_int = status::of(cudafor::devices::memory(free, total));
    gangway_cuda_finish() -> c_int = status::of(cudafor::devices::finish());
    gangway_cuda_allocate(block: &mut usize, bytes: usize, memory: c_int) -> c_int =
        status::of(cudafor::memory::allocate_or_fail(block, bytes, memory_of(memory)));
    gangway_cuda_free(block: Address) -> c_int = status::of(cudafor::memory::free(block));
    gangway_cuda_copy_rows(
        to: Address, to_pitch: usize, from: Address, from_pitch: usize, width: usize, height: usize, stream: usize, is_async: c_int
    ) -> c_int =
        status::of(transfers::copy_rows([(to, to_pitch), (from, from_pitch)], width, height, (is_async != 0).then_some(stream)));
    gangway_cuda_set(to: Descriptor, value: Descriptor, count: usize, stream: usize) -> c_int =
        status::of(transfers::set(to, value, count, stream));
    gangway_cuda_create_stream(stream: &mut usize, flags: c_uint, priority: c_int) -> c_int =
        status::of(streams::create(stream, flags, priority));
    gangway_cuda_destroy_stream(stream: usize) -> c_int = status::of(streams::destroy(stream));
    gangway_cuda_finish_stream(stream: usize) -> c_int = status::of(streams::finish(stream));
    gangway_cuda_query_stream(stream: usize) -> c_int = status::of(streams::query(stream));
    gangway_cuda_usual_stream(variable: Address) -> usize = Ok(streams::usual(&[variable]));
    gangway_cuda_set_usual_stream(variable: Address, bytes: usize, stream: usize) -> c_int =
        Ok(streams::set_usual((variable != 0).then(|| Span::new(variable, bytes)), stream));
    gangway_cuda_hold_stream(stream: usize, event: usize, flags: c_uint) -> c_int = status::of(events::hold_stream(stream, event, flags));
    gangway_cuda_create_event(event: &mut usize, flags: c_uint) -> c_int = status::of(events::create(event, flags));
    gangway_cuda_destroy_event(event: usize) -> c_int = status::of(events::destroy(event));
    gangway_cuda_record_event(event: usize, stream: usize) -> c_int = status::of(events::record(event, stream));
    gangway_cuda_query_event(event: usize) -> c_int = status::of(events::query(event));
    gangway_cuda_finish_event(event: usize) -> c_int = status::of(events::finish(event));
    gangway_cuda_elapsed(milliseconds: &mut f32, start: usize, end: usize) -> c_int = status::of(events::elapsed(milliseconds, start, end));
    gangway_cuda_occupancy(blocks: &mut c_int, kernel: Kernel, threads: c_int, bytes: usize) -> c_int =
        status::of(launches::occupancy(blocks, kernel, threads, bytes));
    gangway_cuda_kernel_attribute(value: &mut c_int, attribute: c_int, kernel: Kernel) -> c_int =
        status::of(launches::attribute(value, attribute, kernel));
    gangway_cuda_set_kernel_attribute(kernel: Kernel, attribute: c_int, value: c_int) -> c_int =
        status::of(launches::set_attribute(kernel, attribute, value));
    gangway_cuda_push_range(name: Address, length: usize) = { ranges::push(Span::new(name, length)); Ok(()) };
    gangway_cuda_pop_range() = { ranges::pop(); Ok(()) };
    gangway_cuda_start_range(name: Address, length: usize) -> u64 = Ok(ranges::start(Span::new(name, length)));
    gangway_cuda_end_range(id: u64) = { ranges::end(id); Ok(()) };
}
