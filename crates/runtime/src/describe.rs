//! The list of devices, for people.

use gangway_abi::Target;

use crate::device::{self, cuda, shared};

/// The devices of this machine, one to a line, or why a kind is missing.
pub fn describe_devices() -> String {
    let mut lines = match cuda::driver() {
        Ok(driver) => (0..driver.device_count).map(|number| describe_gpu(driver, number)).collect(),
        Err(reason) => vec![format!("gpu: none, because {reason}")],
    };
    lines.push(format!("multicore: {} cores", shared::cores()));
    lines.push(format!("check: {} emulated GPUs", device::count(Target::Check)));
    lines.join("\n") + "\n"
}

/// The compute capability of each GPU of this machine, such as 86.
pub fn gpu_architectures() -> Vec<u32> {
    let Ok(driver) = cuda::driver() else { return Vec::new() };
    let all = (0..driver.device_count).filter_map(|number| driver.describe(number).ok());
    all.map(|gpu| gpu.architecture()).collect()
}

fn describe_gpu(driver: &cuda::Driver, number: usize) -> String {
    match driver.describe(number) {
        Ok(cuda::Description { name, memory, capability: (major, minor), .. }) => {
            format!(
                "gpu {number}: {name}, {} MiB, compute capability {major}.{minor}, driver for {}",
                memory >> 20,
                driver.version
            )
        }
        Err(_) => format!("gpu {number}: does not answer the driver"),
    }
}
