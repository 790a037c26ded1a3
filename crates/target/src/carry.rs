//! Writes the section that an object carries for the link step, and reads those of other objects.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use gangway_carried::{Offer, Record, SECTION, compress};
use gangway_ir::Module;
use gangway_offload::{Library, Source};

use crate::job::Job;

/// `name` is the `--source` option, and `declared` has each `--declared`.
pub fn source(bitcode: &[u8], name: Option<&str>, declared: Vec<String>) -> Result<Source, String> {
    let module = Module::parse(bitcode)?;
    name.iter().for_each(|name| module.rename_source(name));
    // FNV-1a. The result is part of symbols' names, so it can't be a hash that changes with the Rust release.
    let id =
        bitcode.iter().fold(0xcbf2_9ce4_8422_2325, |id, &byte| (id ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    Ok(Source { module, id, declared })
}

pub fn add_section(host: Module, job: &Job, bitcode: &[u8], wanted: Vec<String>, incomplete: bool) {
    let record = Record {
        incomplete,
        wanted: wanted.into_iter().map(OsString::from).collect(),
        options: job.lasting.clone(),
        code_flags: job.code_flags.clone(),
        compressed: &compress(bitcode),
    };
    host.add_excluded_section(SECTION, &record.encode());
}

/// The objects of the link that carry IR.
pub struct Catalogue {
    offers: Vec<Offer>,
    /// The offer that has each function.
    index: HashMap<OsString, usize>,
    /// The ids of the sources in each offer that has been read.
    opened: HashMap<usize, HashSet<u64>>,
    /// Why an offer couldn't be read.
    pub failure: Option<String>,
}

impl Catalogue {
    pub fn read(path: &Path) -> Result<Catalogue, String> {
        let bytes = std::fs::read(path).map_err(|error| format!("can't read {}: {error}", path.display()))?;
        let mut offers = Offer::decode_all(&bytes).map_err(|_| format!("{} is not a catalogue", path.display()))?;
        let mut index = HashMap::new();
        for (number, offer) in offers.iter_mut().enumerate() {
            index.extend(offer.functions.drain(..).map(|function| (function, number)));
        }
        Ok(Catalogue { offers, index, opened: HashMap::new(), failure: None })
    }
}

impl Library for Catalogue {
    fn sources(&mut self, function: &str) -> Vec<Source> {
        let Some(&number) = self.index.get(OsStr::new(function)).filter(|it| !self.opened.contains_key(it)) else {
            return Vec::new();
        };
        let sources = open(&self.offers[number]).map_err(|failure| self.failure = Some(failure)).unwrap_or_default();
        self.opened.insert(number, sources.iter().map(|source| source.id).collect());
        sources
    }

    fn offers(&self, id: u64, function: &str) -> bool {
        let ids = self.index.get(OsStr::new(function)).and_then(|number| self.opened.get(number));
        ids.is_some_and(|ids| ids.contains(&id))
    }
}

fn open(offer: &Offer) -> Result<Vec<Source>, String> {
    let (file, mut section) = (offer.file.display(), vec![0; offer.length as usize]);
    let read = File::open(&offer.file).and_then(|file| file.read_exact_at(&mut section, offer.offset));
    read.map_err(|error| format!("can't read {file}: {error}"))?;
    let unreadable = |why| format!("`{file}` {why}");
    let parse = |record: &Record| {
        let name = record.option("--source").and_then(|name| name.to_str());
        let declared = record.values("--declared").map(|symbol| symbol.to_string_lossy().into_owned());
        source(&record.bitcode().map_err(unreadable)?, name, declared.collect())
    };
    Record::decode_all(&section).map_err(unreadable)?.iter().map(parse).collect()
}
