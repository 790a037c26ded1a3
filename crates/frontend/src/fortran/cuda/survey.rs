//! Goes through a file once to learn its scopes and names.

use gangway_diagnostic::Diagnostic;

use super::code::{Code, Designator, list};
use super::names::{ALIAS, DUMMY, Memory, Name, Procedure, Runs, TAKES_ANY, Variable};
use super::scopes::{Generic, Kind, Scope, Scopes};
use super::{Edits, declarations, directives, generics};
use crate::fortran::module_file::{parent, used};
use crate::fortran::source::{Body, Item};
use crate::fortran::statement::{
    self, Class, Construct, UnitKind, after, are_names, classify, construct_name, group, name, subprogram,
};

/// Where an item stands.
#[derive(Clone, Copy, Default)]
pub struct Position {
    /// For a statement that starts a construct, the scope around that.
    pub scope: Option<usize>,
    pub is_executable: bool,
    /// How many constructs are open after it.
    pub depth: usize,
}

/// A scope that has not ended yet.
#[derive(Default)]
struct Frame {
    scope: usize,
    in_interface: bool,
    /// The statement that ends the definition being read, and the key of its type.
    definition: Option<(&'static str, String)>,
    /// Where a `do` loop ends.
    label: Option<u32>,
}

struct Survey<'a> {
    scopes: &'a mut Scopes,
    edits: &'a mut Edits,
    frames: Vec<Frame>,
    /// The first scope of the outermost unit.
    first: usize,
    index: usize,
    item: &'a Item,
}

pub fn survey(items: &[Item], scopes: &mut Scopes, edits: &mut Edits) -> Vec<Position> {
    let Some(item) = items.first() else { return Vec::new() };
    let (mut survey, mut positions) =
        (Survey { scopes, edits, frames: Vec::new(), first: 0, index: 0, item }, Vec::new());
    for (index, item) in items.iter().enumerate() {
        (survey.index, survey.item) = (index, item);
        let before = survey.frames.last().map(|frame| frame.scope);
        let is_executable = match &item.body {
            Body::Statement(statement) => survey.statement(&Code::of(&statement.text), statement.label),
            _ => survey.directive(),
        };
        let is_construct =
            |frame: &&Frame| matches!(survey.scopes.all[frame.scope].kind, Kind::Block | Kind::Construct);
        let scope = before.or(survey.frames.first().map(|frame| frame.scope));
        positions.push(Position { scope, is_executable, depth: survey.frames.iter().filter(is_construct).count() });
    }
    positions
}

impl Survey<'_> {
    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a unit has started")
    }

    fn scope(&mut self) -> &mut Scope {
        let scope = self.frame().scope;
        &mut self.scopes.all[scope]
    }

    fn refuse(&mut self, message: String) {
        self.edits.errors.push(Diagnostic::error(message).at(self.item.place.clone()));
    }

    fn open(&mut self, scope: Scope, label: Option<u32>) {
        let parent = self.frames.last().map(|frame| frame.scope);
        self.first = if parent.is_none() { self.scopes.all.len() } else { self.first };
        self.frames.push(Frame { scope: self.scopes.all.len(), label, ..Frame::default() });
        self.scopes.all.push(Scope { parent, end: self.index, ..scope });
    }

    fn end_declarations(&mut self) {
        let index = self.index;
        self.scope().body.get_or_insert(index);
    }

    fn directive(&mut self) -> bool {
        let words = directives::words(self.item);
        if self.frames.is_empty() {
            return false;
        }
        if let Some(rest) = words.strip_prefix("!dir$ignore_tkr") {
            let named = list(rest)
                .into_iter()
                .map(|each| group(each).unwrap_or(("d", each)))
                .filter(|it| it.0.contains(['d', 'a']));
            let takes_any = || Variable { rank: Some(0), attributes: vec![TAKES_ANY.into()], ..Variable::default() };
            named.for_each(|(_, name)| self.declare(name, takes_any()));
        }
        let is_own = |rest: &str| {
            !rest.starts_with('(')
                || group(rest).is_some_and(|it| it.0 == self.scopes.all[self.frames[self.frames.len() - 1].scope].name)
        };
        if after(&words, "!$accroutine !$ompdeclaretarget").is_some_and(is_own) && self.scope().kind == Kind::Procedure
        {
            self.scope().is_routine = true;
        }
        let is_executable = directives::is_executable(&words);
        is_executable.then(|| self.end_declarations());
        is_executable
    }

    /// Says whether it is executable.
    fn statement(&mut self, code: &Code, label: Option<u32>) -> bool {
        let text = code.text.as_str();
        let may_start =
            self.frames.last().is_none_or(|frame| frame.in_interface || self.scopes.all[frame.scope].has_procedures);
        let header = if may_start { declarations::header(text) } else { Ok(Default::default()) };
        let header = header.map_err(|message| self.refuse(message)).unwrap_or_default();
        if self.frames.is_empty() {
            match statement::header(&header.plain) {
                Some(UnitKind::Module) => return self.start_unit(Kind::Module, code, header),
                Some(UnitKind::Inert) => return self.start_unit(Kind::Inert, code, header),
                Some(_) => {
                    return self.start_unit(
                        if text.starts_with("program") { Kind::Program } else { Kind::Procedure },
                        code,
                        header,
                    );
                }
                None => self.open(Scope::default(), None),
            }
        }
        let (in_construct, rest) = (matches!(self.scope().kind, Kind::Block | Kind::Construct), construct_name(text).1);
        let class = match classify(rest, in_construct) {
            Class::Action if text.starts_with("attributes(") && !may_start => Class::Specification,
            Class::Assignment if self.is_statement_function(text) => Class::Anywhere,
            class => class,
        };
        match class {
            _ if self.frame().definition.is_some() => self.component(code),
            _ if self.frame().in_interface => self.in_interface(code, header),
            Class::EndUnit => self.end_unit(),
            Class::Anywhere | Class::Entry => {}
            _ if may_start && self.scope().has_procedures => _ = self.start_unit(Kind::Procedure, code, header),
            Class::Contains => {
                self.end_declarations();
                self.scope().has_procedures = true;
            }
            Class::Interface => {
                let generic =
                    text.strip_prefix("interface").filter(|it| !it.is_empty() && are_names(it)).unwrap_or_default();
                let (items, name) = (vec![self.index], generic.into());
                self.scope().generics.push(Generic { name, items, specifics: Vec::new() });
                self.frame().in_interface = true;
            }
            Class::Definition(end) => self.start_definition(text, end),
            Class::Specification => self.specification(code),
            _ => {
                self.executable(rest, &class, label);
                return true;
            }
        }
        false
    }

    fn is_statement_function(&mut self, text: &str) -> bool {
        let (scope, (word, rest)) = (self.frame().scope, name(text));
        let is_scalar = self.scopes.variable(scope, word).is_some_and(|it| it.rank == Some(0) && !it.has(ALIAS));
        self.scope().body.is_none()
            && is_scalar
            && group(rest).is_some_and(|(inside, rest)| are_names(inside) && rest.starts_with('='))
    }

    fn start_unit(&mut self, kind: Kind, code: &Code, header: declarations::Header) -> bool {
        let plain = header.plain.as_str();
        let (own, rest) = match (kind, parent(plain)) {
            (Kind::Module, Some(ancestors)) => (
                format!(
                    "{}-{}",
                    ancestors.split('-').next().unwrap_or_default(),
                    plain.rsplit(')').next().unwrap_or_default()
                ),
                "",
            ),
            (Kind::Module | Kind::Program, _) => (after(plain, "module program").unwrap_or_default().into(), ""),
            _ => subprogram(plain).map_or((String::new(), ""), |(own, rest)| (own.into(), rest)),
        };
        let dummies =
            Vec::from_iter(group(rest).map(|it| list(it.0)).unwrap_or_default().into_iter().map(String::from));
        let bound = |index: usize| header.bounds.get(index).map_or("0_4".into(), |it| format!("{it}+0_4"));
        let launch = format!("{}_4,{},{}", u8::from(header.is_cooperative), bound(0), bound(1));
        if header.runs == Runs::AsKernel && !plain.contains("subroutine") {
            self.refuse("a kernel must be a subroutine".into());
        }
        (plain != code.text).then(|| self.edits.replace(self.index, self.item, code, &[plain.into()]));
        let (runs, is_bound) = (header.runs, rest.contains("bind(c"));
        self.open(
            Scope {
                kind,
                name: own,
                dummies: dummies.clone(),
                runs,
                is_bound,
                launch,
                header: Some(self.index),
                ..Scope::default()
            },
            None,
        );
        dummies.iter().for_each(|each| {
            self.declare(each, Variable { rank: Some(0), attributes: vec![DUMMY.into()], ..Variable::default() })
        });
        let scope = self.frame().scope;
        if let Some(exports) = parent(plain).and_then(|stem| self.scopes.modules.get(&stem).cloned()) {
            self.scopes.types.extend(exports.types);
            self.scope().names.extend(exports.names.into_iter().chain(exports.private));
            self.scope().imports = true;
        }
        // A separate module procedure's arguments are declared in its interface.
        if let Some(Name::Procedure(known)) =
            plain.strip_prefix("moduleprocedure").and_then(|own| self.scopes.find(scope, own)).cloned()
        {
            known.dummies.iter().for_each(|(each, variable)| self.declare(each, variable.clone()));
            (self.scope().runs, self.scope().dummies) =
                (known.runs, known.dummies.into_iter().map(|it| it.0).collect());
        }
        false
    }

    fn end_unit(&mut self) {
        self.end_declarations();
        self.scope().end = self.index;
        let ended = self.frames.pop().expect("a unit has started").scope;
        let scope = &self.scopes.all[ended];
        let dummy = |name: &String| (name.clone(), self.scopes.variable(ended, name).cloned().unwrap_or_default());
        let is_foreign = scope.kind == Kind::Inert && scope.is_bound && scope.runs == Runs::AsKernel;
        let procedure = Procedure { runs: scope.runs, dummies: scope.dummies.iter().map(dummy).collect(), is_foreign };
        let (name, kind) = (scope.name.clone(), scope.kind);
        if let Some(outer) = self.frames.last() {
            let (outer, in_interface) = (outer.scope, outer.in_interface);
            if let Some(generic) = self.scopes.all[outer].generics.last_mut().filter(|_| in_interface) {
                generic.specifics.push(name.clone());
            }
            self.scopes.all[outer].names.insert(format!("{name}()"), Name::Procedure(procedure.clone()));
            return self.scopes.define(outer, &name, Name::Procedure(procedure));
        }
        (self.first..self.scopes.all.len()).for_each(|scope| generics::split(self.scopes, scope, self.edits));
        self.scopes.all[self.first..].iter_mut().for_each(|scope| scope.names.retain(|name, _| !name.ends_with(')')));
        if kind == Kind::Module {
            let exports = self.scopes.exports(ended);
            self.scopes.modules.insert(name, exports);
        }
    }

    fn in_interface(&mut self, code: &Code, header: declarations::Header) {
        let (index, text) = (self.index, code.text.as_str());
        let Some(rest) = after(text, "endinterface moduleprocedure procedure") else {
            (!text.starts_with("include'")).then(|| self.start_unit(Kind::Inert, code, header));
            return;
        };
        self.frame().in_interface = !text.starts_with("endinterface");
        let listed = if self.frame().in_interface { list(rest.trim_start_matches(':')) } else { Vec::new() };
        let generic = self.scope().generics.last_mut().expect("the block has started");
        generic.specifics.extend(listed.into_iter().map(String::from));
        generic.items.push(index);
    }

    fn start_definition(&mut self, text: &str, end: &'static str) {
        let (scope, rest) = (self.frame().scope, text.strip_prefix("type").unwrap_or_default());
        let (attributes, own) = rest.split_once("::").unwrap_or(("", rest));
        let (own, unit) = (name(own).0, self.scopes.around(scope).map(|each| self.scopes.all[each].name.as_str()));
        let key = format!("{own} {}", Vec::from_iter(unit).join(" "));
        let extended = list(attributes)
            .into_iter()
            .find_map(|each| self.scopes.find(scope, group(each.strip_prefix("extends")?)?.0));
        let inherited = if let Some(Name::Type(base)) = extended { self.scopes.types.get(base).cloned() } else { None };
        self.scopes.types.insert(key.clone(), inherited.unwrap_or_default());
        self.scopes.define(scope, own, Name::Type(key.clone()));
        self.note_access(own, &list(attributes));
        self.frame().definition = Some((end, key));
    }

    fn note_access(&mut self, name: &str, attributes: &[impl AsRef<str>]) {
        for attribute in attributes.iter().map(AsRef::as_ref).filter(|it| matches!(*it, "public" | "private")) {
            self.scope().access.insert(name.into(), attribute == "public");
        }
    }

    fn declaration(&mut self, code: &Code) -> Vec<(String, Variable)> {
        let scope = self.frame().scope;
        let Some(read) = declarations::read(&code.text, self.scopes, scope) else { return Vec::new() };
        let plain = read.plain.as_deref().unwrap_or(&code.text);
        let plain = if self.scopes.is_device_code(scope) {
            super::device::indices(self.scopes, scope, plain)
        } else {
            plain.into()
        };
        (plain != code.text).then(|| self.edits.replace(self.index, self.item, code, &[plain]));
        read.variables
    }

    fn component(&mut self, code: &Code) {
        let Some((_, key)) = self
            .frame()
            .definition
            .take_if(|(end, _)| code.text.starts_with(*end))
            .map_or_else(|| self.frame().definition.clone(), |_| None)
        else {
            return;
        };
        for (name, variable) in self.declaration(code) {
            if variable.memory != Memory::Host && !variable.is_indirect() {
                self.refuse(format!("the component `{name}` must be allocatable or a pointer to have that attribute"));
            }
            self.scopes.types.entry(key.clone()).or_default().insert(name, variable);
        }
    }

    fn declare(&mut self, name: &str, variable: Variable) {
        self.note_access(name, &variable.attributes);
        let scope = self.scope();
        match scope.names.get_mut(name).filter(|_| scope.own.iter().any(|each| each == name)) {
            Some(Name::Variable(known)) => known.merge(variable),
            _ => {
                scope.own.push(name.into());
                scope.names.insert(name.into(), Name::Variable(variable));
            }
        }
    }

    fn specification(&mut self, code: &Code) {
        let (scope, text) = (self.frame().scope, code.text.as_str());
        if let Some((module, rest)) = used(text) {
            return self.scopes.import(scope, module, rest);
        } else if let Some(rest) = after(text, "public private") {
            let (access, rest) = (&text[..text.len() - rest.len()], rest.trim_start_matches(':'));
            return statement::split(rest, ',').into_iter().for_each(|name| self.note_access(name, &[access]));
        }
        for (name, variable) in self.declaration(code) {
            let is_on_device = self.scopes.around(scope).any(|each| self.scopes.all[each].runs != Runs::OnHost);
            if variable.memory == Memory::Shared && !is_on_device {
                self.refuse(format!("`{name}` is `shared`, but is not in a kernel or a device procedure"));
            }
            self.declare(&name, variable);
        }
    }

    fn executable(&mut self, text: &str, class: &Class, label: Option<u32>) {
        self.end_declarations();
        let (outer, body) = (self.frame().scope, Some(self.index));
        match *class {
            Class::Open(Construct::Block, _) => self.open(Scope { kind: Kind::Block, ..Scope::default() }, None),
            Class::Open(_, end) => {
                let pairs = after(text, "associate selecttype selectrank")
                    .and_then(group)
                    .map(|it| list(it.0))
                    .unwrap_or_default();
                let meaning = |target| {
                    let data = Designator::whole(target).and_then(|it| self.scopes.data(outer, &it));
                    data.map_or(Name::Unknown, |it| {
                        Name::Variable(Variable { attributes: vec![ALIAS.into()], ..it.variable })
                    })
                };
                let names = pairs
                    .into_iter()
                    .filter_map(|pair| pair.split_once("=>"))
                    .map(|(own, target)| (own.to_owned(), meaning(target)))
                    .collect();
                self.open(Scope { kind: Kind::Construct, names, body, ..Scope::default() }, end);
            }
            Class::Close => {
                self.scope().end = self.index;
                self.frames.pop();
            }
            _ => {}
        }
        while label.is_some() && self.frames.pop_if(|frame| frame.label == label).is_some() {}
    }
}
