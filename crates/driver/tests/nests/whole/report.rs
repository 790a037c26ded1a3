//! Counts the programs of each kind, and those that failed.

use std::collections::BTreeMap;
use std::ops::Range;

use super::generate::{Kind, kinds};

/// A program with two kinds counts for both. The last column leaves those out, so it shows which kind is at fault.
pub fn by_kind(seeds: Range<u64>, failed: &[u64]) {
    let mut rows: BTreeMap<Kind, [usize; 3]> = BTreeMap::new();
    for seed in seeds {
        let (kinds, has_failed) = (kinds(seed), failed.contains(&seed));
        for &kind in &kinds {
            let [programs, failures, alone] = rows.entry(kind).or_default();
            *programs += 1;
            *failures += usize::from(has_failed);
            *alone += usize::from(has_failed && kinds.len() == 1);
        }
    }
    println!("  {:14} programs  failed  with no other kind", "kind");
    for (kind, [programs, failures, alone]) in rows {
        println!("  {:14} {programs:8} {failures:7} {alone:19}", format!("{kind:?}"));
    }
}
