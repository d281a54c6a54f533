//! Makes tiny components whose tool definitions and results a test chooses freely.

use super::*;

const ECHO_BLOCKS: u32 = 0;
const STRUCTURED_ECHO: u32 = 60;

/// A component with the tools of a JSON array, each written as MCP publishes it.
///
/// `description` and `inputSchema` may be left out. Other keys travel in `extra`, except `result`:
///
/// | `result` | A call returns |
/// |---|---|
/// | absent | three text blocks: the raw `args`, the raw `ctx` and the tool's name |
/// | `"structured"` | the arguments as `structuredContent` |
/// | an MCP result | that result; the `data` of an image or audio block is its bytes, not base64 |
///
/// To hand the host text that is not JSON, give a string as `inputSchema`, as `extra` or as a content block.
pub fn mirror(tools: Value) -> Vec<u8> {
    Mirror::new(tools).build()
}

/// A component with one tool that returns `text`.
pub fn says(tool: &str, text: &str) -> Vec<u8> {
    mirror(json!([{ "name": tool, "result": { "content": [{ "type": "text", "text": text }] } }]))
}

/// An endless loop. Its constants cost fuel but compile to nothing, so the default allowance is gone in moments.
pub fn burn_fuel() -> String {
    format!("(loop {} (br 0))", "(drop (i32.const 0))".repeat(2000))
}

/// A [`mirror`] that a test can add code to.
pub struct Mirror(String);

impl Mirror {
    pub fn new(tools: Value) -> Self {
        let mut memory = Memory(vec![0; STRUCTURED_ECHO as usize]);
        memory.words(&[0, 0, 0, 1, 0, 0]);
        memory.0.extend(br#"{"structuredContent":"#);
        let (mut definitions, mut routes) = (Vec::new(), Vec::new());
        let tools = tools.as_array().expect("an array of tools");
        for tool in tools {
            let name = memory.text(&tool["name"]);
            definitions.extend(name);
            definitions.extend(memory.text(tool.get("description").unwrap_or(&json!("A tool for tests."))));
            definitions.extend(memory.text(tool.get("inputSchema").unwrap_or(&json!({ "type": "object" }))));
            definitions.extend(memory.extra(tool, &["name", "description", "inputSchema", "result"]));
            routes.extend(name);
            routes.push(memory.result(&tool["result"]));
        }
        let (definitions, routes) = (memory.words(&definitions), memory.words(&routes));
        let definitions = memory.words(&[0, definitions, tools.len() as u32]);
        let heap = memory.0.len().next_multiple_of(8);
        Self(include_str!("../../guests/mirror.wat").to_owned())
            .insert("pages", &(heap / 65536 + 1).to_string())
            .insert("heap", &heap.to_string())
            .insert("definitions", &definitions.to_string())
            .insert("routes", &routes.to_string())
            .insert("data", &memory.escaped())
    }

    /// Puts WebAssembly text at a place that tests/guests/mirror.wat marks.
    pub fn insert(self, place: &str, code: &str) -> Self {
        let marker = format!("(;@{place};)");
        assert!(self.0.contains(&marker), "mirror.wat has no place `{place}`");
        Self(self.0.replace(&marker, code))
    }

    pub fn build(self) -> Vec<u8> {
        wat::parse_str(&self.0).unwrap_or_else(|error| panic!("{error}"))
    }
}

/// The guest's initial memory, in the layout of the canonical ABI.
struct Memory(Vec<u8>);

impl Memory {
    fn escaped(&self) -> String {
        let mut text = String::new();
        for &byte in &self.0 {
            if byte.is_ascii_alphanumeric() { text.push(byte.into()) } else { text += &format!("\\{byte:02x}") }
        }
        text
    }

    fn words(&mut self, words: &[u32]) -> u32 {
        let address = self.0.len().next_multiple_of(4);
        self.0.resize(address, 0);
        self.0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        address as u32
    }

    /// Stores a string as it is, and any other value as JSON. Gives the address and length.
    fn text(&mut self, value: &Value) -> [u32; 2] {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let address = self.0.len();
        self.0.extend(text.as_bytes());
        [address as u32, text.len() as u32]
    }

    fn extra(&mut self, object: &Value, typed_keys: &[&str]) -> [u32; 3] {
        let mut rest = object.as_object().expect("an object").clone();
        rest.retain(|key, _| !typed_keys.contains(&key.as_str()));
        if rest.is_empty() {
            return [0; 3];
        }
        let [address, length] = self.text(&rest.remove("extra").unwrap_or(rest.into()));
        [1, address, length]
    }

    fn result(&mut self, result: &Value) -> u32 {
        if result.is_null() {
            return self.words(&[ECHO_BLOCKS, 3, 0, 0, 0, 0]);
        }
        if result == "structured" {
            return STRUCTURED_ECHO;
        }
        let blocks = result["content"].as_array().map_or(&[][..], Vec::as_slice);
        let words: Vec<u32> = blocks.iter().flat_map(|block| self.block(block)).collect();
        let head = [self.words(&words), blocks.len() as u32, u32::from(result["isError"] == true)];
        let extra = self.extra(result, &["content", "isError"]);
        self.words(&[head, extra].concat())
    }

    fn block(&mut self, block: &Value) -> [u32; 5] {
        let (case, first, second) = match block["type"].as_str() {
            Some("text") => (0, self.text(&block["text"]), [0; 2]),
            Some("image") => (1, self.text(&block["mimeType"]), self.text(&block["data"])),
            Some("audio") => (2, self.text(&block["mimeType"]), self.text(&block["data"])),
            _ => (3, self.text(block), [0; 2]),
        };
        [case, first[0], first[1], second[0], second[1]]
    }
}
