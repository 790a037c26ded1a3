//! Reads the tables, and writes what they stand for.
//!
//! ```text
//! module NAME [USED...]              starts a module
//! constants NAME=VALUE...            default integers
//! handles NAME...                    types that hold one pointer
//! fortran TEXT, c TEXT               a line as it is
//! NAME(DUMMY:TYPE...) [-> RESULT] [= EXPRESSION]
//! each ROW                           that row for the four types of BLAS: see [`expand`]
//! ```
//!
//! A procedure is a generic name, to which later rows of that name add. It gives a status unless it has another result, and calls
//! the C function of its own name unless it has an expression. In that, each dummy has its value in C, and with `_` after it is its
//! descriptor. These are the types:
//!
//! | Type | In Fortran | In C |
//! |---|---|---|
//! | `int`, `long`, `float`, `double` | a number of any kind | that type |
//! | `data` | any variable or element, or a `c_devptr` | its address |
//! | `i4`, `i8`, `r4`, `r8`, `c4`, `c8` | an integer, real or complex of that kind and of any rank | its address |
//! | a handle, or a handle with `&` | that type | its pointer, or its address |
//! | `text` | a string | its address, with its length in `DUMMY_length` |
//! | `kernel` | a procedure | its address |
//!
//! With `?` after its type a dummy is optional, and is zero if absent. With `@` it takes only device data.

use std::collections::HashMap;

struct Dummy<'a> {
    name: &'a str,
    ty: &'a str,
    is_optional: bool,
}

struct Row<'a> {
    module: &'a str,
    name: &'a str,
    /// The first procedure of a generic name has that name too.
    specific: String,
    dummies: Vec<Dummy<'a>>,
    result: &'a str,
    expression: Option<&'a str>,
}

enum Line<'a> {
    Other(&'a str, &'a str),
    Row(Row<'a>),
}

/// In a row for each type, `#` is its letter and `$` is `sy` or `he`. `T` is that type, and `R` its real part.
pub fn expand(tables: &str) -> String {
    let types =
        [("S", "sy", ":r4", ":r4"), ("D", "sy", ":r8", ":r8"), ("C", "he", ":c4", ":r4"), ("Z", "he", ":c8", ":r8")];
    let each = |row: &str| {
        types
            .map(|it| row.replace('#', it.0).replace('$', it.1).replace(":T", it.2).replace(":R", it.3) + "\n")
            .concat()
    };
    tables.lines().map(|line| line.strip_prefix("each ").map_or(format!("{line}\n"), each)).collect()
}

fn read(tables: &str) -> Vec<Line<'_>> {
    let (mut module, mut counts) = ("", HashMap::new());
    let mut line = |line| {
        let (word, rest) = str::split_once(line, ' ').unwrap_or((line, ""));
        let Some((name, rest)) = line.split_once('(').filter(|_| word.contains('(')) else {
            module = if word == "module" { rest.split(' ').next().unwrap_or(rest) } else { module };
            return Line::Other(word, rest);
        };
        let (dummies, rest) = rest.split_once(')').expect("a row's brackets close");
        let (result, expression) =
            rest.split_once(" = ").map_or((rest, None), |(result, expression)| (result, Some(expression)));
        let dummy = |text| {
            let (name, ty) = str::split_once(text, ':').expect("a dummy has a type");
            Dummy { name, ty: ty.trim_end_matches('?'), is_optional: ty.ends_with('?') }
        };
        let count = *counts.entry((module, name)).and_modify(|count| *count += 1).or_insert(1);
        let specific = if count == 1 { name.into() } else { format!("gangway_{name}_{count}") };
        let (dummies, result) =
            (dummies.split_whitespace().map(dummy).collect(), result.strip_prefix(" -> ").unwrap_or("i4"));
        Line::Row(Row { module, name, specific, dummies, result, expression })
    };
    tables.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(&mut line).collect()
}

/// The type of such a number, in Fortran and in C.
pub fn number(code: &str) -> Option<(&'static str, &'static str)> {
    Some(match code {
        "i4" => ("integer(4)", "int"),
        "i8" => ("integer(8)", "long"),
        "r4" => ("real(4)", "float"),
        "r8" => ("real(8)", "double"),
        "c4" => ("complex(4)", "_Complex float"),
        "c8" => ("complex(8)", "_Complex double"),
        _ => return None,
    })
}

impl Dummy<'_> {
    fn declaration(&self) -> String {
        let (name, optional) = (self.name, if self.is_optional { ",optional" } else { "" });
        let (ty, is_device) = self.ty.strip_suffix('@').map_or((self.ty, ""), |ty| (ty, ",device"));
        match ty {
            "int" | "long" | "float" | "double" => {
                format!("integer(4),intent(in){optional}::{name}(..)\n!dir$ ignore_tkr(tk) {name}\n")
            }
            "data" => format!("integer(4){optional}::{name}(..)\n!dir$ ignore_tkr(tk) {name}\n"),
            "text" => format!("character(*),intent(in)::{name}\n"),
            "kernel" => format!("external {name}\n"),
            _ if let Some((ty, _)) = number(ty) => format!("{ty}{optional}{is_device}::{name}(..)\n"),
            handle => format!("type({})::{name}\n", handle.trim_end_matches('&')),
        }
    }

    /// Its type in C, and its value there.
    fn conversion(&self) -> (&str, String) {
        let given = format!("{}_", self.name);
        match self.ty.trim_end_matches('@') {
            ty @ ("int" | "long") => (ty, format!("integer({given})")),
            ty @ ("float" | "double") => (ty, format!("real({given})")),
            "data" => ("void *", format!("address({given})")),
            ty if number(ty).is_some() => ("void *", format!("address({given})")),
            ty if ty.ends_with('&') || ty == "text" || ty == "kernel" => ("void *", given),
            _ => ("void *", format!("*(void **){given}")),
        }
    }
}

impl Row<'_> {
    fn interface(&self) -> String {
        let Row { name, specific, result, .. } = self;
        let list = Vec::from_iter(self.dummies.iter().map(|dummy| dummy.name)).join(",");
        let (kind, result) = match *result {
            "none" => ("subroutine", String::new()),
            "text" => ("function", format!("character(:),allocatable::{specific}\n")),
            _ => (
                "function",
                format!("{}::{specific}\n", number(result).map_or(format!("type({result})"), |it| it.0.into())),
            ),
        };
        // flang matches `null()` with no procedure of a generic name.
        let name = if self.dummies.iter().any(|dummy| dummy.is_optional && dummy.ty == "data") { "" } else { name };
        let declarations = String::from_iter(self.dummies.iter().map(Dummy::declaration));
        format!("interface {name}\nmodule {kind} {specific}({list})\n{declarations}{result}end {kind}\nend interface\n")
    }

    /// flang passes a result that is no number as a first argument, and the lengths of strings last.
    fn definition(&self) -> String {
        let join = |each: &dyn Fn(&Dummy) -> String| Vec::from_iter(self.dummies.iter().map(each));
        let is_pointer = |dummy: &Dummy| dummy.conversion().1.contains("**") || dummy.conversion().1.ends_with('_');
        let mut parameters =
            join(&|dummy| format!("{} *{}_", if is_pointer(dummy) { "void" } else { "Descriptor" }, dummy.name));
        parameters
            .extend(self.dummies.iter().filter(|it| it.ty == "text").map(|it| format!("long {}_length", it.name)));
        let call = format!("{}({})", self.name, join(&|dummy| dummy.name.into()).join(", "));
        let expression = self.expression.unwrap_or(&call);
        let (result, body) = match (self.result, number(self.result)) {
            (_, Some((_, ty))) => (ty, format!("return {expression}")),
            ("none", _) => ("void", expression.into()),
            (other, _) => {
                parameters.insert(0, "void *result".into());
                ("void", format!("{}(result, {expression})", if other == "text" { "give_text" } else { "give_word" }))
            }
        };
        let listed = |all: Vec<String>| if all.is_empty() { "void".into() } else { all.join(", ") };
        let prototype = format!("int {}({});\n", self.name, listed(join(&|dummy| dummy.conversion().0.into())));
        let locals =
            join(&|dummy| format!("  {} {} = {};\n", dummy.conversion().0, dummy.name, dummy.conversion().1)).concat();
        let symbol = format!("_QMgangway_{}P{}", self.module, self.specific.to_lowercase());
        format!(
            "{}{result} {symbol}({}) {{\n{locals}  {body};\n}}\n",
            if self.expression.is_none() { &prototype } else { "" },
            listed(parameters)
        )
    }
}

pub fn fortran(tables: &str) -> String {
    let mut text = String::new();
    for line in read(tables) {
        let each = |words: &str, write: fn(&str) -> String| String::from_iter(words.split(' ').map(write));
        text += &match line {
            Line::Row(row) => row.interface(),
            Line::Other("module", rest) => {
                let (name, used) = rest.split_once(' ').unwrap_or((rest, "types"));
                let end = if text.is_empty() { "" } else { "end module\n" };
                format!("{end}module gangway_{name}\n{}", each(used, |it| format!("use gangway_{it}\n")))
            }
            Line::Other("constants", rest) => each(rest, |it| format!("integer(4),parameter::{it}\n")),
            Line::Other("handles", rest) => each(rest, |it| format!("type::{it}\ninteger(8)::handle=0\nend type\n")),
            Line::Other("fortran", rest) => format!("{rest}\n"),
            Line::Other(..) => continue,
        };
    }
    text + "end module\n"
}

pub fn c(tables: &str) -> String {
    let write = |line| match line {
        Line::Row(row) => row.definition(),
        Line::Other("c", rest) => format!("{rest}\n"),
        Line::Other(..) => String::new(),
    };
    read(tables).into_iter().map(write).collect()
}
