//! The ways in which a profiling library comes to be started.

use crate::{Project, has};

const MAIN: &str = "int main(void) {\nint x = 1;\n#pragma acc serial copy(x)\nx = 0;\nreturn x;\n}\n";
const TOOL: &str = r#"#include <acc_callback.h>
#include <stdio.h>
static void launched(acc_callback_info *info, acc_event_info *event, acc_api_info *api) {
  printf("%s:%d:%d ", NAME, info->line_no, acc_get_num_devices(info->device_type));
}
void acc_register_library(acc_prof_reg reg, acc_prof_reg unreg, acc_prof_lookup_func lookup) {
  reg(acc_ev_enqueue_launch_start, launched, acc_reg);
}
"#;

#[test]
fn a_tool_is_linked_preloaded_or_named_in_the_environment() {
    let project = Project::with(&[("main.c", MAIN), ("tool.c", TOOL), ("empty.c", "int nothing;\n")]);
    for name in ["one", "two"] {
        project.ok(&format!("gwcc -fPIC -c tool.c -DNAME='\"{name}\"' -o {name}.o"));
        project.ok(&format!("gcc -shared {name}.o -o lib{name}.so"));
    }
    project.ok("gcc -shared empty.c -o libempty.so");
    project.ok("ar rc tool.a one.o");
    project.ok("gwcc -acc=check -c main.c");
    for tool in ["one.o", "tool.a -Wl,-u,acc_register_library", "-L. -lone -Wl,-rpath,$ORIGIN"] {
        project.ok(&format!("gwcc -acc=check main.o {tool}"));
        assert_eq!(project.ok("./a.out").stdout, "one:3:4 ", "{tool}");
    }
    for kind in ["-pie", "-no-pie"] {
        project.ok(&format!("gwcc -acc=check main.o {kind}"));
        assert_eq!(project.ok("./a.out").stdout, "");
        assert_eq!(project.ok("LD_PRELOAD=./libtwo.so ./a.out").stdout, "two:3:4 ");
    }
    assert_eq!(project.ok("ACC_PROFLIB='./libtwo.so; ./libone.so' ./a.out").stdout, "two:3:4 one:3:4 ");
    has(&project.fails("ACC_PROFLIB=./missing.so ./a.out"), "./missing.so, which can't be loaded");
    has(&project.fails("ACC_PROFLIB=./libempty.so ./a.out"), "has no acc_register_library");
}
