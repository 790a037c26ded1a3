//! libomp's threads, which run the gangs of a program that has them. Two pools would spin on each other's cores.

use std::ffi::{c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::os::unix::Library;

type Query = unsafe extern "C" fn() -> c_int;
type Body = unsafe extern "C" fn(*mut c_void);

pub struct OpenMp {
    parallel: unsafe extern "C" fn(Body, *mut c_void, c_uint, c_uint),
    thread_number: Query,
    team_size: Query,
    processors: Query,
    binding: Query,
    default_device: Query,
    set_default_device: unsafe extern "C" fn(c_int),
}

/// libomp, if the process had loaded it when first asked.
pub fn loaded() -> Option<&'static OpenMp> {
    static FOUND: OnceLock<Option<OpenMp>> = OnceLock::new();
    // SAFETY: each type is that of the function in libomp, and the first is never called.
    let find = || unsafe {
        let process = Library::this();
        let query = |name: &str| process.get::<Query>(name.as_bytes()).ok().map(|symbol| *symbol);
        // libgomp has the others too, but its threads don't survive a `fork`.
        query("__kmpc_fork_call")?;
        Some(OpenMp {
            parallel: *process.get(b"GOMP_parallel").ok()?,
            thread_number: query("omp_get_thread_num")?,
            team_size: query("omp_get_num_threads")?,
            processors: query("omp_get_num_procs")?,
            binding: query("omp_get_proc_bind")?,
            default_device: query("omp_get_default_device")?,
            set_default_device: *process.get(b"omp_set_default_device").ok()?,
        })
    };
    FOUND.get_or_init(find).as_ref()
}

impl OpenMp {
    /// The cores of the process, if binding has left each thread with an affinity mask of fewer.
    pub fn bound_cores(&self) -> Option<usize> {
        // SAFETY: they take nothing.
        unsafe { ((self.binding)() != 0).then(|| (self.processors)() as usize) }
    }

    pub fn default_device(&self) -> c_int {
        // SAFETY: it takes nothing.
        unsafe { (self.default_device)() }
    }

    pub fn set_default_device(&self, number: c_int) {
        // SAFETY: it takes any number.
        unsafe { (self.set_default_device)(number) }
    }

    /// Calls `job(0)` to `job(parts - 1)`. The team is smaller than that inside one of the program's parallel regions.
    pub fn run(&self, parts: usize, job: &(dyn Fn(usize) + Sync)) {
        unsafe extern "C" fn member(share: *mut c_void) {
            // SAFETY: `run` passes a pointer to its own closure, which outlives the team.
            unsafe { (*share.cast::<&(dyn Fn() + Sync)>())() }
        }
        let share: &(dyn Fn() + Sync) = &|| {
            // SAFETY: they take nothing.
            let (first, step) = unsafe { ((self.thread_number)(), (self.team_size)()) };
            (first as usize..parts).step_by(step as usize).for_each(job);
        };
        // SAFETY: `member` takes this pointer, and the call returns when all of the team has.
        unsafe { (self.parallel)(member, (&raw const share).cast_mut().cast(), parts as c_uint, 0) }
    }
}
