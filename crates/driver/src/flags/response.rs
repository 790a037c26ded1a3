//! Files of flags, which a command line names as `@FILE`.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use gangway_diagnostic::Diagnostic;

use crate::failure::{Result, cannot};

/// Stops a file of flags that names itself.
const MOST_RESPONSE_FILES: usize = 1000;

/// Left to clang, a source named in such a file would be compiled without its directives.
pub fn expand(mut pending: VecDeque<OsString>) -> Result<Vec<OsString>> {
    let (mut words, mut files) = (Vec::new(), 0);
    while let Some(word) = pending.pop_front() {
        let Some(name) = word.as_bytes().strip_prefix(b"@") else {
            words.push(word);
            continue;
        };
        let path = Path::new(OsStr::from_bytes(name));
        let refuse = |problem| Diagnostic::error(format!("the file of flags `{}` {problem}", path.display()));
        files += 1;
        if files > MOST_RESPONSE_FILES {
            return Err(refuse("includes itself").into());
        }
        let text = std::fs::read(path).map_err(cannot("read", path))?;
        for inner in shlex::bytes::split(&text).ok_or_else(|| refuse("has an unclosed quote"))?.into_iter().rev() {
            pending.push_front(OsString::from_vec(inner));
        }
    }
    Ok(words)
}
