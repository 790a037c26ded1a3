//! What the driver tells the back end about the files of one link. It is never stored, so it has no version.

use std::path::PathBuf;

use crate::wire::{Reader, Writer};
use crate::{Names, Unreadable};

#[derive(Debug, Default, PartialEq)]
pub struct Catalogue {
    pub offers: Vec<Offer>,
    /// The symbols of `--wrap`.
    pub wrapped: Vec<String>,
    /// The link makes a shared library, so the program that loads it may supply other definitions.
    pub makes_library: bool,
}

/// Where one object's section is, and what the link takes from that object. The back end reads only the sections that it
/// comes to need.
#[derive(Debug, PartialEq)]
pub struct Offer {
    pub file: PathBuf,
    pub offset: u64,
    pub length: u64,
    /// With the signatures that it has targets for. Of a CUDA object, only the functions that have no host version.
    pub functions: Vec<String>,
    pub names: Names,
    pub supplier: Supplier,
}

#[derive(Debug, Hash, PartialEq)]
pub enum Supplier {
    Object {
        /// If it is to be compiled again: the symbols that it makes the linker look for.
        needs: Vec<String>,
    },
    Library {
        /// The symbols that mean the same to its code as to the program's. The program can't reach its others.
        linked: Vec<String>,
        /// For its records that have none of their own.
        fingerprint: u64,
    },
    /// The section is a [`fat_binary`](crate::fat_binary).
    Cuda,
}

impl Catalogue {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Writer(Vec::new());
        out.each(&self.offers, Offer::write);
        out.names(&self.wrapped);
        out.word(self.makes_library.into());
        out.0
    }

    pub fn decode(bytes: &[u8]) -> Result<Catalogue, Unreadable> {
        let from = &mut Reader(bytes);
        Ok(Catalogue { offers: from.each(Offer::read)?, wrapped: from.names()?, makes_library: from.word()? != 0 })
    }
}

impl Offer {
    fn write(&self, out: &mut Writer) {
        out.text(self.file.as_os_str());
        out.word(self.offset);
        out.word(self.length);
        out.names(&self.functions);
        self.names.write(out);
        let (kind, symbols, fingerprint) = match &self.supplier {
            Supplier::Object { needs } => (0, &needs[..], 0),
            Supplier::Library { linked, fingerprint } => (1, &linked[..], *fingerprint),
            Supplier::Cuda => (2, &[][..], 0),
        };
        out.word(kind);
        out.names(symbols);
        out.word(fingerprint);
    }

    fn read(from: &mut Reader) -> Result<Offer, Unreadable> {
        let (file, offset, length) = (from.text()?.into(), from.word()?, from.word()?);
        let (functions, names) = (from.names()?, Names::read(from)?);
        let supplier = match (from.word()?, from.names()?, from.word()?) {
            (0, needs, _) => Supplier::Object { needs },
            (1, linked, fingerprint) => Supplier::Library { linked, fingerprint },
            _ => Supplier::Cuda,
        };
        Ok(Offer { file, offset, length, functions, names, supplier })
    }
}
