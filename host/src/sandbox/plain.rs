//! Tools from WebAssembly that never heard of this host: exported functions, and WASI commands.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::json;
use wasmtime::component::types::{ComponentFunc, ComponentItem};
use wasmtime::component::{Component, ComponentExportIndex, Instance, Val};
use wasmtime::{Engine, Store};

use super::CompileError;
use super::instance::State;
use super::wit_json::{self, Signature};
use crate::tool::{DeclaredTool, Output, Returned};

/// The optional `NAME.toml` beside such a file.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Descriptions {
    description: String,
    tools: BTreeMap<String, FunctionDescription>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct FunctionDescription {
    description: String,
    parameters: BTreeMap<String, String>,
}

pub struct Functions {
    by_tool: IndexMap<String, (ComponentExportIndex, Signature)>,
    left_out: Vec<String>,
}

/// An exported function, with the short name of its interface if it is in one.
type Export = (Option<String>, String, ComponentExportIndex, ComponentFunc);

impl Functions {
    pub fn find(engine: &Engine, component: &Component) -> Result<Self, CompileError> {
        let exports = exported_functions(engine, component);
        let mut uses = BTreeMap::<&str, usize>::new();
        for (_, name, ..) in &exports {
            *uses.entry(name).or_default() += 1;
        }
        let mut functions = Self { by_tool: IndexMap::new(), left_out: Vec::new() };
        for (interface, name, index, function) in &exports {
            let tool = match interface {
                Some(interface) if uses[name.as_str()] > 1 => format!("{interface}_{name}"),
                _ => name.clone(),
            };
            match Signature::new(function) {
                Ok(_) if functions.by_tool.contains_key(&tool) => {
                    functions.left_out.push(format!("a second `{tool}` is left out: two interfaces share that name"));
                }
                Ok(signature) => _ = functions.by_tool.insert(tool, (*index, signature)),
                Err(reason) => functions.left_out.push(format!("`{tool}` is left out: {reason}")),
            }
        }
        if functions.by_tool.is_empty() {
            let fix = "export a function, `wasi:cli/run` or `mcp-wasm:tool/tools`".to_owned();
            return Err(CompileError::NoTools(functions.left_out.into_iter().next().unwrap_or(fix)));
        }
        Ok(functions)
    }

    pub fn tools(&self, descriptions: &Descriptions) -> (Vec<DeclaredTool>, Vec<String>) {
        let mut warnings = self.left_out.clone();
        let unknown = descriptions.tools.keys().filter(|name| !self.by_tool.contains_key(*name));
        warnings.extend(unknown.map(|name| format!("[tools.{name}] describes a function that is not exported")));
        let mut tools = Vec::new();
        for (name, (_, signature)) in &self.by_tool {
            let described = descriptions.tools.get(name);
            let mut input = signature.input_schema();
            for (parameter, text) in described.iter().flat_map(|described| &described.parameters) {
                match input["properties"].get_mut(parameter) {
                    Some(schema) => schema["description"] = text.as_str().into(),
                    None => warnings.push(format!("`{name}` has no parameter `{parameter}` to describe")),
                }
            }
            tools.push(DeclaredTool {
                name: name.clone(),
                description: described.map_or(&descriptions.description, |described| &described.description).clone(),
                input_schema: input.to_string(),
                extra: signature.output_schema().map(|schema| json!({ "outputSchema": schema }).to_string()),
            });
        }
        (tools, warnings)
    }

    pub async fn call(
        &self,
        store: &mut Store<State>,
        instance: &Instance,
        tool: &str,
        arguments: &str,
    ) -> wasmtime::Result<Returned> {
        let (index, signature) = &self.by_tool[tool];
        let function = instance.get_func(&mut *store, index).expect("the index is this component's");
        let arguments = match signature.arguments(arguments) {
            Ok(arguments) => arguments,
            Err(reason) => return Ok(Returned::text(format!("Invalid arguments for `{tool}`: {reason}"), true)),
        };
        let mut results = vec![Val::Bool(false); signature.result_count()];
        function.call_async(store, &arguments, &mut results).await?;
        Ok(match signature.returned(results) {
            wit_json::Returned::Nothing => Returned::text("Done.".into(), false),
            wit_json::Returned::Text(text) => Returned::text(text, false),
            wit_json::Returned::Error(text) => Returned::text(text, true),
            wit_json::Returned::Structured(value) => Returned {
                output: Output::Tool { content: Vec::new(), is_error: false },
                extra: Some(format!(r#"{{"structuredContent":{value}}}"#)),
            },
        })
    }
}

fn exported_functions(engine: &Engine, component: &Component) -> Vec<Export> {
    let mut found = Vec::new();
    for (name, export) in component.component_type().exports(engine) {
        let Some(index) = component.get_export_index(None, name) else { continue };
        match export.ty {
            ComponentItem::ComponentFunc(function) => found.push((None, name.to_owned(), index, function)),
            // componentize-py exports its own internals as `exports`, and WASI's interfaces are no tools.
            ComponentItem::ComponentInstance(interface) if name != "exports" && !name.starts_with("wasi:") => {
                let short_name = name.split('@').next().and_then(|name| name.rsplit('/').next()).map(str::to_owned);
                for (name, export) in interface.exports(engine) {
                    if let (ComponentItem::ComponentFunc(function), Some(index)) =
                        (export.ty, component.get_export_index(Some(&index), name))
                    {
                        found.push((short_name.clone(), name.to_owned(), index, function));
                    }
                }
            }
            _ => {}
        }
    }
    found
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CommandLine {
    pub args: Vec<String>,
    pub stdin: String,
}

pub fn command_tool(name: &str, descriptions: &Descriptions) -> DeclaredTool {
    let input = json!({
        "type": "object",
        "properties": {
            "args": { "type": "array", "items": { "type": "string" }, "description": "Command-line arguments." },
            "stdin": { "type": "string", "description": "Standard input." },
        },
        "additionalProperties": false,
    });
    let description = descriptions.description.clone();
    DeclaredTool { name: name.to_owned(), description, input_schema: input.to_string(), extra: None }
}
