//! Reads one parameter, and writes the code that gives it its value.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Expr, FnArg, GenericArgument, Ident, Pat, PathArguments, Result, Type, parse_quote};

use crate::function::documentation;
use crate::options::{Options, string_literal};

pub struct Parameter {
    pub name: String,
    pub description: String,
    pub options: Options,
    /// Holds an `Option` of the value in the wrapper.
    pub variable: Ident,
    /// The type without `Option`, and `String` for `&str`.
    pub owned: Type,
    pub is_str: bool,
    pub is_option: bool,
    default: Option<Expr>,
}

impl Parameter {
    pub fn read(input: &FnArg, known: &[&str]) -> Result<Self> {
        let FnArg::Typed(typed) = input else {
            let message = "there is no `self` to call this on; make it a free function, and keep state in `store`";
            return Err(Error::new_spanned(input, message));
        };
        let Pat::Ident(pattern) = &*typed.pat else {
            let message = format!("an argument needs a name; write `name: {}`", typed.ty.to_token_stream());
            return Err(Error::new_spanned(&typed.pat, message));
        };
        let mut lists = Vec::new();
        for attribute in typed.attrs.iter().filter(|attribute| attribute.path().is_ident("arg")) {
            lists.push(&attribute.meta.require_list()?.tokens);
        }
        let options = Options::parse(quote!(#(#lists),*), known)?;

        let ident = pattern.ident.unraw();
        let optional = inside_option(&typed.ty);
        let default = options.expression("default")?.cloned();
        if let (Some(inner), Some(_)) = (optional, &default) {
            let message =
                format!("an argument with a default is never `None`; write `{ident}: {}`", inner.to_token_stream());
            return Err(Error::new_spanned(&typed.ty, message));
        }
        let (owned, is_str) = owned(&ident, optional.unwrap_or(&typed.ty))?;
        Ok(Self {
            // A leading underscore only tells Rust that the parameter is unused.
            name: options.text("name")?.unwrap_or_else(|| ident.to_string().trim_start_matches('_').to_owned()),
            description: documentation(&typed.attrs)?,
            variable: format_ident!("__argument_{ident}"),
            is_option: optional.is_some(),
            options,
            owned,
            is_str,
            default,
        })
    }

    pub fn is_required(&self) -> bool {
        !self.is_option && self.default.is_none()
    }

    /// The default as the function takes it.
    pub fn default(&self) -> Option<TokenStream> {
        let (default, owned) = (self.default.as_ref()?, &self.owned);
        Some(match string_literal(default) {
            _ if self.is_str => quote!(::core::convert::identity::<&str>(#default)),
            Some(text) => quote_spanned!(text.span()=> <#owned as ::core::convert::From<&str>>::from(#text)),
            None => quote!(::core::convert::identity::<#owned>(#default)),
        })
    }

    /// The expression to pass to the function.
    pub fn value(&self) -> TokenStream {
        let Self { variable, name, .. } = self;
        let found = if self.is_str { quote!(#variable.as_deref()) } else { quote!(#variable) };
        match self.default() {
            Some(default) => quote!(#found.unwrap_or_else(|| #default)),
            None if self.is_option => found,
            None => quote!(__sdk::required(#found, #name)?),
        }
    }

    /// Declares the variable from `__texts`, for a prompt or a resource.
    pub fn read_from_text(&self) -> TokenStream {
        let Self { variable, name, owned, .. } = self;
        quote_spanned!(owned.span()=> let #variable = __texts.get::<#owned>(#name)?;)
    }

    /// Registers the function of `complete = …`. `owner` is the prompt's name or the resource's template.
    pub fn completion(&self, owner: &str) -> Result<TokenStream> {
        let Some(suggest) = self.options.expression("complete")? else { return Ok(TokenStream::new()) };
        let name = &self.name;
        Ok(quote_spanned! {suggest.span()=>
            __sdk::submit!(__sdk::Completion(|__request| __sdk::complete(__request, #owner, #name, |__typed| {
                let __returned = #suggest(__typed);
                let __values = (__sdk::Probe::of(&__returned).outcome().unwrap)(__returned)?;
                __sdk::suggestions(__values)
            })));
        })
    }
}

fn inside_option(written: &Type) -> Option<&Type> {
    let last = match written {
        Type::Group(group) => return inside_option(&group.elem),
        Type::Path(path) => path.path.segments.last().filter(|last| last.ident == "Option")?,
        _ => return None,
    };
    match &last.arguments {
        PathArguments::AngleBracketed(list) => match list.args.first()? {
            GenericArgument::Type(inner) => Some(inner),
            _ => None,
        },
        _ => None,
    }
}

/// The owned form of a type, and whether it was `&str`.
fn owned(ident: &Ident, written: &Type) -> Result<(Type, bool)> {
    let fix = match written {
        Type::Group(group) => return owned(ident, &group.elem),
        Type::ImplTrait(_) => "String".to_owned(),
        Type::Reference(reference) => match (&*reference.elem, reference.elem.to_token_stream().to_string().as_str()) {
            (_, "str") if reference.mutability.is_none() && reference.lifetime.is_none() => {
                return Ok((parse_quote!(::std::string::String), true));
            }
            (_, "str") => "String".to_owned(),
            (_, "Path") => "PathBuf".to_owned(),
            (Type::Slice(slice), _) => format!("Vec<{}>", slice.elem.to_token_stream()),
            (_, other) => other.to_owned(),
        },
        _ => return Ok((written.clone(), false)),
    };
    Err(Error::new_spanned(written, format!("an argument is `&str` or an exact, owned type; write `{ident}: {fix}`")))
}
