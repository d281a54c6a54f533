//! Linked code, and which of the four kinds of guest it is.

use wasmtime::component::InstancePre;
use wasmtime_wasi::p2::bindings::CommandPre;

use super::bindings::Exports;
use super::compiler::{Artifact, CompileError};
use super::imports;
use super::instance::State;
use super::machine::Machine;
use super::plain::{self, Descriptions, Functions};
use crate::tool::DeclaredTool;

pub struct Program(pub(super) Kind);

pub(super) enum Kind {
    /// Exports our `tools` interface.
    Tools(InstancePre<State>, Box<Exports>),
    /// Any other component, with a tool for each function.
    Plain(InstancePre<State>, Functions),
    Command(CommandPre<State>),
    /// A WASI preview 1 command. It runs as it is, since Go's do not survive the adapter.
    Module(wasmtime::InstancePre<State>),
}

impl Program {
    pub(super) fn link(machine: &Machine, artifact: Artifact) -> Result<Self, CompileError> {
        let import = |error: wasmtime::Error| CompileError::Import(format!("{error:#}"));
        let mismatch = |error: wasmtime::Error| CompileError::NoTools(format!("{error:#}"));
        let component = match artifact {
            Artifact::Component(component) => component,
            Artifact::Module(module) if module.get_export("_start").is_some() => {
                let pre = imports::for_modules(&machine.engine).and_then(|linker| linker.instantiate_pre(&module));
                return Ok(Self(Kind::Module(pre.map_err(import)?)));
            }
            Artifact::Module(_) => {
                let fix = "it is a core module with no `_start`; build it for wasm32-wasip2, or as a WASI command";
                return Err(CompileError::NoTools(fix.into()));
            }
        };
        let pre = machine.linker().instantiate_pre(&component).map_err(import)?;
        let component_type = component.component_type();
        let exports = |prefix| component_type.exports(&machine.engine).any(|(name, _)| name.starts_with(prefix));
        Ok(Self(if exports("mcp-wasm:tool/tools") {
            let exports = Exports::find(&pre).map_err(mismatch)?;
            Kind::Tools(pre, Box::new(exports))
        } else if exports("wasi:cli/run") {
            Kind::Command(CommandPre::new(pre).map_err(mismatch)?)
        } else {
            Kind::Plain(pre, Functions::find(&machine.engine, &component)?)
        }))
    }

    /// The tools of a program that cannot describe itself, and warnings for its author.
    pub fn derived_tools(&self, name: &str, descriptions: &Descriptions) -> Option<(Vec<DeclaredTool>, Vec<String>)> {
        match &self.0 {
            Kind::Tools(..) => None,
            Kind::Plain(_, functions) => Some(functions.tools(descriptions)),
            Kind::Command(_) | Kind::Module(_) => Some((vec![plain::command_tool(name, descriptions)], Vec::new())),
        }
    }

    pub fn describes_itself(&self) -> bool {
        matches!(self.0, Kind::Tools(..))
    }

    /// A command runs once for each instance, with its arguments fixed beforehand.
    pub fn is_command(&self) -> bool {
        matches!(self.0, Kind::Command(_) | Kind::Module(_))
    }
}
