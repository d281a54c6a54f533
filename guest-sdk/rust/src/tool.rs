//! The record that `#[tool]` registers.

use crate::json::Object;
use crate::output::Output;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// Further keys of the definition, as JSON text.
    pub extra: &'static [(&'static str, &'static str)],
    pub input_schema: fn() -> Result<String, String>,
    pub output_schema: fn() -> Option<String>,
    pub call: fn(&str) -> Result<Output, String>,
}

inventory::collect!(Tool);

impl Tool {
    /// A hand-written output schema replaces the derived one.
    pub(crate) fn extra(&self) -> Object {
        let mut extra = Object::default();
        if let Some(schema) = (self.output_schema)() {
            extra.set("outputSchema", schema);
        }
        extra.merge(Object::of(self.extra));
        extra
    }
}
