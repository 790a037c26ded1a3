//! Splits an OpenMP directive into its name and its clauses.

use crate::token::Class;
use crate::{Language, Result, fortran, scan};

/// The words that names are made of.
const NAMES: &str = "target teams distribute parallel for do loop simd data enter exit update begin end declare mapper \
                     requires metadirective atomic barrier master masked single flush nothing critical sections section \
                     workshare workdistribute task taskloop taskwait taskgroup taskyield scan scope cancel";
/// With those, what Fortran may have run together.
const CLAUSES: &str = "map to from link if device depend nowait private firstprivate lastprivate shared default \
                       defaultmap reduction collapse num_teams num_threads thread_limit schedule dist_schedule bind \
                       order safelen simdlen is_device_ptr has_device_addr use_device_ptr use_device_addr read write \
                       capture";

pub struct Written {
    /// Fortran's `do` is `for` here.
    pub name: Vec<&'static str>,
    /// Each one's word, and what is between its parentheses. A list directly after the name has no word.
    pub clauses: Vec<(String, String)>,
    pub language: Language,
}

impl Written {
    pub fn read(text: &str, language: Language) -> Result<Written> {
        let text = match language {
            Language::C => text.into(),
            Language::Fortran => fortran::spaced(&fortran::folded(text), NAMES.split(' ').chain(CLAUSES.split(' ')))?,
        };
        let mut written = Written { name: Vec::new(), clauses: Vec::new(), language };
        for piece in scan::pieces(&text)? {
            let in_name = NAMES.split(' ').find(|&word| word == piece.text && written.takes_in_name(word));
            match (in_name, piece.inside('('), written.clauses.last_mut()) {
                (Some(word), ..) => written.name.push(if word == "do" { "for" } else { word }),
                (_, Some(inside), Some(clause)) => clause.1 = inside.into(),
                (_, Some(inside), None) => written.clauses.push((String::new(), inside.into())),
                _ if piece.class == Class::Word => written.clauses.push((piece.text.into(), String::new())),
                _ => {}
            }
        }
        Ok(written)
    }

    /// `update` and `enter` are also clauses.
    fn takes_in_name(&self, word: &str) -> bool {
        self.clauses.is_empty() && (!matches!(word, "update" | "enter") || self.name == ["target"])
    }

    pub fn is(&self, leaf: &str) -> bool {
        self.name.contains(&leaf)
    }

    pub fn has(&self, word: &str) -> bool {
        self.clauses.iter().any(|clause| clause.0 == word)
    }
}
