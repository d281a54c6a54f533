//! The attribute macros of `mcp-wasm-sdk`.
//!
//! Each leaves the function as it is, and registers a wrapper beside it.

mod function;
mod options;
mod parameter;
mod prompt;
mod resource;
mod tool;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;

use crate::function::Function;

/// Makes a documented function a tool. Its doc comments become descriptions, and its types become schemas.
///
/// | Option | Meaning |
/// |---|---|
/// | `name = "…"`, `title = "…"` | The published name, if not the function's, and a name for people |
/// | `read_only`, `destructive`, `idempotent`, `open_world` | Hints for the client; each may be `= false` |
/// | `long_running`, `long_running = "required"` | May, or must, run as a task |
/// | `input_schema = "{…}"` | A hand-written schema; the one parameter takes the whole arguments object |
/// | `output_schema = "{…}"`, `extra = "{…}"` | A hand-written output schema; further keys of the definition |
///
/// A parameter may have `#[arg(…)]` with `name`, `default`, `min`, `max`, `min_length`, `max_length`, `pattern`,
/// `min_items`, `max_items`, or `schema = "{…}"` for any further keywords.
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    expand("#[tool]", options.into(), item.into(), tool::register).into()
}

/// Makes a documented function a resource, as in `#[resource("note://{title}")]`.
///
/// Each variable of the URI is a parameter, which may have `#[arg(complete = function)]`. After the URI come the
/// options `name`, `title`, `mime_type` and `extra`.
#[proc_macro_attribute]
pub fn resource(options: TokenStream, item: TokenStream) -> TokenStream {
    expand("#[resource(\"…\")]", options.into(), item.into(), resource::register).into()
}

/// Makes a documented function a prompt.
///
/// The options are `name`, `title` and `extra`. A parameter may have `#[arg(…)]` with `name`, `default` and
/// `complete = function`.
#[proc_macro_attribute]
pub fn prompt(options: TokenStream, item: TokenStream) -> TokenStream {
    expand("#[prompt]", options.into(), item.into(), prompt::register).into()
}

/// Lets a struct or enum be an argument, a result, a form or a stored value.
///
/// It derives `Serialize`, `Deserialize` and `JsonSchema` from the SDK's own copies of those crates, so
/// `#[serde(…)]` and `#[schemars(…)]` work below it.
#[proc_macro_attribute]
pub fn data(options: TokenStream, item: TokenStream) -> TokenStream {
    let refusal = options::Options::parse(options.into(), &[]).err().map(syn::Error::into_compile_error);
    let item = Tokens::from(item);
    quote! {
        #refusal
        #[derive(::mcp_wasm_sdk::serde::Serialize, ::mcp_wasm_sdk::serde::Deserialize, ::mcp_wasm_sdk::schemars::JsonSchema)]
        #[serde(crate = "::mcp_wasm_sdk::serde")]
        #[schemars(crate = "::mcp_wasm_sdk::schemars")]
        #item
    }
    .into()
}

type Register = fn(Tokens, &Function) -> syn::Result<Tokens>;

/// The function is emitted even after an error, so that its callers add no errors of their own.
fn expand(attribute: &str, options: Tokens, item: Tokens, register: Register) -> Tokens {
    let Ok(written) = syn::parse2::<syn::ItemFn>(item.clone()) else {
        let message = format!("`{attribute}` goes on a function; for a struct or an enum, use `#[data]`");
        let error = syn::Error::new(proc_macro2::Span::call_site(), message).into_compile_error();
        return quote!(#error #item);
    };
    let plain = function::without_parameter_attributes(written.clone());
    match Function::read(attribute, &written).and_then(|function| register(options, &function)) {
        Ok(registration) => quote! {
            #plain
            const _: () = {
                use ::mcp_wasm_sdk::__private as __sdk;
                #[allow(unused_imports)]
                use __sdk::{ViaDerive as _, ViaPlain as _, ViaValue as _};
                #registration
            };
        },
        Err(error) => {
            let error = error.into_compile_error();
            quote!(#error #[allow(dead_code)] #plain)
        }
    }
}
