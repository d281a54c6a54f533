//! Splits a stream into lines of bounded length.

use bytes::{Buf, BytesMut};
use tokio_util::codec::Decoder;

const READ_BYTES: usize = 64 << 10;
const MAX_ID_BYTES: usize = 1024;

#[derive(Debug, PartialEq, Eq)]
pub enum Frame {
    Line(BytesMut),
    /// A line that was dropped as it came, and the JSON text of its `id` if it had one.
    TooLong(Option<Vec<u8>>),
}

pub struct Lines {
    limit: usize,
    /// How much of the buffer is known to hold no newline.
    searched: usize,
    skipping: Option<Outline>,
}

impl Lines {
    pub fn new(limit: usize) -> Self {
        Self { limit, searched: 0, skipping: None }
    }

    fn end_line(&mut self, line: BytesMut) -> Frame {
        self.searched = 0;
        let mut outline = match self.skipping.take() {
            None if line.strip_suffix(b"\r").unwrap_or(&line).len() <= self.limit => return Frame::Line(line),
            skipping => skipping.unwrap_or_default(),
        };
        outline.scan(&line);
        Frame::TooLong(outline.id)
    }
}

impl Decoder for Lines {
    type Item = Frame;
    type Error = std::io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> std::io::Result<Option<Frame>> {
        if let Some(offset) = memchr::memchr(b'\n', &buffer[self.searched..]) {
            let line = buffer.split_to(self.searched + offset);
            buffer.advance(1);
            return Ok(Some(self.end_line(line)));
        }
        // One byte more, for the CR of a line that ends in CRLF.
        if self.skipping.is_some() || buffer.len() > self.limit.saturating_add(1) {
            self.skipping.get_or_insert_default().scan(buffer);
            buffer.clear();
        }
        self.searched = buffer.len();
        buffer.reserve(READ_BYTES);
        Ok(None)
    }

    /// A last line needs no newline.
    fn decode_eof(&mut self, buffer: &mut BytesMut) -> std::io::Result<Option<Frame>> {
        Ok(self
            .decode(buffer)?
            .or_else(|| (!buffer.is_empty() || self.skipping.is_some()).then(|| self.end_line(buffer.split()))))
    }
}

/// What can be learnt of JSON text in one pass and constant memory. Some clients put the `id` last.
#[derive(Debug, Default)]
pub struct Outline {
    pub id: Option<Vec<u8>>,
    pub deepest: usize,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// The start of the top-level member that is being read, without the spaces between its tokens.
    member: Vec<u8>,
}

impl Outline {
    pub fn scan(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' if self.is_in_string => self.is_escaped = true,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => {}
                b' ' | b'\t' | b'\r' | b'\n' => continue,
                b'{' | b'[' => {
                    self.depth += 1;
                    self.deepest = self.deepest.max(self.depth);
                    continue;
                }
                b',' | b'}' | b']' => {
                    if self.depth == 1 {
                        self.end_member();
                    }
                    self.depth = self.depth.saturating_sub(usize::from(byte != b','));
                    continue;
                }
                _ => {}
            }
            if self.depth == 1 && self.member.len() <= MAX_ID_BYTES {
                self.member.push(byte);
            }
        }
    }

    fn end_member(&mut self) {
        if let Some(id) = self.member.strip_prefix(br#""id":"#).filter(|_| self.member.len() <= MAX_ID_BYTES) {
            self.id = Some(id.to_vec());
        }
        self.member.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_do_not_depend_on_how_the_bytes_arrive() {
        let long = br#"{"params":{"id":1,"t":"\",\"id\":2, ]}"}, "id" : "a b"}"#;
        let stream = [b"short\r\n", &long[..], b"\nlast"].concat();
        for chunk_size in 1..stream.len() {
            let (mut lines, mut buffer, mut frames) = (Lines::new(8), BytesMut::new(), Vec::new());
            for chunk in stream.chunks(chunk_size) {
                buffer.extend_from_slice(chunk);
                frames.extend(std::iter::from_fn(|| lines.decode(&mut buffer).unwrap()));
                assert!(buffer.len() <= 9);
            }
            frames.extend(std::iter::from_fn(|| lines.decode_eof(&mut buffer).unwrap()));
            let too_long = Frame::TooLong(Some(br#""a b""#.into()));
            assert_eq!(frames, [Frame::Line("short\r".into()), too_long, Frame::Line("last".into())]);
        }
    }
}
