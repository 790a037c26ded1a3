//! The container in which nvcc puts an object's device code: a header, then an entry for each kind of code.

use std::io::Read;

/// The oldest GPU that CUDA 13's tools compile for.
pub const OLDEST_ARCHITECTURE: u32 = 75;
/// Where `nvcc -rdc=true` puts it.
pub const SECTION: &str = "__nv_relfatbin";

const MAGIC: u64 = 0xba55_ed50;
const PTX: u64 = 1;
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;

fn number(bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
    Some(bytes.get(offset..offset + size)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// The header and the contents of each.
fn entries(binary: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let body = || binary.get(number(binary, 6, 2)? as usize..)?.get(..number(binary, 8, 8)? as usize);
    let mut rest = body().filter(|_| number(binary, 0, 4) == Some(MAGIC)).unwrap_or_default();
    std::iter::from_fn(move || {
        let (header, after) = rest.split_at_checked(number(rest, 4, 4).filter(|&size| size > 0)? as usize)?;
        let (contents, after) = after.split_at_checked(number(header, 8, 8)? as usize)?;
        rest = after;
        Some((header, contents))
    })
}

/// The compute capabilities that it has machine code for, or else PTX.
pub fn architectures(binary: &[u8]) -> Vec<u32> {
    let of_kind = |is_ptx: bool| -> Vec<u32> {
        let chosen = entries(binary).filter(|(header, _)| (number(header, 0, 2) == Some(PTX)) == is_ptx);
        chosen.filter_map(|(header, _)| Some(number(header, 28, 4)? as u32)).collect()
    };
    Some(of_kind(false)).filter(|found| !found.is_empty()).unwrap_or_else(|| of_kind(true))
}

pub fn ptx(binary: &[u8]) -> Option<String> {
    let (header, contents) = entries(binary).find(|(header, _)| number(header, 0, 2) == Some(PTX))?;
    let (flags, mut text) = (number(header, 40, 8)?, Vec::new());
    let compressed = || contents.get(..number(header, 16, 4)? as usize);
    if flags & ZSTD != 0 {
        ruzstd::decoding::StreamingDecoder::new(compressed()?).ok()?.read_to_end(&mut text).ok()?;
    } else if flags & LZ4 != 0 {
        // LZ4 expands by less than this.
        let size = number(header, 56, 8)?.min(256 * contents.len() as u64);
        text = lz4_flex::block::decompress(compressed()?, size as usize).ok()?;
    } else {
        text = contents.to_vec();
    }
    Some(String::from_utf8_lossy(&text).into_owned())
}
