//! What the link step reads from objects: our records, and nvcc's fat binary.
#![no_main]

use gangway_carried::{Catalogue, Record, fat_binary};

libfuzzer_sys::fuzz_target!(|section: &[u8]| {
    for record in Record::decode_all(section).unwrap_or_default() {
        let _ = (record.bitcode(), record.option("--targets"));
    }
    let _ = Catalogue::decode(section);
    fat_binary::architectures(section);
    fat_binary::ptx(section);
});
