//! `-gpu=lineinfo`: PTX that says where each instruction is from, and through which inlined calls.
//!
//! LLVM writes only the innermost line. So it is given a number in place of each line, and the `.loc` directives that
//! it writes are then spelt out in full.

use std::fmt::Write;
use std::path::PathBuf;

use gangway_ir::{DebugLocation, Module, TargetMachine};

/// The names that directives refer to by their positions.
#[derive(Default)]
struct Tables {
    files: Vec<PathBuf>,
    functions: Vec<String>,
}

pub fn assembly(module: Module, machine: TargetMachine) -> Result<String, String> {
    let mut tables = Tables::default();
    let directives: Vec<String> = module.number_locations().into_iter().map(|each| tables.directives(each)).collect();
    let mut ptx = String::new();
    for line in machine.assembly(module.with_line_directives_only()?)?.split_inclusive('\n') {
        match line.split_whitespace().take(4).collect::<Vec<_>>()[..] {
            [".file", ..] => {}
            [".loc", _, number, "1"] => ptx
                .extend(number.parse::<usize>().ok().and_then(|it| Some(directives.get(it.checked_sub(1)?)?.as_str()))),
            // These are for the start of a function, and for code that the last passes merged.
            [".loc", ..] => {}
            _ => ptx += line,
        }
    }
    Ok(ptx + &tables.text())
}

fn position<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Tables {
    /// One for each call, from the outermost, since a directive may name only a call that has had its own.
    fn directives(&mut self, location: DebugLocation) -> String {
        let mut chain = Vec::from_iter(location.chain().map(|each| (each.path(), each.frame())));
        chain.retain(|(_, frame)| frame.line != 0);
        // The functions that we outlined are called from no column, and mean nothing to the user.
        let mut is_innermost = true;
        chain.retain(|(_, frame)| std::mem::take(&mut is_innermost) || frame.column != 0);
        let (mut text, mut call) = (String::new(), None);
        for (path, frame) in chain.into_iter().rev() {
            let place = format!("{} {} {}", position(&mut self.files, path) + 1, frame.line, frame.column);
            _ = write!(text, "\t.loc\t{place}");
            if let Some(call) = call.replace(place) {
                let name = position(&mut self.functions, frame.function);
                _ = write!(text, ", function_name $L__inlined{name}, inlined_at {call}");
            }
            text.push('\n');
        }
        text
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for (index, path) in self.files.iter().enumerate() {
            // PTX is ASCII, and its strings have C's escapes.
            let escape = |&byte: &u8| match byte {
                b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
                _ => format!("\\{byte:03o}"),
            };
            let name: String = path.as_os_str().as_encoded_bytes().iter().map(escape).collect();
            _ = writeln!(text, "\t.file\t{} \"{name}\"", index + 1);
        }
        text += "\t.section\t.debug_str\n\t{\n";
        for (index, name) in self.functions.iter().enumerate() {
            let bytes = Vec::from_iter(name.bytes().chain([0]).map(|byte| byte.to_string()));
            _ = writeln!(text, "$L__inlined{index}:\n.b8 {}", bytes.join(","));
        }
        text + "\t}\n"
    }
}
