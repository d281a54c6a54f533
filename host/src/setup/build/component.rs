//! Makes a component of a core module and a WIT world, for languages whose compilers stop at the module.

use std::path::Path;

use toml::Table;
use wasi_preview1_component_adapter_provider as adapter;
use wit_component::{ComponentEncoder, StringEncoding};
use wit_parser::{Function, Resolve, WorldId, WorldItem};

use super::{BuildError, Project};
use crate::setup::embedded;
use crate::setup::files::replace_file;

pub struct World {
    resolve: Resolve,
    id: WorldId,
}

impl World {
    /// The world `tool` of the host's own contract.
    pub fn contract() -> Result<Self, BuildError> {
        let scratch = tempfile::tempdir()?;
        embedded::unpack(&["wit/"], scratch.path())?;
        Self::parse(&scratch.path().join("wit"), Some("tool"))
    }

    /// The world in a project's .wit files, at its top or in `wit/`.
    pub fn of(project: &Project) -> Result<Option<Self>, BuildError> {
        let has_wit = |folder: &&Path| {
            let mut files = std::fs::read_dir(folder).into_iter().flatten().flatten();
            files.any(|file| file.path().extension() == Some("wit".as_ref()))
        };
        let folders = [&*project.path, &project.path.join("wit")];
        folders.into_iter().find(has_wit).map(|folder| Self::parse(folder, None)).transpose()
    }

    fn parse(folder: &Path, name: Option<&str>) -> Result<Self, BuildError> {
        let mut resolve = Resolve::default();
        match resolve.push_dir(folder).and_then(|(package, _)| resolve.select_world(&[package], name)) {
            Ok(id) => Ok(Self { resolve, id }),
            Err(error) => Err(BuildError::Wit(resolve.render_error(&error))),
        }
    }

    /// Writes `tool.h` and `tool.c`, whatever the world is called.
    pub fn write_c_bindings(mut self, folder: &Path) -> Result<(), BuildError> {
        let options =
            wit_bindgen_c::Opts { rename_world: Some("tool".into()), no_object_file: true, ..Default::default() };
        let mut files = wit_bindgen_core::Files::default();
        options
            .build()
            .generate(&mut self.resolve, self.id, &mut files)
            .map_err(|error| BuildError::Wit(error.to_string()))?;
        // The bindings insist on an object file that holds the world, but `wrap` adds that.
        files.push("tool.c", b"void __component_type_object_force_link_tool(void) {}\n");
        Ok(files.iter().try_for_each(|(name, contents)| replace_file(&folder.join(name), contents))?)
    }

    pub fn wrap(&self, mut module: Vec<u8>) -> Result<Vec<u8>, BuildError> {
        wit_component::embed_component_metadata(&mut module, &self.resolve, self.id, StringEncoding::UTF8)
            .and_then(|()| {
                ComponentEncoder::default()
                    .validate(true)
                    .module(&module)?
                    .adapter(
                        adapter::WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME,
                        adapter::WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
                    )?
                    .encode()
            })
            .map_err(|error| BuildError::Component(format!("{error:#}")))
    }

    /// The doc comments of the exported functions, in the form of `NAME.toml`.
    pub fn descriptions(&self) -> Table {
        let functions = self.resolve.worlds[self.id].exports.values().flat_map(|item| match item {
            WorldItem::Function(function) => vec![function],
            WorldItem::Interface { id, .. } => self.resolve.interfaces[*id].functions.values().collect(),
            WorldItem::Type { .. } => Vec::new(),
        });
        let tools: Table =
            functions.filter_map(|function| Some((function.name.clone(), describe(function)?.into()))).collect();
        Table::from_iter([("tools".to_owned(), tools.into())])
    }
}

/// WIT has no comments on parameters, so a line that starts with "`name`:" stands for one.
fn describe(function: &Function) -> Option<Table> {
    let (mut prose, mut parameters) = (Vec::new(), Table::new());
    for line in function.docs.contents.as_ref()?.lines().map(str::trim) {
        match line.strip_prefix('`').and_then(|rest| rest.split_once("`:")) {
            Some((name, text)) if function.params.iter().any(|parameter| parameter.name == name) => {
                parameters.insert(name.into(), text.trim().into());
            }
            _ => prose.push(line),
        }
    }
    let description = prose.join("\n").trim().into();
    Some(Table::from_iter([("description".to_owned(), description), ("parameters".to_owned(), parameters.into())]))
}
