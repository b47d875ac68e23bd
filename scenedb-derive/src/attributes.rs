//! Reads `#[gpu(..)]`, `#[scenedb(..)]` and doc comments.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Ident, LitStr, Meta, Path, Token};

use crate::errors::Errors;

/// Everything that the attributes of one type, field or variant say.
#[derive(Default)]
pub(crate) struct Attributes {
    pub(crate) gpu: Option<Gpu>,
    pub(crate) rename: Option<LitStr>,
    /// The `crate` keyword, and the path that it gives.
    pub(crate) root: Option<(Ident, Path)>,
    /// The expressions of the `doc` attributes.
    pub(crate) docs: Vec<TokenStream>,
}

pub(crate) struct Gpu {
    pub(crate) attribute: Attribute,
    /// `Once` or `DirtyTracked`, if either was written.
    pub(crate) mode: Option<Ident>,
}

impl Attributes {
    pub(crate) fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut parsed = Self::default();
        for attribute in attributes {
            if attribute.path().is_ident("gpu") {
                parsed.parse_gpu(attribute, errors);
            } else if attribute.path().is_ident("scenedb") {
                parsed.parse_scenedb(attribute, errors);
            } else if let Meta::NameValue(doc) = &attribute.meta
                && doc.path.is_ident("doc")
            {
                parsed.docs.push(doc.value.to_token_stream());
            }
        }
        parsed
    }

    pub(crate) fn is_once(&self) -> bool {
        self.gpu.as_ref().and_then(|gpu| gpu.mode.as_ref()).is_some_and(|mode| mode == "Once")
    }

    /// The doc comment, as an expression of type `&str`.
    pub(crate) fn doc_text(&self) -> TokenStream {
        match self.docs.as_slice() {
            [] => quote!(""),
            docs => quote!(::core::concat!(#(#docs, "\n"),*)),
        }
    }

    fn parse_gpu(&mut self, attribute: &Attribute, errors: &mut Errors) {
        if self.gpu.is_some() {
            return errors.at(attribute, "`#[gpu]` is given twice; keep one");
        }
        let mut mode = None;
        for_each_option(attribute, errors, |word, rest| match word.to_string().as_str() {
            "Once" | "DirtyTracked" if mode.is_some() => {
                Err(mistake(&word, "a second mode; keep either `Once` or `DirtyTracked`"))
            }
            "Once" | "DirtyTracked" => {
                mode = Some(word);
                Ok(())
            }
            "rename" => Err(mistake(&word, "write this as `#[scenedb(rename = \"...\")]`")),
            _ => {
                rest.parse::<TokenStream>()?;
                let message = format!("unknown mode `{word}`; expected `Once` or `DirtyTracked`");
                Err(mistake(&word, &message))
            }
        });
        self.gpu = Some(Gpu { attribute: attribute.clone(), mode });
    }

    fn parse_scenedb(&mut self, attribute: &Attribute, errors: &mut Errors) {
        if let Meta::Path(path) = &attribute.meta {
            return errors
                .at(path, "expected `#[scenedb(rename = \"...\")]` or `#[scenedb(crate = path)]`");
        }
        for_each_option(attribute, errors, |word, rest| match word.to_string().as_str() {
            "rename" if self.rename.is_none() => {
                self.rename = Some(parse_rename(&word, rest)?);
                Ok(())
            }
            "crate" if self.root.is_none() => {
                self.root = Some((word.clone(), parse_root(&word, rest)?));
                Ok(())
            }
            "rename" | "crate" => {
                Err(mistake(&word, &format!("`{word}` is given twice; keep one")))
            }
            _ => Err(mistake(
                &word,
                &format!("unknown option `{word}`; expected `rename` or `crate`"),
            )),
        });
    }
}

/// Parses each comma-separated option apart, so that a bad one does not hide the next.
fn for_each_option(
    attribute: &Attribute,
    errors: &mut Errors,
    mut option: impl FnMut(Ident, ParseStream<'_>) -> syn::Result<()>,
) {
    let tokens: Vec<TokenTree> = match &attribute.meta {
        Meta::Path(_) => return,
        Meta::List(list) => list.tokens.clone().into_iter().collect(),
        Meta::NameValue(pair) => {
            let name = pair.path.to_token_stream();
            return errors
                .at(pair.eq_token, format!("options go in parentheses: `#[{name}(...)]`"));
        }
    };
    let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(p) if p.as_char() == ',');
    for tokens in tokens.split(is_comma).filter(|tokens| !tokens.is_empty()) {
        let parser = |input: ParseStream<'_>| {
            let word = Ident::parse_any(input)
                .map_err(|_| mistake(&tokens[0], "expected a bare word, without quotes"))?;
            option(word, input)
        };
        errors.ok(parser.parse2(tokens.iter().cloned().collect()));
    }
}

fn parse_rename(word: &Ident, rest: ParseStream<'_>) -> syn::Result<LitStr> {
    let name = (rest.parse::<Token![=]>().and_then(|_| rest.parse::<LitStr>()))
        .map_err(|_| mistake(word, "expected `rename = \"name\"`"))?;
    match Ident::parse_any.parse_str(&name.value()) {
        Ok(ident) if ident.unraw() == name.value() => Ok(name),
        _ => Err(mistake(
            &name,
            "not an identifier; use letters, digits and `_`, with no digit first",
        )),
    }
}

fn parse_root(word: &Ident, rest: ParseStream<'_>) -> syn::Result<Path> {
    let path = rest.parse::<Token![=]>().and_then(|_| match rest.parse::<Option<LitStr>>()? {
        Some(quoted) => quoted.parse_with(Path::parse_mod_style),
        None => Path::parse_mod_style(rest),
    });
    path.map_err(|_| mistake(word, "expected `crate = path::to::scenedb`"))
}

fn mistake(tokens: impl ToTokens, message: &str) -> syn::Error {
    syn::Error::new_spanned(tokens, message)
}
