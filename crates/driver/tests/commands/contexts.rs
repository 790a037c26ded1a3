//! The runtime beside the program's own CUDA calls, on a stand-in for the driver.

use crate::{Project, has};

const DECLARATIONS: &str = "#include <assert.h>
#include <openacc.h>
typedef struct { int is_busy, is_destroyed; } Stream;
extern long last_allocating_context, context_waits;
int cuCtxSetCurrent(long), cuCtxGetCurrent(long *);
void add_work(void *), reset(void);
static long current(void) { long context; return cuCtxGetCurrent(&context), context; }
float a[4], b[1024];
";

fn project(body: &str) -> Project {
    let project = Project::with(&[("main.c", &format!("{DECLARATIONS}int main(void) {{\n{body}\n}}\n"))]);
    project.mock_driver(include_str!("context_driver.c"));
    project.ok("gwcc -acc=gpu main.c libcuda.so.1");
    project
}

#[track_caller]
fn holds(body: &str) {
    assert_eq!(project(body).ok("LD_LIBRARY_PATH=. ./a.out").stdout, "");
}

#[test]
fn choosing_a_gpu_and_host_data_make_its_context_current() {
    holds(
        "for (int device = 1; device >= 0; device--) {
           acc_set_device_num(device, acc_device_nvidia);
           assert(current() == device + 1);
           #pragma acc enter data create(a)
         }
         cuCtxSetCurrent(2);
         #pragma acc enter data create(b)
         assert(last_allocating_context == 1 && current() == 2);
         #pragma acc host_data use_device(a)
         assert(current() == 1);",
    );
}

#[test]
fn directives_follow_the_gpu_that_cuda_has_chosen() {
    holds(
        "cuCtxSetCurrent(2);
         #pragma acc enter data create(a)
         assert(last_allocating_context == 2 && current() == 2 && acc_get_device_num(acc_device_nvidia) == 1);
         cuCtxSetCurrent(1);
         assert(!acc_is_present(a, sizeof a));",
    );
}

#[test]
fn a_query_changes_no_context() {
    holds(
        "for (long context = 0; context < 3; context++)
           for (int device = 0; device < 2; device++) {
             cuCtxSetCurrent(context);
             assert(acc_get_property(device, acc_device_nvidia, acc_property_free_memory) && current() == context);
             assert(!context || acc_async_test_device(1, device) && current() == context);
           }",
    );
}

#[test]
fn a_bare_wait_covers_the_synchronous_stream() {
    holds(
        "Stream *stream = acc_get_cuda_stream(acc_async_sync);
         add_work(stream);
         assert(!acc_async_test_all());
         #pragma acc wait
         assert(!stream->is_busy);
         add_work(stream);
         acc_wait_all();
         assert(!stream->is_busy);",
    );
}

#[test]
fn the_programs_own_stream_is_used_only_when_its_queue_is_named() {
    holds(
        "static Stream first, second;
         #pragma acc enter data create(a)
         acc_set_cuda_stream(1, &first);
         #pragma acc update device(a) async(1)
         add_work(&first);
         #pragma acc wait(1)
         assert(!first.is_busy);
         first.is_destroyed = 1;
         #pragma acc exit data delete(a)
         #pragma acc wait
         assert(context_waits == 1);
         acc_set_cuda_stream(1, &second);
         #pragma acc enter data copyin(b) async(1)
         second.is_destroyed = 1;",
    );
}

#[test]
fn a_reset_is_harmless_only_after_the_last_use() {
    let start = "#pragma acc enter data copyin(a) async(1)\nacc_get_cuda_stream(2);\nreset();\n";
    holds(&format!("{start}#pragma acc exit data delete(a)"));
    has(&project(&format!("{start}#pragma acc update self(a)")).fails("LD_LIBRARY_PATH=. ./a.out"), "has been reset");
}

#[test]
fn memory_can_be_allocated_while_a_graph_is_captured() {
    holds("extern long is_capturing;\nis_capturing = 1;\nassert(acc_malloc(8));");
}
