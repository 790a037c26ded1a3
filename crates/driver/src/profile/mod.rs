//! `gangway profile`: runs a program with its runtime writing journals, and reports on them.
//!
//! The journals are read twice, so that their length doesn't bound a run: once for the totals of a [`Run`], and once
//! for the trace and the timeline.

mod advice;
mod journals;
mod options;
mod page;
mod run;
mod sources;
mod summary;
mod text;
mod timeline;
mod trace;
mod words;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use gangway::PROFILE_VARIABLE;
use gangway_diagnostic::Diagnostic;

use crate::failure::{Result, cannot};
use crate::process;
use options::Options;
use run::Run;
use summary::Summary;

/// Of the trace's and the page's data. It rises when a field goes, or changes its meaning.
const FORMAT_VERSION: u32 = 1;

/// Ends as the program did. But if that succeeded and there is no profile, it fails.
pub fn main(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let mut status = None;
    let result = options::parse(arguments).and_then(|options| match options {
        Some(options) => profile(&options, &mut status),
        None => {
            process::print(options::HELP);
            Ok(())
        }
    });
    let failed = result.inspect_err(|failure| failure.emit()).is_err();
    let Some(status) = status.filter(|status| !status.success()) else { return u8::from(failed).into() };
    if status.signal().is_some() {
        process::die_if_interrupted();
    }
    (status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8).into()
}

fn profile(options: &Options, status: &mut Option<ExitStatus>) -> Result<()> {
    process::catch_interrupts()?;
    // Beside the results, the folder is shared with the other machines of an MPI job if they are, and moving the results
    // out of it is one step. Making it also shows, before a long run, that they can be written.
    let parent = options.page.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let scratch = std::path::absolute(parent)
        .and_then(|parent| tempfile::Builder::new().prefix(".gangway-profile-").tempdir_in(parent))
        .map_err(cannot("write a profile in", parent))?;
    let folder = scratch.path().join("journals");
    fs::create_dir(&folder).map_err(cannot("create", &folder))?;

    let mut command = Command::new(&options.program);
    let ending = process::run_to_its_end(command.args(&options.arguments).env(PROFILE_VARIABLE, &folder))?;
    *status = Some(ending);

    let run = Run::read(&folder)?;
    if run.lanes.is_empty() {
        let nothing = format!("`{}` ran no OpenACC directive, so there is no profile", options.program.display());
        return Err(Diagnostic::error(nothing).help("build it with gwcc, gwcxx or gwfc, and -acc").into());
    }
    let summary = Summary::of(&run, options.command_line(), ending);
    let _ = io::stderr().write_all(text::report(&summary).as_bytes());

    let (trace, page) = (scratch.path().join("trace"), scratch.path().join("page"));
    write(&trace, |out| trace::write(out, &run, &summary)).map_err(cannot("write", &options.trace))?;
    let sources = sources::find(&run, &summary, &options.source_folders);
    write(&page, |out| page::write(out, &run, &summary, &sources)).map_err(cannot("write", &options.page))?;
    for (whole, path) in [(trace, &options.trace), (page, &options.page)] {
        fs::rename(whole, path).map_err(cannot("write", path))?;
    }
    let (page, trace) = (options.page.display(), options.trace.display());
    let _ = writeln!(io::stderr(), "\nOpen {page} in a browser, or {trace} in Perfetto.");
    Ok(())
}

fn write(path: &Path, contents: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    contents(&mut out)?;
    out.flush()
}
