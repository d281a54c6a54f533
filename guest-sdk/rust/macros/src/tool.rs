//! Writes the registration for `#[tool]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use serde_json::{Map, Value, json};
use syn::spanned::Spanned;
use syn::{Error, Result};

use crate::function::Function;
use crate::options::Options;
use crate::parameter::Parameter;

const OPTIONS: [&str; 6] = ["name", "title", "long_running", "input_schema", "output_schema", "extra"];

/// Options of `#[tool]`, and the annotations that they set.
const HINTS: [(&str, &str); 4] = [
    ("read_only", "readOnlyHint"),
    ("destructive", "destructiveHint"),
    ("idempotent", "idempotentHint"),
    ("open_world", "openWorldHint"),
];

/// Options of `#[arg]`, with the keywords that they set and their types. No type means the argument's own.
const CONSTRAINTS: [(&str, &str, Option<&str>); 7] = [
    ("min", "minimum", None),
    ("max", "maximum", None),
    ("min_length", "minLength", Some("usize")),
    ("max_length", "maxLength", Some("usize")),
    ("pattern", "pattern", Some("&str")),
    ("min_items", "minItems", Some("usize")),
    ("max_items", "maxItems", Some("usize")),
];

pub fn register(options: TokenStream, function: &Function) -> Result<TokenStream> {
    let options = Options::parse(options, &[&HINTS.map(|(option, _)| option)[..], &OPTIONS].concat())?;
    let (name, description) = (function.name(&options)?, &function.description);
    let extra = extra(&options)?.into_iter().map(|(key, json)| quote!((#key, #json)));
    let (input_schema, call) = match options.json("input_schema")? {
        Some(schema) => (quote!(Ok(#schema.to_owned())), call_with_whole_object(function)?),
        None => {
            let known = [&["name", "default", "schema"], &CONSTRAINTS.map(|(option, ..)| option)[..]].concat();
            let parameters = function.parameters(&known)?;
            let described = parameters.iter().map(describe).collect::<Result<Vec<_>>>()?;
            (quote!(__sdk::input_schema(vec![#(#described),*])), call_with_arguments(function, &parameters))
        }
    };
    let outcome = function.outcome();
    let returns = quote_spanned!(function.returns.span()=> #outcome.success.returns());
    Ok(quote! {
        __sdk::submit!(__sdk::Tool {
            name: #name,
            description: #description,
            extra: &[#(#extra),*],
            input_schema: || #input_schema,
            output_schema: || (#returns.schema)(),
            call: |__json| {
                #call
                (#returns.convert)(__value)
            },
        });
    })
}

/// Further keys of the definition, as JSON text.
fn extra(options: &Options) -> Result<Vec<(String, String)>> {
    let mut extra = options.members("extra")?;
    extra.extend(options.text("title")?.map(|title| ("title".into(), title.into())));

    let mut annotations: Map<String, Value> =
        extra.get("annotations").and_then(Value::as_object).cloned().unwrap_or_default();
    for (option, hint) in HINTS {
        annotations.extend(options.flag(option)?.map(|flag| (hint.into(), flag.into())));
    }
    if options.flag("read_only")? == Some(true) && options.flag("destructive")? == Some(true) {
        let message = "a tool cannot be both `read_only` and `destructive`; remove one";
        return Err(Error::new_spanned(options.find("destructive"), message));
    }
    if !annotations.is_empty() {
        extra.insert("annotations".into(), annotations.into());
    }

    let support = match (options.flag("long_running"), options.text("long_running")) {
        (Ok(flag), _) => flag.unwrap_or(false).then_some("optional"),
        (_, Ok(Some(text))) if text == "required" => Some("required"),
        _ => {
            let message = "write `long_running`, or `long_running = \"required\"` to refuse direct calls";
            return Err(Error::new_spanned(options.find("long_running"), message));
        }
    };
    extra.extend(support.map(|support| ("execution".into(), json!({ "taskSupport": support }))));

    let output_schema = options.json("output_schema")?.map(|schema| ("outputSchema".to_owned(), schema));
    Ok(extra.into_iter().map(|(key, value)| (key, value.to_string())).chain(output_schema).collect())
}

fn describe(parameter: &Parameter) -> Result<TokenStream> {
    let Parameter { name, description, owned, options, .. } = parameter;
    let mut keywords = Vec::new();
    for (option, keyword, rust) in CONSTRAINTS {
        if let Some(value) = options.expression(option)? {
            let rust = rust.map_or(Ok(quote!(#owned)), str::parse)?;
            keywords.push(quote!((#keyword, &__sdk::keyword::<#rust>(#value)?)));
        }
    }
    keywords.extend(parameter.default().map(|default| quote!(("default", &__sdk::keyword(#default)?))));
    for (keyword, value) in options.members("schema")? {
        let json = value.to_string();
        keywords.push(quote!((#keyword, #json)));
    }
    let required = parameter.is_required();
    let schema = quote_spanned!(owned.span()=> __sdk::Probe::<#owned>::NEW.argument_schema());
    Ok(quote! {
        __sdk::Parameter {
            name: #name, required: #required, schema: #schema, description: #description, keywords: &[#(#keywords),*],
        }
    })
}

fn call_with_arguments(function: &Function, parameters: &[Parameter]) -> TokenStream {
    let slots = parameters.iter().map(|parameter @ Parameter { variable, owned, .. }| {
        let read = if parameter.is_str { quote!(::std::borrow::Cow<'_, str>) } else { quote!(#owned) };
        let is_optional = !parameter.is_required();
        quote_spanned!(owned.span()=> let mut #variable = __sdk::Probe::<#read>::NEW.slot(#is_optional);)
    });
    let names = parameters.iter().map(|parameter| &parameter.name);
    let variables: Vec<_> = parameters.iter().map(|parameter| &parameter.variable).collect();
    let call = function.call(parameters.iter().map(Parameter::value));
    quote! {
        #(#slots)*
        __sdk::read_arguments(__json, &mut [#((#names, &mut #variables)),*])?;
        #(let #variables = #variables.value;)*
        let __value = #call;
    }
}

fn call_with_whole_object(function: &Function) -> Result<TokenStream> {
    let parameters = function.parameters(&[])?;
    if parameters.len() > 1 || parameters.iter().any(|only| only.is_str) {
        let ident = &function.ident;
        let message =
            format!("with `input_schema`, one parameter takes the whole object; write `fn {ident}(arguments: Value)`");
        return Err(Error::new_spanned(ident, message));
    }
    let call =
        function.call(parameters.iter().map(|only| quote_spanned!(only.owned.span()=> __sdk::read_whole(__json)?)));
    Ok(quote!(let __value = #call;))
}
