//! Reads, from nvcc's PTX, what it defines and what it needs.

use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Scalar { bytes: u64 },
    Record { bytes: u64, alignment: u32 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub result: Option<Parameter>,
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Default)]
pub struct Interface {
    pub functions: HashMap<String, Signature>,
    variables: Vec<String>,
    pub imports: Vec<String>,
}

impl Interface {
    pub fn read(text: &str) -> Interface {
        let mut interface = Interface::default();
        let starts = text.match_indices("\n.").map(|(index, _)| &text[index + 1..]);
        for declaration in starts.filter_map(|rest| rest.split(['{', ';', '=']).next()) {
            let Some((linkage, rest)) = declaration.split_once(char::is_whitespace) else { continue };
            let function = rest.trim_start().strip_prefix(".func").and_then(function);
            let variable = || rest.split('[').next()?.split_whitespace().last().map(String::from);
            match (linkage, function) {
                (".extern", Some((name, _))) => interface.imports.push(name),
                (".extern", None) => interface.imports.extend(variable()),
                (".visible" | ".weak", Some((name, signature))) => _ = interface.functions.insert(name, signature),
                (".visible" | ".weak", None) if !rest.contains(".entry") => interface.variables.extend(variable()),
                _ => {}
            }
        }
        interface
    }

    pub fn defines(&self, name: &str) -> bool {
        self.functions.contains_key(name) || self.variables.iter().any(|each| each == name)
    }
}

/// `[(RESULT)] NAME[(PARAMETER, ...)]`
fn function(text: &str) -> Option<(String, Signature)> {
    let (result, rest) = match text.trim_start().strip_prefix('(') {
        Some(rest) => rest.split_once(')').and_then(|(result, rest)| Some((Some(parameter(result)?), rest)))?,
        None => (None, text),
    };
    let (name, list) = rest.split_once('(').unwrap_or((rest, ""));
    let list = list.split(')').next()?.split(',').filter(|each| !each.trim().is_empty());
    let parameters = list.map(parameter).collect::<Option<_>>()?;
    Some((name.split_whitespace().next()?.into(), Signature { result, parameters }))
}

/// `.param .b32 NAME`, or `.param .align 4 .b8 NAME[12]`
fn parameter(text: &str) -> Option<Parameter> {
    let words: Vec<&str> = text.split(['[', ']', ' ', '\t', '\n']).filter(|word| !word.is_empty()).collect();
    match words[..] {
        [".param", ".align", alignment, ".b8", _, bytes] => {
            Some(Parameter::Record { bytes: bytes.parse().ok()?, alignment: alignment.parse().ok()? })
        }
        [".param", ty, ..] => Some(Parameter::Scalar { bytes: ty.get(2..)?.parse::<u64>().ok()? / 8 }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Parameter::*;
    use super::*;

    #[test]
    fn definitions_and_needs_are_told_apart() {
        let interface = Interface::read(
            "\n.extern .func  (.param .b32 r) vprintf\n(\n\t.param .b64 p0,\n\t.param .b64 p1\n)\n;\n\
             .visible .global .align 4 .b8 table[8] = {1};\n.extern .global .align 4 .u32 count;\n\
             .visible .func  (.param .align 4 .b8 r[12]) place(\n\t.param .align 8 .b8 p0[24],\n\t.param .b32 p1\n)\n{\n}\n\
             .func helper()\n{\n}\n.visible .entry kernel()\n{\n}\n",
        );
        let parameters = vec![Record { bytes: 24, alignment: 8 }, Scalar { bytes: 4 }];
        assert_eq!(
            interface.functions["place"],
            Signature { result: Some(Record { bytes: 12, alignment: 4 }), parameters }
        );
        assert_eq!(interface.imports, ["vprintf", "count"]);
        assert!(interface.defines("table") && !interface.defines("helper") && !interface.defines("kernel()"));
    }
}
