//! Runs tools, and stops them when the build is interrupted.
//!
//! A signal only ends the running tools. The build then fails in the ordinary way, which removes its files, and the
//! driver dies of that signal last.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Output, Stdio};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use gangway_diagnostic::Diagnostic;
use signal_hook::consts::{SIGHUP, SIGINT, SIGPIPE, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::failure::{Failure, Result, cannot};

static SIGNAL: AtomicI32 = AtomicI32::new(0);
static CHILDREN: Mutex<Vec<u32>> = Mutex::new(Vec::new());

fn children() -> MutexGuard<'static, Vec<u32>> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn catch_interrupts() -> Result<()> {
    let wanted = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(wanted)
        .map_err(|error| Diagnostic::error(format!("cannot watch for interrupts: {error}")))?;
    std::thread::spawn(move || {
        for libc::siginfo_t { si_signo: signal, si_code: sender, .. } in &mut signals {
            SIGNAL.store(signal, Ordering::SeqCst);
            // The terminal has told the children itself, and to some programs a second interrupt means more.
            if (signal, sender) == (SIGINT, libc::SI_KERNEL) {
                continue;
            }
            for &child in children().iter() {
                // SAFETY: `kill` touches no memory.
                unsafe { libc::kill(child as libc::pid_t, signal) };
            }
        }
    });
    Ok(())
}

/// A build under `nohup` must go on ignoring its signal.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

fn interrupted() -> bool {
    SIGNAL.load(Ordering::SeqCst) != 0
}

pub fn die_if_interrupted() {
    if interrupted() {
        let _ = signal_hook::low_level::emulate_default_handler(SIGNAL.load(Ordering::SeqCst));
    }
}

#[derive(Clone, Copy)]
pub struct Runner {
    pub verbose: bool,
}

impl Runner {
    /// Runs a tool whose messages are for the user.
    pub fn run(self, command: &mut Command) -> Result<()> {
        report(&self.capture(command)?)
    }

    /// Runs a tool and keeps its standard error. Reading that to its end also waits for what the tool has started,
    /// so no linker is still writing when an interrupted build cleans up.
    pub fn capture(self, command: &mut Command) -> Result<Output> {
        self.wait_for(command.stderr(Stdio::piped()))
    }

    /// Runs a tool that shares our standard error.
    pub fn status(self, command: &mut Command) -> Result<ExitStatus> {
        Ok(self.wait_for(command)?.status)
    }

    fn wait_for(self, command: &mut Command) -> Result<Output> {
        if self.verbose {
            show(&[quoted(command), vec![b'\n']].concat());
        }
        let output = run_listed(command)?;
        // The terminal signals the whole group, and the tool may die before our own handler has run.
        if let Some(signal @ (SIGHUP | SIGINT | SIGTERM)) = output.status.signal() {
            SIGNAL.store(signal, Ordering::SeqCst);
        }
        if interrupted() { Err(Failure::Reported) } else { Ok(output) }
    }
}

/// Runs the user's own program, whose ending is a result even if it was interrupted.
pub fn run_to_its_end(command: &mut Command) -> Result<ExitStatus> {
    Ok(run_listed(command)?.status)
}

/// Runs a command as one of the children that signals are passed on to.
fn run_listed(command: &mut Command) -> Result<Output> {
    let program = Path::new(command.get_program()).to_owned();
    let child = {
        // Under the lock, a signal either finds the child listed or is seen here first.
        let mut children = children();
        if interrupted() {
            return Err(Failure::Reported);
        }
        let child = command.spawn().map_err(cannot("run", &program))?;
        children.push(child.id());
        child
    };
    let id = child.id();
    let output = child.wait_with_output();
    children().retain(|&child| child != id);
    output.map_err(cannot("run", &program))
}

/// Passes on the messages and the verdict of a tool that has run.
pub fn report(output: &Output) -> Result<()> {
    show(&output.stderr);
    match output.status.signal() {
        None if output.status.success() => Ok(()),
        None | Some(SIGPIPE) => Err(Failure::Reported),
        Some(_) => Err(Diagnostic::error(format!("a compiler or the linker was stopped by {}", output.status)).into()),
    }
}

pub fn show(text: &[u8]) {
    let _ = io::stderr().write_all(text);
}

/// The command as a user would paste it into a shell.
fn quoted(command: &Command) -> Vec<u8> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words = words.map(|word| {
        let bytes = word.as_encoded_bytes();
        let plain = !bytes.is_empty() && bytes.iter().all(|c| c.is_ascii_alphanumeric() || b"-_=+,./:".contains(c));
        if plain { bytes.to_vec() } else { shlex::bytes::try_quote(bytes).unwrap_or_default().into_owned() }
    });
    words.collect::<Vec<_>>().join(&b' ')
}

/// The same program, with other arguments.
pub fn with_words(command: &Command, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut new = Command::new(command.get_program());
    new.args(words).envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    new
}

/// Writes to standard output. A reader that has left, such as `head`, is no error.
pub fn print(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}
