//! The commands, used as people and build systems use them.

mod across_files;
mod autocompare;
mod build_systems;
mod callee_data;
mod checking;
mod cliffs;
mod contexts;
mod cuda;
mod cuda_fortran;
mod declared;
mod failures;
mod faults;
mod flags;
mod fortran;
mod heap;
mod host_code;
mod launches;
mod layers;
mod limits;
mod line_info;
mod linker;
mod mpi;
mod nvc;
mod openacc;
mod openmp;
mod plain;
mod production;
mod profile;
mod released;
mod routines;
#[path = "../support/run.rs"]
mod run;
mod saved;
mod timing;
mod tools;
mod tutorial;
mod whole_programs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use run::Finished;
use tempfile::TempDir;

const SAXPY: &str = include_str!("../../../../examples/saxpy.c");
const HELLO: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";

/// A user's folder, with temporary and cache folders of its own and no GPU.
struct Project {
    root: TempDir,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Project {
        let project = Project { root: tempfile::tempdir().unwrap() };
        for folder in ["work", "tmp"] {
            fs::create_dir(project.root.path().join(folder)).unwrap();
        }
        for (name, text) in files {
            fs::create_dir_all(project.path(name).parent().unwrap()).unwrap();
            fs::write(project.path(name), text).unwrap();
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is read as a shell would read it: settings, then a program, then its arguments.
    fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let (settings, words) = words.split_at(words.iter().position(|word| !word.contains('=')).unwrap());
        let program = if words[0].starts_with("./") { self.path(&words[0]) } else { words[0].clone().into() };
        let mut command = Command::new(program);
        let compilers = Path::new(env!("CARGO_BIN_EXE_gwcc")).parent().unwrap();
        let tools = gangway_driver::tools::user_folder("XDG_DATA_HOME", ".local/share").unwrap().join("test/bin");
        command.env("PATH", format!("{}:{}:{}", compilers.display(), tools.display(), std::env::var("PATH").unwrap()));
        command.args(&words[1..]).current_dir(self.path("")).env("CUDA_VISIBLE_DEVICES", "");
        command.env("TMPDIR", self.root.path().join("tmp")).env("XDG_CACHE_HOME", self.root.path().join("cache"));
        command.envs(settings.iter().filter_map(|setting| setting.split_once('=')));
        command
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Finished {
        let finished = run::run(&mut self.command(line)).and_then(Finished::succeeded);
        finished.unwrap_or_else(|problem| panic!("{problem}"))
    }

    /// Returns the messages.
    #[track_caller]
    fn fails(&self, line: &str) -> String {
        let finished = run::run(&mut self.command(line)).unwrap();
        assert!(!finished.status.success(), "`{line}` should fail\n{}{}", finished.stdout, finished.stderr);
        finished.stderr
    }

    /// Builds a `libcuda.so.1`, in which each function that `source` doesn't mention does nothing and succeeds.
    fn mock_driver(&self, source: &str) {
        let mut source = format!("{source}\n");
        for row in include_str!("../../../runtime/src/device/cuda/driver.rs").lines() {
            let name = row.trim().split('(').next().unwrap();
            if row.starts_with("    cu") && !source.contains(&format!(" {name}(")) {
                source += &format!("int {name}(void) {{ return 0; }}\n");
            }
        }
        fs::write(self.path("driver.c"), source).unwrap();
        self.ok("gwcc -shared -fPIC driver.c -o libcuda.so.1");
    }

    /// The files in the user's folder and in the temporary one.
    fn files(&self) -> Vec<String> {
        let entries = ["work", "tmp"].into_iter().flat_map(|it| fs::read_dir(self.root.path().join(it)).unwrap());
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

#[track_caller]
fn has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
