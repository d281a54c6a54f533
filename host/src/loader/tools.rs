//! Checks the tools that a component declares, and prepares their definitions. A bad one is left out alone.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::schema::Schema;
use crate::tool::{DeclaredTool, Object, Revision, TaskSupport, hashed_name, legal_name};

const MAX_TOOLS: usize = 4096;

pub struct Tool {
    /// What the guest calls it.
    pub declared_name: String,
    /// Legal, and unique within the component.
    pub name: String,
    pub input: Schema,
    pub output: Option<Schema>,
    pub task_support: TaskSupport,
    pub warnings: Vec<String>,
    /// Each `x-mcp-header`, and the keys that lead to its argument.
    pub header_arguments: Vec<(String, Vec<String>)>,
    /// Every member of the published definition but `name`, which the catalog decides.
    pub definition: Object,
    /// `definition` as JSON text, and its hash.
    json: String,
    pub fingerprint: [u8; 32],
}

impl Tool {
    pub fn description(&self) -> &str {
        self.definition["description"].as_str().unwrap_or_default()
    }

    pub fn definition_bytes(&self) -> usize {
        self.json.len()
    }

    /// Appends the definition's JSON. A published name never needs escaping.
    pub fn write_definition(&self, published_name: &str, revision: Revision, out: &mut String) {
        out.extend([r#"{"name":""#, published_name, r#"","#]);
        if revision.has_structured_content() || self.output.is_none() {
            return out.push_str(&self.json[1..]);
        }
        let mut older = self.definition.clone();
        older.shift_remove("outputSchema");
        out.push_str(&Value::Object(older).to_string()[1..]);
    }
}

pub(super) fn check(declared: Vec<DeclaredTool>, raw_schemas: bool, warnings: &mut Vec<String>) -> Vec<Arc<Tool>> {
    if declared.len() > MAX_TOOLS {
        warnings.push(format!("only the first {MAX_TOOLS} of its {} tools are served", declared.len()));
    }
    let declared_names: HashSet<String> = declared.iter().map(|tool| tool.name.clone()).collect();
    let (mut seen, mut taken, mut tools) = (HashSet::new(), HashSet::new(), Vec::new());
    for tool in declared.into_iter().take(MAX_TOOLS) {
        let declared_name = tool.name.clone();
        let mut name = legal_name(&declared_name);
        if name != declared_name && (declared_names.contains(&name) || !taken.insert(name.clone())) {
            name = hashed_name(&declared_name, &declared_name);
        }
        let checked = match seen.insert(declared_name.clone()) {
            true => check_one(tool, name, raw_schemas),
            false => Err("an earlier tool has that name".into()),
        };
        match checked {
            Ok(tool) => tools.push(Arc::new(tool)),
            Err(reason) => warnings.push(format!("the tool `{declared_name}` is left out: {reason}")),
        }
    }
    tools
}

fn check_one(tool: DeclaredTool, name: String, raw_schemas: bool) -> Result<Tool, String> {
    let mut warnings = Vec::new();
    if name != tool.name {
        warnings
            .push(format!("`{}` is published as `{name}`: a name is 1 to 64 letters, digits, `_` or `-`", tool.name));
    }
    if tool.description.trim().is_empty() {
        warnings.push("it has no description, so a model cannot tell when to use it".into());
    }
    let input =
        serde_json::from_str(&tool.input_schema).map_err(|error| format!("its input schema is not JSON: {error}"))?;
    let input = Schema::compile(input).map_err(|error| format!("its input schema does not compile: {error}"))?;
    let mut extra: Object = serde_json::from_str(tool.extra.as_deref().unwrap_or("{}"))
        .map_err(|error| format!("its `extra` is not a JSON object: {error}"))?;
    extra.retain(|_, value| !value.is_null());
    let output = extra.shift_remove("outputSchema").map(Schema::compile).transpose();
    let output = output.map_err(|error| format!("its output schema does not compile: {error}"))?;

    let mut definition = Object::from_iter([("description".into(), tool.description.into())]);
    for (key, schema) in [("inputSchema", Some(&input)), ("outputSchema", output.as_ref())] {
        let published = match schema {
            None => continue,
            Some(schema) if raw_schemas => {
                definition.insert(key.into(), schema.declared().clone());
                continue;
            }
            Some(schema) if key == "inputSchema" => Some(schema.publish_input()),
            Some(schema) => schema.publish_output(),
        };
        match published {
            Some(published) => {
                warnings.extend(published.warnings);
                definition.insert(key.into(), published.schema);
            }
            None => warnings.push("its output schema is not published, since clients accept only an object's".into()),
        }
    }
    for (key, value) in extra {
        match is_well_formed(&key, &value) {
            Some(true) => _ = definition.insert(key, value),
            Some(false) => warnings.push(format!("its `{key}` is dropped, since it is not as MCP defines it")),
            None => {}
        }
    }
    // It stays out of the definition: to a 2025-11-25 client it would promise that revision's own tasks.
    let execution = definition.shift_remove("execution").and_then(|execution| Execution::deserialize(execution).ok());
    let json = serde_json::to_string(&definition).expect("JSON serializes");
    Ok(Tool {
        declared_name: tool.name,
        name,
        input,
        output,
        task_support: execution.map(|execution| execution.task_support).unwrap_or_default(),
        warnings,
        header_arguments: header_arguments(&definition["inputSchema"], &[]),
        definition,
        fingerprint: Sha256::digest(&json).into(),
        json,
    })
}

fn header_arguments(schema: &Value, path: &[String]) -> Vec<(String, Vec<String>)> {
    let own = schema["x-mcp-header"].as_str().map(|header| (header.to_lowercase(), path.to_vec()));
    let properties = schema["properties"].as_object().into_iter().flatten();
    let nested =
        properties.flat_map(|(key, property)| header_arguments(property, &[path, std::slice::from_ref(key)].concat()));
    own.into_iter().chain(nested).collect()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Execution {
    #[serde(default)]
    task_support: TaskSupport,
}

/// Nothing for a key that is not forwarded. One malformed value would make a client reject the whole list.
fn is_well_formed(key: &str, value: &Value) -> Option<bool> {
    let has_no_nulls = |object: &Value| object.as_object().is_some_and(|members| !members.values().any(Value::is_null));
    Some(match key {
        "title" => value.is_string(),
        "_meta" => value.is_object(),
        "annotations" => has_no_nulls(value) && rmcp::model::ToolAnnotations::deserialize(value).is_ok(),
        "icons" => {
            value.as_array()?.iter().all(|icon| has_no_nulls(icon) && rmcp::model::Icon::deserialize(icon).is_ok())
        }
        "execution" => Execution::deserialize(value).is_ok(),
        _ => return None,
    })
}
