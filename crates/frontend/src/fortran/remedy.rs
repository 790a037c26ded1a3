//! Respells what flang has refused and nvfortran takes, where only types or a format's grammar show what it is.
//!
//! flang's message has the place, and for a statement it quotes the line and marks the part at fault. That part is looked
//! for in the statement and replaced. Where it can't be found, the user is told the portable spelling.

use gangway_diagnostic::{Diagnostic, Location};

use super::explain::split;
use super::source::{Body, Item, Source};
use super::text::ends_in_literal;

/// An error of flang's that has a remedy.
pub struct Remedy {
    place: Location,
    habit: &'static Habit,
    /// The text to look for, and what takes its place.
    change: Option<(String, String)>,
}

struct Habit {
    /// A part of flang's message.
    refusal: &'static str,
    /// Whether every error with those words is about this habit.
    is_sure: bool,
    what: &'static str,
    portable: &'static str,
    /// From the quoted line's text before the marks, and the marked text.
    respell: fn(&str, &str) -> Option<(String, String)>,
}

static HABITS: [Habit; 4] = [
    Habit {
        refusal: "Argument of ALLOCATED() must be an ALLOCATABLE",
        is_sure: true,
        what: "`allocated` is asked of a pointer",
        portable: "write `associated`",
        respell: |_, _| Some(("allocated(".into(), "associated(".into())),
    },
    Habit {
        refusal: "LOGICAL operands must be compared using .EQV. or .NEQV.",
        is_sure: true,
        what: "logical values are compared as numbers are",
        portable: "write `(a .eqv. b)` for `a == b`, and `(a .neqv. b)` for `a /= b`",
        respell: |_, marked| Some((marked.into(), equivalence(marked)?)),
    },
    Habit {
        refusal: "Expected ',' or ')' in format expression",
        is_sure: true,
        what: "a format lacks a comma",
        portable: "put a comma between each two edit descriptors",
        respell: with_comma,
    },
    Habit {
        refusal: "No explicit type declared for",
        is_sure: false,
        what: "the counter of a `data` statement is not declared",
        portable: "declare it as an integer",
        respell: |before, name| {
            let is_in_loop = before.to_ascii_lowercase().replace(' ', "").starts_with("data(") && !before.contains('/');
            is_in_loop.then(|| (format!(",{name}="), format!(",integer::{name}=")))
        },
    },
];

impl Habit {
    fn is_in_format(&self) -> bool {
        self.refusal.contains("format")
    }
}

impl Remedy {
    /// `None` unless each of the errors has a remedy.
    pub fn for_all(flang_stderr: &str) -> Option<Vec<Remedy>> {
        let lines = Vec::from_iter(flang_stderr.lines());
        let remedy = |(index, (place, message)): (usize, (Location, &str))| {
            let habit = HABITS.iter().find(|habit| message.contains(habit.refusal))?;
            let quoted = lines.get(index + 1).zip(lines.get(index + 2));
            let marked = quoted.and_then(|(line, marks)| {
                let (start, end) = (marks.find('^')?, marks.rfind('^')?);
                line.get(..start).zip(line.get(start..=end))
            });
            let change = marked.and_then(|(before, marked)| (habit.respell)(before, marked));
            (habit.is_sure || change.is_some()).then_some(Remedy { place, habit, change })
        };
        let errors = lines.iter().enumerate().filter_map(|(index, line)| Some((index, split(line)?)));
        errors.map(remedy).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }

    pub fn warning(&self) -> Diagnostic {
        Diagnostic::warning(self.habit.what).at(self.place.clone()).help(self.habit.portable)
    }

    pub fn error(&self) -> Diagnostic {
        Diagnostic::error(self.habit.what).at(self.place.clone()).help(self.habit.portable)
    }

    /// Says whether the text was there.
    pub fn apply(&self, source: &mut Source) -> bool {
        let file = |place: &Location| place.file.trim_start_matches("./").to_owned();
        let is_at = |item: &&mut Item| file(&item.place) == file(&self.place) && item.place.line <= self.place.line;
        let mut items = Vec::from_iter(source.items.iter_mut().filter(is_at));
        // A line may have several statements, and a statement several lines.
        let (Some(line), Some((old, new))) = (items.iter().map(|item| item.place.line).max(), &self.change) else {
            return false;
        };
        items.iter_mut().filter(|item| item.place.line == line).any(|item| match &mut item.body {
            Body::Statement(statement) => replace(&statement.text, old, new, self.habit.is_in_format())
                .map(|text| statement.text = text)
                .is_some(),
            Body::Directive(text) => replace(text.as_bytes(), old, new, false)
                .map(|new| *text = String::from_utf8_lossy(&new).into())
                .is_some(),
            _ => false,
        })
    }
}

/// `text` with `new` in the one place where it has `old`, in any case and with any blanks.
fn replace(text: &[u8], old: &str, new: &str, searches_literals: bool) -> Option<Vec<u8>> {
    let wanted =
        Vec::from_iter(old.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(|it| it.to_ascii_lowercase()));
    let mut runs = super::mend::runs(text, &wanted);
    runs.retain(|run| searches_literals || !ends_in_literal(&text[..run[0]]));
    let [run] = &runs[..] else { return None };
    Some([&text[..run[0]], new.as_bytes(), &text[run[run.len() - 1] + 1..]].concat())
}

/// `.eqv.` binds less tightly than `==`, so it gets brackets.
fn equivalence(comparison: &str) -> Option<String> {
    let lower = comparison.to_ascii_lowercase();
    let is_balanced = |text: &str| text.matches('(').count() == text.matches(')').count();
    let operators = [("==", ".eqv."), (".eq.", ".eqv."), ("/=", ".neqv."), (".ne.", ".neqv.")];
    operators.into_iter().find_map(|(old, new)| {
        let at = lower.match_indices(old).map(|(at, _)| at).find(|&at| is_balanced(&lower[..at]))?;
        let (left, right) = (&comparison[..at], &comparison[at + old.len()..]);
        // A comparison that goes on to the next line is marked only in part.
        (is_balanced(right) && !right.contains(['&', '!']) && !right.trim().is_empty())
            .then(|| format!("(({left}) {new} ({right}))"))
    })
}

/// flang passes over blanks, so in `F8.1 2F8.2` it has taken the repeat count for a digit of the first descriptor.
fn with_comma(before: &str, marked: &str) -> Option<(String, String)> {
    let start = before.rfind(['(', ','])?;
    let counted = before.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (first, count) =
        before[start..].split_at(if counted.ends_with(' ') { counted.len() } else { before.len() } - start);
    Some((format!("{first}{count}{marked}"), format!("{first},{count}{marked}")))
}
