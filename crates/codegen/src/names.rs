//! The names by which NVIDIA's tools show kernels.

use gangway_ir::Module;
use gangway_offload::Program;

const LONGEST_STEM: usize = 64;

/// Names each kernel as nvc would, `FUNCTION_LINE_gpu`. The later kernels of one line are numbered from 2.
pub fn make_readable(program: &mut Program, host: Module) {
    let module = program.module;
    for variant in &mut program.variants {
        let stem = identifier(&variant.plan.function);
        for kernel in &mut variant.kernels {
            let plain = format!("{stem}_{}_gpu", kernel.location.line);
            let mut names = [plain.clone()].into_iter().chain((2..).map(|number| format!("{plain}_{number}")));
            // The tables would take a function of the host that has the name for the kernel's entry.
            let is_free = |name: &String| {
                [module, host].iter().all(|it| it.function(name).is_none() && it.global(name).is_none())
            };
            let name = names.find(is_free).expect("the names never end");
            module.function(&kernel.name).expect("each kernel is a function").value().named(&name);
            kernel.name = name;
        }
    }
}

fn identifier(function: &str) -> String {
    let words = function.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined: String = Vec::from_iter(words).join("_").chars().take(LONGEST_STEM).collect();
    if joined.starts_with(|letter: char| letter.is_ascii_alphabetic()) { joined } else { format!("kernel{joined}") }
}
