//! The floor: a loop that reads a line and writes a canned reply.

use std::io::{BufRead, BufReader, BufWriter, Write};

pub const ARGUMENT: &str = "--bare-loop";

pub fn serve() {
    let (mut input, mut output) = (BufReader::new(std::io::stdin()), BufWriter::new(std::io::stdout()));
    let mut line = String::new();
    while input.read_line(&mut line).unwrap() > 0 {
        let after = |key| line.split_once(key).map(|(_, rest)| rest.split([',', '"']).next().unwrap());
        if let Some(id) = after(r#""id":"#) {
            let text = after(r#""text":""#).unwrap_or_default();
            writeln!(
                output,
                r#"{{"jsonrpc":"2.0","id":{id},"result":{{"content":[{{"type":"text","text":"{text}"}}]}}}}"#
            )
            .unwrap();
        }
        if input.buffer().is_empty() {
            output.flush().unwrap();
        }
        line.clear();
    }
}
