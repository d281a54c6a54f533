//! Keeps only the `x-mcp-header` annotations that the specification allows: one bad one makes a client drop the tool.

use std::collections::HashSet;

use serde_json::Value;

use super::excerpt;
use super::finish::for_each_inner;
use super::keywords::Keywords;

const KEYWORD: &str = "x-mcp-header";

pub fn drop_invalid(root: &mut Keywords, warnings: &mut Vec<String>) {
    Audit { taken: HashSet::new(), warnings }.visit(root, true);
}

struct Audit<'w> {
    taken: HashSet<String>,
    warnings: &'w mut Vec<String>,
}

impl Audit<'_> {
    /// `is_reachable`: only `properties` lead here from the root.
    fn visit(&mut self, schema: &mut Keywords, is_reachable: bool) {
        if let Some(header) = schema.get(KEYWORD)
            && let Err(rule) = self.claim(header, schema, is_reachable)
        {
            self.warnings.push(format!("`{KEYWORD}` {} is left out: it must {rule}", excerpt(&header.to_string(), 60)));
            schema.shift_remove(KEYWORD);
        }
        for_each_inner(schema, |keyword, inner| self.visit(inner, is_reachable && keyword == "properties"));
    }

    fn claim(&mut self, header: &Value, schema: &Keywords, is_reachable: bool) -> Result<(), &'static str> {
        let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        let name = header.as_str().filter(|name| !name.is_empty() && name.bytes().all(is_token));
        let name = name.ok_or("be a valid HTTP header name")?;
        if !matches!(schema.get("type").and_then(Value::as_str), Some("string" | "integer" | "boolean")) {
            return Err("be on a string, integer or boolean property");
        }
        if !is_reachable {
            return Err("not be inside an array, a map or a union");
        }
        if self.taken.insert(name.to_ascii_lowercase()) { Ok(()) } else { Err("differ from the tool's other ones") }
    }
}
