//! Turns a checked model into code. Paths are absolute, so the code needs no prelude.

mod component;
mod layout;
mod views;

use proc_macro2::TokenStream;
use syn::{Generics, parse_quote};

use crate::model::{Derive, Input};

pub(crate) fn emit(input: &Input<'_>) -> TokenStream {
    match input.derive {
        Derive::SceneStore => {
            let mut code = views::emit(input);
            code.extend(component::by_field(input));
            code
        }
        Derive::Component => component::whole(input),
        Derive::GpuValue => layout::gpu_value(input),
    }
}

/// The type's generics, with the bounds that the derived impls need.
///
/// Only types that depend on a parameter are bounded: the compiler checks the others where they
/// are used, and reports those at the field.
fn bounded_generics(input: &Input<'_>) -> Generics {
    let root = input.root();
    let mut generics = input.generics.clone();
    let predicates = &mut generics.make_where_clause().predicates;
    for ident in input.generics.type_params().map(|param| &param.ident) {
        predicates.push(match input.derive {
            Derive::GpuValue => parse_quote!(#ident: 'static),
            _ => parse_quote!(#ident: ::core::marker::Send + ::core::marker::Sync + 'static),
        });
    }
    for field in input.fields.iter().filter(|field| input.is_generic(field.ty.clone())) {
        let ty = &field.ty;
        if input.derive != Derive::GpuValue {
            predicates.push(parse_quote!(#ty: ::core::marker::Send + ::core::marker::Sync));
        }
        if input.gpu_fields().any(|gpu| gpu.member == field.member) {
            predicates.push(parse_quote!(#ty: #root::GpuValue));
        }
    }
    if input.derive == Derive::Component
        && input.attributes.gpu.is_some()
        && !generics.params.is_empty()
    {
        generics.make_where_clause().predicates.push(parse_quote!(Self: #root::GpuValue));
    }
    generics
}
