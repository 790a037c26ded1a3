//! Makes the output of `clang -E` mean what its source does.

use gangway_diagnostic::Diagnostic;
use gangway_directive::token::Class;

use super::lex::{Lexer, first_line};
use crate::spaces;

pub fn mend(preprocessed: Vec<u8>) -> Result<Vec<u8>, Diagnostic> {
    plain_spaces(restore_lines(preprocessed))
}

/// `printed` with the macros in its OpenACC directives expanded. It may lack line markers, which the output of the same
/// command has in `plain`. `expanded` is as for [`rewrite`](super::rewrite).
pub fn expand_directives(printed: &[u8], plain: &[u8], expanded: &[u8]) -> Vec<u8> {
    let directives = |text| Vec::from_iter(Lexer::new(text).filter(|token| token.pragma("acc").is_some()));
    let (marked, mut result, mut done) = (directives(plain), Vec::new(), 0);
    let expansions = super::unit::expansions(&marked, expanded);
    for (token, marked) in directives(printed).into_iter().zip(marked) {
        if let Some(text) = expansions.get(&marked.start) {
            result.extend([&printed[done..token.start], b"#pragma acc ", text].concat());
            done = token.end;
        }
    }
    [&result, &printed[done..]].concat()
}

/// `clang -E` doesn't count the lines of a raw string, and adds as many blank ones after it. This takes those away.
fn restore_lines(preprocessed: Vec<u8>) -> Vec<u8> {
    if !preprocessed.windows(2).any(|pair| pair == b"R\"") {
        return preprocessed;
    }
    let (mut restored, mut done, mut owed) = (Vec::new(), 0, 0);
    for token in Lexer::new(&preprocessed) {
        let gap = &preprocessed[done..token.start];
        let own_end = gap.iter().position(|&byte| byte == b'\n').map(|end| (end + 1, std::mem::take(&mut owed)));
        let (end, most) = own_end.unwrap_or_default();
        let blank = gap[end..].iter().take(most).take_while(|&&byte| byte == b'\n').count();
        restored.extend([&gap[..end], &preprocessed[done + end + blank..token.end]].into_iter().flatten());
        owed += token.text.iter().filter(|&&byte| byte == b'\n').count();
        done = token.end;
    }
    [&restored, &preprocessed[done..]].concat()
}

/// clang takes a no-break space for a blank, except under `-E`. So it has passed over a `#` line that starts with one,
/// which is too late to put right unless the line is a pragma.
fn plain_spaces(preprocessed: Vec<u8>) -> Result<Vec<u8>, Diagnostic> {
    if preprocessed.is_ascii() {
        return Ok(preprocessed);
    }
    let (mut mended, mut done) = (Vec::new(), 0);
    for token in Lexer::new(&preprocessed).filter(|token| token.class != Some(Class::Literal)) {
        let text = &preprocessed[token.start..token.end];
        if text.is_ascii() || token.start < done {
            continue;
        }
        let line = first_line(&preprocessed[token.start..]);
        let plain_line = spaces::plain(line);
        let hidden = plain_line.trim_ascii_start().strip_prefix(b"#").filter(|_| token.class.is_some());
        if hidden.is_some_and(|rest| !rest.trim_ascii_start().starts_with(b"pragma")) {
            let error =
                Diagnostic::error("a no-break space, or another like it, hides this line from the preprocessor");
            return Err(error.at(token.place.location()).help("replace it with a plain space"));
        }
        mended.extend([&preprocessed[done..token.start], &spaces::plain(text)].concat());
        done = token.end;
    }
    Ok([&mended, &preprocessed[done..]].concat())
}
