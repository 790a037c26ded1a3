//! Tells the `check` device the bounds of the arrays that a region uses, so that a finding can give subscripts.

use gangway_abi::check::{self, Layout};
use gangway_ir::{Builder, DebugType, DebugVariable, Extents, Shape, Type, Value};

use super::capture::Scope;
use super::construct::Construct;
use super::record::reserve;
use crate::base::record::store_words;

/// `roots` are the values from outside that the region uses.
pub fn describe(construct: &Construct, roots: impl Iterator<Item = Value>, scope: &Scope) {
    let at = Builder::before(construct.begin);
    for root in roots {
        let declared = scope.declarations.get(&root).map(|(variable, _)| variable.clone());
        let global = || root.as_global().filter(|global| !global.is_thread_local())?.variable();
        let variable = declared.or_else(global).filter(|variable| variable.name != "this");
        let Some(DebugVariable { name, ty: Some(ty) }) = variable else { continue };
        let Some((address, layout, bounds)) = shape(&at, root, ty, scope) else { continue };
        let list = reserve::<[i64; 2]>(&at, bounds.len(), "acc.bounds");
        store_words(&at, list, 0, bounds.as_flattened());
        let [layout, rank] = [layout as u64, bounds.len() as u64].map(Value::word);
        at.call_named(check::SHAPE, Type::void(), &[at.module().string(&name), address, layout, list, rank]);
    }
}

fn shape(at: &Builder, root: Value, ty: DebugType, scope: &Scope) -> Option<(Value, Layout, Vec<[Value; 2]>)> {
    let zero = Value::word(0);
    match (ty.shape(), &scope.extents) {
        _ if ty.is_described() => Some((root, Layout::Described, Vec::new())),
        (_, Some(extents)) if ty.is_array() => {
            Some((root, Layout::Fortran, bounds(at, ty, Some(&extents.of(root)))?.0))
        }
        (_, None) if ty.is_array() => Some((root, Layout::C, bounds(at, ty, None)?.0)),
        (Shape::Pointer(Some(target)), None) => {
            let (inner, Some(size)) = bounds(at, target, None)? else { return None };
            Some((at.load(Type::pointer(), root), Layout::C, [vec![[zero, size]], inner].concat()))
        }
        _ => None,
    }
}

/// The lower bound and the stride of each dimension, and the size of the whole if that is known. Only Fortran has `extents`.
fn bounds(at: &Builder, ty: DebugType, extents: Option<&Extents>) -> Option<(Vec<[Value; 2]>, Option<Value>)> {
    let word = |value: Value| at.resize(value, Type::i64(), true);
    let mut dimensions = ty.dimensions(extents.unwrap_or(&Extents::default()));
    if extents.is_none() {
        dimensions.reverse();
    }
    let mut size = Some(ty.innermost().size()).filter(|&size| size > 0).map(Value::word);
    let mut list = Vec::new();
    for [lower, count] in dimensions {
        list.push([lower.map_or(Value::word(extents.is_some().into()), word), size?]);
        size =
            count.filter(|count| count.as_int() != Some(-1)).map(|count| at.mul(list[list.len() - 1][1], word(count)));
    }
    if extents.is_none() {
        list.reverse();
    }
    Some((list, size))
}
