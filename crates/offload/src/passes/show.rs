//! The work in progress as text, for people and for the tests of single passes.

use std::fmt::Write;

use gangway_diagnostic::Problems;
use gangway_ir::{Function, Module};

use super::runner::Work;
use super::{File, InRegion, OnMachine, verify};
use crate::base::access::{self, Variables};
use crate::base::mark::Marked;
use crate::base::uses::has_marks;
use crate::remark;
use crate::tree::Tree;

/// IR without its debug info and other metadata.
fn bare(text: &str) -> String {
    let is_code =
        |line: &&str| !line.is_empty() && !line.starts_with(['!', ';']) && !line.trim_start().starts_with("#dbg_");
    let code = |line: &str| {
        let ends = [", !", " !dbg", "  ; preds"].into_iter().filter_map(|start| line.find(start));
        format!("{}\n", line[..ends.min().unwrap_or(line.len())].trim_end())
    };
    text.lines().filter(is_code).map(code).collect()
}

fn messages(problems: &Problems) -> String {
    let line = |each: &gangway_diagnostic::Diagnostic| each.location.as_ref().map_or(0, |place| place.line);
    problems.0.iter().map(|each| format!("message at line {}: {}\n", line(each), each.message)).collect()
}

/// Of the functions that have a construct.
fn trees(modules: impl IntoIterator<Item = Module>) -> String {
    let marked = modules.into_iter().flat_map(Module::definitions).filter(|&function| has_marks(function));
    marked.map(|function| Tree::new(function, Variables::default()).to_string()).collect()
}

impl File {
    fn modules(&self) -> impl Iterator<Item = Module> {
        [self.module()].into_iter().chain(self.extracts().map(|extract| extract.module))
    }

    fn decisions(&self) -> String {
        String::from_iter(self.wanted.iter().map(|name| format!("wants {name}\n"))) + &messages(&self.problems)
    }
}

impl Work for File {
    fn title(&self) -> String {
        "the file".into()
    }

    fn has_errors(&self) -> bool {
        self.problems.any_error()
    }

    fn text(&self) -> String {
        String::from_iter(self.modules().map(|module| bare(&module.text()))) + &self.decisions()
    }

    fn tree(&self) -> String {
        trees(self.modules()) + &self.decisions()
    }

    fn verify(&self) -> Result<(), String> {
        self.modules().try_for_each(verify::module)
    }
}

impl Work for OnMachine<'_> {
    fn title(&self) -> String {
        format!("the regions for {}", self.machine.target.name())
    }

    fn has_errors(&self) -> bool {
        false
    }

    fn text(&self) -> String {
        bare(&self.module.text())
    }

    fn tree(&self) -> String {
        trees([self.module])
    }

    fn verify(&self) -> Result<(), String> {
        verify::module(self.module)
    }
}

impl InRegion<'_> {
    fn decisions(&self) -> String {
        let mut out = String::new();
        self.private.iter().for_each(|name| _ = writeln!(out, "private {name}"));
        for marked in self.functions().into_iter().flat_map(Marked::all) {
            let obstacle = self.counted.obstacles.get(&marked.enter).or(self.kernels.obstacles.get(&marked.enter));
            obstacle.iter().for_each(|why| _ = writeln!(out, "obstacle at line {}: {why}", marked.location.line));
        }
        self.loops.in_order.iter().for_each(|(place, why)| _ = writeln!(out, "in order at line {}: {why}", place.line));
        for each in &self.kernels.parameters {
            _ = writeln!(out, "parameter {:?} {}", each.pass, each.name);
        }
        out.extend(self.plan.iter().map(|plan| remark::render(&remark::of_plan(plan, self.machine))));
        out + &messages(self.problems)
    }
}

impl Work for InRegion<'_> {
    fn title(&self) -> String {
        format!("the region at line {} for {}", self.region.location.line, self.machine.target.name())
    }

    fn has_errors(&self) -> bool {
        self.problems.any_error()
    }

    fn text(&self) -> String {
        let code = |function: Function| bare(&format!("{:?}", function.value()));
        String::from_iter(self.functions().into_iter().map(code)) + &self.decisions()
    }

    fn tree(&self) -> String {
        let variables =
            |function| if self.has_kernels { Variables::default() } else { access::variables(function, self.region) };
        let tree = |function: Function| Tree::new(function, variables(function)).to_string();
        String::from_iter(self.functions().into_iter().map(tree)) + &self.decisions()
    }

    fn verify(&self) -> Result<(), String> {
        self.functions().into_iter().try_for_each(|function| verify::function(function, !self.lowered.is_empty()))
    }
}
