//! What a kernel's accesses would gain from knowing how their arrays are laid out.

use std::collections::{BTreeMap, HashMap};

use gangway_facts::kernel::Layout;
use gangway_ir::{Block, Polynomial, Value};

use super::forms::{Atom, Reader};
use super::strides::first_byte_stride;

/// The widest access that a GPU has.
const WIDEST: u64 = 16;

/// Each access is a load or a store, with its address.
pub fn examine(reader: &Reader, words: &[Value], accesses: &[(Value, Polynomial)]) -> Vec<Layout> {
    let word_of = |atom: usize| words.iter().position(|&word| reader.atoms[atom] == Atom::Value(word, true));
    let (mut strides, mut alignments) = (BTreeMap::new(), BTreeMap::new());
    let mut records: HashMap<(Block, bool, Polynomial), i128> = HashMap::new();
    for (access, address) in accesses {
        let bytes = access.access().expect("it is a load or a store").1.size();
        let stride = first_byte_stride(reader, address).and_then(|stride| word_of(stride.atoms().next()?));
        strides.extend(stride.filter(|_| bytes > 1).map(|word| (word, bytes)));

        let is_base = |&atom: &usize| word_of(atom).is_some_and(|word| words[word].ty().is_pointer());
        let Some(base) = address.atoms().find(is_base) else { continue };
        let constant = address.coefficient(&[]);
        let record = address.clone() + -constant;
        let distance = record.clone() - &Polynomial::atom(base);
        let alignment =
            [WIDEST, 8, 4, 2].into_iter().find(|&bytes| distance.divided(bytes.into()).is_some()).unwrap_or(1);
        // A member of a packed record is read a byte at a time, and two members of any record one at a time.
        let is_split = u64::from(access.alignment()) < bytes.min(alignment);
        let piece = record + constant.div_euclid(alignment.into()) * i128::from(alignment);
        let other = *records.entry((access.block(), access.reads_memory(), piece)).or_insert(constant);
        if is_split || other != constant && !distance.is_zero() {
            let word = word_of(base).expect("it is a base");
            alignments.entry(word).and_modify(|known: &mut u64| *known = alignment.max(*known)).or_insert(alignment);
        }
    }
    let contiguous = strides.into_iter().map(|(word, bytes)| Layout::Contiguous { word, bytes });
    contiguous.chain(alignments.into_iter().map(|(word, bytes)| Layout::Aligned { word, bytes })).collect()
}
