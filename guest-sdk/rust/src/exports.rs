//! Implements the component's exports over the registered functions.

use std::io::Write;
use std::sync::Once;

use crate::bindings::exports::mcp_wasm::tool::{completion, manifest, prompts, resources, tools};
use crate::call::{self, Stop};
use crate::completion::Completion;
use crate::output::{Content, Output};
use crate::prompt::Prompt;
use crate::resource::{Data, Resource};
use crate::tool::Tool;
use crate::{heap, json};

struct Component;

crate::bindings::export!(Component with_types_in crate::bindings);

/// Every export runs inside this.
fn enter<T>(export: impl FnOnce() -> T) -> T {
    heap::with_libc(|| {
        start_once();
        export()
    })
}

#[inline(never)]
fn start_once() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        // The standard hook ends with advice about RUST_BACKTRACE, which cannot work here and which a model would read.
        std::panic::set_hook(Box::new(|panic| _ = writeln!(std::io::stderr(), "{panic}")));
        wit_bindgen::rt::run_ctors_once();
    });
}

/// Constructors run in source order, and each puts its record first.
fn in_source_order<T: inventory::Collect>() -> impl Iterator<Item = &'static T> {
    inventory::iter::<T>().collect::<Vec<_>>().into_iter().rev()
}

impl From<Content> for tools::Content {
    fn from(content: Content) -> Self {
        match content {
            Content::Text(text) => Self::Text(text),
            Content::Image(image) => Self::Image(tools::Media { mime_type: image.mime_type, data: image.data }),
            Content::Audio(audio) => Self::Audio(tools::Media { mime_type: audio.mime_type, data: audio.data }),
            Content::Other(json) => Self::Other(json),
        }
    }
}

impl tools::Guest for Component {
    fn describe(_ctx: String) -> Result<Vec<tools::Tool>, String> {
        let describe = |tool: &Tool| {
            Ok(tools::Tool {
                name: tool.name.to_owned(),
                description: tool.description.to_owned(),
                input_schema: (tool.input_schema)().map_err(|cause| format!("in `{}`, {cause}", tool.name))?,
                extra: tool.extra().to_json_unless_empty(),
            })
        };
        enter(|| in_source_order().map(describe).collect())
    }

    fn call(name: String, args: String, ctx: String) -> tools::CallResult {
        enter(|| {
            let tool = inventory::iter::<Tool>().find(|tool| tool.name == name);
            let run = || (tool.ok_or_else(|| format!("there is no tool `{name}`"))?.call)(&args);
            let (extra, output) = match call::run(ctx, run) {
                Ok(output) => (output.extra.to_json_unless_empty(), output),
                Err(Stop::Failed(message)) => (None, Output::error(message)),
                Err(Stop::NeedsInput(questions)) => (Some(questions), Output::new()),
            };
            let content = output.content.into_iter().map(Into::into).collect();
            tools::CallResult { content, is_error: output.is_error, extra }
        })
    }
}

impl manifest::Guest for Component {
    fn describe(_ctx: String) -> String {
        enter(|| crate::manifest::describe(&mut in_source_order()))
    }
}

/// Resources and prompts answer with a list, and an `extra` only when they ask for input.
fn list_or_questions<T>(result: Result<Vec<T>, Stop>) -> Result<(Vec<T>, Option<String>), String> {
    match result {
        Ok(list) => Ok((list, None)),
        Err(Stop::NeedsInput(questions)) => Ok((Vec::new(), Some(questions))),
        Err(Stop::Failed(message)) => Err(message),
    }
}

impl resources::Guest for Component {
    fn describe(_ctx: String) -> Result<String, String> {
        enter(|| Ok(json::array(&mut in_source_order::<Resource>().map(|resource| resource.definition.to_owned()))))
    }

    fn read(uri: String, ctx: String) -> Result<resources::ReadResult, String> {
        let read = || {
            let found = inventory::iter::<Resource>().find_map(|one| Some((one, (one.read)(one, &uri)?.transpose()?)));
            let Some((resource, body)) = found else { return Ok(Vec::new()) };
            let body = body?;
            let mime_type = Some(resource.mime_type.map_or(body.mime_type, str::to_owned));
            let body = match body.data {
                Data::Text(text) => resources::Body::Text(text),
                Data::Bytes(bytes) => resources::Body::Blob(bytes),
            };
            Ok(vec![resources::Contents { uri, mime_type, body }])
        };
        let (contents, extra) = list_or_questions(enter(|| call::run(ctx, read)))?;
        Ok(resources::ReadResult { contents, extra })
    }
}

impl prompts::Guest for Component {
    fn describe(_ctx: String) -> Result<String, String> {
        enter(|| Ok(json::array(&mut in_source_order::<Prompt>().map(|prompt| prompt.definition.to_owned()))))
    }

    fn get(name: String, args: String, ctx: String) -> Result<prompts::PromptResult, String> {
        let get = || {
            let prompt = inventory::iter::<Prompt>().find(|prompt| prompt.name == name);
            let messages = (prompt.ok_or_else(|| format!("there is no prompt `{name}`"))?.get)(&args)?.into_iter();
            Ok(messages
                .map(|one| prompts::Message { role: one.role.to_owned(), content: one.content.into() })
                .collect())
        };
        let (messages, extra) = list_or_questions(enter(|| call::run(ctx, get)))?;
        Ok(prompts::PromptResult { messages, extra })
    }
}

impl completion::Guest for Component {
    fn complete(request: String, ctx: String) -> Result<Vec<String>, String> {
        let complete = || inventory::iter::<Completion>().find_map(|one| (one.0)(&request)).unwrap_or(Ok(Vec::new()));
        // A completion has no way to ask, so one that tries suggests nothing.
        Ok(list_or_questions(enter(|| call::run(ctx, complete)))?.0)
    }
}
