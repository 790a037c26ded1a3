//! Builds the runtime library that the driver carries inside itself.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Global symbols that are not ours: Rust's, and those of the coroutine library's assembly.
const INTERNAL_PREFIXES: &[&str] = &["_ZN", "_R", "rust_", "__rust", "DW.ref", "anon.", "stack_"];

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for input in ["../runtime", "../abi", "../../Cargo.toml"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let archive = seal(&build_runtime(&out), &out);

    let mut hasher = DefaultHasher::new();
    let headers = [
        "include/openacc.h",
        "include/accel.h",
        "include/accelmath.h",
        "include/acc_callback.h",
        "include/acc_prof.h",
        "support/not_nvc.h",
    ];
    let headers = headers.map(|name| Path::new("../runtime").join(name));
    for file in [&archive].into_iter().chain(&headers) {
        fs::read(file).unwrap_or_else(|error| panic!("{}: {error}", file.display())).hash(&mut hasher);
    }
    println!("cargo::rustc-env=GANGWAY_RUNTIME_HASH={:016x}", hasher.finish());
}

fn build_runtime(out: &Path) -> PathBuf {
    // The outer cargo has locked its profile's folder. One folder beside it serves every outer profile.
    let target = out.ancestors().nth(4).expect("OUT_DIR is TARGET/PROFILE/build/PACKAGE/out").join("embedded");
    // Panics name their files, and users' programs shouldn't hold the builder's folders.
    let home = PathBuf::from(env::var_os("CARGO_HOME").unwrap_or_else(|| ".cargo".into()));
    run(Command::new(env::var_os("CARGO").expect("cargo sets CARGO"))
        .args(["rustc", "--locked", "-p", "gangway-runtime", "--lib", "--crate-type", "staticlib"])
        .args(["--profile", "runtime", "--target-dir"])
        .arg(&target)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env("CARGO_ENCODED_RUSTFLAGS", format!("--remap-path-prefix={}=cargo", home.display())));
    target.join("runtime/libgangway.a")
}

/// Links the archive into one object that holds only live code and shows only the runtime's own symbols.
///
/// Users' links then need no `--gc-sections`, and Rust's standard library can neither clash with another copy
/// nor supply `fmod` and its like in place of the C library's.
fn seal(archive: &Path, out: &Path) -> PathBuf {
    let (object, list, sealed) = (out.join("gangway.o"), out.join("exports"), out.join("libgangway.a"));
    let (live, script, exports) = (out.join("live.o"), out.join("merge.ld"), exports(archive));
    fs::write(&list, exports.join("\n") + "\n").expect("OUT_DIR is writable");
    run(Command::new("ld")
        .args(["-r", "--gc-sections", "--force-group-allocation", "--strip-debug", "-o"])
        .args([&live, archive])
        .args(exports.iter().map(|name| format!("--undefined={name}"))));
    // Each function has had a section of its own, and thousands of those would double the time of every link.
    fs::write(&script, merging_script()).expect("OUT_DIR is writable");
    run(Command::new("ld").args(["-r", "-T"]).arg(&script).arg("-o").args([&object, &live]));
    run(Command::new("objcopy")
        .args(["--remove-section=.llvmbc", "--remove-section=.llvmcmd", "--keep-global-symbols"])
        .args([&list, &object]));
    // Dropped code leaves its undefined symbols behind.
    run(Command::new("objcopy").args(["--strip-unneeded", "--wildcard", "--keep-symbol=_[ZR]*"]).arg(&object));
    run(Command::new("ar").arg("crsD").args([&sealed, &object]));
    sealed
}

fn merging_script() -> String {
    let kinds = [".text", ".rodata", ".data.rel.ro", ".data", ".bss", ".tdata", ".tbss", ".gcc_except_table"];
    format!("SECTIONS {{\n{}}}\n", kinds.map(|kind| format!("{kind} 0 : {{ *({kind} {kind}.*) }}\n")).concat())
}

/// The unmangled symbols that the runtime crate itself defines.
fn exports(archive: &Path) -> Vec<String> {
    let table = run(Command::new("readelf").arg("-sW").arg(archive).env("LC_ALL", "C"));
    let (mut ours, mut names) = (false, Vec::new());
    for line in table.lines() {
        if line.starts_with("File: ") {
            ours = line.rsplit('(').next().is_some_and(|member| member.starts_with("gangway"));
        } else if let [_, _, _, _, binding, .., "DEFAULT", section, name] =
            line.split_whitespace().collect::<Vec<_>>()[..]
            && ours
            && binding != "LOCAL"
            && section != "UND"
            && !INTERNAL_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        {
            names.push(name.to_owned());
        }
    }
    assert!(!names.is_empty(), "{} defines no entry points", archive.display());
    names
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(
        output.status.success(),
        "{:?} failed:\n{}",
        command.get_program(),
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).into_owned()
}
