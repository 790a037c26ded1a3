//! Writes the section that an object carries for the link step, and reads those of other objects.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use gangway_carried::{Offer, Record, SECTION, compress};
use gangway_ir::Module;
use gangway_offload::{Library, Source};

use crate::cuda;
use crate::job::Job;

/// `name` is the `--source` option, and `declared` has each `--declared`.
pub fn source(bitcode: &[u8], name: Option<&str>, declared: Vec<String>, is_checked: bool) -> Result<Source, String> {
    let module = Module::parse(bitcode)?;
    name.iter().for_each(|name| module.rename_source(name));
    if is_checked {
        crate::check::names::label(module);
    }
    // FNV-1a. The result is part of symbols' names, so it can't be a hash that changes with the Rust release.
    let id =
        bitcode.iter().fold(0xcbf2_9ce4_8422_2325, |id, &byte| (id ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    Ok(Source { module, id, declared, tells_shapes: false })
}

pub fn add_section(host: Module, job: &Job, bitcode: &[u8], [wanted, pointed]: [Vec<OsString>; 2], incomplete: bool) {
    let record = Record {
        incomplete,
        wanted,
        pointed,
        options: job.lasting.clone(),
        code_flags: job.code_flags.clone(),
        compressed: &compress(bitcode),
    };
    host.add_excluded_section(SECTION, &record.encode());
}

/// The objects of the link that carry IR.
pub struct Catalogue {
    offers: Vec<Offer>,
    /// The offers that have each function or signature.
    index: HashMap<OsString, Vec<usize>>,
    /// The ids of the sources in each offer that has been read.
    opened: HashMap<usize, HashSet<u64>>,
    /// Why an offer couldn't be read.
    pub failure: Option<String>,
    is_checked: bool,
}

impl Catalogue {
    pub fn read(path: &Path, is_checked: bool) -> Result<Catalogue, String> {
        let bytes = std::fs::read(path).map_err(|error| format!("can't read {}: {error}", path.display()))?;
        let mut offers = Offer::decode_all(&bytes).map_err(|_| format!("{} is not a catalogue", path.display()))?;
        let mut index: HashMap<OsString, Vec<usize>> = HashMap::new();
        for (number, offer) in offers.iter_mut().enumerate().filter(|(_, offer)| !offer.is_cuda) {
            offer.functions.drain(..).for_each(|function| index.entry(function).or_default().push(number));
        }
        Ok(Catalogue { offers, index, opened: HashMap::new(), failure: None, is_checked })
    }

    pub fn cuda_objects(&self) -> Result<Vec<cuda::Object>, String> {
        let names = |offer: &Offer| offer.functions.iter().map(|name| name.to_string_lossy().into_owned()).collect();
        let offers = self.offers.iter().filter(|offer| offer.is_cuda);
        offers.map(|offer| Ok(cuda::Object::new(section(offer)?, names(offer)))).collect()
    }
}

impl Library for Catalogue {
    fn sources(&mut self, function: &str) -> Vec<Source> {
        let mut all = Vec::new();
        for &number in self.index.get(OsStr::new(function)).into_iter().flatten() {
            if let Entry::Vacant(entry) = self.opened.entry(number) {
                let sources = open(&self.offers[number], self.is_checked)
                    .map_err(|why| self.failure = Some(why))
                    .unwrap_or_default();
                entry.insert(sources.iter().map(|source| source.id).collect());
                all.extend(sources);
            }
        }
        all
    }

    fn offers(&self, id: u64, function: &str) -> bool {
        let mut numbers = self.index.get(OsStr::new(function)).into_iter().flatten();
        numbers.any(|number| self.opened.get(number).is_some_and(|ids| ids.contains(&id)))
    }
}

fn section(offer: &Offer) -> Result<Vec<u8>, String> {
    let mut section = vec![0; offer.length as usize];
    let read = File::open(&offer.file).and_then(|file| file.read_exact_at(&mut section, offer.offset));
    read.map(|()| section).map_err(|error| format!("can't read {}: {error}", offer.file.display()))
}

fn open(offer: &Offer, is_checked: bool) -> Result<Vec<Source>, String> {
    let (file, section) = (offer.file.display(), section(offer)?);
    let unreadable = |why| format!("`{file}` {why}");
    let parse = |record: &Record| {
        let name = record.option("--source").and_then(|name| name.to_str());
        let declared = record.values("--declared").map(|symbol| symbol.to_string_lossy().into_owned());
        source(&record.bitcode().map_err(unreadable)?, name, declared.collect(), is_checked)
    };
    Record::decode_all(&section).map_err(unreadable)?.iter().map(parse).collect()
}
