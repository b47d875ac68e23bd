//! The derive macros of SceneDB. Use them through the `scenedb` crate, which documents them.
//!
//! Each derive parses its input into a model, checks the model, and only then emits code.
//! The code is descriptors and thin impls, with no `unsafe`; the logic lives in `scenedb`.

mod attributes;
mod check;
mod emit;
mod errors;
mod model;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use errors::Errors;
use model::{Derive, Input};

/// Stores each field of a struct in a column of its own, and mirrors its `#[gpu]` fields.
#[proc_macro_derive(SceneStore, attributes(gpu, scenedb))]
pub fn derive_scene_store(input: TokenStream) -> TokenStream {
    expand(input, Derive::SceneStore)
}

/// Stores a value whole, in one column.
#[proc_macro_derive(Component, attributes(gpu, scenedb))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    expand(input, Derive::Component)
}

/// Lets a struct, or an enum without fields, be the type of a `#[gpu]` field.
#[proc_macro_derive(GpuValue, attributes(gpu, scenedb))]
pub fn derive_gpu_value(input: TokenStream) -> TokenStream {
    expand(input, Derive::GpuValue)
}

fn expand(input: TokenStream, derive: Derive) -> TokenStream {
    let syntax = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    let input = Input::parse(&syntax, derive, &mut errors);
    // What can be emitted is emitted despite mistakes: the compiler then reports unsupported field
    // types in the same run, and says nothing of the impls that would be missing.
    let code = check::check(&input, &mut errors).then(|| emit::emit(&input));
    let errors = errors.into_tokens();
    quote::quote!(#errors #code).into()
}
