//! Makes a function of each `Outlined` construct: the code of a declared reduction, or of a mapper.
//!
//! Each is a `void (ptr object, ptr other, i32 mode)`, as a private copy's manager is.

use std::collections::{HashMap, HashSet};

use gangway_diagnostic::{Diagnostic, Location, Problems};
use gangway_directive::marker::Type as Class;
use gangway_directive::routine::unquoted;
use gangway_directive::{ClauseKind, Kind, Language, Operator};
use gangway_idioms::flang::types::DerivedType;
use gangway_ir::Opcode::*;
use gangway_ir::{Anatomy, Block, Builder, DebugType, Dominators, Function, Type, Value};

use super::construct::{self, Construct, Named};
use super::mappers::Mappers;

/// Gives the type of the variable at an address.
pub type Types<'a> = &'a dyn Fn(Value) -> Option<DebugType>;

/// The declared reductions of one function's directives.
#[derive(Default)]
pub struct Combiners(Vec<Combiner>);

struct Combiner {
    /// Of the directive, with the name of its variable.
    key: (Location, String),
    function: Function,
    size: u64,
    class: Class,
    /// In Fortran there is one for each type that has a declaration, whatever the variable's is.
    derived: Option<Value>,
}

impl Combiners {
    /// The function for a variable of a `reduction` clause, and the size of what it combines. `element` is the type of that.
    pub fn find(&self, named: &Named, construct: &Construct, element: Option<DebugType>) -> Option<(Function, u64)> {
        let key = (construct.location.clone(), named.variable.base.clone());
        let size = named.subscripts.last().map_or(named.size(), |last| last.stride);
        let is_record = element.is_some_and(|ty| matches!(ty.anatomy(), Anatomy::Record(_)));
        let fits = |each: &&Combiner| match named.variable.language {
            Language::Fortran => {
                let derived =
                    named.derived_type().filter(|ty| ty.allocatables().is_empty()).map(DerivedType::description);
                each.derived == derived && each.class == named.class() && size == Value::word(each.size)
            }
            Language::C => is_record || named.clause.operator == Some(Operator::Declared),
        };
        self.0.iter().filter(|each| each.key == key).rfind(fits).map(|each| (each.function, each.size))
    }
}

pub fn signature() -> Type {
    Type::void().function(&[Type::pointer(), Type::pointer(), Type::i32()])
}

/// Returns the combiners, and the instructions that have left the function.
pub fn cut_all(
    function: Function,
    types: Types,
    mappers: &mut Mappers,
    problems: &mut Problems,
) -> (Combiners, HashSet<Value>) {
    let (mut combiners, mut gone, all) = (Combiners::default(), HashSet::new(), construct::read(function));
    let is_outlined = |construct: &&Construct| construct.directive.kind == Kind::Outlined;
    if !all.iter().any(|each| is_outlined(&each)) {
        return (combiners, gone);
    }
    construct::isolate(&all);
    let dominators = Dominators::new(function);
    for (construct, blocks) in
        Vec::from_iter(all.iter().filter(is_outlined).map(|each| (each, each.blocks(&dominators))))
    {
        let (object, inner) = (construct.variables().remove(0), all.iter().filter(|each| each.parent == construct.id));
        let place = object.place();
        let (new, at) = (
            function.module().add_function("gangway.outlined", signature()),
            Builder::before(blocks[0].first_after_phis()),
        );
        let parameters = [Type::pointer(), Type::pointer(), Type::i32()].map(|ty| at.freeze(ty.poison()));
        if let [name] = construct.names(ClauseKind::Combines)[..] {
            let key = (construct.location.clone(), unquoted(name).unwrap_or(name).into());
            let (size, derived) =
                (object.known_size().unwrap_or(0), object.derived_type().map(DerivedType::description));
            combiners.0.push(Combiner { key, function: new, size, class: object.class(), derived });
            inner.clone().for_each(|exchange| write_exchange(exchange, parameters));
        } else {
            mappers.declare(construct, &object, &Vec::from_iter(inner.clone()), new, parameters[2], types, problems);
        }
        for each in inner {
            each.erase_variable_markers();
            each.erase_markers();
        }
        place.replace(object.known_size(), &blocks, parameters[0]);
        construct.erase_variable_markers();
        let loads = blocks.iter().flat_map(|block| block.instructions()).filter(|each| each.is(LLVMLoad));
        loads.rev().filter(|load| !load.is_used()).for_each(Value::erase);
        gone.extend(blocks.iter().flat_map(|block| block.instructions()));
        if !move_code(construct, place.root, &blocks, parameters, new) {
            let error = Diagnostic::error("a mapper or a declared reduction uses a local variable other than its own");
            problems.report(&construct.location, error.help("make it a member of the type, a constant or a global"));
        }
    }
    (combiners, gone)
}

/// The private copy has been initialised. It is handed over, or else replaced by what is to be combined.
fn write_exchange(exchange: &Construct, [_, other, combines]: [Value; 3]) {
    let (copy, at) = (exchange.variables().remove(0), Builder::before(exchange.begin));
    let size = Value::word(copy.known_size().unwrap_or(0));
    let starts = at.is_zero(combines);
    at.copy(at.select(starts, other, copy.address()), at.select(starts, copy.address(), other), size, 1);
}

/// Makes `blocks` the body of `new`. Returns false if they use something of their function's that can't go with them.
fn move_code(construct: &Construct, object: Value, blocks: &[Block], placeholders: [Value; 3], new: Function) -> bool {
    let (host, end) = (construct.begin.function(), construct.ends[0].block());
    let moved = host.outline(blocks, "", &placeholders.map(Value::ty));
    moved.return_declarations(construct.begin.block().reopen().jump(end));
    construct.erase_markers();
    placeholders.into_iter().zip(moved.parameters()).for_each(|(old, new)| old.replace_and_erase(new));
    let is_foreign = |value: &Value| value.is_instruction() && value.function() == host;
    let foreign = Vec::from_iter(moved.instructions().into_iter().flat_map(Value::operands).filter(is_foreign));
    let (at, mut is_whole) = (Builder::before(moved.entry().terminator()), true);
    let mut copies = HashMap::from([(object, moved.parameters()[0])]);
    for value in foreign {
        // flang fills in a variable's descriptor where it first needs one. A local's one constant value goes along too.
        let is_filling = |user: &Value| {
            is_foreign(user)
                && user.is(LLVMStore)
                && (user.operand(0).is(LLVMInsertValue) || user.operand(0).is_constant())
        };
        let filling = value.users().into_iter().find(is_filling).filter(|_| !copies.contains_key(&value));
        let slice = filling.unwrap_or(value).slice(|each| !copies.contains_key(&each));
        let is_set_outside = |local: &Value| {
            let may_set = |user: &Value| user.is(LLVMStore) || user.is_call() && !user.is_lifetime_marker();
            local.users().into_iter().any(|user| is_foreign(&user) && may_set(&user) && Some(user) != filling)
        };
        is_whole &=
            !slice.iter().any(|each| each.is(LLVMAlloca) && is_set_outside(each) || each.is_call() || each.is(LLVMPHI));
        at.replay(&slice, &mut copies);
        value.replace_uses_if(copies[&value], |user| user.function() == moved);
    }
    let mut operands = moved.instructions().into_iter().flat_map(Value::operands);
    is_whole &= !operands.any(|operand| host.parameters().contains(&operand));
    // It has no debug info, which would still belong to the function that it came from.
    let (copy, _) = moved.duplicate("");
    moved.erase();
    for instruction in copy.instructions() {
        instruction.set_location(None);
        instruction.remove_metadata("llvm.loop");
    }
    copy.parameters().into_iter().zip(new.parameters()).for_each(|(old, new)| old.replace_uses(new));
    copy.blocks().into_iter().for_each(|block| block.move_to(new));
    new.copy_options_from(copy);
    copy.erase();
    new.make_internal();
    new.add_attribute("alwaysinline");
    is_whole
}
