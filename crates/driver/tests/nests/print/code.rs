//! Statements, their directives, and expressions.

use super::Printer;
use crate::directives::Construct;
use crate::program::{Expr, Kind, Loop, Op, Place, Region, Stmt};
use crate::uses::Uses;

fn assignment(target: &str, op: Option<Op>, value: &str) -> String {
    match (op.map_or("", Op::symbol), value) {
        (sign @ ("+" | "-"), "1") => format!("{target}{sign}{sign}"),
        (symbol, _) => format!("{target} {symbol}= {value}"),
    }
}

impl Printer<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let program = self.program;
        let simple = match stmt {
            Stmt::Let(var, value) => self.definition(*var, value),
            Stmt::LetArray(view) => {
                if program.views[*view].kind == (Kind::Local { is_hoisted: false }) {
                    let declaration = self.array_declaration(*view);
                    self.line(declaration);
                }
                return;
            }
            Stmt::Set(var, op, value) => assignment(&program.vars[*var].name, *op, &self.expr(value)),
            Stmt::Store(place, op, value) if place.through_callee => {
                let (ty, verb) = (program.element(place.view).name(), if op.is_some() { "add" } else { "put" });
                let body = assignment("p[k]", *op, "x");
                self.callees.insert(format!("static void {verb}_{ty}({ty} *p, long k, {ty} x) {{ {body}; }}"));
                format!("{verb}_{ty}({}, {}, {})", self.base(place), self.expr(&place.subscripts[0]), self.expr(value))
            }
            Stmt::Store(place, op, value) => assignment(&self.place(place), *op, &self.expr(value)),
            Stmt::Reduce { spelled, .. } => return self.stmt(spelled),
            Stmt::If(condition, then, otherwise) => {
                let head = format!("if ({})", self.expr(condition));
                self.braces(&head, |this| this.block(then));
                if !otherwise.is_empty() {
                    self.braces("else", |this| this.block(otherwise));
                }
                return;
            }
            Stmt::While(condition, body) => {
                let head = format!("while ({})", self.expr(condition));
                return self.braces(&head, |this| this.block(body));
            }
            Stmt::For(it) => return self.for_loop(it, "loop", Vec::new()),
            Stmt::Continue => "continue".to_owned(),
            Stmt::Break => "break".to_owned(),
            Stmt::Region(region) => return self.region(region),
        };
        self.line(simple + ";");
    }

    fn definition(&mut self, var: usize, value: &Expr) -> String {
        let (program, var) = (self.program, &self.program.vars[var]);
        match var.points_into {
            Some(view) => {
                format!(
                    "{} *{} = {} + {}",
                    program.element(view).name(),
                    var.name,
                    program.path(view),
                    self.operand(value)
                )
            }
            None if var.is_hoisted => format!("{} = {}", var.name, self.expr(value)),
            None => format!("{} {} = {}", var.ty.name(), var.name, self.expr(value)),
        }
    }

    fn region(&mut self, region: &Region) {
        let clauses = self.data.compute_clauses(self.program, &Uses::of_block(&region.body).views);
        match (self.directives.regions[region.id], &region.body[..]) {
            (Construct::KernelsLoop, [Stmt::For(it)]) => self.for_loop(it, "kernels loop", clauses),
            (Construct::ParallelLoop, [Stmt::For(it)]) => self.for_loop(it, "parallel loop", clauses),
            (_, body) => {
                self.pragma("kernels", &clauses);
                match body {
                    [Stmt::For(it)] if self.directives.loops[it.id].is_none() => self.block(body),
                    _ => self.braces("", |this| this.block(body)),
                }
            }
        }
    }

    fn for_loop(&mut self, it: &Loop, construct: &str, data_clauses: Vec<String>) {
        let start = self.lines.len() + 1;
        if let Some(directive) = &self.directives.loops[it.id] {
            self.pragma(construct, &[directive.clauses.clone(), data_clauses].concat());
        }
        self.loop_lines[it.id] = start..=self.lines.len() + 1;
        let name = &self.program.vars[it.counter].name;
        let first = if it.keeps_counter {
            assignment(name, None, &self.expr(&it.first))
        } else {
            self.definition(it.counter, &it.first)
        };
        let step = assignment(name, Some(if it.step < 0 { Op::Sub } else { Op::Add }), &it.step.abs().to_string());
        let head = format!("for ({first}; {name} {} {}; {step})", it.test.symbol(), self.expr(&it.bound));
        self.braces(&head, |this| this.block(&it.body));
    }

    fn base(&self, place: &Place) -> String {
        place.cursor.map_or_else(|| self.program.path(place.view), |cursor| self.program.vars[cursor].name.clone())
    }

    fn place(&mut self, place: &Place) -> String {
        let subscripts: String = place.subscripts.iter().map(|it| format!("[{}]", self.expr(it))).collect();
        self.base(place) + &subscripts
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::Const(value) => value.to_string(),
            Expr::Var(var) => self.program.vars[*var].name.clone(),
            Expr::Load(place) if place.through_callee => {
                let ty = self.program.element(place.view).name();
                self.callees.insert(format!("static {ty} get_{ty}(const {ty} *p, long k) {{ return p[k]; }}"));
                format!("get_{ty}({}, {})", self.base(place), self.expr(&place.subscripts[0]))
            }
            Expr::Load(place) => self.place(place),
            Expr::Binary(op @ (Op::Max | Op::Min), sides) => {
                format!("f{}({}, {})", op.symbol(), self.expr(&sides[0]), self.expr(&sides[1]))
            }
            Expr::Binary(op, sides) => {
                format!("{} {} {}", self.operand(&sides[0]), op.symbol(), self.operand(&sides[1]))
            }
            Expr::Cast(ty, inner) => format!("({}){}", ty.name(), self.operand(inner)),
            Expr::Choose(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                format!("{condition} ? {then} : {otherwise}")
            }
            Expr::At(parts) => {
                self.callees
                    .insert("static int at(int row, int pitch, int column) { return row * pitch + column; }".into());
                format!("at({})", parts.each_ref().map(|part| self.expr(part)).join(", "))
            }
        }
    }

    fn operand(&mut self, expr: &Expr) -> String {
        let text = self.expr(expr);
        if matches!(expr, Expr::Binary(..) | Expr::Choose(_)) { format!("({text})") } else { text }
    }
}
