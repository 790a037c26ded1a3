//! Lets a source use module files that were made with another release's `openacc` or `cudafor`, or that flang has written so
//! that it can't read them.
//!
//! A module file starts with a checksum of itself, and then has that of each module that it uses, which flang insists on.
//! Our modules only ever gain names, so it is enough to bring those lines up to date, in the file and in all that use it:
//!
//! ```text
//! !mod$ v1 sum:67a7eb266b09ad2a
//! !need$ 262657450be7d896 n openacc
//! ```
//!
//! A file in the current folder is replaced, as flang looks there first. Any other is copied, and stays as it is.

use std::collections::HashMap;
use std::fs;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

use crate::failure::{Result, cannot};
use crate::scratch::write_whole;

const FIRST: &str = "\u{feff}!mod$ v1 sum:";
const NEED: &str = "!need$ ";
/// A line of ours, with a checksum that the file has had.
const WAS: &str = "!was$ ";

/// A module file's checksum, and the earlier ones that it stands for. Ours stand for any.
#[derive(Clone)]
struct Sums {
    current: String,
    earlier: Option<Vec<String>>,
}

struct Migration<'a> {
    folders: &'a [&'a Path],
    libraries: &'a [&'a Path],
    copies: &'a Path,
    has_copies: bool,
    /// By the file's name.
    seen: HashMap<String, Option<Sums>>,
}

/// `used` has the names of module files, which are looked for in `folders` and then in our `libraries`. Returns `copies` if
/// it has made any there.
pub fn migrate(used: &[String], folders: &[&Path], libraries: &[&Path], copies: &Path) -> Result<Option<PathBuf>> {
    let mut migration = Migration { folders, libraries, copies, has_copies: false, seen: HashMap::new() };
    used.iter().try_for_each(|name| migration.visit(name).map(drop))?;
    Ok(migration.has_copies.then(|| copies.into()))
}

impl Migration<'_> {
    fn visit(&mut self, name: &str) -> Result<Option<Sums>> {
        if !self.seen.contains_key(name) {
            self.seen.insert(name.into(), None);
            let sums = self.bring_up_to_date(name)?;
            self.seen.insert(name.into(), sums);
        }
        Ok(self.seen[name].clone())
    }

    fn bring_up_to_date(&mut self, name: &str) -> Result<Option<Sums>> {
        let open = |folder| Some((folder, fs::read(Path::join(folder, name)).ok()?));
        let Some((folder, file)) = self.folders.iter().chain(self.libraries).copied().find_map(open) else {
            return Ok(None);
        };
        let text = String::from_utf8_lossy(&file);
        let mut lines = text.lines();
        let Some(sum) = lines.next().and_then(|line| line.strip_prefix(FIRST).map(String::from)) else {
            return Ok(None);
        };
        if self.libraries.contains(&folder) {
            return Ok(Some(Sums { current: sum, earlier: None }));
        }
        let (mut earlier, mut changes) = (Vec::new(), hidden_conversions(&text));
        for line in lines.take_while(|line| line.starts_with('!')) {
            earlier.extend(line.strip_prefix(WAS).map(String::from));
            let words = line.strip_prefix(NEED).map(|rest| Vec::from_iter(rest.split(' '))).unwrap_or_default();
            if let [needed, "n", module] = words[..]
                && let Some(Sums { current, earlier }) = self.visit(&format!("{module}.mod"))?
                && current != needed
                && earlier.is_none_or(|sums| sums.iter().any(|sum| sum == needed))
            {
                changes.push((format!("{NEED}{needed}"), format!("{NEED}{current}")));
            }
        }
        if changes.is_empty() {
            return Ok(Some(Sums { current: sum, earlier: Some(earlier) }));
        }
        let current = self.rewrite(folder, name, &changes)?;
        Ok(Some(Sums { current, earlier: Some([earlier, vec![sum]].concat()) }))
    }

    /// Returns the new checksum.
    fn rewrite(&mut self, folder: &Path, name: &str, changes: &[(String, String)]) -> Result<String> {
        let path = folder.join(name);
        let old = fs::read_to_string(&path).map_err(cannot("read", &path))?;
        let (first, rest) = old.split_once('\n').unwrap_or_default();
        let changed = changes.iter().fold(rest.to_owned(), |text, (from, to)| text.replacen(from, to, 1));
        // Another compilation has just replaced it.
        if changed == rest {
            return Ok(first.trim_start_matches(FIRST).into());
        }
        // flang reads the lines of needs only at the very start.
        let needs = changed.split_inclusive('\n').take_while(|line| line.starts_with(NEED)).map(str::len).sum();
        let body = format!("{}{WAS}{}\n{}", &changed[..needs], first.trim_start_matches(FIRST), &changed[needs..]);
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(body.as_bytes());
        let (sum, is_here) = (format!("{:016x}", hasher.finish()), folder == Path::new("."));
        let target = if is_here { path } else { self.copies.join(name) };
        self.has_copies |= !is_here;
        let written = fs::create_dir_all(self.copies)
            .and_then(|()| write_whole(&target, format!("{FIRST}{sum}\n{body}").as_bytes(), 0o666));
        written.map(|()| sum).map_err(cannot("bring up to date the module file", &target))
    }
}

/// flang writes the widening of a bound as `int(n,kind=8)`, even in a module that gives the name `int` another meaning. Returns each such
/// text, with a sum that means the same.
fn hidden_conversions(module: &str) -> Vec<(String, String)> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let starts = module.match_indices("int").map(|(at, _)| at);
    let words = starts.filter(|&at| !module[..at].ends_with(is_in_name) && !module[at + 3..].starts_with(is_in_name));
    let declares = |&at: &usize| {
        let before = module[..at].rsplit('\n').next().unwrap_or_default();
        before != "intrinsic::"
            && ["::", "only:", "subroutine ", "function ", "interface "].iter().any(|it| before.ends_with(it))
    };
    let (declared, used): (Vec<usize>, Vec<usize>) = words.partition(declares);
    let conversion = |at: usize| {
        let mut depth = 0;
        let closes = |letter: char| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0
        };
        let call = &module[at..=at + 3 + module[at + 3..].find(closes)?];
        let (value, kind) = call.strip_prefix("int(")?.strip_suffix(')')?.rsplit_once(",kind=")?;
        Some((call.to_owned(), format!("(0_{kind}+({value}))")))
    };
    used.into_iter().filter(|_| !declared.is_empty()).filter_map(conversion).collect()
}
