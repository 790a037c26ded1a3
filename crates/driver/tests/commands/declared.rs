//! A Fortran module's `declare`, as files that are compiled separately see it.

use crate::Project;

const STATE: &str = "\
module state
  !$acc declare create(scale, table, bound)
  implicit none
  real :: scale = 1
  real, allocatable :: table(:)
  real, bind(c, name='Bound') :: bound = 0
  interface
    module subroutine set_hidden()
    end subroutine
    module real function get_hidden()
    end function
  end interface
end module
";
const FACADE: &str = "module facade\n  use state, only: factor => scale, table, bound\nend module\n";
const PARENT: &str = "submodule (state) parent\nend submodule\n";
const CHILD: &str = "\
submodule (state:parent) child
  real :: hidden = 0
  !$acc declare create(hidden)
end submodule
";
const GRANDCHILD: &str = "\
submodule (state:child) grandchild
contains
  module procedure set_hidden
    !$acc serial
    hidden = 2*scale
    !$acc end serial
  end procedure
  module procedure get_hidden
    !$acc update self(hidden)
    get_hidden = hidden
  end procedure
end submodule
";
const ROUTINE: &str = "\
real function weigh(i)
  use state, only: scale, table
  !$acc routine seq
  weigh = scale*table(i)
end function
";
const WRITER: &str = "\
subroutine set_on_device()
  use facade, only: factor, table, bound
  allocate(table(4))
  !$acc serial
  factor = 5
  bound = 7
  !$acc end serial
  !$acc parallel loop
  do i = 1, 4
    table(i) = i + factor
  end do
end subroutine
";
const MAIN: &str = "\
use state
real :: weights(4)
real, external :: weigh
call set_on_device()
call set_hidden()
!$acc parallel loop copyout(weights)
do i = 1, 4
  weights(i) = weigh(i) + bound
end do
!$acc update self(scale, table)
print '(*(i0, :, 1x))', int([weights, scale, table(4), get_hidden()])
end
";

#[test]
fn regions_use_the_device_copy_of_a_variable_that_another_file_declares() {
    let files = [
        ("state.f90", STATE),
        ("facade.f90", FACADE),
        ("parent.f90", PARENT),
        ("child.f90", CHILD),
        ("grandchild.f90", GRANDCHILD),
        ("routine.f90", ROUTINE),
        ("writer.f90", WRITER),
        ("main.f90", MAIN),
    ];
    let project = Project::with(&files);
    for (name, _) in files {
        let folder = if name == "main.f90" { "-I" } else { "-J" };
        project.ok(&format!("gwfc -acc=check {folder} modules -c {name}"));
    }
    let objects = files.map(|(name, _)| name.replace(".f90", ".o"));
    project.ok(&format!("gwfc -acc=check {} -o main", objects.join(" ")));
    assert_eq!(project.ok("ACC_DEVICE_TYPE=check ./main").stdout, "37 42 47 52 5 9 10\n");
}

#[test]
fn a_declared_common_block_is_known_through_its_module() {
    let module = "module shared\n  common /c/ a, b\n  !$acc declare create(/c/)\nend module\n";
    let main =
        "use shared\nb = 1\n!$acc serial\nb = 5\n!$acc end serial\n!$acc update self(b)\nprint '(f3.1)', b\nend\n";
    for sources in ["shared.f90 main.f90", "both.f90"] {
        let project =
            Project::with(&[("shared.f90", module), ("main.f90", main), ("both.f90", &[module, main].concat())]);
        project.ok(&format!("gwfc -acc=check {sources}"));
        assert_eq!(project.ok("./a.out").stdout, "5.0\n");
    }
}
