//! clang doesn't read directives, so it calls a variable unused that only a clause uses.

use std::collections::HashSet;

const UNUSED: &[&str] = &[
    "unused-variable",
    "unused-const-variable",
    "unused-parameter",
    "unused-but-set-variable",
    "unused-but-set-parameter",
    "unused-lambda-capture",
    "unused-private-field",
    "unused-function",
    "unneeded-internal-declaration",
];

/// The flags that silence each kind of warning in `messages` that is about a name in a directive of `expanded`.
pub fn refuted_by_directives(messages: &[u8], expanded: &[u8]) -> Vec<String> {
    if messages.is_empty() {
        return Vec::new();
    }
    let (messages, expanded) = (String::from_utf8_lossy(messages), String::from_utf8_lossy(expanded));
    let names: HashSet<_> = expanded
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("#pragma acc"))
        .flat_map(|directive| directive.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .collect();
    let refuted = |kind: &&&str| {
        let tag = format!("-W{kind}]");
        messages
            .lines()
            .any(|line| line.contains(&tag) && line.rsplit('\'').nth(1).is_some_and(|it| names.contains(it)))
    };
    UNUSED.iter().filter(refuted).map(|kind| format!("-Wno-{kind}")).collect()
}
