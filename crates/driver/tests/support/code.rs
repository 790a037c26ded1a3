//! Holds a build's remarks and PTX against a case's comments.

use crate::Outcome;
use crate::case::Case;
use crate::run::Finished;

pub fn remarks(case: &Case, built: &Finished) -> Outcome {
    let remarks = remarks_by_line(&built.stderr);
    case.notes("info").try_for_each(|(line, text)| {
        let found = remarks.iter().any(|&(at, remark)| at == line && remark.contains(text));
        built.require(found, &format!("no remark `{text}` for line {line}"))
    })
}

/// A remark belongs to the line that heads its group, and to that of the nested loop that it stands under.
fn remarks_by_line(stderr: &str) -> Vec<(usize, &str)> {
    const NUMBER_WIDTH: usize = 7;
    let mut remarks = Vec::new();
    let (mut head, mut nested) = (None, None);
    for line in stderr.lines() {
        let indent = line.len() - line.trim_start().len();
        let number = line.split_once(", ").and_then(|(number, _)| number.trim_start().parse::<usize>().ok());
        match number {
            Some(number) if indent < NUMBER_WIDTH => (head, nested) = (Some(number), None),
            Some(number) => nested = Some((number, indent)),
            None if indent == 0 => (head, nested) = (None, None),
            None => nested = nested.filter(|&(_, outer)| indent > outer),
        }
        remarks.extend(head.into_iter().chain(nested.map(|(number, _)| number)).map(|number| (number, line)));
    }
    remarks
}

pub fn ptx(case: &Case, ptx: &str) -> Outcome {
    let require = |text: &str, wanted: &str, holds: &dyn Fn(usize) -> bool| {
        let found = ptx.matches(text).count();
        if ptx.is_empty() {
            return Err("the build left no PTX".to_owned());
        }
        if holds(found) { Ok(()) } else { Err(format!("`{text}` is in the PTX {found} times, not {wanted}\n{ptx}")) }
    };
    case.notes("ptx").try_for_each(|(_, text)| require(text, "1 or more", &|found| found > 0))?;
    case.notes("ptx-not").try_for_each(|(_, text)| require(text, "0", &|found| found == 0))?;
    case.notes("ptx-count").try_for_each(|(_, note)| {
        let (count, text) = note.split_once(' ').ok_or("`ptx-count:` takes a number and a text")?;
        require(text.trim(), count, &|found| found.to_string() == count)
    })
}
