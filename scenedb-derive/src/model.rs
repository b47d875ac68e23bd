//! The parsed input of a derive.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Generics, Ident, Member, Visibility};

use crate::attributes::Attributes;
use crate::errors::Errors;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Derive {
    SceneStore,
    Component,
    GpuValue,
}

pub(crate) struct Input<'a> {
    pub(crate) derive: Derive,
    pub(crate) syntax: &'a DeriveInput,
    pub(crate) attributes: Attributes,
    /// The type's generics, with `Self` spelled out.
    pub(crate) generics: Generics,
    /// Empty unless the type is a struct.
    pub(crate) fields: Vec<Field<'a>>,
    /// Empty unless the type is an enum.
    pub(crate) variants: Vec<Variant<'a>>,
}

pub(crate) struct Field<'a> {
    pub(crate) syntax: &'a syn::Field,
    pub(crate) attributes: Attributes,
    pub(crate) member: Member,
    /// The field's type with `Self` spelled out, since other types' definitions repeat it.
    pub(crate) ty: TokenStream,
}

pub(crate) struct Variant<'a> {
    pub(crate) syntax: &'a syn::Variant,
    pub(crate) attributes: Attributes,
}

impl<'a> Input<'a> {
    pub(crate) fn parse(syntax: &'a DeriveInput, derive: Derive, errors: &mut Errors) -> Self {
        let attributes = Attributes::parse(&syntax.attrs, errors);
        let (ident, arguments) = (&syntax.ident, syntax.generics.split_for_impl().1);
        let turbofish = arguments.as_turbofish();
        let this = quote!(#ident #turbofish);

        let mut generics = syntax.generics.clone();
        let clause = replace_self(generics.where_clause.to_token_stream(), &this);
        generics.where_clause = errors.ok(syn::parse2(clause)).flatten();

        let (mut fields, mut variants) = (Vec::new(), Vec::new());
        match &syntax.data {
            Data::Struct(data) => {
                for (syntax, member) in data.fields.iter().zip(data.fields.members()) {
                    let attributes = Attributes::parse(&syntax.attrs, errors);
                    let ty = replace_self(syntax.ty.to_token_stream(), &this);
                    fields.push(Field { syntax, attributes, member, ty });
                }
            }
            Data::Enum(data) => {
                for syntax in &data.variants {
                    let attributes = Attributes::parse(&syntax.attrs, errors);
                    variants.push(Variant { syntax, attributes });
                }
            }
            Data::Union(_) => {}
        }
        Self { derive, syntax, attributes, generics, fields, variants }
    }

    /// The path of the `scenedb` crate.
    pub(crate) fn root(&self) -> TokenStream {
        match &self.attributes.root {
            Some((_, path)) => path.to_token_stream(),
            None => quote!(::scenedb),
        }
    }

    /// The fields that become members of the WGSL struct.
    pub(crate) fn gpu_fields(&self) -> impl Iterator<Item = &Field<'a>> + Clone {
        self.fields.iter().filter(|field| match self.derive {
            Derive::SceneStore => field.attributes.gpu.is_some(),
            Derive::Component => false,
            Derive::GpuValue => true,
        })
    }

    /// Whether `tokens` name one of the type's generic parameters.
    pub(crate) fn is_generic(&self, tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => self.is_generic(group.stream()),
            TokenTree::Ident(ident) => {
                self.generics.type_params().any(|param| param.ident == ident)
                    || self.generics.const_params().any(|param| param.ident == ident)
            }
            _ => false,
        })
    }

    /// Whether code that can see the type may be unable to see `field`.
    pub(crate) fn hides(&self, field: &Field<'_>) -> bool {
        let text = |visibility: &Visibility| visibility.to_token_stream().to_string();
        match (&self.syntax.vis, &field.syntax.vis) {
            (Visibility::Inherited, _) | (_, Visibility::Public(_)) => false,
            (Visibility::Restricted(_), Visibility::Restricted(to))
                if to.path.is_ident("crate") =>
            {
                false
            }
            (outer, inner) => text(outer) != text(inner),
        }
    }
}

impl Field<'_> {
    pub(crate) fn name(&self) -> String {
        match &self.member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }

    pub(crate) fn wgsl_name(&self) -> String {
        self.attributes.rename.as_ref().map_or_else(|| self.name(), syn::LitStr::value)
    }
}

impl Variant<'_> {
    pub(crate) fn ident(&self) -> &Ident {
        &self.syntax.ident
    }

    pub(crate) fn wgsl_name(&self) -> String {
        let rename = self.attributes.rename.as_ref();
        rename.map_or_else(|| self.ident().unraw().to_string(), syn::LitStr::value)
    }
}

fn replace_self(tokens: TokenStream, this: &TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => this.clone(),
        TokenTree::Group(old) => {
            let mut group = Group::new(old.delimiter(), replace_self(old.stream(), this));
            group.set_span(old.span());
            group.into_token_stream()
        }
        other => other.into_token_stream(),
    };
    tokens.into_iter().map(replace).collect()
}
