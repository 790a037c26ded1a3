//! Reads the IR of a link's other files, as the regions come to want it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use gangway_carried::{Names, Offer, Record, Supplier};
use gangway_offload::{Batch, Library, SharedLibrary};

use crate::{carry, cuda};

pub struct Catalogue {
    link: gangway_carried::Catalogue,
    /// The offer of the file that is being compiled.
    own: usize,
    /// The offers that have each function or signature.
    index: HashMap<String, Vec<usize>>,
    opened: HashSet<usize>,
    /// Each function or signature that has been looked for. The result depends on no other.
    pub asked: BTreeSet<String>,
    /// Why an offer couldn't be read.
    pub failure: Option<String>,
    is_checked: bool,
}

impl Catalogue {
    pub fn read(path: &Path, own: usize, is_checked: bool) -> Result<Catalogue, String> {
        let bytes = std::fs::read(path).map_err(|error| format!("can't read {}: {error}", path.display()))?;
        let link = gangway_carried::Catalogue::decode(&bytes);
        let mut link = link.map_err(|_| format!("{} is not a catalogue", path.display()))?;
        let mut index: HashMap<String, Vec<usize>> = HashMap::new();
        for (number, offer) in link.offers.iter_mut().enumerate().filter(|(_, it)| it.supplier != Supplier::Cuda) {
            offer.functions.drain(..).for_each(|function| index.entry(function).or_default().push(number));
        }
        Ok(Catalogue { link, own, index, opened: HashSet::new(), asked: BTreeSet::new(), failure: None, is_checked })
    }

    pub fn cuda_objects(&self) -> Result<Vec<cuda::Object>, String> {
        let offers = self.link.offers.iter().filter(|offer| offer.supplier == Supplier::Cuda);
        offers.map(|offer| Ok(cuda::Object::new(section(offer)?, offer.functions.clone()))).collect()
    }

    /// The earlier links of the file that is being compiled.
    pub fn own_links(&self) -> Result<Vec<Names>, String> {
        let offer = &self.link.offers[self.own];
        let section = section(offer)?;
        let records = Record::decode_all(&section).map_err(|why| format!("`{}` {why}", offer.file.display()))?;
        Ok(records.into_iter().flat_map(|record| record.links).collect())
    }

    fn open(&self, number: usize) -> Result<Batch, String> {
        let offer = &self.link.offers[number];
        let (file, section) = (offer.file.display(), section(offer)?);
        let unreadable = |why| format!("`{file}` {why}");
        let parse = |record: Record| {
            let name = record.option("--source").and_then(|name| name.to_str());
            let declared = record.values("--declared").map(|symbol| symbol.to_string_lossy().into_owned());
            let source =
                carry::source(&record.bitcode().map_err(unreadable)?, name, declared.collect(), self.is_checked)?;
            Ok(gangway_offload::Source { links: record.links, fingerprint: record.fingerprint, ..source })
        };
        let sources = Record::decode_all(&section).map_err(unreadable)?.into_iter().map(parse);
        let library = match &offer.supplier {
            Supplier::Library { linked, fingerprint } => {
                let (id, linked) = (self.opened.len() as u64, linked.iter().cloned().collect());
                Some(SharedLibrary { id, linked, fingerprint: *fingerprint })
            }
            _ => None,
        };
        let (names, wrapped) = (offer.names.clone(), self.link.wrapped.clone());
        Ok(Batch { number, sources: sources.collect::<Result<_, String>>()?, names, wrapped, library })
    }
}

impl Library for Catalogue {
    fn batches(&mut self, function: &str) -> Vec<Batch> {
        self.asked.insert(function.into());
        let mut batches = Vec::new();
        for number in self.index.get(function).cloned().unwrap_or_default() {
            if self.opened.insert(number) {
                batches.extend(self.open(number).map_err(|why| self.failure = Some(why)));
            }
        }
        batches
    }

    fn offers(&self, batch: usize, function: &str) -> bool {
        self.index.get(function).is_some_and(|numbers| numbers.contains(&batch))
    }

    fn own_names(&self) -> &Names {
        &self.link.offers[self.own].names
    }

    fn own_needs(&self) -> &[String] {
        if let Supplier::Object { needs } = &self.link.offers[self.own].supplier { needs } else { &[] }
    }

    fn makes_library(&self) -> bool {
        self.link.makes_library
    }
}

fn section(offer: &Offer) -> Result<Vec<u8>, String> {
    let mut section = vec![0; offer.length as usize];
    let read = File::open(&offer.file).and_then(|file| file.read_exact_at(&mut section, offer.offset));
    read.map(|()| section).map_err(|error| format!("can't read {}: {error}", offer.file.display()))
}
