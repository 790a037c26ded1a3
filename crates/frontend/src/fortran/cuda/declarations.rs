//! Reads the declarations that CUDA Fortran needs, and takes its attributes out of them.

use super::code::list;
use super::names::{ASSUMED_SIZE, DESCRIBED, Memory, Name, Runs, Variable};
use super::scopes::Scopes;
use crate::fortran::statement::{TYPES, after, after_kind, after_prefixes, group, name, split};

/// The statements that give variables one attribute.
const ATTRIBUTES: [&str; 8] =
    ["allocatable", "pointer", "target", "optional", "value", "volatile", "contiguous", "dimension"];
const PREFIXES: [&str; 3] = ["attributes", "launch_bounds", "cluster_dims"];

/// What one statement says of some names.
pub struct Declaration {
    /// Each has only what this statement gives it.
    pub variables: Vec<(String, Variable)>,
    /// The statement as flang is to see it, if that differs. It may be empty.
    pub plain: Option<String>,
}

fn give_shape(variable: &mut Variable, bounds: &str) {
    let bounds = list(bounds);
    variable.rank = (bounds != [".."]).then_some(bounds.len());
    match bounds.last() {
        Some(last) if last.ends_with([':', '.']) => variable.attributes.push(DESCRIBED.into()),
        Some(last) if *last == "*" || last.ends_with(":*") => variable.attributes.push(ASSUMED_SIZE.into()),
        _ => {}
    }
}

fn entities(text: &str, common: &Variable) -> Vec<(String, Variable)> {
    let read = |entity| {
        let ((word, rest), mut variable) = (name(entity), common.clone());
        group(rest).inspect(|(bounds, _)| give_shape(&mut variable, bounds));
        (word.to_owned(), variable)
    };
    list(text).into_iter().map(read).filter(|(word, _)| !word.is_empty()).collect()
}

/// `None` if the statement declares no variable.
pub fn read(text: &str, scopes: &Scopes, scope: usize) -> Option<Declaration> {
    let mut common = Variable { rank: Some(0), ..Variable::default() };
    let alone = |rest: &str, common: &Variable, plain| {
        Some(Declaration { variables: entities(rest.trim_start_matches(':'), common), plain })
    };
    if let Some((attribute, rest)) = text.strip_prefix("attributes").and_then(group) {
        let Some(memory) = Memory::named(attribute) else {
            return read(&format!("{attribute}{rest}"), scopes, scope)
                .map(|it| Declaration { plain: Some(format!("{attribute}{rest}")), ..it });
        };
        return alone(rest, &Variable { memory, ..common }, Some(String::new()));
    } else if let Some((intent, rest)) = text.strip_prefix("intent").and_then(group) {
        return alone(rest, &Variable { attributes: vec![format!("intent({intent})")], ..common }, None);
    } else if let Some((pointee, _)) = text.strip_prefix("pointer").and_then(group) {
        let pointee = pointee.split_once(',')?.1;
        return alone(pointee, &Variable { attributes: vec![super::names::ALIAS.into()], ..common }, None);
    } else if let Some(attribute) = ATTRIBUTES.into_iter().find(|each| text.starts_with(each)) {
        return alone(&text[attribute.len()..], &Variable { attributes: vec![attribute.into()], ..common }, None);
    }
    let kind = after(text, TYPES)?;
    let rest = after_kind(kind);
    common.category = text[..text.len() - kind.len()].into();
    if let Some((derived, _)) = group(kind).filter(|_| matches!(&*common.category, "type" | "class")) {
        common.derived = scopes
            .find(scope, name(derived).0)
            .and_then(|it| if let Name::Type(key) = it { Some(key.clone()) } else { None });
        if common.category == "type" && ["c_ptr", "c_funptr"].contains(&derived) {
            common.category = derived.into();
        }
    }
    let parts = split(rest, ':');
    let [attributes, "", ..] = parts[..] else { return alone(rest.trim_start_matches(','), &common, None) };
    let (names, mut kept) = (&rest[attributes.len() + 2..], text[..text.len() - rest.len()].to_owned());
    for attribute in list(attributes).into_iter().skip(1) {
        if let Some(memory) = Memory::named(attribute) {
            common.memory = memory;
            continue;
        }
        kept += &format!(",{attribute}");
        match attribute.strip_prefix("dimension").and_then(group) {
            Some((bounds, _)) => give_shape(&mut common, bounds),
            None => common.attributes.push(attribute.into()),
        }
    }
    let plain = (common.memory != Memory::Host).then(|| format!("{kept}::{names}"));
    // Only a dummy can have an assumed size, and the real one is the launch's.
    let plain = plain.map(|text| if common.memory == Memory::Shared { text.replace("*)", "1)") } else { text });
    Some(Declaration { variables: entities(names, &common), plain })
}

impl Variable {
    /// Adds what a later statement says.
    pub fn merge(&mut self, more: Variable) {
        self.memory = if more.memory == Memory::Host { self.memory } else { more.memory };
        self.rank = if more.rank == Some(0) { self.rank } else { more.rank };
        if !more.category.is_empty() {
            (self.category, self.derived) = (more.category, more.derived);
        }
        self.attributes.extend(more.attributes);
    }
}

/// The first statement of a procedure.
#[derive(Default)]
pub struct Header {
    pub plain: String,
    pub runs: Runs,
    pub is_cooperative: bool,
    pub bounds: Vec<String>,
}

/// Takes out CUDA's prefixes. An error is a message.
pub fn header(text: &str) -> Result<Header, String> {
    let (mut header, mut rest) = (Header::default(), text);
    loop {
        let next = after_prefixes(rest.strip_prefix("module").filter(|it| it.contains("attributes(")).unwrap_or(rest));
        let prefix = PREFIXES.into_iter().find_map(|each| Some((each, group(next.strip_prefix(each)?)?)));
        let Some((prefix, (inside, after))) =
            prefix.filter(|(_, (_, after))| after.contains("subroutine") || after.contains("function"))
        else {
            header.plain += rest;
            return Ok(header);
        };
        header.plain += &rest[..rest.len() - next.len()];
        rest = after;
        match (prefix, &list(inside)[..]) {
            ("launch_bounds", bounds) => header.bounds = bounds.iter().map(|&each| each.into()).collect(),
            ("cluster_dims", _) => return Err("clusters of blocks are not supported".into()),
            (_, ["global" | "grid_global"]) => {
                (header.runs, header.is_cooperative) = (Runs::AsKernel, inside != "global")
            }
            (_, ["host"]) if header.runs != Runs::OnDevice => {}
            (_, ["device"]) => {
                header.runs = if header.plain.is_empty() && text.starts_with("attributes(host)") {
                    Runs::OnBoth
                } else {
                    Runs::OnDevice
                }
            }
            (_, ["host"] | ["host", "device"] | ["device", "host"]) => header.runs = Runs::OnBoth,
            _ => return Err(format!("a procedure can't have `attributes({inside})`")),
        }
    }
}
