//! A translation unit as tokens, with its brackets paired and its directives parsed.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use gangway_diagnostic::Diagnostic;
use gangway_directive::token::Class;
use gangway_directive::{Directive, Kind, spelling_liberty};

use super::lex::{Lexer, Token};
use super::{Dialect, Errors};

pub struct Unit<'a> {
    pub text: &'a [u8],
    pub dialect: Dialect,
    /// The only pragmas among these are the `directives`.
    pub tokens: Vec<Token<'a>>,
    /// By token.
    pub directives: BTreeMap<usize, Directive>,
    /// Pragmas that are for clang, by the token that follows them.
    pub other_pragmas: HashMap<usize, Vec<Token<'a>>>,
    /// The `routine` directives, which may stand anywhere, each with the token that follows it.
    pub routines: Vec<(Token<'a>, Directive, usize)>,
    /// For each token, the next one that is not inside its brackets.
    after: Vec<usize>,
}

impl<'a> Unit<'a> {
    /// With no `expanded` text, OpenACC's pragmas are like any others. `other` tells which of those stand for a directive.
    pub fn new(
        text: &'a [u8],
        expanded: Option<&[u8]>,
        dialect: Dialect,
        other: &dyn Fn(&Token) -> Option<Directive>,
        errors: &mut Errors,
    ) -> Self {
        let all: Vec<Token> = Lexer::new(text).collect();
        let expansions = expansions(&all, expanded.unwrap_or_default());
        let (mut tokens, mut routines) = (Vec::new(), Vec::new());
        let (mut directives, mut other_pragmas) = (BTreeMap::new(), HashMap::<_, Vec<_>>::new());
        for token in all {
            let is_openacc = token.pragma("acc").and(expanded).is_some();
            let found = match token.class {
                Some(_) => None,
                None if is_openacc => directive(&token, expansions.get(&token.start).copied(), errors),
                None => other(&token),
            };
            match found {
                Some(directive) if directive.kind == Kind::Routine => routines.push((token, directive, tokens.len())),
                Some(directive) => {
                    directives.insert(tokens.len(), directive);
                    tokens.push(token);
                }
                None if token.class.is_some() => tokens.push(token),
                None if is_openacc => {}
                None => other_pragmas.entry(tokens.len()).or_default().push(token),
            }
        }
        let after = pair_brackets(&tokens).unwrap_or_else(|unpaired| {
            let word = tokens[unpaired].spelling();
            errors
                .report(&tokens[unpaired], Diagnostic::error(format!("this `{word}` has no partner")).underline(word));
            tokens.clear();
            directives.clear();
            routines.clear();
            Vec::new()
        });
        Unit { text, dialect, tokens, directives, other_pragmas, routines, after }
    }

    /// Empty for a directive, and outside the unit.
    pub fn text(&self, at: usize) -> &'a [u8] {
        self.tokens.get(at).filter(|token| token.class.is_some()).map_or(b"", |token| token.text)
    }

    pub fn before(&self, at: usize) -> &'a [u8] {
        self.text(at.wrapping_sub(1))
    }

    pub fn is(&self, at: usize, class: Class) -> bool {
        self.tokens.get(at).is_some_and(|token| token.class == Some(class))
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.is(at, Class::Word)
    }

    /// Whether the token is among these, which are separated by spaces.
    pub fn is_any(&self, at: usize, words: &str) -> bool {
        words.split(' ').any(|word| word.as_bytes() == self.text(at))
    }

    /// Steps over one token, or over a bracket and everything up to its partner.
    pub fn after(&self, at: usize) -> usize {
        self.after.get(at).copied().unwrap_or(at + 1)
    }

    /// The tokens between the bracket at `open` and its partner.
    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.after(open) - 1
    }

    /// The tokens from `start` to the end of the brackets around it, without those inside further brackets.
    pub fn level(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), |&at| Some(self.after(at))).take_while(|&at| !self.closes(at))
    }

    /// Whether a sequence of tokens ends here.
    pub fn closes(&self, at: usize) -> bool {
        at >= self.tokens.len() || matches!(self.text(at), b")" | b"]" | b"}")
    }

    /// The brackets around a token, outermost first.
    pub fn brackets_around(&self, at: usize) -> Vec<usize> {
        let holder = |start: usize| self.level(start).take_while(|&open| open < at).find(|&open| at < self.after(open));
        std::iter::successors(holder(0), |&open| holder(open + 1)).collect()
    }

    pub fn has_directive(&self, tokens: Range<usize>) -> bool {
        self.directives.range(tokens.start..).next().is_some_and(|(&at, _)| at < tokens.end)
    }
}

/// The macro-expanded text of each directive, by its offset in the plain text.
///
/// The two runs of the preprocessor may take different branches, so directives pair up only within one source line,
/// and only when both runs saw that line give the same number of them.
pub fn expansions<'e>(plain: &[Token], expanded: &'e [u8]) -> HashMap<usize, &'e [u8]> {
    let mut lines = HashMap::<_, (Vec<usize>, Vec<&[u8]>)>::new();
    for token in plain.iter().filter(|token| token.pragma("acc").is_some()) {
        lines.entry(token.place).or_default().0.push(token.start);
    }
    for token in Lexer::new(expanded) {
        if let Some(text) = token.pragma("acc") {
            lines.entry(token.place).or_default().1.push(text);
        }
    }
    let agreeing = lines.into_values().filter(|(offsets, texts)| offsets.len() == texts.len());
    agreeing.flat_map(|(offsets, texts)| offsets.into_iter().zip(texts)).collect()
}

fn directive(token: &Token, expansion: Option<&[u8]>, errors: &mut Errors) -> Option<Directive> {
    let text = expansion.map(String::from_utf8_lossy);
    let error = match text.as_deref().map(gangway_directive::parse) {
        Some(Ok(directive)) => {
            errors.judge(token, Ok(text.as_deref().and_then(spelling_liberty)));
            return Some(directive);
        }
        Some(Err(error)) => error,
        None => Diagnostic::error("the macros in this directive can't be expanded")
            .note(
                "they are expanded by a second run of the preprocessor, with `-fms-extensions`, which did not reach it",
            )
            .help("define no macro named `acc`, and keep directives out of conditions on Microsoft's extensions"),
    };
    errors.report(token, error);
    None
}

/// Fails with a bracket that has no partner.
fn pair_brackets(tokens: &[Token]) -> Result<Vec<usize>, usize> {
    let mut after: Vec<usize> = (1..=tokens.len()).collect();
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.class == Some(Class::Punctuation)) {
        match token.text {
            b"(" | b"[" | b"{" => open.push(at),
            b")" | b"]" | b"}" => {
                let partner = open.pop().ok_or(at)?;
                if !matches!((tokens[partner].text, token.text), (b"(", b")") | (b"[", b"]") | (b"{", b"}")) {
                    return Err(at);
                }
                after[partner] = at + 1;
            }
            _ => {}
        }
    }
    open.pop().map_or(Ok(after), Err)
}
