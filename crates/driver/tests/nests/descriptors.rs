//! A third family, in Fortran: a kernel on assumed-shape dummies, which some calls give contiguous arrays and some don't.

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use libtest_mimic::Failed;

use crate::run::run;
use crate::runner::{self, RUNS, build, same_output};

const QUICK_BATCH: Range<u64> = 0..6;
const GWFC: &str = env!("CARGO_BIN_EXE_gwfc");

/// Every value is a small integer. Each array is twice as long each way as any section of it.
fn generate(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed).fork();
    let ty = rng.choice(["real(8)", "real(4)", "integer", "integer(8)"]).unwrap();
    let (rows, columns, passes) = (rng.u32(70..160), rng.u32(70..160), rng.u32(1..6));
    let mut load = || {
        let array = rng.choice(["a", "b"]).unwrap();
        format!("{array}({})", rng.choice(["i,j", "i,j", "i+1,j", "i,j+1", "i,1", "1,j"]).unwrap())
    };
    let (first, second, third) = (load(), load(), load());
    let body = match rng.u8(..5) {
        0 => format!("c(i,j) = c(i,j) + {first}*{second} - {third}"),
        1 => format!("c(i,j) = max({first}, {second})\ntotal = total + int({third})"),
        2 => format!("do k = 1, {passes} + n/1000\nc(i,j) = c(i,j) + a(i,k)*b(k,j)\nend do"),
        3 => format!("do k = 1, {passes} + n/1000\nc(i,j) = c(i,j) + a(i+k,j)*b(k,1)\nend do"),
        _ => format!("c(i,j) = a(j,i) - {first}"),
    };
    let (start, end) = rng
        .choice([("parallel loop collapse(2) reduction(+:total)", "parallel loop"), ("kernels", "kernels")])
        .unwrap();
    let call = |number| {
        let mut section =
            || if number == 0 { "1:170" } else { rng.choice(["1:170", "1:170", "1:340:2", "170:1:-1"]).unwrap() };
        let [a, b, c] = ["a", "b", "c"].map(|array| format!("{array}({},{})", section(), section()));
        format!("call kernel({rows} - {number}, {columns}, {a}, {b}, {c}, total)\n")
    };
    let calls: String = (0..4).map(call).collect();
    format!(
        "module kernels\ncontains\nsubroutine kernel(m, n, a, b, c, total)\n\
         integer :: m, n, i, j, k\ninteger(8) :: total\n{ty} :: a(:,:), b(:,:), c(:,:)\n\
         !$acc {start} present(a, b, c)\ndo j = 1, n\ndo i = 1, m\n{body}\nend do\nend do\n!$acc end {end}\n\
         end subroutine\nend module\n\
         use kernels\n{ty} :: a(340,340), b(340,340), c(340,340)\ninteger(8) :: total = 0\n\
         do j = 1, 340\ndo i = 1, 340\na(i,j) = mod(7*i + j, 9) - 4\nb(i,j) = mod(i + 5*j, 11) - 5\nc(i,j) = 1\nend do\nend do\n\
         !$acc data copyin(a, b) copy(c)\n{calls}!$acc end data\n\
         print *, total, sum(int(c, 8)*reshape([(mod(i, 1013), i = 1, size(c))], shape(c)))\nend\n"
    )
}

/// Returns whether `multicore` had a version for contiguous arrays.
fn check(source: &Path, folder: &Path) -> Result<bool, String> {
    let (program, modules) = (folder.join("program"), folder.to_str().expect("temporary folders have plain names"));
    build(GWFC, &["-J", modules], source, &program)?;
    let serial = run(&mut Command::new(&program))?.succeeded()?;
    let remarks =
        build(GWFC, &["-J", modules, "-O2", "-acc=multicore,check", "-Minfo=accel"], source, &program)?.stderr;
    for settings in RUNS {
        let finished = run(Command::new(&program).envs(settings.iter().copied()))?;
        same_output(&finished, &serial.stdout, &format!("the serial build, with {settings:?}"))?;
    }
    Ok(remarks.contains("for contiguous arrays"))
}

pub fn batch() -> Result<(), Failed> {
    let (seeds, versioned) = (runner::seeds("GANGWAY_FORTRAN_NESTS", QUICK_BATCH)?, AtomicUsize::new(0));
    let failed = runner::failures(seeds.clone(), |seed| {
        let has_version = runner::with_source(&format!("descriptors{seed}.f90"), &generate(seed), check)?;
        versioned.fetch_add(has_version.into(), Relaxed);
        Ok(())
    });
    let versioned = versioned.into_inner();
    println!("\nseeds {seeds:?}: {} failed; {versioned} had a version for contiguous arrays", failed.len());
    match (&failed[..], versioned) {
        ([], 0) => Err("no program had a version for contiguous arrays".into()),
        ([], _) => Ok(()),
        _ => Err(format!("these seeds failed: {failed:?}").into()),
    }
}
