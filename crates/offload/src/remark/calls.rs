//! What became of the calls in a kernel.

use std::collections::{BTreeMap, BTreeSet};

use gangway_idioms::names::demangle;
use gangway_ir::Function;

use crate::base::remark::Remark;
use crate::base::uses::{callees, direct_callees};

/// The callees of a kernel, before it is lowered.
#[derive(Default)]
pub struct Calls {
    /// By the line of the region that leads there: each function that it names, and those inlined into that one.
    inlined: BTreeMap<u32, BTreeMap<String, BTreeSet<String>>>,
    kept: BTreeSet<(u32, String)>,
    /// The longest chain of calls from the region, outermost first.
    pub deepest: Vec<String>,
}

impl Calls {
    pub fn of(kernel: Function) -> Calls {
        let mut calls = Calls::default();
        for instruction in kernel.instructions() {
            let frames = instruction.location().map(|location| location.frames()).unwrap_or_default();
            // The last two are the region's own text and its function.
            let [inlined @ .., own, _] = &frames[..] else { continue };
            let mut chain: Vec<String> = inlined.iter().rev().map(|frame| frame.function.clone()).collect();
            if own.line == 0 || chain.first().is_some_and(|name| name.starts_with("__gangway")) {
                continue;
            }
            if let Some((first, rest)) = chain.split_first() {
                calls.inlined.entry(own.line).or_default().entry(first.clone()).or_default().extend(rest.to_vec());
            }
            if let Some(callee) = instruction.callee().filter(|each| each.is_defined()) {
                calls.kept.insert((own.line, demangle(&callee.name())));
                let mut below = callees(callee);
                let mut next = Some(callee);
                while let Some(function) = next {
                    chain.push(demangle(&function.name()));
                    below.retain(|&each| each != function);
                    next = direct_callees(function).into_iter().find(|each| below.contains(each));
                }
            }
            if chain.len() > calls.deepest.len() {
                calls.deepest = chain;
            }
        }
        calls
    }

    pub fn remarks(&self, function: &str) -> Vec<Remark> {
        let remark = |line: u32, text: String| Remark { function: function.into(), line, text: vec![text] };
        let inlined = self.inlined.iter().flat_map(|(&line, callees)| {
            callees.iter().map(move |(name, below)| match below.len() {
                0 => remark(line, format!("{name} inlined")),
                1..=3 => remark(line, format!("{name} inlined, with {}", Vec::from_iter(below.clone()).join(", "))),
                count => remark(line, format!("{name} inlined, with {count} functions below it")),
            })
        });
        let kept = self.kept.iter().map(|(line, name)| remark(*line, format!("Calling {name}, which is not inlined")));
        inlined.chain(kept).collect()
    }
}
