//! Runs a command under a time limit, so that a deadlock fails one test instead of stalling all.

use std::io::{Read, Seek};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use wait_timeout::ChildExt;

const TIME_LIMIT: Duration = Duration::from_secs(180);

pub struct Finished {
    command: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// The command doesn't see the device settings of whoever runs the tests. Unless it says otherwise, it uses no managed
/// memory of the driver's, since the GPU may be shared, and the compiler verifies its work after each pass.
pub fn run(command: &mut Command) -> Result<Finished, String> {
    for name in ["ACC_DEVICE_TYPE", "ACC_DEVICE_NUM", "GANGWAY_CHECK", "GANGWAY_COMPARE"] {
        if command.get_envs().all(|(set, _)| set != name) {
            command.env_remove(name);
        }
    }
    for (name, value) in [("GANGWAY_MANAGED", "pinned"), ("GANGWAY_PASSES", "verify")] {
        if command.get_envs().all(|(set, _)| set != name) {
            command.env(name, value);
        }
    }
    let files = [(); 2].map(|()| tempfile::tempfile().unwrap());
    command.stdout(files[0].try_clone().unwrap()).stderr(files[1].try_clone().unwrap());
    let mut child = command.spawn().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let Some(status) = child.wait_timeout(TIME_LIMIT).unwrap() else {
        child.kill().unwrap();
        child.wait().unwrap();
        return Err(format!("{command:?} did not finish in {TIME_LIMIT:?}"));
    };
    let [stdout, stderr] = files.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    });
    Ok(Finished { command: format!("{command:?}"), status, stdout, stderr })
}

impl Finished {
    /// Fails with `problem` and everything needed to repeat the run.
    pub fn require(&self, holds: bool, problem: &str) -> Result<(), String> {
        let Finished { command, status, stdout, stderr } = self;
        if holds { Ok(()) } else { Err(format!("{problem}\n{command}\n{status}\n{stdout}{stderr}")) }
    }

    pub fn succeeded(self) -> Result<Finished, String> {
        self.require(self.status.success(), "the command failed")?;
        Ok(self)
    }
}
