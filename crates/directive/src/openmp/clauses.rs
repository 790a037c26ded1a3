//! Each OpenMP clause that has a translation, and the clause of ours that it becomes.

use gangway_diagnostic::Diagnostic;

use super::unsupported;
use super::words::Written;
use crate::{Argument, Clause, ClauseKind, Language, Modifier, Operand, Result, argument, scan};

/// OpenMP's word for a kind of map or of update, and OpenACC's.
const MAPS: &[(&str, ClauseKind)] = &[
    ("tofrom", ClauseKind::Copy),
    ("to", ClauseKind::CopyIn),
    ("from", ClauseKind::CopyOut),
    ("alloc", ClauseKind::Create),
    ("release", ClauseKind::Delete),
    ("delete", ClauseKind::Delete),
];
const UPDATES: &[(&str, ClauseKind)] = &[("to", ClauseKind::Device), ("from", ClauseKind::Host)];

/// Clauses that take a list or a value just as one of OpenACC's does.
const RENAMED: &[(&str, ClauseKind)] = &[
    ("private", ClauseKind::Private),
    ("firstprivate", ClauseKind::FirstPrivate),
    ("reduction", ClauseKind::Reduction),
    ("collapse", ClauseKind::Collapse),
    ("is_device_ptr", ClauseKind::DevicePtr),
    ("use_device_ptr", ClauseKind::UseDevice),
    ("use_device_addr", ClauseKind::UseDevice),
];
/// Hints, and what is the default here. A directive with `nowait` may finish before the program goes on.
const IDLE: &str = "shared nowait order proc_bind simdlen aligned nontemporal";

/// What a directive's clauses ask for.
#[derive(Default)]
pub struct Asked {
    pub clauses: Vec<Clause>,
    /// Each is a most for the threads of a team.
    pub thread_counts: Vec<Argument>,
    /// The size of the chunks that are dealt to teams, or a star.
    pub chunk: Option<Operand>,
    /// The program says which thread gets which iterations.
    pub deals_to_threads: bool,
    /// A condition may leave `parallel` with one thread.
    pub may_be_serial: bool,
    pub binds_to_thread: bool,
    pub depends: String,
}

impl Asked {
    pub fn read(written: &Written) -> Result<Asked> {
        let mut asked = Asked::default();
        written.clauses.iter().try_for_each(|(word, inside)| asked.add(word, inside, written))?;
        Ok(asked)
    }

    fn add(&mut self, word: &str, inside: &str, written: &Written) -> Result<()> {
        let (before, value) = scan::split_colon(inside)?.unwrap_or(("", inside));
        let modifiers: Vec<&str> = before.split([',', ' ', '\t']).filter(|it| !it.is_empty()).collect();
        let clause = |kind, text: &str| with_text(kind, word, text, written.language);
        let moved = |(kind, modifiers)| Ok(Clause { modifiers, ..clause(kind, value)? });
        match (word, &modifiers[..]) {
            _ if IDLE.split(' ').any(|idle| idle == word) => {}
            ("reduction", [.., last])
                if !crate::table::operators(written.language).iter().any(|row| row.0 == *last) =>
            {
                let help = "reduce each member as a variable of its own";
                return Err(unsupported("`declare reduction` on a device construct", last, help));
            }
            ("reduction", [modifier, _]) => return Err(refusal(&format!("reduction({modifier})"))),
            _ if let Some(row) = RENAMED.iter().find(|row| row.0 == word) => self.clauses.push(clause(row.1, inside)?),
            ("map", _) => self.clauses.push(moving(MAPS, "tofrom", &modifiers).and_then(moved)?),
            ("to" | "from", _) => self.clauses.push(moving(UPDATES, word, &modifiers).and_then(moved)?),
            ("has_device_addr", _) => {
                let variables = scan::list(inside)?.into_iter().map(|it| it.split(['[', '(']).next().unwrap_or(it));
                self.clauses.push(clause(ClauseKind::DevicePtr, &Vec::from_iter(variables).join(","))?);
            }
            ("if", ["target", ..]) => self.clauses.push(clause(ClauseKind::If, value)?),
            ("if", []) if written.is("target") => self.clauses.push(clause(ClauseKind::If, value)?),
            ("if", _) => self.may_be_serial |= written.is("parallel") && before != "simd",
            ("device", [] | ["device_num"]) => self.clauses.push(clause(ClauseKind::OnDevice, value)?),
            // Of a range, the upper bound.
            ("num_teams", _) => self.clauses.push(clause(ClauseKind::NumGangs, value)?),
            ("num_threads" | "thread_limit", []) => self.thread_counts.push(expression(value)?),
            ("dist_schedule", []) => {
                let size = scan::list(value)?.get(1).copied().map(expression).transpose()?;
                self.chunk = Some(size.map_or(Operand::Star, |size| size.operand));
            }
            ("schedule", _) => self.deals_to_threads = value.starts_with("static"),
            ("bind", []) => self.binds_to_thread = value == "thread",
            // A `simd` loop is left to analysis anyway.
            ("safelen", []) => {}
            ("depend", _) => self.depends += &format!(" depend({inside})"),
            ("default", []) if matches!(value, "none" | "shared") => {}
            ("defaultmap", _) => match (if before.is_empty() { value } else { before }, before.is_empty(), value) {
                ("tofrom", true, _) | ("tofrom", _, "scalar") => {
                    self.clauses.push(Clause::bare(ClauseKind::ImplicitCopy))
                }
                ("present", true, _) | ("present", _, "aggregate" | "allocatable" | "pointer") => {
                    self.clauses.push(Clause::of(ClauseKind::Default, [Operand::Name("present".into())]));
                }
                ("none" | "default", ..) | ("tofrom", _, "aggregate" | "allocatable") => {}
                ("firstprivate", _, "scalar" | "pointer") => {}
                _ => return Err(refusal(&format!("{word}({inside})"))),
            },
            ("default" | "device", _) => return Err(refusal(&format!("{word}({inside})"))),
            _ => return Err(refusal(word)),
        }
        Ok(())
    }

    pub fn take(&mut self, kinds: &[ClauseKind]) -> Vec<Clause> {
        self.clauses.extract_if(.., |clause| kinds.contains(&clause.kind)).collect()
    }
}

/// A clause of that kind, whose arguments are the user's own text. Errors call it `word`.
pub fn with_text(kind: ClauseKind, word: &str, text: &str, language: Language) -> Result<Clause> {
    argument::clause(kind.row(), word, Some(text), language)
}

fn expression(text: &str) -> Result<Argument> {
    Ok(Argument::plain(Operand::Expression(scan::expression(text)?)))
}

/// The kind and the modifiers of a `map`, `to` or `from` clause. `kind` holds unless a modifier names another.
fn moving<'a>(
    kinds: &[(&str, ClauseKind)],
    mut kind: &'a str,
    modifiers: &[&'a str],
) -> Result<(ClauseKind, Vec<Modifier>)> {
    let mut kept = Vec::new();
    for &modifier in modifiers {
        match modifier {
            "always" => kept.push(Modifier::Always),
            "present" => kept.push(Modifier::Present),
            "close" => {}
            _ if kinds.iter().any(|row| row.0 == modifier) => kind = modifier,
            _ => return Err(refusal(modifier.split('(').next().unwrap_or(modifier))),
        }
    }
    kept.extend((kind == "delete").then_some(Modifier::Finalize));
    Ok((crate::table::meaning(kinds, kind).expect("the kind is among them"), kept))
}

pub fn refusal(clause: &str) -> Diagnostic {
    let word = clause.split('(').next().unwrap_or(clause);
    let help = match word {
        "lastprivate" | "linear" => "have the last iteration assign a variable that is mapped",
        "default" | "defaultmap" => "name the variables in clauses of their own",
        "mapper" | "iterator" => "name each part in the clause",
        _ => "remove it, or build with -mp to run the region on the host",
    };
    unsupported(&format!("`{clause}` on a device construct"), word, help)
}

/// A translated data clause, as OpenMP has it.
pub fn as_written(clause: &Clause) -> String {
    let has = |modifier| clause.modifiers.contains(&modifier);
    let list = Vec::from_iter(clause.arguments.iter().map(|each| each.operand.to_string())).join(", ");
    let word = |table: &[(&'static str, ClauseKind)]| table.iter().find(|row| row.1 == clause.kind).map(|row| row.0);
    let modifiers = [(Modifier::Always, "always,"), (Modifier::Present, "present,")];
    let modifiers: String = modifiers.into_iter().filter(|it| has(it.0)).map(|it| it.1).collect();
    match word(MAPS) {
        Some(kind) => format!("map({modifiers}{}:{list})", if has(Modifier::Finalize) { "delete" } else { kind }),
        None => format!("{}({list})", word(UPDATES).unwrap_or("use_device_addr")),
    }
}
