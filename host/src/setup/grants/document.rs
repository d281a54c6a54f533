//! Edits the grants in a configuration file's text, keeping its comments and layout.

use toml_edit::{Array, Decor, DocumentMut, Item, RawString, Table, TableLike, Value};

use super::Grant;

const VALID: &str = "the text was accepted as a configuration";

/// The text must be a valid configuration.
pub struct Document {
    toml: DocumentMut,
    /// toml_edit writes every line ending as LF.
    uses_crlf: bool,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, String> {
        let toml = text.parse().map_err(|error: toml_edit::TomlError| error.message().to_owned())?;
        Ok(Self { toml, uses_crlf: text.contains("\r\n") })
    }

    pub fn text(&self) -> String {
        let text = self.toml.to_string();
        if self.uses_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }

    pub fn add(&mut self, component: &str, grant: &Grant) {
        let key = self.key_of(component).unwrap_or_else(|| self.add_component(component));
        let entry = self.components().get_mut(&key).and_then(Item::as_table_like_mut).expect(VALID);
        let values = entry.entry(grant.key()).or_insert(toml_edit::value(Array::new())).as_array_mut().expect(VALID);
        if position(values, grant).is_none() {
            append(values, &grant.value());
        }
    }

    /// What becomes empty goes too, unless a comment would go with it.
    pub fn remove(&mut self, component: &str, grant: &Grant) {
        let Some(key) = self.key_of(component) else { return };
        let item = self.components().get_mut(&key).expect(VALID);
        let entry = item.as_table_like_mut().expect(VALID);
        let Some((name, values)) = entry.get_key_value_mut(grant.key()) else { return };
        let values = values.as_array_mut().expect(VALID);
        while let Some(index) = position(values, grant) {
            remove(values, index);
        }
        if values.is_empty() && !values.to_string().contains('#') && !has_comment(name.leaf_decor()) {
            entry.remove(grant.key());
        }
        if item.as_table().is_some_and(|table| table.is_empty() && !has_comment(table.decor())) {
            self.components().remove(&key);
        }
    }

    /// The component's name as the file spells it.
    fn key_of(&self, component: &str) -> Option<String> {
        let mut keys = self.toml.get("components")?.as_table_like()?.iter().map(|(key, _)| key);
        keys.find(|key| key.to_lowercase() == component.to_lowercase()).map(str::to_owned)
    }

    fn components(&mut self) -> &mut dyn TableLike {
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        self.toml.entry("components").or_insert(implicit.into()).as_table_like_mut().expect(VALID)
    }

    fn add_component(&mut self, component: &str) -> String {
        let mut table = Table::new();
        if !self.toml.get("components").is_some_and(Item::is_inline_table) {
            // It goes last, below the comments that end the file.
            let closing = raw(Some(self.toml.trailing())).trim_end().to_owned();
            table.decor_mut().set_prefix(if closing.is_empty() { "\n".to_owned() } else { closing + "\n\n" });
            table.set_position(Some(isize::MAX));
            self.toml.set_trailing("");
        }
        self.components().insert(component, table.into());
        component.to_owned()
    }
}

fn position(values: &Array, grant: &Grant) -> Option<usize> {
    values.iter().position(|value| value.as_str().is_some_and(|written| grant.is_written_as(written)))
}

/// In a list with a value on each line, the new one gets a line too, and the last comment stays on its own.
fn append(values: &mut Array, text: &str) {
    let (mut indent, mut closing) = ("    ".to_owned(), raw(Some(values.trailing())).to_owned());
    if let Some(last) = values.iter_mut().last() {
        closing.insert_str(0, raw(last.decor().suffix()));
        last.decor_mut().set_suffix("");
        if let Some((_, own)) = raw(last.decor().prefix()).rsplit_once('\n') {
            indent = own.to_owned();
        }
    }
    let (prefix, closing) = match closing.rsplit_once('\n') {
        Some((comments, before_bracket)) => (format!("{comments}\n{indent}"), format!("\n{before_bracket}")),
        None => (if values.is_empty() { "" } else { " " }.to_owned(), closing),
    };
    values.push_formatted(Value::from(text).decorated(prefix, ""));
    values.set_trailing(closing);
}

/// The comments around the value pass to what follows it.
fn remove(values: &mut Array, index: usize) {
    let removed = values.remove(index);
    let (before, after) = (raw(removed.decor().prefix()), raw(removed.decor().suffix()));
    let following = values.get(index).map_or(Some(values.trailing()), |next| next.decor().prefix());
    let following = format!("{after}{}", raw(following));
    let joined = match (before.contains('#'), following.trim_start_matches([' ', '\t'])) {
        (true, rest) if rest.starts_with(['\r', '\n']) => format!("{}{rest}", before.trim_end()),
        (true, rest) => format!("{before}{rest}"),
        (false, rest) if rest.starts_with('#') || (index == 0 && !following.contains('\n')) => {
            format!("{before}{rest}")
        }
        (false, _) => following,
    };
    match values.get_mut(index) {
        Some(next) => next.decor_mut().set_prefix(joined),
        None => values.set_trailing(joined),
    }
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

fn has_comment(decor: &Decor) -> bool {
    [decor.prefix(), decor.suffix()].into_iter().any(|text| raw(text).contains('#'))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::config::Config;

    /// Ways to write `a` with the variables X and Y.
    const LAYOUTS: [&str; 8] = [
        "[components.a]\nenv = [\"X\", \"Y\"]\n",
        "# one\n[components.A] # two\n# three\nenv = ['X', 'Y'] # four\n# five\n",
        "[components.a]\nenv = [ # one\n  # two\n  \"X\", # three\n  \"Y\", # four\n  # five\n]\n[limits]\n# six",
        "[components.a]\r\nenv = [\r\n\t\"X\" # one\r\n\t, \"Y\" # two\r\n]\r\n",
        "# one\ncomponents.a.env = [\"X\", \"Y\"] # two\n",
        "[components]\n# one\na.env = [\"X\", \"Y\"]\n",
        "[components]\n# one\na = { env = [\"X\", \"Y\"] } # two\n",
        "# one\ncomponents = { a = { env = [\"X\", \"Y\"] } }\n# two\n",
    ];

    fn env(name: &str) -> Grant {
        Grant::Env(name.into())
    }

    fn comments(text: &str) -> Vec<&str> {
        text.lines().filter_map(|line| line.split_once('#')).map(|(_, comment)| comment.trim()).collect()
    }

    #[test]
    fn any_edits_of_any_layout_keep_the_comments_and_mean_what_was_asked() {
        let mut random = fastrand::Rng::with_seed(4);
        for layout in LAYOUTS.iter().cycle().take(400) {
            let mut text = (*layout).to_owned();
            let mut expected = [("a", vec!["X", "Y"]), ("b.c", vec![])];
            for _ in 0..8 {
                let (component, names) = &mut expected[random.usize(..2)];
                let name = ["X", "Y", "Z"][random.usize(..3)];
                let mut document = Document::parse(&text).unwrap();
                if random.bool() {
                    document.remove(component, &env(name));
                    names.retain(|other| *other != name);
                } else {
                    document.add(component, &env(name));
                    names.extend(Some(name).filter(|name| !names.contains(name)));
                }
                text = document.text();
                let config = Config::parse(&text, Path::new("")).unwrap_or_else(|error| panic!("{error}\n{text}"));
                assert_eq!(config.components.get(*component).cloned().unwrap_or_default().env, *names, "{text}");
                assert_eq!(comments(&text), comments(layout), "{text}");
            }
        }
    }

    #[test]
    fn a_list_keeps_its_shape() {
        for (before, after) in [
            ("[\"X\", \"Y\"]", "[\"Y\", \"Z\"]"),
            ("[\n  \"X\",\n  \"Y\", # why\n]", "[\n  \"Y\", # why\n  \"Z\",\n]"),
            ("[\n  \"Y\", # why\n  \"X\"\n]", "[\n  \"Y\", # why\n  \"Z\"\n]"),
        ] {
            let mut document = Document::parse(&format!("[components.a]\nenv = {before}\n")).unwrap();
            document.add("a", &env("Z"));
            document.remove("a", &env("X"));
            assert_eq!(document.text(), format!("[components.a]\nenv = {after}\n"));
        }
    }
}
