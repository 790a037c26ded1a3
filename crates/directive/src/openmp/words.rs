//! Splits an OpenMP directive into its name and its clauses, and puts one together again.

use std::fmt;

use crate::token::Class;
use crate::{Language, Result, fortran, scan};

/// The words that names are made of.
const NAMES: &str = "target teams distribute parallel for do loop simd data enter exit update begin end declare mapper \
                     reduction variant requires metadirective atomic barrier master masked single flush nothing critical \
                     sections section workshare workdistribute task taskloop taskwait taskgroup taskyield scan scope cancel \
                     ordered allocate assume tile unroll dispatch error interop";
/// With those, what Fortran may have run together.
const CLAUSES: &str = "map to from link if device depend nowait private firstprivate lastprivate shared default \
                       defaultmap collapse num_teams num_threads thread_limit schedule dist_schedule bind order safelen \
                       simdlen is_device_ptr has_device_addr use_device_ptr use_device_addr read write capture linear \
                       initializer inclusive exclusive when otherwise match";
/// The names of constructs that apply to a loop have one of these, and those of the others one of the next.
const ON_LOOPS: [&str; 7] = ["distribute", "for", "loop", "simd", "taskloop", "tile", "unroll"];
const ON_BLOCKS: &str = "target teams parallel master masked single critical sections workshare workdistribute task \
                         taskgroup scope ordered assume";

/// What a directive applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Nothing,
    /// In Fortran its `end` directive is needed, unless the block is a `block` construct.
    Block,
    /// In Fortran its `end` directive is optional, as is that of an `atomic`.
    Loop,
    Atomic,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    /// Fortran's `do` is `for` here. It is empty for a directive that we don't know.
    pub name: Vec<&'static str>,
    /// Each one's word, and what is between its parentheses. A list directly after the name has no word.
    pub clauses: Vec<(String, String)>,
    pub language: Language,
}

impl Written {
    /// `text` follows `#pragma omp` or `!$omp`. What doesn't even split into words is the stock compiler's to report, and has no name.
    pub fn read(text: &str, language: Language) -> Written {
        let mut written = Written { name: Vec::new(), clauses: Vec::new(), language };
        if written.add_words(text).is_err() {
            written.name.clear();
        }
        written
    }

    fn add_words(&mut self, text: &str) -> Result<()> {
        let text = match self.language {
            Language::C => text.into(),
            Language::Fortran => fortran::spaced(&fortran::folded(text), NAMES.split(' ').chain(CLAUSES.split(' ')))?,
        };
        for piece in scan::pieces(&text)? {
            let in_name = NAMES.split(' ').find(|&word| word == piece.text && self.takes_in_name(word));
            match (in_name, piece.inside('('), self.clauses.last_mut()) {
                (Some(word), ..) => self.name.push(if word == "do" { "for" } else { word }),
                (_, Some(inside), Some(clause)) => clause.1 = inside.into(),
                (_, Some(inside), None) => self.clauses.push((String::new(), inside.into())),
                _ if piece.class == Class::Word => self.clauses.push((piece.text.into(), String::new())),
                _ => {}
            }
        }
        Ok(())
    }

    /// Some words are also clauses.
    fn takes_in_name(&self, word: &str) -> bool {
        self.clauses.is_empty()
            && match word {
                "update" | "enter" => self.name == ["target"],
                "reduction" => self.name == ["declare"],
                "ordered" | "allocate" => matches!(self.name[..], [] | ["end"]),
                _ => !matches!(self.name[..], ["ordered" | "cancel"]),
            }
    }

    pub fn is(&self, leaf: &str) -> bool {
        self.name.contains(&leaf)
    }

    pub fn has(&self, word: &str) -> bool {
        self.clause(word).is_some()
    }

    /// What is between the parentheses of the first clause of that word.
    pub fn clause(&self, word: &str) -> Option<&str> {
        self.all(word).next()
    }

    pub fn all(&self, word: &str) -> impl Iterator<Item = &str> {
        self.clauses.iter().filter(move |clause| clause.0 == word).map(|clause| &*clause.1)
    }

    pub fn extent(&self) -> Extent {
        match self.name[..] {
            ["begin", "metadirective"] => Extent::Block,
            ["metadirective"] => {
                self.variants().into_iter().map(|(_, each)| each.extent()).max().unwrap_or(Extent::Nothing)
            }
            ["end" | "declare" | "begin", ..] | ["target", "enter" | "exit" | "update", ..] => Extent::Nothing,
            ["ordered"] if self.has("depend") || self.has("doacross") => Extent::Nothing,
            ["atomic"] => Extent::Atomic,
            _ if ON_LOOPS.iter().any(|leaf| self.is(leaf)) => Extent::Loop,
            [first, ..] if ON_BLOCKS.split(' ').any(|word| word == first) => Extent::Block,
            _ => Extent::Nothing,
        }
    }

    /// The selector and the directive of each of a metadirective's `when` clauses, and last its default, with no selector.
    pub fn variants(&self) -> Vec<(&str, Written)> {
        let whens = self.all("when").filter_map(|inside| scan::split_colon(inside).ok()?);
        let default = self.clause("default").or(self.clause("otherwise")).unwrap_or_default();
        let read = |text: &str| Written::read(if text.is_empty() { "nothing" } else { text }, self.language);
        whens.chain([("", default)]).map(|(selector, text)| (selector, read(text))).collect()
    }

    /// Whether it starts a `target` region.
    pub fn is_region(&self) -> bool {
        self.name.first() == Some(&"target") && self.extent() != Extent::Nothing && !self.is("data")
    }

    /// Whether it is Fortran's `end` directive for that one.
    pub fn ends(&self, start: &Written) -> bool {
        self.name == start.end().name
    }

    /// Fortran's `end` directive for it.
    pub fn end(&self) -> Written {
        let name = self.name.strip_prefix(&["begin"]).unwrap_or(&self.name);
        Written { name: [&["end"], name].concat(), clauses: Vec::new(), language: self.language }
    }
}

impl fmt::Display for Written {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let spelt = |&leaf| if (leaf, self.language) == ("for", Language::Fortran) { "do" } else { leaf };
        out.write_str(&Vec::from_iter(self.name.iter().map(spelt)).join(" "))?;
        self.clauses.iter().try_for_each(|(word, inside)| match inside.is_empty() {
            true => write!(out, " {word}"),
            false => write!(out, " {word}({inside})"),
        })
    }
}
