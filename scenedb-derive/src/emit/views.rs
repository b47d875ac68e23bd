//! The types that `SceneStore` adds beside a struct: its view, and a marker for each field.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{GenericParam, Generics, Ident, Member, Visibility, parse_quote};

use crate::attributes::Attributes;
use crate::model::{Field, Input};

pub(super) fn emit(input: &Input<'_>) -> TokenStream {
    if input.fields.is_empty() {
        return TokenStream::new();
    }
    [view(input), aliases(input), whole_value(input), markers(input)].into_iter().collect()
}

pub(super) fn view_ident(input: &Input<'_>) -> Ident {
    format_ident!("{}View", input.syntax.ident)
}

/// The view under `access`, for the lifetime `'__a`.
pub(super) fn view_type(input: &Input<'_>, access: TokenStream) -> TokenStream {
    let (view, arguments) = (view_ident(input), arguments(&input.generics));
    quote!(#view<'__a, #access, #(#arguments),*>)
}

/// The associated type of `Access` that a field is seen through.
pub(super) fn field_kind(attributes: &Attributes) -> TokenStream {
    if attributes.is_once() { quote!(ReadOnly) } else { quote!(Field) }
}

fn view(input: &Input<'_>) -> TokenStream {
    let (root, visibility, view) = (input.root(), &input.syntax.vis, view_ident(input));
    let generics = view_generics(input, true);
    let (parameters, _, clause) = generics.split_for_impl();
    let fields = input.fields.iter().map(|Field { syntax, attributes, ty, .. }| {
        let (visibility, docs, kind) = (&syntax.vis, &attributes.docs, field_kind(attributes));
        let name = syntax.ident.iter();
        quote!(#(#[doc = #docs])* #visibility #(#name:)* <__M as #root::Access>::#kind<'__a, #ty>)
    });
    let body = match input.fields[0].member {
        Member::Named(_) => quote!(#clause { #(#fields),* }),
        Member::Unnamed(_) => quote!((#(#fields),*) #clause;),
    };
    let docs =
        format!("The fields of a stored `{}`, each borrowed from its column.", input.syntax.ident);
    quote! {
        #[doc = #docs]
        #[allow(dead_code, missing_docs, missing_debug_implementations, nonstandard_style)]
        #visibility struct #view #parameters #body
    }
}

fn aliases(input: &Input<'_>) -> TokenStream {
    let (root, visibility, ident) = (input.root(), &input.syntax.vis, &input.syntax.ident);
    let parameters = bare_parameters(&input.generics);
    let kinds = [
        ("Ref", "One `{}`, for reading."),
        ("Mut", "One `{}`, for writing."),
        ("Slice", "A run of `{}`, with a slice for each field."),
        ("SliceMut", "A run of `{}`, with a writable slice for each field."),
    ];
    let alias = |(kind, docs): (&str, &str)| {
        let (alias, access) = (format_ident!("{ident}{kind}"), format_ident!("By{kind}"));
        let (docs, view) =
            (docs.replace("{}", &ident.to_string()), view_type(input, quote!(#root::#access)));
        quote! {
            #[doc = #docs]
            #[allow(dead_code, nonstandard_style)]
            #visibility type #alias<'__a, #(#parameters),*> = #view;
        }
    };
    kinds.into_iter().map(alias).collect()
}

/// `get` and `set`. A struct with a `Once` field has no `set`, which would have to skip it.
fn whole_value(input: &Input<'_>) -> TokenStream {
    let (root, ident) = (input.root(), &input.syntax.ident);
    let generics = view_generics(input, false);
    let (parameters, _, clause) = generics.split_for_impl();
    let arguments = input.generics.split_for_impl().1;
    let members: Vec<_> = input.fields.iter().map(|field| &field.member).collect();
    let types: Vec<_> = input.fields.iter().map(|field| &field.ty).collect();
    // A bound with a binder is checked where `get` is called, not here.
    let get = quote! {
        /// A copy of the whole value.
        #[inline]
        pub fn get(&self) -> #ident #arguments
        where
            for<'__b> #ident #arguments: ::core::clone::Clone,
            #(for<'__b> #types: ::core::clone::Clone,)*
        {
            #ident { #(#members: <#types as ::core::clone::Clone>::clone(&*self.#members)),* }
        }
    };
    let set = input.fields.iter().all(|field| !field.attributes.is_once()).then(|| {
        quote! {
            /// Overwrites every field.
            #[inline]
            pub fn set(&mut self, __value: #ident #arguments) {
                #(*self.#members = __value.#members;)*
            }
        }
    });
    let (by_ref, by_mut) =
        (view_type(input, quote!(#root::ByRef)), view_type(input, quote!(#root::ByMut)));
    quote! {
        #[allow(dead_code, private_bounds)]
        impl #parameters #by_ref #clause { #get }
        #[allow(dead_code, private_bounds)]
        impl #parameters #by_mut #clause { #get #set }
    }
}

fn markers(input: &Input<'_>) -> TokenStream {
    let (root, visibility, ident) = (input.root(), &input.syntax.vis, &input.syntax.ident);
    let module = format_ident!("{ident}Fields");
    let generics = super::bounded_generics(input);
    let (parameters, arguments, clause) = generics.split_for_impl();
    let bare = bare_parameters(&input.generics);
    let used: Vec<_> = input.generics.type_params().map(|param| &param.ident).collect();
    let (mut types, mut impls) = (Vec::new(), Vec::new());
    for (index, field) in input.fields.iter().enumerate() {
        let name = match &field.member {
            Member::Named(name) => name.clone(),
            Member::Unnamed(_) => format_ident!("_{index}"),
        };
        let (visibility, ty) = (from_child_module(&field.syntax.vis), &field.ty);
        let kind = field_kind(&field.attributes);
        let take = if field.attributes.is_once() { quote!(read_only) } else { quote!(field) };
        types.push(quote! {
            #visibility struct #name<#(#bare),*> { _never: ::core::marker::PhantomData<(#(#used,)*)> }
        });
        impls.push(quote! {
            #[automatically_derived]
            impl #parameters #root::FieldMarker for #module::#name #arguments #clause {
                type Component = #ident #arguments;
                type View<'__a, __M: #root::Access> = <__M as #root::Access>::#kind<'__a, #ty>;
                const INDEX: ::core::primitive::usize = #index;

                #[inline(always)]
                fn view<'__a, __M: #root::Access>(
                    __fields: &mut #root::__private::FieldViews<'__a, '_, Self::Component, __M>,
                ) -> Self::View<'__a, __M> {
                    __fields.#take::<#ty>()
                }
            }
        });
    }
    let docs =
        format!("Names the fields of `{ident}` in queries, as in `Field<&mut {module}::name>`.");
    quote! {
        #[doc = #docs]
        #[allow(dead_code, missing_docs, missing_debug_implementations, nonstandard_style, unreachable_pub)]
        #visibility mod #module { #(#types)* }
        #(#impls)*
    }
}

/// The struct's generics behind the view's lifetime and, if wanted, its access parameter.
fn view_generics(input: &Input<'_>, with_access: bool) -> Generics {
    let root = input.root();
    let mut generics = input.generics.clone();
    for ident in input.generics.type_params().map(|param| &param.ident) {
        generics.make_where_clause().predicates.push(parse_quote!(#ident: 'static));
    }
    if with_access {
        generics.params.insert(0, parse_quote!(__M: #root::Access));
    }
    generics.params.insert(0, parse_quote!('__a));
    generics
}

fn arguments(generics: &Generics) -> Vec<&Ident> {
    let names = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    });
    names.collect()
}

/// The parameters without bounds or defaults.
fn bare_parameters(generics: &Generics) -> Vec<TokenStream> {
    let declare = |ident: &Ident| match generics.const_params().find(|param| param.ident == *ident)
    {
        Some(syn::ConstParam { ty, .. }) => quote!(const #ident: #ty),
        None => quote!(#ident),
    };
    arguments(generics).into_iter().map(declare).collect()
}

/// The same reach as `visibility`, written inside a child module.
fn from_child_module(visibility: &Visibility) -> TokenStream {
    match visibility {
        Visibility::Inherited => quote!(pub(super)),
        Visibility::Restricted(to) if to.path.is_ident("self") => quote!(pub(super)),
        Visibility::Restricted(syn::VisRestricted { path, .. })
            if path.segments[0].ident == "super" =>
        {
            quote!(pub(in super::#path))
        }
        other => quote!(#other),
    }
}
