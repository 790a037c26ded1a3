//! Gives each program unit the `use` statements and the markers that its translation needs, and each module its exports.

use std::collections::{BTreeMap, BTreeSet};

use super::code::quoted;
use super::names::{CONSTANT, Memory, Runs};
use super::scopes::{Kind, Scopes};
use super::survey::Position;
use super::{Edits, device, directives};
use crate::fortran::source::{Body, Item};

const USE: &str = "use gangway_cuda";

/// The marker of a variable that the middle end is to move, if this is one.
fn marker(scopes: &Scopes, scope: usize, name: &str) -> Option<String> {
    let variable = scopes
        .variable(scope, name)
        .filter(|it| !it.is_indirect() && !it.has("parameter") && it.memory != Memory::Pinned)?;
    Some(format!("call gangway_cuda_mark_place({name},{}_4,{})", variable.memory.number()?, quoted(name)))
}

pub fn complete(
    items: &[Item],
    scopes: &Scopes,
    positions: &[Position],
    on_device: &[bool],
    implicit: &[String],
    edits: &mut Edits,
) {
    // The words in each unit, and the text of its device code.
    let (mut words, mut device_code) = (BTreeMap::<usize, BTreeSet<String>>::new(), BTreeMap::<usize, String>::new());
    for (index, item) in items.iter().enumerate() {
        let Some(unit) = positions[index].scope.map(|scope| scopes.unit(scope)) else { continue };
        let text =
            if let Body::Statement(statement) = &item.body { statement.key.clone() } else { directives::words(item) };
        let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
        words
            .entry(unit)
            .or_default()
            .extend(text.split(is_gap).filter(|_| positions[index].is_executable).map(String::from));
        device_code.entry(unit).or_default().extend(on_device[index].then(|| text + " "));
    }
    for (index, scope) in scopes.all.iter().enumerate() {
        let Some(body) = scope.body.filter(|_| scope.kind != Kind::Construct) else { continue };
        let lines = match scope.kind {
            Kind::Inert | Kind::Module => Vec::new(),
            _ if scopes.around(index).any(|each| scopes.all[each].runs != Runs::OnHost) => {
                device::markers(scopes, index)
            }
            _ if scopes.is_device_code(index) => Vec::new(),
            Kind::Block => scope.own.iter().filter_map(|name| marker(scopes, index, name)).collect(),
            _ => {
                let seen = words.get(&index).into_iter().flatten().filter(|name| !scope.own.contains(name));
                scope.own.iter().chain(seen).filter_map(|name| marker(scopes, index, name)).collect()
            }
        };
        edits.before.entry(body).or_default().splice(0..0, lines);
        if scope.kind == Kind::Module {
            export(scopes, index, body, edits);
        } else if scope.kind != Kind::Block {
            let code = device_code.get(&index).map_or("", String::as_str);
            let is_free = |name: &&String| {
                code.contains(*name)
                    && scopes.find(index, name).is_none()
                    && scopes.around(index).all(|it| scopes.all[it].name != **name)
            };
            let mut lines = Vec::from_iter(
                implicit.iter().filter(is_free).map(|name| format!("use gangway_cudadevice,only:{name}")),
            );
            lines.extend((scope.kind != Kind::Inert || scope.runs != Runs::OnHost).then(|| USE.into()));
            lines.extend(edits.uses.iter().filter(|it| it.0 == index).map(|it| it.1.clone()));
            let first = || positions.iter().position(|it| it.scope == Some(index)).unwrap_or(0);
            match scope.header {
                Some(header) => edits.after.entry(header).or_default().splice(0..0, lines),
                None => edits.before.entry(first()).or_default().splice(0..0, lines),
            };
        }
    }
    if let Some(last) = items.len().checked_sub(1) {
        edits.after.entry(last).or_default().extend(["subroutine gangway_cuda_file".into(), "end subroutine".into()]);
    }
}

/// `body` is the module's `contains`, or else its end.
fn export(scopes: &Scopes, module: usize, body: usize, edits: &mut Edits) {
    let (scope, exports) = (&scopes.all[module], scopes.exports(module));
    let access = if scope.name.contains('-') { "" } else { ",private" };
    let statics = Vec::from_iter(scope.own.iter().filter_map(|name| marker(scopes, module, name)));
    if scope.imports || !exports.names.is_empty() || !exports.private.is_empty() {
        edits
            .before
            .entry(body)
            .or_default()
            .push(format!("character(*),parameter{access}::{CONSTANT}=\"{}\"", exports.encode()));
    }
    if !statics.is_empty() {
        edits
            .before
            .entry(body)
            .or_default()
            .extend((!access.is_empty()).then(|| "private gangway_cuda_statics".into()));
        let lines = edits.before.entry(scope.end).or_default();
        lines.extend((!scope.has_procedures).then(|| "contains".into()));
        lines.extend(
            [vec!["subroutine gangway_cuda_statics".into(), USE.into()], statics, vec!["end subroutine".into()]]
                .concat(),
        );
    }
}
