//! What a component says about itself, before the host has checked it.

use serde::{Deserialize, Serialize};

/// A tool as its component declared it. The last two fields are JSON text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DeclaredTool {
    pub name: String,
    pub description: String,
    pub input_schema: String,
    pub extra: Option<String>,
}

/// The answers of every `describe` export. All but the tools are JSON text.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Description {
    pub tools: Vec<DeclaredTool>,
    pub manifest: Option<String>,
    pub resources: Option<String>,
    pub prompts: Option<String>,
    /// The guest looked at nothing that may change, so it would say the same again.
    pub is_repeatable: bool,
}

impl Description {
    pub fn bytes(&self) -> usize {
        let length = |json: &Option<String>| json.as_ref().map_or(0, String::len);
        let tool = |tool: &DeclaredTool| {
            tool.name.len() + tool.description.len() + tool.input_schema.len() + length(&tool.extra)
        };
        self.tools.iter().map(tool).sum::<usize>()
            + length(&self.manifest)
            + length(&self.resources)
            + length(&self.prompts)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub instance: Option<InstanceKind>,
    pub needs: Vec<Need>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InstanceKind {
    Fresh,
    Kept,
}

/// Something that a component asks a person to grant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Need {
    pub kind: NeedKind,
    /// The folder, host or variable. Without one, the person chooses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(default)]
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NeedKind {
    Read,
    Write,
    Net,
    Env,
    Secret,
    /// A kind from a later version of the contract.
    #[serde(other)]
    Unknown,
}

impl NeedKind {
    /// Also the key in the configuration and the flag of `grant`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Net => "net",
            Self::Env => "env",
            Self::Secret => "secret",
            Self::Unknown => "unknown",
        }
    }
}

/// Whether a tool may, or must, run as a task.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskSupport {
    #[default]
    Forbidden,
    Optional,
    Required,
}
