//! The flags of NVIDIA's compilers that do a job here.

use gangway_abi::Target;

use super::Action::{List, Means, Pass, Path, Read, Set};
use super::{Flag, flag};
use crate::flags::values;
use crate::options::{Heap, Role};

#[rustfmt::skip]
pub const OPENACC: &[Flag] = &[
    flag(&["-acc", "-fopenacc"], Set(|it| it.wants_acc = true), "Compile directives for the GPU and for all CPU cores"),
    flag(&["-acc=<list>"], List, "The same, with any of the values that follow"),
    flag(&["-acc=gpu"], Set(|it| it.target(Target::Gpu)), "For an NVIDIA GPU"),
    flag(&["-acc=multicore"], Set(|it| it.target(Target::Multicore)), "For all CPU cores"),
    flag(&["-acc=host"], Set(|it| it.target(Target::Host)), "To run serially"),
    flag(&["-acc=check"], Set(|it| it.target(Target::Check)), "To run the GPU's kernels on the CPU, and stop at mistakes"),
    flag(&["-acc=noautopar"], Set(|it| it.options.no_autopar = true), "Leave plain loops under parallel in order"),
    flag(&["-acc=autopar"], Set(|it| it.options.no_autopar = false), "Run them in parallel where that is safe, the default"),
    flag(&["-acc=norestructure"], Set(|it| it.options.no_restructure = true), "Schedule the loops as they are written"),
    flag(&["-acc=strict"], Set(|it| it.options.models.strict = true), "Enforce every rule of the standard"),
    flag(&["-acc=verystrict"], Set(|_| {}), "Refuse directives and clauses that are unknown, the default"),
    flag(&["-acc=sync"], Set(|it| _ = it.options.startup.insert("sync")), "Wait for all queued work at once"),
    flag(&["-noacc", "-fno-openacc"], Set(|it| { it.wants_acc = false; it.options.models.strict = false; it.options.targets.clear() }), "Undo an earlier -acc"),
    flag(&["-target=<list>"], List, "What a plain -acc, -mp or -stdpar compiles for"),
    flag(&["-target=gpu"], Set(|it| _ = it.default_targets.insert(Target::Gpu)), "The GPU"),
    flag(&["-target=multicore"], Set(|it| _ = it.default_targets.insert(Target::Multicore)), "All CPU cores"),
    flag(&["-ta=<targets>"], Read(values::accelerators),
        "The older spelling: tesla or nvidia, with the values of -gpu after a colon or comma; multicore; host"),
    flag(&["-Minfo=<list>", "-Mneginfo=<list>"], List, "Print remarks of these kinds"),
    flag(&["-Minfo", "-Minfo=accel", "-Minfo=acc", "-Minfo=mp", "-Minfo=stdpar", "-Minfo=all", "-Mneginfo", "-Mneginfo=accel", "-Mneginfo=all"],
        Set(|it| it.options.remarks = true), "Tell how each region was compiled, and why a loop runs in order"),
    flag(&["-Mnoinfo"], Set(|it| it.options.remarks = false), "Don't"),
];

#[rustfmt::skip]
pub const GPU: &[Flag] = &[
    flag(&["-gpu=<list>"], List, "Any of the values that follow"),
    flag(&["-gpu=cc<XY>"], Read(values::architecture),
        "A GPU to compile the kernels for, such as cc80; cc90 if none is named. Any later one runs them too, once its driver has \
         compiled them. One older than cc70 draws a warning, and means cc70."),
    flag(&["-gpu=ccnative"], Set(|it| values::any_architecture(it, &gangway::gpu_architectures())),
        "Compile them for this machine's GPUs, and run on any"),
    flag(&["-gpu=ccall", "-gpu=ccall-major"], Set(|it| values::any_architecture(it, &[75, 80, 90, 100, 120])),
        "Compile them for each generation, and run on any GPU"),
    flag(&["-gpu=fermi*", "-gpu=kepler*", "-gpu=maxwell", "-gpu=pascal"], Means(&["-gpu=cc60"]), "Old GPUs by name"),
    flag(&["-gpu=fastmath", "-gpu=fast"], Set(|it| it.options.gpu_fast_maths = true), "Approximate in single precision, with flushz"),
    flag(&["-gpu=nofastmath"], Set(|it| it.options.gpu_fast_maths = false), "Don't, the default"),
    flag(&["-gpu=flushz"], Set(|it| it.options.gpu_flush = Some(true)), "Flush single-precision denormals to zero"),
    flag(&["-gpu=noflushz"], Set(|it| it.options.gpu_flush = Some(false)), "Keep them, the default"),
    flag(&["-gpu=nofma"], Set(|it| it.options.gpu_no_fma = true), "Round each product before adding it"),
    flag(&["-gpu=fma"], Set(|it| it.options.gpu_no_fma = false), "Fuse the two, the default"),
    flag(&["-gpu=managed", "-gpu=mem:managed", "-gpu=mem:managed:<options>"], Set(|it| it.heap = Some(Heap::Managed)),
        "Allocate in managed memory"),
    flag(&["-gpu=mem:unified", "-gpu=mem:unified:<options>", "-gpu=unified"], Set(|it| it.options.unified = true),
        "Kernels use all of the host's memory in place, on a GPU that can reach it"),
    flag(&["-gpu=deepcopy"], Set(|it| it.options.deep_copy = true), "A data clause takes in a Fortran type's allocatable components"),
    flag(&["-gpu=pinned", "-gpu=mem:separate:pinnedalloc"], Set(|it| it.heap = Some(Heap::Pinned)), "Allocate in pinned memory"),
    flag(&["-gpu=mem:separate", "-gpu=mem:separate:nopinnedalloc"], Set(|it| (it.heap, it.options.unified) = (Some(Heap::Plain), false)),
        "Allocate in ordinary memory, the default"),
    flag(&["-gpu=nordc"], Set(|it| it.options.rdc = false), "Leave the IR out of objects, so kernels can't call across files"),
    flag(&["-gpu=rdc"], Set(|it| it.options.rdc = true), "Keep it, the default"),
    flag(&["-gpu=lineinfo", "-gpu=debug"], Set(|it| it.options.gpu_line_info = true), "Give NVIDIA's tools the source lines"),
    flag(&["-gpu=nolineinfo", "-gpu=nodebug"], Set(|it| it.options.gpu_line_info = false), "Don't, the default"),
    flag(&["-gpu=keep", "-gpu=keepgpu", "-gpu=keepptx", "-gpu=keepbin"], Set(|it| it.options.keep_ptx = true), "Leave NAME.ptx"),
    flag(&["-gpu=ptxinfo"], Means(&["-Minfo"]), "Print the remarks, which have each kernel's registers and stack"),
    flag(&["-gpu=autocompare"], Set(|it| it.options.autocompare = true), "Check each region's results against the host's"),
    flag(&["-gpu=time"], Set(|it| _ = it.options.startup.insert("time")), "Print a table of times when the program ends"),
    flag(&["-cuda", "-Mcuda"], Set(|it| (it.options.cuda, it.wants_cuda) = (true, true)), "Compile CUDA Fortran, find CUDA's headers and link its runtime"),
    flag(&["-Mcuda=<options>"], Read(values::cuda_options), "The same, with the values of -gpu"),
    flag(&["-cudalib=<names>", "-Mcudalib=<names>"], Read(values::cuda_libraries), "Find CUDA's headers, and link libraries such as cublas"),
];

#[rustfmt::skip]
pub const OPENMP: &[Flag] = &[
    flag(&["-mp"], Means(&["-fopenmp"]), "Compile OpenMP directives for the host, with LLVM's libomp"),
    flag(&["-mp=<list>"], List, "The same, with values"),
    flag(&["-mp=multicore"], Set(|it| it.names_openmp_target = true), "For the host, whatever -target says"),
    flag(&["-mp=bind"], Set(|it| _ = it.options.startup.insert("bind")), "Bind threads to cores, unless OMP_PROC_BIND is set"),
    flag(&["-mp=gpu"], Set(|it| it.options.models.openmp = true),
        "Also run target regions on the targets of -acc, or else on the GPU, or on all CPU cores where there is none"),
    flag(&["-nomp"], Set(|it| { it.options.models.openmp = false; it.push(Role::Code, "-fno-openmp") }), "Undo an earlier -mp"),
    flag(&["-stdpar=<list>"], List, "Run Fortran's do concurrent in parallel, on the targets of -acc or else on these"),
    flag(&["-stdpar"], Set(|it| it.wants_concurrent = true), "On those of -target, or else as -stdpar=gpu"),
    flag(&["-stdpar=gpu"], Set(|it| _ = it.concurrent_targets.insert(Target::Gpu)),
        "The GPU, or all CPU cores where there is none. Memory is managed, unless -gpu says otherwise."),
    flag(&["-stdpar=multicore"], Set(|it| _ = it.concurrent_targets.insert(Target::Multicore)), "All CPU cores"),
    flag(&["-nostdpar"], Set(|it| { it.wants_concurrent = false; it.concurrent_targets.clear() }), "Undo an earlier -stdpar"),
];

#[rustfmt::skip]
pub const COMPILER: &[Flag] = &[
    flag(&["-fast", "-fastsse", "-O4"], Means(&["-O3"]), "The same as -O3"),
    flag(&["-gopt"], Set(|it| { it.keeps_optimising = true; it.push(Role::Debug, "-g") }), "Debug info, and the same code as without"),
    flag(&["-tp=<cpu>", "-tp <cpu>"], Read(values::processor), "The CPU to compile for: native, or a name of nvc's or clang's"),
    flag(&["-Kieee"], Set(|it| it.follow_ieee(true)), "Undo -Ofast's and -ffast-math's arithmetic, and keep vector maths functions out of multicore kernels"),
    flag(&["-Knoieee"], Set(|it| it.follow_ieee(false)), "Allow them, the default"),
    flag(&["-Ktrap=<kinds>"], Read(values::traps),
        "Stop the host with SIGFPE at inv, divz, ovf, unf or inexact; fp is the first three. Give it when linking too."),
    flag(&["-Mnofma"], Means(&["-ffp-contract=off", "-gpu=nofma"]), "Round each product before adding it, on every target"),
    flag(&["-Mflushz"], Set(|it| _ = it.options.startup.insert("flushz")), "Flush denormal results to zero on the host"),
    flag(&["-Mdaz"], Set(|it| _ = it.options.startup.insert("daz")), "Take denormal operands for zero on the host"),
    flag(&["-Kpic", "-KPIC"], Means(&["-fPIC"]), "Compile for a shared library"),
    flag(&["-alias=traditional"], Means(&["-fno-strict-aliasing"]), "Pointers of different types may overlap"),
    flag(&["-noswitcherror"], Set(|it| it.forgives_unknown = true), "Only warn of an unknown flag"),
    flag(&["-Minform=<list>"], List, "The least serious messages to print"),
    flag(&["-Minform=severe", "-Minform=fatal", "-silent"], Means(&["-w"]), "No warnings"),
    flag(&["-c<year>"], Read(|it, year| values::standard(it, "-c", year)), "The C standard, such as -c11, with GNU extensions"),
    flag(&["--c++<year>"], Read(|it, year| values::standard(it, "--c++", year)), "The C++ standard, likewise"),
    flag(&["--restrict"], Set(|it| it.options.restrict = Some(true)), "Make restrict a keyword of C++. It is one anyway where a source uses it so."),
    flag(&["--no_restrict"], Set(|it| it.options.restrict = Some(false)), "Leave it an ordinary name"),
    flag(&["--preinclude <file>", "--preinclude=<file>"],
        Path(|it, file| it.pass(Role::Preprocessor, vec!["-include".into(), file.into()])), "Read a file first"),
    flag(&["--no_exceptions"], Means(&["-fno-exceptions"]), "Compile C++ without exceptions"),
];

#[rustfmt::skip]
pub const FORTRAN: &[Flag] = &[
    flag(&["-Mpreprocess"], Means(&["-cpp"]), "Define macros whatever the file's suffix"),
    flag(&["-Mfree", "-Mfreeform", "-Mnofixed"], Means(&["-ffree-form"]), "Read free form"),
    flag(&["-Mfixed", "-Mnofree", "-Mnofreeform"], Means(&["-ffixed-form"]), "Read fixed form"),
    flag(&["-Mextend"], Means(&["-ffixed-line-length=132"]), "Fixed form has 132 columns"),
    flag(&["-r8", "-Mr8"], Means(&["-fdefault-real-8", "-fdefault-double-8"]), "Default reals have eight bytes, as double precision does"),
    flag(&["-i8"], Means(&["-fdefault-integer-8"]), "Default integers have eight bytes"),
    flag(&["-Mdclchk"], Means(&["-fimplicit-none"]), "Every name must be declared"),
    flag(&["-Msave"], Means(&["-fno-automatic"]), "Local variables are saved"),
    flag(&["-Mstack_arrays"], Means(&["-fstack-arrays"]), "Automatic arrays and temporaries go on the stack"),
    flag(&["-Mnostack_arrays"], Means(&["-fno-stack-arrays"]), "Large ones go on the heap, the default"),
    flag(&["-Mbackslash"], Means(&["-fno-backslash"]), "A backslash is an ordinary character, the default"),
    flag(&["-Mnobackslash"], Means(&["-fbackslash"]), "It starts an escape"),
    flag(&["-Mbyteswapio", "-byteswapio"], Means(&["-fconvert=big-endian"]), "Unformatted files are big-endian"),
    flag(&["-Mallocatable=03"], Means(&["-frealloc-lhs"]), "Assignment allocates, the default"),
    flag(&["-Mallocatable=95"], Means(&["-fno-realloc-lhs"]), "It doesn't"),
];

#[rustfmt::skip]
pub const LINKER: &[Flag] = &[
    flag(&["-fortranlibs", "-pgf90libs", "-pgf77libs", "-lflang", "-lpgmath"], Set(|it| it.options.fortran_libraries = true),
        "Link Fortran's runtime; Meson asks for it by the last two"),
    flag(&["-c++libs", "-pgc++libs"], Means(&["-lstdc++"]), "Link the C++ library"),
    flag(&["-Bstatic", "-Bdynamic"], Pass(Role::Linker), "Link no shared library, or none of those named before the next -Bdynamic"),
    flag(&["-R[ ]<dir>"], Path(|it, dir| it.tell_linker("-rpath", dir)), "Have the program search a folder for shared libraries"),
    flag(&["-soname <name>"], Path(|it, name| it.tell_linker("-soname", name)), "Name a shared library"),
];
