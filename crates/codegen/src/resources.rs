//! What `ptxas` says each kernel uses, for `-Minfo`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use gangway_carried::fat_binary::OLDEST_ARCHITECTURE;
use gangway_offload::Kernel;

/// With no `-gpu=ccXY`, or one that `ptxas` has dropped.
const USUAL_ARCHITECTURE: u32 = 90;
const REGISTERS: u64 = 64 << 10;
/// What the system takes of each gang's shared memory.
const RESERVED_SHARED: u64 = 1 << 10;

#[derive(Debug, Default, PartialEq)]
struct Usage {
    registers: u64,
    stack: u64,
}

/// The most threads, gangs and bytes of shared memory of one multiprocessor.
fn limits(architecture: u32) -> (u64, u64, u64) {
    match architecture {
        75 => (1024, 16, 64 << 10),
        80 => (2048, 32, 164 << 10),
        87 => (1536, 16, 164 << 10),
        110 => (1536, 24, 228 << 10),
        90 | 100 | 103 => (2048, 32, 228 << 10),
        86 => (1536, 16, 100 << 10),
        _ => (1536, 24, 100 << 10),
    }
}

pub struct Report {
    architecture: u32,
    text: String,
}

impl Report {
    /// `None` if `ptxas` can't be run, or fails: the GPU's driver may still take the code.
    pub fn new(ptxas: &Path, ptx: &str, architecture: u32, calls_cuda: bool) -> Option<Report> {
        let architecture = if architecture < OLDEST_ARCHITECTURE { USUAL_ARCHITECTURE } else { architecture };
        let mut command = Command::new(ptxas);
        command
            .args(["-v", &format!("-arch=sm_{architecture}"), "-o", "/dev/null", "-"])
            .args(calls_cuda.then_some("-c"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().ok()?;
        let mut input = child.stdin.take()?;
        let output = std::thread::scope(|scope| {
            scope.spawn(move || input.write_all(ptx.as_bytes()));
            child.wait_with_output()
        });
        let output = output.ok().filter(|output| output.status.success())?;
        Some(Report { architecture, text: String::from_utf8_lossy(&output.stderr).into_owned() })
    }

    fn usage(&self, kernel: &str) -> Option<Usage> {
        let own = self.text.split("Compiling entry function '").find(|part| part.starts_with(&format!("{kernel}'")))?;
        let number = |after: &str| own.split_once(after)?.0.rsplit(' ').next()?.parse::<u64>().ok();
        let stack = number(" bytes cumulative stack size").or(number(" bytes stack frame"))?;
        Some(Usage { registers: number(" registers")?, stack })
    }

    pub fn remarks(&self, kernel: &Kernel) -> Vec<String> {
        let Some(Usage { registers, stack }) = self.usage(&kernel.name) else { return Vec::new() };
        let mut text =
            format!("Kernel uses {registers} registers and {stack} bytes of stack on cc{}", self.architecture);
        let threads = kernel.shape.map(|(workers, lanes)| workers * lanes).or(kernel.fitted_threads);
        let Some(threads) = threads.map(|threads| u64::from(threads).next_multiple_of(32)) else { return vec![text] };
        let (most_threads, most_gangs, shared) = limits(self.architecture);
        let by_registers = REGISTERS / (registers.max(1).next_multiple_of(8) * threads);
        let by_others = (most_threads / threads).min(most_gangs).min(shared / (kernel.shared_bytes + RESERVED_SHARED));
        let percent = 100 * by_registers.min(by_others) * threads / most_threads;
        text += &format!(", for an occupancy of {percent}%");
        let chain = &kernel.deepest_calls;
        let hint = (by_registers < by_others && percent < 50 && chain.len() > 1).then(|| {
            format!(
                "  registers limit it, under the calls {}: split the loop there, or shorten them",
                chain.join(" > ")
            )
        });
        [text].into_iter().chain(hint).collect()
    }
}
