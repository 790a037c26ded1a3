//! Keeps NVIDIA's assembler from turning a store of a real's low bits into a conversion.
//!
//! PTX lets a store take the low part of a wider register, and LLVM does so for a misaligned `double` or a cast of its bits.
//! If arithmetic on reals has set that register, `ptxas` of CUDA 13 and the driver store the value rounded to an integer.

/// The same PTX, in which each such store has a register of its own width.
pub fn narrow(ptx: &str) -> String {
    let has_halves = ptx.contains("f16");
    let line = |line: &str| narrowed(line, has_halves).unwrap_or_else(|| line.into());
    ptx.split_inclusive('\n').map(line).collect()
}

fn narrowed(line: &str, has_halves: bool) -> Option<String> {
    let (store, source) = line.trim_end().strip_suffix(';')?.rsplit_once(", ")?;
    let name = store.split_whitespace().next().filter(|name| name.starts_with("st."))?;
    let bits: u32 = name.rsplit_once('.')?.1.strip_prefix(['b', 'u', 's'])?.parse().ok()?;
    let width = match source.trim_end_matches(|digit: char| digit.is_ascii_digit()) {
        "%rd" => 64,
        "%r" => 32,
        "%rs" if has_halves => 16,
        _ => return None,
    };
    let low = bits.max(16);
    let cut = match width {
        _ if width <= bits => return None,
        16 => format!("and.b16 low, {source}, 255"),
        _ => format!("cvt.u{low}.u{width} low, {source}"),
    };
    Some(format!("\t{{ .reg .b{low} low; {cut};{store}, low; }}\n"))
}

#[cfg(test)]
mod tests {
    use super::narrow;

    #[test]
    fn only_a_store_from_a_wider_register_changes() {
        let whole = "\tst.global.b64 \t[%rd1], %rd2;\n\tst.b8 \t[%rd1], %rs2;\n\tst.v2.b32 \t[%rd1], {%r1, %r2};\n";
        assert_eq!(narrow(whole), whole);
        assert_eq!(
            narrow("\tst.global.b32 \t[%rd1+4], %rd2;\n"),
            "\t{ .reg .b32 low; cvt.u32.u64 low, %rd2;\tst.global.b32 \t[%rd1+4], low; }\n"
        );
    }
}
