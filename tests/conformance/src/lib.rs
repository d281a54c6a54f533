//! The fixtures that MCP's conformance suite expects of a server, as an ordinary component.
//!
//! The suite fixes their names, and some of their texts and keys.

mod content;
mod input;
mod prompts;
mod protocol;
mod resources;
mod tasks;

/// One red pixel.
const PNG: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90wS\xde\
    \0\0\0\x0cIDATx\x9cc\xf8\xcf\xc0\0\0\x03\x01\x01\0\xc9\xfe\x92\xef\0\0\0\0IEND\xaeB\x60\x82";

/// Two samples of silence.
const WAV: &[u8] = b"RIFF\x26\0\0\0WAVEfmt\x20\x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\
    \0\x08\0data\x02\0\0\0\x80\x80";
