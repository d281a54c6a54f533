//! Reads a text file a page at a time, or an image whole.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use mcp_wasm_sdk::prelude::*;

use crate::{absolute, explain};

/// Leaves room for JSON's escapes within the host's default output limit of 1 MB.
const PAGE_BYTES: u64 = 400_000;
/// Base64 makes this 933 KB.
const MAX_IMAGE_BYTES: u64 = 700_000;

/// Read a text file, or a PNG, JPEG, GIF or WebP image.
#[tool(read_only, open_world = false)]
fn read_file(
    /// An absolute path, or one that starts with ~.
    path: &str,
    /// The byte to start at, to go on after a result that was cut.
    #[arg(default = 0)]
    offset: u64,
) -> Result<Content> {
    let path = absolute(path)?;
    let failed = |error| explain(&path, error);
    let metadata = fs::metadata(&path).map_err(failed)?;
    ensure!(metadata.is_file(), "{path:?} is not a file; search_files lists what a folder holds");
    let size = metadata.len();

    if let Some(mime_type) = image_type(&path) {
        ensure!(
            size <= MAX_IMAGE_BYTES,
            "{path:?} has {size} bytes, and an image may have {MAX_IMAGE_BYTES}; scale it down"
        );
        return Ok(Image::new(mime_type, fs::read(&path).map_err(failed)?).into());
    }

    ensure!(offset <= size, "the offset is past the end of {path:?}, which has {size} bytes");
    let mut file = File::open(&path).map_err(failed)?;
    let (encoding, mark_length) = Encoding::for_bom(&read_at(&mut file, 0, 3).map_err(failed)?).unwrap_or((UTF_8, 0));
    let start = offset.max(mark_length as u64);
    let page = read_at(&mut file, start, PAGE_BYTES.min(size.saturating_sub(start))).map_err(failed)?;
    let is_last = start + PAGE_BYTES >= size;

    let Some(mut text) = decode(&page, encoding, is_last).filter(|text| !text.contains('\0')) else {
        let other_cause = if offset > 0 { ", or the offset is inside a character" } else { "" };
        bail!("{path:?} is binary or is not {} text{other_cause}; if it is text, save it as UTF-8", encoding.name());
    };
    if !is_last {
        let next = start + if encoding == UTF_8 { text.len() } else { text.encode_utf16().count() * 2 } as u64;
        text += &format!("\n\n[Cut at byte {next} of {size}. For the rest, call again with offset {next}.]");
    }
    Ok(text.into())
}

fn image_type(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "png" => Some("image/png"),
        "jpg" | "jpeg" => Some("image/jpeg"),
        "gif" => Some("image/gif"),
        "webp" => Some("image/webp"),
        _ => None,
    }
}

fn read_at(file: &mut File, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length as usize);
    file.seek(SeekFrom::Start(start))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A character that the page's end splits is left for the next page.
fn decode(page: &[u8], encoding: &'static Encoding, is_last: bool) -> Option<String> {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(page.len())?);
    let (result, _) = decoder.decode_to_string_without_replacement(page, &mut text, is_last);
    (result == DecoderResult::InputEmpty).then_some(text)
}
