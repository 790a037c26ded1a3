//! What `ptxas` says each kernel uses, for `-Minfo`.

use gangway_offload::Kernel;

/// Of one multiprocessor.
pub const REGISTERS: u64 = 64 << 10;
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

pub struct Report<'a> {
    pub architecture: u32,
    /// What `ptxas -v` has printed.
    pub text: &'a str,
}

impl Report<'_> {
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
