//! Builds the tests and benchmarks for the GPU into `build/gangway-pack/`, for `scripts/run-pack` to run elsewhere.

#[path = "support/case.rs"]
mod case;
#[path = "nests/edits/generate/mod.rs"]
mod edits;
#[expect(dead_code, reason = "only the text of a program is wanted here")]
#[path = "nests/speed/generate/mod.rs"]
mod generate;
#[path = "support/run.rs"]
mod run;
#[expect(dead_code, reason = "only the text of a program is wanted here")]
#[path = "nests/whole/generate/mod.rs"]
mod whole;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Mutex;

use case::{Case, files_under, is_header, repository};

/// Where the generated programs are written, relative to the repository.
const GENERATED: &str = "build/generated";

struct Job {
    case: Case,
    level: &'static str,
    /// Relative to the pack.
    program: String,
}

fn main() -> ExitCode {
    let pack = repository().join("build/gangway-pack");
    let (jobs, mut files) = contents();
    files.push(("run".into(), read("scripts/run-pack")));
    files.push(("gangway".into(), read(env!("CARGO_BIN_EXE_gangway"))));

    let wanted: Vec<_> = jobs.iter().map(|job| &job.program).chain(files.iter().map(|file| &file.0)).collect();
    for stale in files_under(&pack).iter().filter(|file| wanted.iter().all(|name| pack.join(name) != **file)) {
        fs::remove_file(stale).unwrap();
    }
    for (name, contents) in &files {
        write(&pack.join(name), contents);
    }

    let (queue, failures, tools) = (Mutex::new(jobs.iter()), Mutex::new(0), tools_hash());
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                for problem in std::iter::from_fn(next).filter_map(|job| build(job, &pack, tools).err()) {
                    eprintln!("{problem}");
                    *failures.lock().unwrap() += 1;
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    println!("{} programs built, {failures} failed", jobs.len() - failures);
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The programs to build, and the other files with their contents.
fn contents() -> (Vec<Job>, Vec<(String, Vec<u8>)>) {
    let (mut jobs, mut files) = (Vec::new(), Vec::new());
    let lines = |lines: Vec<&str>| lines.into_iter().flat_map(|line| [line, "\n"]).collect::<String>().into_bytes();
    for (folder, default, stops) in [("tests/programs", "gpu", false), ("tests/mistakes/run", "check", true)] {
        for case in Case::all(folder).into_iter().filter(|case| case.targets(&[default]).contains(&"gpu")) {
            for level in ["-O0", "-O2"] {
                let program = format!("tests/{}{level}", case.name());
                files.push((format!("{program}.args"), lines(case.words("args"))));
                files.push(if stops {
                    let place = |(line, text)| format!("{}:{line}\n{text}\n", case.file_name());
                    (format!("{program}.stderr"), case.notes("error-here").map(place).collect::<String>().into_bytes())
                } else {
                    (format!("{program}.stdout"), lines(case.expected_output().collect()))
                });
                jobs.push(Job { case: case.clone(), level, program });
            }
        }
    }
    for (case, level) in generated() {
        let program = format!("tests/generated/{}{level}", case.file_name());
        files.push((format!("{program}.args"), Vec::new()));
        files.push((format!("{program}.stdout"), lines(case.expected_output().collect())));
        jobs.push(Job { case, level, program });
    }
    let benchmarks = ["acc", "fortran", "kernels", "models", "overheads", "shapes", "more_shapes", "products"];
    for case in benchmarks.into_iter().flat_map(|folder| Case::all(&format!("bench/{folder}"))) {
        let program = format!("bench/built/{}", case.path.file_stem().unwrap().display());
        jobs.push(Job { case, level: "-O3", program });
    }
    for file in files_under(&repository().join("bench")) {
        let name = file.strip_prefix(repository()).unwrap().display().to_string();
        if !name.starts_with("bench/acc/") {
            files.push((name, read(file)));
        }
    }
    (jobs, files)
}

/// The default ranges of `nests/speed/`, `nests/edits/` and `nests/whole/`, as test programs that expect what their serial builds print.
fn generated() -> Vec<(Case, &'static str)> {
    let folder = repository().join(GENERATED);
    let speed = generate::QUICK_BATCH.map(|seed| {
        let text = generate::generate(seed).text;
        (format!("speed{seed}.c"), text.clone(), text, "-w -lm", "-O2")
    });
    let count = |variable: &str, default: u64| {
        std::env::var(variable).map_or(default, |count| count.parse().expect("it must be a count"))
    };
    let (plain, teams) =
        (count("GANGWAY_PACK_PROGRAMS", whole::QUICK_BATCH.end), count("GANGWAY_PACK_TEAMS", whole::QUICK_TEAMS.end));
    let seeds = [0..plain, whole::FIRST_OF_TEAMS..whole::FIRST_OF_TEAMS + teams];
    let whole = seeds.into_iter().flat_map(whole::Group::all).map(|group| {
        (group.file_name(), group.text(group.language()), group.text(whole::Language::C), "-w -mp=gpu", group.level())
    });
    let edited = (0..count("GANGWAY_PACK_EDITS", edits::QUICK_BATCH.end)).map(|seed| {
        let text = edits::generate(seed);
        (format!("edits{seed}.c"), text.clone(), text, "-w", "-O2")
    });
    let mut cases = Vec::new();
    for (name, text, in_c, flags, level) in speed.chain(edited).chain(whole) {
        let comment = if name.ends_with(".f90") { "!" } else { "//" };
        let (source, text) = (folder.join(name), format!("{text}\n{comment} flags: {flags}\n"));
        if !fs::read_to_string(&source).is_ok_and(|old| old.starts_with(&text)) {
            let output = serial_output(&in_c).unwrap_or_else(|problem| panic!("{problem}"));
            let notes = output.lines().filter(|&line| line != "ok").map(|line| format!("{comment} output: {line}\n"));
            write(&source, (text + &notes.collect::<String>()).as_bytes());
        }
        cases.push((Case::read(source), level));
    }
    cases
}

fn serial_output(text: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("serial.c"), folder.path().join("serial"));
    write(&source, text.as_bytes());
    run::run(Command::new("cc").arg(source).args(["-w", "-lm", "-o"]).arg(&program))?.succeeded()?;
    Ok(run::run(&mut Command::new(program))?.succeeded()?.stdout)
}

/// Covers all that a program depends on besides its own source. Contents count, since cargo touches unchanged files.
fn tools_hash() -> u64 {
    let gwcc = PathBuf::from(env!("CARGO_BIN_EXE_gwcc"));
    let tools = ["gwcc", "gwcxx", "gwfc", "gangway-backend"].map(|name| gwcc.with_file_name(name));
    let sources = ["tests", "bench"].into_iter().flat_map(|folder| files_under(&repository().join(folder)));
    hash(tools.into_iter().chain(sources.filter(|file| is_header(file))).map(read).collect::<Vec<_>>())
}

fn build(job: &Job, pack: &Path, tools: u64) -> Result<(), String> {
    let (program, stamp) = (pack.join(&job.program), pack.with_file_name("stamps").join(&job.program));
    let inputs = hash((tools, read(&job.case.path))).to_string();
    if program.exists() && fs::read_to_string(&stamp).is_ok_and(|built_from| built_from == inputs) {
        return Ok(());
    }
    fs::create_dir_all(program.parent().unwrap()).unwrap();
    let mut targets = job.case.targets(&["gpu"]);
    targets.retain(|&target| target == "gpu" || target == "host");
    // Sources that are built at the same time may have modules of the same name.
    let folder = tempfile::tempdir().unwrap();
    run::run(job.case.compile(job.level, &targets, &program).arg("-s").current_dir(folder.path()))?.succeeded()?;
    write(&stamp, inputs.as_bytes());
    Ok(())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn read(path: impl AsRef<Path>) -> Vec<u8> {
    let path = repository().join(path);
    fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn write(path: &Path, contents: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}
