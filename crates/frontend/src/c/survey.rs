//! What can be seen of a source before it is preprocessed.

use gangway_directive::token::Class;

use super::lex::Lexer;

#[derive(Default)]
pub struct Survey {
    /// The names in quotes after `#include`.
    pub included: Vec<String>,
    pub defines_restrict: bool,
    /// It stands between a `*` or `&` and a name, where no other name could.
    pub uses_restrict: bool,
}

pub fn survey(source: &[u8]) -> Survey {
    let (text, mut survey) = (String::from_utf8_lossy(source), Survey::default());
    for line in text.lines().filter_map(|line| line.trim_start().strip_prefix('#')).map(str::trim_start) {
        survey.included.extend(line.strip_prefix("include").and_then(|rest| rest.split('"').nth(1)).map(String::from));
        survey.defines_restrict |= line.split_whitespace().take(2).eq(["define", "restrict"]);
    }
    if text.contains("restrict") {
        let tokens = Vec::from_iter(Lexer::new(source).filter(|token| token.text != b"const"));
        survey.uses_restrict = tokens.windows(3).any(|three| {
            matches!(three[0].text, b"*" | b"&") && three[1].text == b"restrict" && three[2].class == Some(Class::Word)
        });
    }
    survey
}
