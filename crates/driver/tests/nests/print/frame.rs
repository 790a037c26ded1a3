//! What surrounds the generated statements: declarations, the function's head, and `main`.

use std::collections::BTreeSet;

use super::Printer;
use crate::program::{Kind, ViewId};

impl Printer<'_> {
    fn views(&self, kind: Kind) -> Vec<ViewId> {
        (0..self.program.views.len()).filter(|&view| self.program.views[view].kind == kind).collect()
    }

    fn extents(&mut self, view: ViewId) -> String {
        self.program.views[view].extents.iter().map(|extent| format!("[{}]", self.expr(&extent.0))).collect()
    }

    pub(super) fn array_declaration(&mut self, id: ViewId) -> String {
        let view = &self.program.views[id];
        let rows = (self.trace.lengths[view.buffer] + view.row() - 1) / view.row();
        format!("{} {}[{rows}]{};", self.program.element(id).name(), view.name, self.extents(id))
    }

    pub(super) fn declarations(&mut self) {
        let program = self.program;
        self.line("typedef unsigned char byte;");
        self.line("typedef __SIZE_TYPE__ size_t;");
        self.line("int printf(const char *, ...);");
        self.line("double fmax(double, double), fmin(double, double);");
        for buffer in program.global_buffers() {
            let declaration = match program.views_of(buffer).find(|(_, view)| view.kind == Kind::Global) {
                Some((view, _)) => self.array_declaration(view),
                None => {
                    format!("{} buffer{buffer}[{}];", program.buffers[buffer].ty.name(), self.trace.lengths[buffer])
                }
            };
            self.line(format!("static {declaration}"));
        }
        let member = |view| format!("{} *{}; ", program.element(view).name(), program.views[view].name);
        let members: String = self.views(Kind::Member).into_iter().map(member).collect();
        if !members.is_empty() {
            self.line(format!("struct holder {{ {members}}};"));
        }
        self.lines.extend(std::mem::take(&mut self.callees));
        self.line("");
    }

    pub(super) fn function(&mut self) {
        let program = self.program;
        let declare = |var: usize| format!("{} {}", program.vars[var].ty.name(), program.vars[var].name);
        let mut parameters: Vec<_> = program.parameters.iter().map(|&(var, _)| declare(var)).collect();
        for view in self.views(Kind::Pointer) {
            let (ty, extents) = (program.element(view).name(), self.extents(view));
            let pointer =
                format!("*{}{}", if self.data.is_restrict[view] { "restrict " } else { "" }, program.path(view));
            parameters.push(if extents.is_empty() {
                format!("{ty} {pointer}")
            } else {
                format!("{ty} ({pointer}){extents}")
            });
        }
        if !self.views(Kind::Member).is_empty() {
            parameters.push(format!("struct holder {}held", if program.struct_is_pointer { "*" } else { "" }));
        }
        let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        self.braces(&format!("void f({parameters})"), |this| {
            let hoisted = (0..program.vars.len()).filter(|&var| program.vars[var].is_hoisted);
            for declaration in hoisted.map(declare).collect::<BTreeSet<_>>() {
                this.line(declaration + ";");
            }
            for view in this.views(Kind::Local { is_hoisted: true }) {
                let declaration = this.array_declaration(view);
                this.line(declaration);
            }
            for &(var, first) in &program.results {
                this.line(format!("{} = {first};", declare(var)));
            }
            this.with_data(&this.data.function_clauses(program), |this| this.block(&program.body));
            for &(var, _) in &program.results {
                this.line(format!(r#"printf("{0} %ld\n", (long){0});"#, program.vars[var].name));
            }
        });
    }

    fn with_data(&mut self, clauses: &[String], inside: impl FnOnce(&mut Self)) {
        if clauses.is_empty() {
            return inside(self);
        }
        self.pragma("data", clauses);
        self.braces("", inside);
    }

    fn elements(&self, buffer: usize) -> String {
        format!("(({} *){})", self.program.buffers[buffer].ty.name(), self.program.buffer_name(buffer))
    }

    fn address(&self, view: ViewId) -> String {
        let view = &self.program.views[view];
        format!("(void *)({} + {})", self.elements(view.buffer), view.offset)
    }

    pub(super) fn main(&mut self) {
        let program = self.program;
        self.line("");
        // This saves time, and keeps the arguments from being folded into the function.
        self.line("#pragma clang optimize off");
        self.braces("int main(void)", |this| {
            let each = |buffer: usize| format!("for (int k = 0; k < {}; k++)", this.trace.lengths[buffer]);
            for buffer in program.global_buffers() {
                let (factor, modulus) = (program.buffers[buffer].factor, program.buffers[buffer].modulus);
                this.line(format!("{} {}[k] = (k * {factor} + 3) % {modulus};", each(buffer), this.elements(buffer)));
            }
            let mut arguments: Vec<_> = program.parameters.iter().map(|(_, value)| value.to_string()).collect();
            arguments.extend(this.views(Kind::Pointer).into_iter().map(|view| this.address(view)));
            let members: Vec<_> = this.views(Kind::Member).into_iter().map(|view| this.address(view)).collect();
            if !members.is_empty() {
                this.line(format!("struct holder held = {{{}}};", members.join(", ")));
                arguments.push(if program.struct_is_pointer { "&held" } else { "held" }.to_owned());
            }
            let copies = this.data.from_caller.iter().map(|&buffer| format!("copy({})", program.buffer_name(buffer)));
            this.with_data(&copies.collect::<Vec<_>>(), |this| this.line(format!("f({});", arguments.join(", "))));
            this.line("size_t hash;");
            for buffer in program.global_buffers() {
                this.line("hash = 0;");
                this.line(format!("{} hash = hash * 1000003 + (long){}[k];", each(buffer), this.elements(buffer)));
                this.line(format!(r#"printf("{} %zu\n", hash);"#, program.buffer_name(buffer)));
            }
        });
    }
}
