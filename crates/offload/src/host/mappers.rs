//! OpenMP's mappers (OpenMP 5.1, section 2.21.7.4).
//!
//! A mapper is a function that gives the runtime more items for the next directive. It is called for each element of a variable
//! that has its type, and is told what kind of clause names that, as [`abi::kind`]'s bits.

use std::collections::HashMap;

use gangway_abi::kind;
use gangway_diagnostic::{Diagnostic, Problems};
use gangway_directive::{Clause, ClauseKind, Language, Modifier, Operand};
use gangway_idioms::flang::types::DerivedType;
use gangway_ir::{Anatomy, Builder, DebugType, Function, Module, Value};

use super::construct::{Construct, Named};
use super::outlined::{Types, signature};
use super::private::Objects;
use super::record;

const DEFAULT: &str = "default";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    C(DebugType),
    /// flang's description of the type.
    Fortran(Value),
}

struct Mapper {
    name: String,
    subject: Subject,
    function: Function,
    /// It maps its object itself as the clause says, which is left to the clause's own item.
    is_whole: bool,
}

/// Those that can be seen, the innermost last.
#[derive(Default)]
pub struct Mappers {
    list: Vec<Mapper>,
    /// For a record that has none of its own: the function that calls those of its members, if any has one.
    of_members: HashMap<DebugType, Option<Function>>,
}

/// What a clause does, for a mapper's `mode`.
pub fn kind_of(clause: &Clause) -> u32 {
    let direction = match clause.kind {
        ClauseKind::Copy => kind::TO | kind::FROM,
        ClauseKind::CopyIn => kind::TO,
        ClauseKind::CopyOut => kind::FROM,
        ClauseKind::Device => kind::UPDATE | kind::TO,
        ClauseKind::Host => kind::UPDATE | kind::FROM,
        _ => 0,
    };
    let flags =
        [(Modifier::Always, kind::ALWAYS), (Modifier::Present, kind::PRESENT), (Modifier::Finalize, kind::FINALIZE)];
    flags.into_iter().filter(|row| clause.modifiers.contains(&row.0)).fold(direction, |all, row| all | row.1)
}

/// The name in the `Mapper` clause after a variable's own.
fn name_for<'a>(construct: &'a Construct, named: &Named) -> Option<&'a str> {
    let next = construct.directive.clauses.iter().skip_while(|&clause| !std::ptr::eq(clause, named.clause)).nth(1)?;
    match &next.arguments.first().filter(|_| next.kind == ClauseKind::Mapper)?.operand {
        Operand::Name(name) => Some(name),
        _ => None,
    }
}

fn subject(named: &Named, types: Types) -> Option<Subject> {
    match named.variable.language {
        Language::C => named.witnessed_type(types).map(|ty| Subject::C(ty.innermost().bare())),
        Language::Fortran => named.derived_type().map(|ty| Subject::Fortran(ty.description())),
    }
}

impl Subject {
    fn size(self) -> u64 {
        match self {
            Subject::C(ty) => ty.size(),
            Subject::Fortran(description) => DerivedType::described_by(description).map_or(0, DerivedType::size),
        }
    }
}

impl Mappers {
    /// How many there are, for [`Mappers::forget`].
    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn forget(&mut self, kept: usize) {
        self.list.truncate(kept);
        self.of_members.clear();
    }

    /// Adds the mapper of an `Outlined` construct, and writes the calls of its `More` directives, whose code is to become `function`.
    #[allow(clippy::too_many_arguments, reason = "they are the parts of one construct")]
    pub fn declare(
        &mut self,
        construct: &Construct,
        object: &Named,
        inner: &[&Construct],
        function: Function,
        mode: Value,
        types: Types,
        problems: &mut Problems,
    ) {
        let Some(subject) = subject(object, types) else { return };
        let is_itself = |named: &Named| named.place() == object.place() && named.variable == object.variable;
        let is_plain = |named: &Named| is_itself(named) && kind_of(named.clause) == kind::TO | kind::FROM;
        let is_whole = inner.iter().flat_map(|each| each.variables()).any(|named| is_plain(&named));
        self.list.push(Mapper { name: construct.names(ClauseKind::Mapper)[0].into(), subject, function, is_whole });
        self.of_members.clear();
        for more in inner {
            let (own, directions) = (kind_of(&more.directive.clauses[0]), kind::TO | kind::FROM);
            let mode = |at: Builder| at.or(at.and(mode, Value::i32(own | !directions)), Value::i32(own & !directions));
            let others = more.variables().into_iter().filter(|named| !is_itself(named));
            let mut left_out = self.apply_to(others, more, |named| mode(named.at()), types, problems);
            left_out.extend(more.variables().iter().filter(|named| is_plain(named)).map(|named| named.operand));
            record::add_more(more, &left_out, mode(Builder::before(more.begin)));
        }
    }

    /// Calls the mappers of a directive's variables. Returns the operands that are to have no item of their own.
    pub fn apply(&mut self, construct: &Construct, types: Types, problems: &mut Problems) -> Vec<usize> {
        let mode = |named: &Named| Value::i32(kind_of(named.clause));
        self.apply_to(construct.variables().into_iter(), construct, mode, types, problems)
    }

    fn apply_to<'a>(
        &mut self,
        variables: impl Iterator<Item = Named<'a>>,
        construct: &Construct,
        mode: impl Fn(&Named) -> Value,
        types: Types,
        problems: &mut Problems,
    ) -> Vec<usize> {
        let mut left_out = Vec::new();
        for named in variables {
            let (Some(name), Some(subject), at) = (name_for(construct, &named), subject(&named, types), named.at())
            else {
                continue;
            };
            let base = &named.variable.base;
            let Some((function, is_whole)) = self.find(name, subject, at.module()) else {
                let error = Diagnostic::error(format!("no mapper `{name}` for the type of `{base}` can be seen here"));
                (name != DEFAULT).then(|| problems.report(&construct.location, error.underline(name)));
                continue;
            };
            if named.subscripts.iter().skip(1).any(|each| each.indirect)
                || named.subscripts.len() > named.variable.subscripts.len().max(1)
                    && named.variable.language == Language::C
            {
                let error = Diagnostic::error(format!(
                    "the elements of `{}` have a mapper, and are not contiguous",
                    named.variable
                ));
                problems.report(
                    &construct.location,
                    error.underline(base).help("name the rows with an `iterator` modifier"),
                );
            }
            let objects =
                Objects::new(Some(function), named.first_element(&at), named.bytes(&at), Value::word(subject.size()));
            objects.call(&at, Value::null(), mode(&named));
            left_out.extend((!is_whole).then_some(named.operand));
        }
        left_out
    }

    /// For a variable of a C or C++ region that is in no clause.
    pub fn apply_implicitly(&mut self, at: &Builder, construct: &Construct, name: &str, address: Value, ty: DebugType) {
        let element = ty.innermost().bare();
        let Some((function, is_whole)) = self.find(DEFAULT, Subject::C(element), at.module()) else { return };
        let (bytes, mode) = (Value::word(ty.size()), Value::i32(kind::TO | kind::FROM));
        is_whole.then(|| record::add_whole(at, construct, name, [address, bytes], mode));
        Objects::new(Some(function), address, bytes, Value::word(element.size())).call(at, Value::null(), mode);
    }

    /// The function for one element, and whether the element itself is left to the clause.
    fn find(&mut self, name: &str, subject: Subject, module: Module) -> Option<(Function, bool)> {
        let own = self.list.iter().rfind(|each| each.name == name && each.subject == subject);
        match (own, subject) {
            (Some(own), _) => Some((own.function, own.is_whole)),
            (None, Subject::C(ty)) if name == DEFAULT => self.for_members(ty, module).map(|function| (function, true)),
            _ => None,
        }
    }

    fn for_members(&mut self, ty: DebugType, module: Module) -> Option<Function> {
        let Anatomy::Record(fields) = ty.anatomy() else { return None };
        if let Some(&known) = self.of_members.get(&ty) {
            return known;
        }
        let mapped = fields.iter().filter_map(|field| {
            let element = field.ty.innermost().bare();
            Some((field, element, self.find(DEFAULT, Subject::C(element), module)?.0))
        });
        let mapped = Vec::from_iter(mapped);
        let function = (!mapped.is_empty()).then(|| module.add_function("gangway.map_members", signature()));
        if let Some(function) = function {
            function.make_internal();
            let (at, parameters) = (Builder::at_end(function.add_block("entry")), function.parameters());
            for (field, element, mapper) in mapped {
                let address = at.offset(parameters[0], Value::word(field.first_bit / 8));
                let objects =
                    Objects::new(Some(mapper), address, Value::word(field.ty.size()), Value::word(element.size()));
                objects.call(&at, Value::null(), parameters[2]);
            }
            at.ret();
        }
        self.of_members.insert(ty, function);
        function
    }
}
