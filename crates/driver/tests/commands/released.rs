//! What each release built still links and runs. `scripts/record-release` stores it.

use std::fs;
use std::path::Path;

use crate::{Project, has};

const MAIN: &str = r#"
#include <stdio.h>
void place(int *, int);
long in_object(int *, int);
int main(void) {
  static int a[1000];
  place(a, 1000);
#pragma acc parallel loop present(a)
  for (int i = 0; i < 1000; i++) a[i]++;
  long sum = in_object(a, 1000);
  printf("%ld %d\n", sum, a[999]);
}
"#;

const BETWEEN: &str = "module between\nuse stored\nend module\n";
const USER: &str = "use openacc\nuse between\nuse stored\ncall fill(50)\ntotal = 0\n!$acc parallel loop reduction(+:total)\ndo i = 1, 50\n\
                    total = total + field(i)\nend do\nprint '(i0)', int(total)\nend\n";

#[test]
fn objects_libraries_and_modules_of_every_release_work_with_this_one() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    let newest = folder.join(format!("interface-{}.tar.xz", gangway_abi::VERSION));
    assert!(newest.exists(), "run scripts/record-release");
    for archive in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let project = Project::with(&[("main.c", MAIN), ("user.f90", USER), ("between.f90", BETWEEN), ("new.c", "")]);
        fs::copy(&archive, project.path("stored.tar.xz")).unwrap();
        project.ok("tar xf stored.tar.xz");
        project.ok("gwcc -acc=gpu,multicore,check main.c object.o -L. -lstored -o c");
        // A module file in another folder stays as it is, and one in the current folder is brought up to date.
        project.ok("mkdir elsewhere");
        project.ok("mv stored.mod elsewhere");
        let stored = project.read("elsewhere/stored.mod");
        project.ok("gwfc -Ielsewhere -c between.f90");
        assert_eq!(project.read("elsewhere/stored.mod"), stored);
        project.ok("mv elsewhere/stored.mod .");
        project.ok("gwfc -acc=gpu,multicore,check user.f90 stored.o -o fortran");
        for target in ["multicore", "check"] {
            let output =
                |program| project.ok(&format!("LD_LIBRARY_PATH=. ACC_DEVICE_TYPE={target} ./{program}")).stdout;
            assert_eq!([output("c"), output("fortran")], ["2007000 2004\n", "100\n"], "{archive:?} on {target}");
        }
        project.ok("gwcc -acc -shared -fPIC new.c -o libnew.so");
        let exported = project.ok("nm -D --defined-only --format=just-symbols libnew.so").stdout;
        // No released object calls these, though the runtime of interface 6 still had them.
        let is_dropped = |symbol: &str| {
            symbol == "gangway_check_access" || ("gangway_interface_2".."gangway_interface_6").contains(&symbol)
        };
        project
            .read("symbols")
            .lines()
            .filter(|symbol| !is_dropped(symbol))
            .for_each(|symbol| has(&exported, &format!("{symbol}\n")));
    }
}
