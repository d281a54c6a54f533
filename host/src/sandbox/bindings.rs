//! The generated bindings of `wit/`, and their translation to the host's plain data.

use wasmtime::Store;
use wasmtime::component::InstancePre;

use self::exports::mcp_wasm::tool::{completion, manifest, prompts, resources, tools};
use super::instance::State;
use super::{Fault, Invocation, Json};
use crate::tool::{Body, Content, Contents, DeclaredTool, Description, Media, Message, Output, Returned};

include!(concat!(env!("OUT_DIR"), "/bindgen.rs"));

bindgen_contract! {
    world: "full",
    imports: { "wasi:keyvalue": async | trappable },
    exports: { default: async },
    with: { "wasi:keyvalue/store.bucket": super::imports::BucketName },
}

/// Where a component's exports are. All but `tools` are optional.
pub struct Exports {
    tools: tools::GuestIndices,
    manifest: Option<manifest::GuestIndices>,
    resources: Option<resources::GuestIndices>,
    prompts: Option<prompts::GuestIndices>,
    completion: Option<completion::GuestIndices>,
}

type Instance = wasmtime::component::Instance;

impl Exports {
    pub fn find(pre: &InstancePre<State>) -> wasmtime::Result<Self> {
        Ok(Self {
            tools: tools::GuestIndices::new(pre)?,
            manifest: manifest::GuestIndices::new(pre).ok(),
            resources: resources::GuestIndices::new(pre).ok(),
            prompts: prompts::GuestIndices::new(pre).ok(),
            completion: completion::GuestIndices::new(pre).ok(),
        })
    }

    /// `first_ctx` is `ctx` with the script, if there is one.
    pub async fn describe(
        &self,
        store: &mut Store<State>,
        instance: &Instance,
        first_ctx: &Json,
        ctx: &Json,
    ) -> wasmtime::Result<Description> {
        let tools = self.tools.load(&mut *store, instance)?.call_describe(&mut *store, first_ctx).await?;
        let tools = tools.map_err(Fault::Describe)?.into_iter().map(DeclaredTool::from).collect();
        let mut description = Description { tools, ..Description::default() };
        if let Some(export) = &self.manifest {
            description.manifest = Some(export.load(&mut *store, instance)?.call_describe(&mut *store, ctx).await?);
        }
        if let Some(export) = &self.resources {
            let resources = export.load(&mut *store, instance)?.call_describe(&mut *store, ctx).await?;
            description.resources = Some(resources.map_err(Fault::Describe)?);
        }
        if let Some(export) = &self.prompts {
            let prompts = export.load(&mut *store, instance)?.call_describe(&mut *store, ctx).await?;
            description.prompts = Some(prompts.map_err(Fault::Describe)?);
        }
        Ok(description)
    }

    pub async fn invoke(
        &self,
        store: &mut Store<State>,
        instance: &Instance,
        invocation: Invocation<'_>,
        ctx: &Json,
    ) -> wasmtime::Result<Returned> {
        let returned = match (invocation, self) {
            (Invocation::Tool { name, arguments }, Self { tools, .. }) => {
                Ok(tools.load(&mut *store, instance)?.call_call(store, name, arguments, ctx).await?.into())
            }
            (Invocation::Resource { uri }, Self { resources: Some(export), .. }) => {
                export.load(&mut *store, instance)?.call_read(store, uri, ctx).await?.map(Returned::from)
            }
            (Invocation::Prompt { name, arguments }, Self { prompts: Some(export), .. }) => {
                export.load(&mut *store, instance)?.call_get(store, name, arguments, ctx).await?.map(Returned::from)
            }
            (Invocation::Completion { request }, Self { completion: Some(export), .. }) => {
                let values = export.load(&mut *store, instance)?.call_complete(store, request, ctx).await?;
                values.map(|values| Output::Completion(values).into())
            }
            // The catalog holds no resources or prompts of a component without their export.
            _ => Ok(Output::Completion(Vec::new()).into()),
        };
        Ok(returned.unwrap_or_else(|reason| Output::Failed(reason).into()))
    }
}

impl From<tools::Tool> for DeclaredTool {
    fn from(tools::Tool { name, description, input_schema, extra }: tools::Tool) -> Self {
        Self { name, description, input_schema, extra }
    }
}

impl From<tools::Content> for Content {
    fn from(content: tools::Content) -> Self {
        let media = |tools::Media { mime_type, data }| Media { mime_type, data };
        match content {
            tools::Content::Text(text) => Self::Text(text),
            tools::Content::Image(image) => Self::Image(media(image)),
            tools::Content::Audio(audio) => Self::Audio(media(audio)),
            tools::Content::Other(json) => Self::Other(json),
        }
    }
}

impl From<tools::CallResult> for Returned {
    fn from(tools::CallResult { content, is_error, extra }: tools::CallResult) -> Self {
        Self { output: Output::Tool { content: content.into_iter().map(Content::from).collect(), is_error }, extra }
    }
}

impl From<resources::ReadResult> for Returned {
    fn from(resources::ReadResult { contents, extra }: resources::ReadResult) -> Self {
        let contents = contents.into_iter().map(|resources::Contents { uri, mime_type, body }| {
            let body = match body {
                resources::Body::Text(text) => Body::Text(text),
                resources::Body::Blob(bytes) => Body::Blob(bytes),
            };
            Contents { uri, mime_type, body }
        });
        Self { output: Output::Resource(contents.collect()), extra }
    }
}

impl From<prompts::PromptResult> for Returned {
    fn from(prompts::PromptResult { messages, extra }: prompts::PromptResult) -> Self {
        let messages =
            messages.into_iter().map(|message| Message { role: message.role, content: message.content.into() });
        Self { output: Output::Prompt(messages.collect()), extra }
    }
}
