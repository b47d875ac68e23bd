//! Finds the mistakes that can be seen without knowing types.

use syn::{Data, Fields};

use crate::attributes::Attributes;
use crate::errors::Errors;
use crate::model::{Derive, Input};

/// Reports every mistake. Returns whether the type has a shape that code can be emitted for.
pub(crate) fn check(input: &Input<'_>, errors: &mut Errors) -> bool {
    let usable = check_shape(input, errors) & check_lifetimes(input, errors);
    check_gpu_placement(input, errors);
    check_crate_placement(input, errors);
    check_renames(input, errors);
    usable
}

fn check_shape(input: &Input<'_>, errors: &mut Errors) -> bool {
    const WHOLE: &str = "only a struct has fields to make columns of; \
        use `#[derive(Component)]` to store this type whole";
    const EMPTY: &str = "WGSL has no empty types; add a field or a variant";
    match (input.derive, &input.syntax.data) {
        (Derive::Component, _) | (Derive::SceneStore, Data::Struct(_)) => return true,
        (Derive::SceneStore, Data::Enum(data)) => errors.at(data.enum_token, WHOLE),
        (Derive::SceneStore, Data::Union(data)) => errors.at(data.union_token, WHOLE),
        (Derive::GpuValue, Data::Union(data)) => {
            errors.at(data.union_token, "WGSL has no unions; use a struct");
        }
        (Derive::GpuValue, _) if input.fields.is_empty() && input.variants.is_empty() => {
            errors.at(&input.syntax.ident, EMPTY);
        }
        (Derive::GpuValue, _) => {
            let mut plain = true;
            for variant in
                input.variants.iter().filter(|v| !matches!(v.syntax.fields, Fields::Unit))
            {
                let message = "WGSL has no enums with data; move these fields to a struct";
                errors.at(&variant.syntax.fields, message);
                plain = false;
            }
            return plain;
        }
    }
    false
}

fn check_lifetimes(input: &Input<'_>, errors: &mut Errors) -> bool {
    for param in input.generics.lifetimes() {
        errors.at(&param.lifetime, "a stored type cannot borrow; own the data, or hold a `Handle`");
    }
    input.generics.lifetimes().next().is_none()
}

fn check_gpu_placement(input: &Input<'_>, errors: &mut Errors) {
    if let (Derive::SceneStore, Some(gpu)) = (input.derive, &input.attributes.gpu) {
        errors.at(&gpu.attribute, "put `#[gpu]` on each field that shaders read");
    }
    let on_field = match input.derive {
        Derive::SceneStore => None,
        Derive::Component => Some(
            "`Component` stores the value whole, so this field would never upload; \
             use `#[derive(SceneStore)]` instead",
        ),
        Derive::GpuValue => Some("every field of a `GpuValue` goes to the GPU; remove `#[gpu]`"),
    };
    for gpu in input.fields.iter().filter_map(|field| field.attributes.gpu.as_ref()) {
        if let Some(message) = on_field {
            errors.at(&gpu.attribute, message);
        }
    }
    let variant_fields = input.variants.iter().flat_map(|variant| &variant.syntax.fields);
    let in_variants = input.variants.iter().flat_map(|variant| &variant.syntax.attrs);
    for attribute in in_variants.chain(variant_fields.flat_map(|field| &field.attrs)) {
        if attribute.path().is_ident("gpu") {
            errors.at(
                attribute,
                "part of an enum cannot be mirrored; put `#[gpu]` on the field that holds the enum",
            );
        }
    }
}

fn check_crate_placement(input: &Input<'_>, errors: &mut Errors) {
    for (keyword, _) in members(input).filter_map(|attributes| attributes.root.as_ref()) {
        errors.at(keyword, "`crate` belongs on the type; move it beside the derive");
    }
}

fn check_renames(input: &Input<'_>, errors: &mut Errors) {
    if input.derive == Derive::SceneStore {
        for field in input.fields.iter().filter(|field| field.attributes.gpu.is_none()) {
            if let Some(rename) = &field.attributes.rename {
                errors.at(
                    rename,
                    "`rename` sets the name in WGSL; add `#[gpu]` to this field, or remove it",
                );
            }
        }
    }
    let fields = input.gpu_fields().map(|field| (field.wgsl_name(), &field.attributes));
    let variants = input.variants.iter().map(|variant| (variant.wgsl_name(), &variant.attributes));
    let names: Vec<_> = fields.chain(variants).collect();
    for (name, attributes) in &names {
        if let Some(rename) = &attributes.rename
            && names.iter().filter(|(other, _)| other == name).count() > 1
        {
            errors.at(
                rename,
                format!("`{name}` is the WGSL name of another member too; choose another"),
            );
        }
    }
}

fn members<'a>(input: &'a Input<'_>) -> impl Iterator<Item = &'a Attributes> {
    let fields = input.fields.iter().map(|field| &field.attributes);
    fields.chain(input.variants.iter().map(|variant| &variant.attributes))
}
