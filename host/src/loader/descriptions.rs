//! Keeps what `NAME.toml` would say inside a .wasm file, so that the one file is the whole tool.
//!
//! It is a custom section, which is written alike in a module and in a component.

use wasm_encoder::{CustomSection, Section};
use wasmparser::BinaryReader;

const NAME: &str = "mcp-wasm:descriptions";
const HEADER_BYTES: usize = 8;
const CUSTOM_SECTION: u8 = 0;
/// The server parses it, so a larger one is passed over.
const MAX_BYTES: usize = 1 << 20;

pub fn embed(wasm: &mut Vec<u8>, toml: &str) {
    CustomSection { name: NAME.into(), data: toml.as_bytes().into() }.append_to(wasm);
}

/// The text that was embedded last. A malformed file is the compiler's to report.
pub(super) fn embedded(wasm: &[u8]) -> Option<String> {
    let (mut sections, mut found) = (BinaryReader::new(wasm.get(HEADER_BYTES..)?, 0), None);
    while !sections.eof() {
        let (kind, mut section) = (sections.read_u8().ok()?, sections.read_reader().ok()?);
        if kind == CUSTOM_SECTION && section.read_string().ok()? == NAME && section.bytes_remaining() <= MAX_BYTES {
            found = section.read_bytes(section.bytes_remaining()).ok();
        }
    }
    Some(String::from_utf8_lossy(found?).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_section_wins_and_a_cut_file_has_none() {
        let mut wasm = wasm_encoder::Module::new().finish();
        assert_eq!(embedded(&wasm), None);
        embed(&mut wasm, "first");
        embed(&mut wasm, "last");
        assert_eq!(embedded(&wasm).as_deref(), Some("last"));
        assert_eq!(embedded(&wasm[..wasm.len() - 1]), None);
    }
}
