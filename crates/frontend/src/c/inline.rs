//! Finds the C functions that are `inline` and not `static`. C99 and gnu89 disagree on which files define those.

use gangway_directive::token::Class;

use super::declaration::{ATTRIBUTES, TYPE_OPERATORS};
use super::lex::{self, Lexer, Token};

const INLINE: &str = "inline __inline __inline__";
/// Each says how the function is defined.
const SETTLED: &str = "static gnu_inline __gnu_inline__ always_inline __always_inline__";

#[derive(Debug, Default)]
pub struct Inline {
    pub names: Vec<String>,
    /// Text for the end of the file that has those of the source itself defined, as other files may call them.
    pub declarations: String,
}

/// `text` need not be preprocessed.
pub fn inline_functions(text: &[u8]) -> Inline {
    let (source, mut found) = (lex::first_file(text), Inline::default());
    let (mut head, mut depth) = (Vec::new(), 0_usize);
    for token in Lexer::new(text).filter(|token| token.class.is_some() && !token.place.system) {
        match token.text {
            b"{" | b";" if depth == 0 => {
                if let Some(token) = function(&std::mem::take(&mut head)) {
                    let name = token.spelling();
                    if token.place.file == source {
                        found.declarations += &format!("extern __typeof__({name}) {name};\n");
                    }
                    found.names.push(name);
                }
            }
            b"}" => {}
            _ if depth == 0 => head.push(token),
            _ => {}
        }
        depth = (depth + usize::from(token.text == b"{")).saturating_sub((token.text == b"}").into());
    }
    found
}

/// The name in a declaration, if it is one of ours.
fn function<'a>(head: &[Token<'a>]) -> Option<Token<'a>> {
    let is_any = |token: &Token, words: &str| words.split(' ').any(|word| word.as_bytes() == token.text);
    if !head.iter().any(|token| is_any(token, INLINE)) || head.iter().any(|token| is_any(token, SETTLED)) {
        return None;
    }
    // The brackets that are open, of an attribute or an operator on types.
    let mut skipped = 0_usize;
    for (at, token) in head.iter().enumerate() {
        let next = |step: usize| head.get(at + step).map(|it| it.text).unwrap_or_default();
        let is_operand = at > 0 && [ATTRIBUTES, TYPE_OPERATORS].iter().any(|words| is_any(&head[at - 1], words));
        match token.text {
            b"(" | b"[" if skipped > 0 || is_operand || token.text == b"[" => skipped += 1,
            b")" | b"]" if skipped > 0 => skipped -= 1,
            _ if skipped > 0 || is_any(token, ATTRIBUTES) || is_any(token, TYPE_OPERATORS) => {}
            // `int (*f(void))(int)` and `int (f)(void)` have their names further on.
            _ if next(1) == b"(" && (next(2) == b"*" || next(3) == b")" && next(4) == b"(") => {}
            _ if token.class == Some(Class::Word) && next(1) == b"(" => return Some(*token),
            _ if token.class == Some(Class::Word) && next(1) == b")" && next(2) == b"(" => return Some(*token),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_name_in_each_shape_of_declaration() {
        let text = "inline int a(int x) { return x; } static inline void no(void) {} int plain(void);\n\
                    __attribute__((aligned(8))) __inline__ struct s *b(n) int n; { { } }\n\
                    extern inline int (*c(void))(int) {} inline __typeof__(a(1)) (d)(void);";
        assert_eq!(inline_functions(text.as_bytes()).names, ["a", "b", "c", "d"]);
    }

    #[test]
    fn only_those_of_the_source_itself_are_declared_again() {
        let text = "# 1 \"a.c\"\n# 1 \"a.h\" 1\ninline void h(void) {}\n# 1 \"s.h\" 1 3\ninline void s(void) {}\n\
                    # 2 \"a.c\" 2\ninline void c(void) {}\n";
        let found = inline_functions(text.as_bytes());
        assert_eq!(found.names, ["h", "c"]);
        assert_eq!(found.declarations, "extern __typeof__(c) c;\n");
    }
}
