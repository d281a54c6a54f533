//! Fetches a web page from a granted host, in a form that a model can read.

use encoding_rs::{Encoding, UTF_8};
use mcp_wasm_sdk::prelude::*;

needs!(net, reason = "The site to fetch pages from");

const MAX_DOWNLOAD_BYTES: usize = 5_000_000;
/// With base64's extra third, this fits the host's default output limit of 1 MB.
const MAX_IMAGE_BYTES: usize = 700_000;
const PAGE_CHARACTERS: usize = 50_000;
/// How far HTML lets a page put off naming its encoding.
const SNIFFED_BYTES: usize = 1024;

/// Fetch a URL. HTML comes back as Markdown, other text as it is, and an image as an image.
#[tool(read_only, open_world)]
fn fetch(
    /// An http:// or https:// URL.
    url: &str,
    /// The character to start at, to go on after a result that was cut.
    #[arg(default = 0)]
    offset: usize,
    /// Return HTML as it is.
    #[arg(default = false)]
    raw: bool,
) -> Result<Content> {
    let response = http::get(url).limit(MAX_DOWNLOAD_BYTES).send()?.successful()?;
    let content_type = response.header("content-type").unwrap_or_default().to_ascii_lowercase();
    let mime_type = content_type.split(';').next().unwrap_or_default().trim();
    if ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&mime_type) {
        ensure!(
            response.body.len() <= MAX_IMAGE_BYTES,
            "the image is over {MAX_IMAGE_BYTES} bytes; fetch a smaller one"
        );
        return Ok(Image::new(mime_type, response.body).into());
    }

    let is_html = ["text/html", "application/xhtml+xml"].contains(&mime_type);
    let start = String::from_utf8_lossy(&response.body[..response.body.len().min(SNIFFED_BYTES)]).to_ascii_lowercase();
    let encoding = charset(&content_type).or(charset(&start).filter(|_| is_html)).unwrap_or(UTF_8);
    let (text, _, had_errors) = encoding.decode(&response.body);
    let is_binary =
        text.contains('\0') || (had_errors && !is_html && !mime_type.starts_with("text/") && !response.is_cut);
    ensure!(!is_binary, "the response is binary ({mime_type:?}); only text and images can be returned");

    let mut page = if is_html && !raw { page(&markdown(&text)?, offset)? } else { page(&text, offset)? };
    if response.is_cut {
        page += &format!("\n\n[Only the first {MAX_DOWNLOAD_BYTES} bytes were downloaded.]");
    }
    Ok(page.into())
}

/// The encoding that a header or a `<meta>` tag names.
fn charset(text: &str) -> Option<&'static Encoding> {
    let value = text.split_once("charset=")?.1.trim_start_matches(['"', '\'']);
    Encoding::for_label(value.split(['"', '\'', ';', ' ', '/', '>']).next()?.as_bytes())
}

fn markdown(html: &str) -> Result<String> {
    let unseen = vec!["script", "style", "noscript", "template", "svg"];
    Ok(htmd::HtmlToMarkdown::builder().skip_tags(unseen).build().convert(html)?)
}

fn page(text: &str, offset: usize) -> Result<String> {
    let total = text.chars().count();
    ensure!(offset <= total, "the offset is past the end of the text, which has {total} characters");
    let mut page: String = text.chars().skip(offset).take(PAGE_CHARACTERS).collect();
    let next = offset + PAGE_CHARACTERS;
    if next < total {
        page += &format!("\n\n[Cut at character {next} of {total}. For the rest, call again with offset {next}.]");
    }
    Ok(page)
}
