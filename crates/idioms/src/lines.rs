//! Where an instruction is in the source.

use gangway_diagnostic::Location;
use gangway_ir::Value;

/// Where `instruction` is in the source, if that is known.
pub fn location_of(instruction: Value) -> Option<Location> {
    let frame = instruction.location()?.frames().into_iter().find(|frame| frame.line != 0)?;
    Some(Location { file: frame.file, line: frame.line, column: frame.column })
}

/// The line of `instruction` in the file of `near`: a callee from another file counts as its call.
pub fn line_of(instruction: Value, near: &Location) -> u32 {
    let frames = instruction.location().map(|location| location.frames()).unwrap_or_default();
    let is_near = |file: &str| std::path::Path::new(file).file_name() == std::path::Path::new(&near.file).file_name();
    frames.into_iter().find(|frame| frame.line != 0 && is_near(&frame.file)).map_or(near.line, |frame| frame.line)
}

/// The same in the file of the function that it has been inlined into.
pub fn own_line(instruction: Value) -> Option<u32> {
    let outermost = instruction.location()?.frames().pop()?;
    Some(line_of(instruction, &Location::new(&outermost.file, 0))).filter(|&line| line != 0)
}
