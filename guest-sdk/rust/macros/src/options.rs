//! Reads the `flag, key = value` lists of the attributes.

use proc_macro2::TokenStream;
use serde_json::{Map, Value};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprLit, Lit, LitStr, Meta, Result, Token};

pub struct Options(Vec<Meta>);

impl Options {
    pub fn parse(tokens: TokenStream, known: &[&str]) -> Result<Self> {
        let mut options = Self(Vec::new());
        for option in Punctuated::<Meta, Token![,]>::parse_terminated.parse2(tokens)? {
            let Some(key) = known.iter().find(|key| option.path().is_ident(key)) else {
                let fix = match known {
                    [] => "this attribute takes none".to_owned(),
                    _ => format!("use one of `{}`", known.join("`, `")),
                };
                return Err(Error::new_spanned(option.path(), format!("unknown option; {fix}")));
            };
            if options.find(key).is_some() {
                return Err(Error::new_spanned(option, format!("`{key}` is given twice; remove one")));
            }
            options.0.push(option);
        }
        Ok(options)
    }

    pub fn find(&self, key: &str) -> Option<&Meta> {
        self.0.iter().find(|option| option.path().is_ident(key))
    }

    pub fn expression(&self, key: &str) -> Result<Option<&Expr>> {
        match self.find(key) {
            None => Ok(None),
            Some(Meta::NameValue(pair)) => Ok(Some(&pair.value)),
            Some(other) => Err(Error::new_spanned(other, format!("write `{key} = …`"))),
        }
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        if let Some(Meta::Path(_)) = self.find(key) {
            return Ok(Some(true));
        }
        match self.expression(key)? {
            None => Ok(None),
            Some(Expr::Lit(ExprLit { lit: Lit::Bool(flag), .. })) => Ok(Some(flag.value)),
            Some(other) => Err(Error::new_spanned(other, format!("write `{key}` or `{key} = false`"))),
        }
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        let as_text = |value| {
            string_literal(value)
                .map(LitStr::value)
                .ok_or_else(|| Error::new_spanned(value, format!("write `{key} = \"…\"`")))
        };
        self.expression(key)?.map(as_text).transpose()
    }

    /// A string that holds a JSON object. It is checked here, and used as it was written.
    pub fn json(&self, key: &str) -> Result<Option<String>> {
        self.members(key).and_then(|_| self.text(key))
    }

    /// The members of such an object, or none.
    pub fn members(&self, key: &str) -> Result<Map<String, Value>> {
        let Some(text) = self.text(key)? else { return Ok(Map::new()) };
        serde_json::from_str(&text).map_err(|cause| {
            let message = format!("this is not a JSON object ({cause}); write `{key} = r#\"{{\"key\": \"value\"}}\"#`");
            Error::new_spanned(self.find(key), message)
        })
    }
}

pub fn string_literal(expression: &Expr) -> Option<&LitStr> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text),
        // How a `macro_rules!` passes on a literal.
        Expr::Group(group) => string_literal(&group.expr),
        _ => None,
    }
}
