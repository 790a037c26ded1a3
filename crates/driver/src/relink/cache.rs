//! Keeps what the link step has compiled, by a hash of all that went into it.
//!
//! An entry is one file, which appears whole and is read whole, so any number of links may use the cache at once. It is
//! only ever a help: what can't be read is made again, and what can't be written is not kept.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::time::SystemTime;

use twox_hash::XxHash3_128;

use crate::scratch::write_whole;
use crate::tools::user_folder;

const DEFAULT_MEGABYTES: u64 = 1024;

#[derive(Clone, Copy, Hash, PartialEq)]
pub struct Key(u128);

struct Wide(XxHash3_128);

impl Hasher for Wide {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.finish_128() as u64
    }
}

impl Key {
    pub fn of(inputs: impl Hash) -> Key {
        let mut hasher = Wide(XxHash3_128::new());
        inputs.hash(&mut hasher);
        Key(hasher.0.finish_128())
    }

    pub fn word(self) -> u64 {
        self.0 as u64
    }
}

pub struct Cache {
    folder: PathBuf,
    most_bytes: u64,
}

impl Cache {
    /// `None` if the user wants none, or has no home.
    pub fn open() -> Option<Cache> {
        let asked = std::env::var("GANGWAY_CACHE_MB").ok().and_then(|text| text.parse().ok());
        let most_bytes = asked.unwrap_or(DEFAULT_MEGABYTES).saturating_mul(1 << 20);
        let folder = user_folder("XDG_CACHE_HOME", ".cache")?.join("links");
        (most_bytes > 0 && fs::create_dir_all(&folder).is_ok()).then_some(Cache { folder, most_bytes })
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{:032x}", key.0))
    }

    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let (path, mut entry) = (self.path(key), fs::read(self.path(key)).ok()?);
        let sum = entry.split_off(entry.len().checked_sub(size_of::<u128>())?);
        let _ = fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        (sum == Key::of(&entry[..]).0.to_le_bytes()).then_some(entry)
    }

    pub fn put(&self, key: Key, contents: &[u8]) {
        let _ = write_whole(&self.path(key), &[contents, &Key::of(contents).0.to_le_bytes()].concat(), 0o600);
    }

    /// Removes the entries that have gone unused the longest, until the rest fit.
    pub fn trim(&self) {
        let describe = |entry: fs::DirEntry| {
            let facts = entry.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len(), entry.path()))
        };
        let mut entries =
            Vec::from_iter(fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(describe));
        entries.sort();
        let mut total = 0;
        for (_, size, path) in entries.into_iter().rev() {
            total += size;
            if total > self.most_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }
}
