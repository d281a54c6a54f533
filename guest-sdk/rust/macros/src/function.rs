//! Reads the marked function, and refuses shapes that cannot be called from outside.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use serde_json::{Map, Value};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Error, FnArg, Ident, ItemFn, Result, ReturnType, Type, parse_quote};

use crate::options::{Options, string_literal};
use crate::parameter::Parameter;

pub struct Function {
    pub ident: Ident,
    pub description: String,
    pub returns: Type,
    inputs: Vec<FnArg>,
}

impl Function {
    pub fn read(attribute: &str, item: &ItemFn) -> Result<Self> {
        let signature = &item.sig;
        let ident = signature.ident.clone();
        if let Some(keyword) = &signature.asyncness {
            let message = format!(
                "calls in a component block, and the host runs them in parallel; write `fn {ident}` without `async`"
            );
            return Err(Error::new_spanned(keyword, message));
        }
        if !signature.generics.params.is_empty() {
            let message = format!("a schema needs exact types; write `fn {ident}(…)` with types such as `String`");
            return Err(Error::new_spanned(&signature.generics, message));
        }
        let returns = match &signature.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, written) => (**written).clone(),
        };
        if let Type::ImplTrait(_) = returns {
            return Err(Error::new_spanned(returns, "a schema needs an exact type; name it, as in `-> String`"));
        }
        let description = documentation(&item.attrs)?;
        if description.is_empty() {
            let message = format!(
                "`{ident}` needs a doc comment, which is how a model knows when to use it:\n\n\
                 /// Say what it does.\n{attribute}\nfn {ident}(…)"
            );
            return Err(Error::new_spanned(ident, message));
        }
        Ok(Self { ident, description, returns, inputs: signature.inputs.iter().cloned().collect() })
    }

    /// `known` lists the options that `#[arg]` takes here.
    pub fn parameters(&self, known: &[&str]) -> Result<Vec<Parameter>> {
        let mut parameters: Vec<Parameter> = Vec::new();
        for input in &self.inputs {
            let parameter = Parameter::read(input, known)?;
            if parameters.iter().any(|earlier| earlier.name == parameter.name) {
                return Err(Error::new_spanned(
                    input,
                    format!("two arguments are named `{}`; rename one", parameter.name),
                ));
            }
            parameters.push(parameter);
        }
        Ok(parameters)
    }

    /// The published name, which every client must accept.
    pub fn name(&self, options: &Options) -> Result<String> {
        let name = options.text("name")?.unwrap_or_else(|| self.ident.unraw().to_string());
        let is_legal = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        if (1..=64).contains(&name.len()) && name.chars().all(is_legal) {
            return Ok(name);
        }
        let fixed: String = name.chars().map(|letter| if is_legal(letter) { letter } else { '_' }).take(64).collect();
        let message = format!("a name is 1 to 64 ASCII letters, digits, `_` or `-`; write `name = \"{fixed}\"`");
        Err(Error::new(options.find("name").map_or(self.ident.span(), Spanned::span), message))
    }

    /// What the entries of a resource and of a prompt have in common.
    pub fn definition(&self, name: &str, options: &Options) -> Result<Map<String, Value>> {
        let mut definition = options.members("extra")?;
        definition.insert("name".into(), name.into());
        definition.insert("description".into(), self.description.as_str().into());
        definition.extend(options.text("title")?.map(|title| ("title".into(), title.into())));
        Ok(definition)
    }

    /// An expression that tells whether the return type is a `Result`, and of what.
    pub fn outcome(&self) -> TokenStream {
        let returns = &self.returns;
        quote_spanned!(returns.span()=> __sdk::Probe::<#returns>::NEW.outcome())
    }

    /// Calls the function and gives its value. An `Err` leaves the surrounding closure as a message.
    pub fn call(&self, arguments: impl Iterator<Item = TokenStream>) -> TokenStream {
        let (ident, outcome) = (&self.ident, self.outcome());
        quote!((#outcome.unwrap)(#ident(#(#arguments),*))?)
    }
}

/// The doc comment, less the indentation that its lines share.
pub fn documentation(attributes: &[Attribute]) -> Result<String> {
    let mut lines = Vec::new();
    let docs = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    for doc in docs.filter_map(|attribute| attribute.meta.require_name_value().ok()) {
        let text = string_literal(&doc.value).ok_or_else(|| Error::new_spanned(doc, "write this text as `/// …`"))?;
        lines.extend(text.value().split('\n').map(|line| line.trim_end().to_owned()));
    }
    let indent_of = |line: &String| line.len() - line.trim_start_matches(' ').len();
    let indent = lines.iter().filter(|line| !line.is_empty()).map(indent_of).min().unwrap_or(0);
    let lines: Vec<&str> = lines.iter().map(|line| line.get(indent..).unwrap_or_default()).collect();
    Ok(lines.join("\n").trim().to_owned())
}

/// Rust allows neither doc comments nor `#[arg]` on a parameter.
pub fn without_parameter_attributes(mut item: ItemFn) -> ItemFn {
    for input in &mut item.sig.inputs {
        if let FnArg::Typed(typed) = input {
            typed.attrs.retain(|attribute| !attribute.path().is_ident("doc") && !attribute.path().is_ident("arg"));
        }
    }
    item
}
