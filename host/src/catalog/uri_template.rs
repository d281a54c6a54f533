//! Matches URIs against the RFC 6570 templates of resources.
//!
//! The RFC defines only expansion. A template becomes a linear-time regular expression for everything before its
//! query; query variables are optional and may come in any order.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::{Map, Value};

const MAX_TEMPLATE_BYTES: usize = 2_048;
const MAX_VARIABLES: usize = 32;
const MAX_URI_BYTES: usize = 65_536;

#[derive(Debug, thiserror::Error)]
pub enum TemplateError {
    #[error("the URI template has an unmatched brace; write a literal one as %7B or %7D")]
    UnmatchedBrace,
    #[error("{0:?} is not a variable; use letters, digits and `_`, as in {{name}}, {{+path}} or {{?a,b}}")]
    BadVariable(String),
    #[error("the URI template uses the variable `{0}` twice; rename one")]
    Repeated(String),
    #[error("only query or fragment variables may follow {{?…}} or {{&…}}; move the query to the end")]
    QueryNotLast,
    #[error("a URI template may have at most {MAX_TEMPLATE_BYTES} bytes and {MAX_VARIABLES} variables; shorten it")]
    TooLarge,
}

#[derive(Debug, Clone)]
pub struct UriTemplate {
    /// Has a group for each of `captured`, and one named `query` if `queried` is not empty.
    regex: Regex,
    captured: Vec<Variable>,
    queried: Vec<Variable>,
    literal_bytes: usize,
    /// How many variables may span segments.
    wide: usize,
}

#[derive(Debug, Clone)]
struct Variable {
    name: String,
    operator: Option<char>,
    /// Written `{name*}`.
    is_list: bool,
}

impl UriTemplate {
    pub fn parse(template: &str) -> Result<Self, TemplateError> {
        if template.len() > MAX_TEMPLATE_BYTES {
            return Err(TemplateError::TooLarge);
        }
        let (mut pattern, mut literal_bytes) = (String::from("(?s)^"), 0);
        let (mut captured, mut queried) = (Vec::new(), Vec::new());
        let mut rest = template;
        while !rest.is_empty() {
            let Some(inside) = rest.strip_prefix('{') else {
                let (literal, after) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
                if literal.contains('}') {
                    return Err(TemplateError::UnmatchedBrace);
                } else if !queried.is_empty() {
                    return Err(TemplateError::QueryNotLast);
                }
                pattern.extend(literal.chars().map(literal_pattern));
                (literal_bytes, rest) = (literal_bytes + literal.len(), after);
                continue;
            };
            let (expression, after) = inside.split_once('}').ok_or(TemplateError::UnmatchedBrace)?;
            rest = after;
            let operator = expression.chars().next().filter(|first| "+#./;?&".contains(*first));
            for (position, written) in expression[usize::from(operator.is_some())..].split(',').enumerate() {
                let variable = Variable::parse(written, operator)?;
                if matches!(operator, Some('?' | '&')) {
                    if queried.is_empty() {
                        pattern += "(?:[?&](?<query>[^#]*))?";
                    }
                    queried.push(variable);
                } else if queried.is_empty() || operator == Some('#') {
                    pattern += &variable.pattern(captured.len(), position, expression.contains(','));
                    captured.push(variable);
                } else {
                    return Err(TemplateError::QueryNotLast);
                }
            }
        }
        let mut names = HashSet::new();
        if let Some(repeated) = captured.iter().chain(&queried).find(|variable| !names.insert(&variable.name)) {
            return Err(TemplateError::Repeated(repeated.name.clone()));
        }
        let regex = Regex::new(&(pattern + "$")).ok().filter(|_| names.len() <= MAX_VARIABLES);
        let wide = captured.iter().filter(|variable| variable.is_list || variable.operator == Some('+')).count();
        Ok(Self { regex: regex.ok_or(TemplateError::TooLarge)?, captured, queried, literal_bytes, wide })
    }

    /// The decoded variables: strings, or lists of strings for `{name*}`. An absent optional one is left out.
    pub fn matches(&self, uri: &str) -> Option<Map<String, Value>> {
        let groups = (uri.len() <= MAX_URI_BYTES).then(|| self.regex.captures(uri))??;
        let mut values = Map::new();
        for (index, variable) in self.captured.iter().enumerate() {
            if let Some(text) = groups.name(&format!("v{index}")) {
                values.insert(variable.name.clone(), variable.value(text.as_str())?);
            }
        }
        let query = groups.name("query").map_or("", |query| query.as_str());
        for variable in &self.queried {
            let pairs = query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
            let mut given = pairs.filter(|(name, _)| *name == variable.name).map(|(_, text)| decode(text)).peekable();
            if given.peek().is_some() {
                let value = if variable.is_list { given.collect() } else { given.next()? };
                values.insert(variable.name.clone(), value?);
            }
        }
        Some(values)
    }

    /// Of two templates that match one URI, the one with the higher number says more about it.
    pub fn specificity(&self) -> usize {
        self.literal_bytes * (MAX_VARIABLES + 1) + (MAX_VARIABLES - self.wide)
    }

    /// Equal for templates that match the same URIs and differ only in the names of their variables.
    pub fn shape(&self) -> String {
        self.regex.as_str().to_owned()
    }
}

impl Variable {
    fn parse(written: &str, operator: Option<char>) -> Result<Self, TemplateError> {
        // A prefix length, as in {name:3}, only shortens what is expanded.
        let (name, is_list) = match written.split_once(':') {
            Some((name, length)) if length.parse::<u16>().is_ok() => (name, false),
            _ => written.strip_suffix('*').map_or((written, false), |name| (name, true)),
        };
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_.-%".contains(c)) {
            return Err(TemplateError::BadVariable(written.chars().take(60).collect()));
        }
        Ok(Self { name: name.to_owned(), operator, is_list })
    }

    /// `position` is its place within its braces, and `is_shared` whether others are there too.
    fn pattern(&self, index: usize, position: usize, is_shared: bool) -> String {
        let comma = if is_shared { "," } else { "" };
        let (before, text) = match self.operator {
            Some('/') => ("/", if self.is_list { "[^?#]*".to_owned() } else { "[^/?#]*".to_owned() }),
            Some('.') => (r"\.", if self.is_list { "[^/?#]+".to_owned() } else { "[^./?#]+".to_owned() }),
            Some(';') => {
                let name = regex::escape(&self.name);
                return format!("(?:;{name}=?(?<v{index}>[^;/?#]*))?");
            }
            Some('#') => (if position == 0 { "#" } else { "," }, format!("[^#{comma}]*")),
            // Lazy, so that it leaves a following query or fragment alone.
            Some('+') => (if position == 0 { "" } else { "," }, if is_shared { "[^,]+?" } else { ".+?" }.to_owned()),
            _ if self.is_list => (if position == 0 { "" } else { "," }, "[^?#]+".to_owned()),
            _ => (if position == 0 { "" } else { "," }, format!("[^/?#{comma}]+?")),
        };
        format!("(?:{before}(?<v{index}>{text})){}", if before.is_empty() { "" } else { "?" })
    }

    fn value(&self, text: &str) -> Option<Value> {
        match (self.is_list, self.operator) {
            (true, Some(separator @ ('/' | '.'))) => text.split(separator).map(decode).collect(),
            // FastMCP's `{path*}` is the rest of a path, not a list, and that is how servers use it.
            _ => decode(text),
        }
    }
}

/// Clients differ on whether they encode a space or a non-ASCII letter, so both ways match.
fn literal_pattern(character: char) -> String {
    let plain = regex::escape(character.encode_utf8(&mut [0; 4]));
    if character.is_ascii_graphic() {
        return plain;
    }
    let encoded: String = character.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect();
    format!("(?:{plain}|(?i:{encoded}))")
}

fn decode(text: &str) -> Option<Value> {
    percent_decode_str(text).decode_utf8().ok().map(Value::from)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn template(text: &str) -> UriTemplate {
        UriTemplate::parse(text).unwrap()
    }

    #[test]
    fn each_form_yields_its_decoded_variables() {
        for (text, uri, expected) in [
            ("note://{title}", "note://caf%C3%A9%2F1+1", json!({ "title": "café/1+1" })),
            ("note://{title}", "note://a/b", Value::Null),
            ("note://{title}", "note://", Value::Null),
            ("note://{title}", "note://%FF", Value::Null),
            ("note://{title}", "xnote://a", Value::Null),
            ("a.b://{x}", "aXb://1", Value::Null),
            ("db://{table}/{id}.json", "db://users/1.2.json", json!({ "table": "users", "id": "1.2" })),
            ("file:///{+path}", "file:///a/b%20c.txt", json!({ "path": "a/b c.txt" })),
            ("file:///{path*}", "file:///a/b", json!({ "path": "a/b" })),
            ("file:///{+path}{?rev}", "file:///a/b?rev=2", json!({ "path": "a/b", "rev": "2" })),
            ("tree:{/parts*}", "tree:/a/b%2Fc", json!({ "parts": ["a", "b/c"] })),
            ("tree:{/a,b}", "tree:/1", json!({ "a": "1" })),
            ("doc://{name}{.kind}", "doc://a.b.md", json!({ "name": "a.b", "kind": "md" })),
            ("map://{x,y}", "map://1,2", json!({ "x": "1", "y": "2" })),
            ("map://m{;x,y}", "map://m;x=1;y", json!({ "x": "1", "y": "" })),
            ("find://all{?q,n}", "find://all?n=2&z=1&q=a%26b", json!({ "q": "a&b", "n": "2" })),
            ("find://all{?q,n}", "find://all", json!({})),
            ("find://all?v=1{&tag*}", "find://all?v=1&tag=a&tag=b", json!({ "tag": ["a", "b"] })),
            ("page://{id}{?q}{#part}", "page://7?q=1#a/b", json!({ "id": "7", "part": "a/b", "q": "1" })),
            ("é://my notes/{id:3}", "%c3%a9://my%20notes/7", json!({ "id": "7" })),
        ] {
            assert_eq!(template(text).matches(uri).map_or(Value::Null, Value::Object), expected, "{text} on {uri}");
        }
    }

    #[test]
    fn a_malformed_template_is_refused_with_its_cause() {
        let many: String = (0..33).map(|n| format!("/{{v{n}}}")).collect();
        for (text, cause) in [
            ("a://{x", "unmatched brace"),
            ("a://x}", "unmatched brace"),
            ("a://{}", "not a variable"),
            ("a://{=x}", "not a variable"),
            ("a://{x}/{x}", "`x` twice"),
            ("a://{?q}/b", "move the query"),
            (&many, "at most"),
        ] {
            let error = UriTemplate::parse(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    #[test]
    fn shape_ignores_names_and_specificity_prefers_literals() {
        assert_eq!(template("a://{x}/b").shape(), template("a://{y}/b").shape());
        assert_ne!(template("a://{x}").shape(), template("a://{+x}").shape());
        assert!(template("a://{x}/b").specificity() > template("a://{x}/{y}").specificity());
        assert!(template("a://{x}").specificity() > template("a://{+x}").specificity());
    }
}
