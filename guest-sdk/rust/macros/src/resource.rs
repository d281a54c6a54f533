//! Writes the registration for `#[resource]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use serde_json::Value;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Error, LitStr, Result, Token};

use crate::function::Function;
use crate::options::Options;
use crate::parameter::Parameter;

const EXAMPLE: &str = r#"#[resource("note://{title}")]"#;

pub fn register(options: TokenStream, function: &Function) -> Result<TokenStream> {
    let (literal, options) = uri_and_options.parse2(options)?;
    let uri = literal.value();
    let parameters = function.parameters(&["name", "default", "complete"])?;
    let is_template = !parameters.is_empty();
    check_variables(&literal, &parameters)?;

    let name = options.text("name")?.unwrap_or_else(|| function.ident.unraw().to_string());
    let mime_type = options.text("mime_type")?;
    let mut definition = function.definition(&name, &options)?;
    definition.insert(if is_template { "uriTemplate" } else { "uri" }.into(), uri.as_str().into());
    definition.extend(mime_type.as_deref().map(|declared| ("mimeType".into(), declared.into())));
    let definition = Value::from(definition).to_string();
    let mime_type = mime_type.map_or(quote!(None), |declared| quote!(Some(#declared)));

    let completions = parameters.iter().map(|one| one.completion(&uri)).collect::<Result<Vec<_>>>()?;
    let reads = parameters.iter().map(Parameter::read_from_text);
    let call = function.call(parameters.iter().map(Parameter::value));
    let body = quote_spanned!(function.returns.span()=> __sdk::body(__value));
    Ok(quote! {
        #(#completions)*
        __sdk::submit!(__sdk::Resource {
            uri: #uri,
            is_template: #is_template,
            mime_type: #mime_type,
            definition: #definition,
            read: |__resource, __uri| __sdk::variables(__resource, __uri).map(|__texts| {
                #(#reads)*
                let __value = #call;
                Ok(#body)
            }),
        });
    })
}

fn uri_and_options(input: ParseStream) -> Result<(LitStr, Options)> {
    let uri =
        input.parse().map_err(|error| Error::new(error.span(), format!("the URI comes first, as in `{EXAMPLE}`")))?;
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok((uri, Options::parse(input.parse()?, &["name", "title", "mime_type", "extra"])?))
}

/// The URI's variables and the function's parameters must be the same.
fn check_variables(literal: &LitStr, parameters: &[Parameter]) -> Result<()> {
    let uri = literal.value();
    let refuse = |message: String| Err(Error::new_spanned(literal, message));
    if !uri.split_once(':').is_some_and(|(scheme, _)| scheme.starts_with(char::is_alphabetic) && !scheme.contains('/'))
    {
        return refuse(format!("a URI starts with a scheme, as in `{EXAMPLE}`"));
    }
    let mut variables = Vec::new();
    for expression in uri.split('{').skip(1) {
        let Some((list, _)) = expression.split_once('}') else {
            return refuse(format!("a `{{` is not closed; write a variable as in `{EXAMPLE}`"));
        };
        // RFC 6570 allows an operator in front, and a modifier after each name.
        let names = list.trim_start_matches(['+', '#', '.', '/', ';', '?', '&']).split(',');
        variables.extend(names.filter_map(|name| name.split(['*', ':']).next()));
    }
    if let Some(variable) = variables.iter().find(|variable| parameters.iter().all(|one| one.name != **variable)) {
        return refuse(format!("the function does not take `{{{variable}}}`; add the parameter `{variable}: String`"));
    }
    match parameters.iter().find(|parameter| !variables.contains(&parameter.name.as_str())) {
        Some(Parameter { name, .. }) => refuse(format!("the URI gives `{name}` no value; add `{{{name}}}` to it")),
        None => Ok(()),
    }
}
