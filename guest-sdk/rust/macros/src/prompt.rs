//! Writes the registration for `#[prompt]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use serde_json::{Value, json};
use syn::Result;
use syn::spanned::Spanned;

use crate::function::Function;
use crate::options::Options;
use crate::parameter::Parameter;

pub fn register(options: TokenStream, function: &Function) -> Result<TokenStream> {
    let options = Options::parse(options, &["name", "title", "extra"])?;
    let name = function.name(&options)?;
    let parameters = function.parameters(&["name", "default", "complete"])?;

    let mut definition = function.definition(&name, &options)?;
    definition.insert("arguments".into(), parameters.iter().map(describe).collect());
    let definition = Value::from(definition).to_string();

    let completions = parameters.iter().map(|one| one.completion(&name)).collect::<Result<Vec<_>>>()?;
    let reads = parameters.iter().map(Parameter::read_from_text);
    let call = function.call(parameters.iter().map(Parameter::value));
    let messages = quote_spanned!(function.returns.span()=> __sdk::messages(__value));
    Ok(quote! {
        #(#completions)*
        __sdk::submit!(__sdk::Prompt {
            name: #name,
            definition: #definition,
            get: |__json| {
                let __texts: __sdk::Texts = __sdk::read_whole(__json)?;
                #(#reads)*
                let __value = #call;
                Ok(#messages)
            },
        });
    })
}

fn describe(parameter: &Parameter) -> Value {
    let mut argument = json!({ "name": parameter.name, "required": parameter.is_required() });
    if !parameter.description.is_empty() {
        argument["description"] = parameter.description.as_str().into();
    }
    argument
}
