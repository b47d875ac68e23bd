//! WGSL layout descriptors, and the code that packs values into them.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::model::{Field, Input};

/// The `GpuValue` impl of a struct or an enum.
pub(super) fn gpu_value(input: &Input<'_>) -> TokenStream {
    let (root, ident) = (input.root(), &input.syntax.ident);
    let generics = super::bounded_generics(input);
    let (parameters, arguments, clause) = generics.split_for_impl();
    let (ty, pack, checks) = if input.variants.is_empty() {
        // The braces copy a field out of a packed struct, where it may be unaligned.
        let packed = is_packed(input);
        let value = |Field { member, .. }: &Field<'_>| match packed {
            true => quote!(&{ self.#member }),
            false => quote!(&self.#member),
        };
        (
            struct_type(input),
            pack_members(input, quote!(<Self as #root::GpuValue>::TYPE), value),
            None,
        )
    } else {
        let variants = input.variants.iter().map(|variant| variant.ident());
        let pack = quote! {
            __words[0] = match *self { #(Self::#variants => Self::#variants as ::core::primitive::u32,)* };
        };
        let checks = generics.params.is_empty().then(|| {
            quote_spanned!(ident.span()=> const _: () = #root::__private::check_enum(<#ident as #root::GpuValue>::TYPE);)
        });
        (enum_type(input), pack, checks)
    };
    quote! {
        #[automatically_derived]
        impl #parameters #root::GpuValue for #ident #arguments #clause {
            const TYPE: #root::wgsl::Type = #ty;

            #[inline(always)]
            fn pack(&self, __words: &mut [::core::primitive::u32]) {
                #pack
            }
        }
        #checks
    }
}

/// The descriptor of the struct that the GPU fields form.
pub(super) fn struct_type(input: &Input<'_>) -> TokenStream {
    let (root, name) = (input.root(), name(input));
    let members = input.gpu_fields().map(|field| {
        let (name, docs, ty) = (field.wgsl_name(), field.attributes.doc_text(), &field.ty);
        quote!(#root::wgsl::Member { name: #name, docs: #docs, ty: <#ty as #root::GpuValue>::TYPE })
    });
    quote!(#root::wgsl::Type::Struct(&#root::wgsl::Struct { name: #name, members: &[#(#members),*] }))
}

/// Statements that pack each GPU field into `__words`. `value` gives a reference to a field.
pub(super) fn pack_members(
    input: &Input<'_>,
    layout: TokenStream,
    value: impl Fn(&Field<'_>) -> TokenStream,
) -> TokenStream {
    let root = input.root();
    let statements = input.gpu_fields().enumerate().map(|(index, field)| {
        let (ty, value) = (&field.ty, value(field));
        let words = quote!(const { #root::__private::member_words(#layout, #index) });
        quote!(<#ty as #root::GpuValue>::pack(#value, &mut __words[#words]);)
    });
    statements.collect()
}

fn enum_type(input: &Input<'_>) -> TokenStream {
    let (root, name) = (input.root(), name(input));
    let variants = input.variants.iter().map(|variant| {
        let (name, docs, ident) =
            (variant.wgsl_name(), variant.attributes.doc_text(), variant.ident());
        let value = quote_spanned!(variant.syntax.span()=> Self::#ident as ::core::primitive::i128);
        quote!(#root::wgsl::Variant { name: #name, docs: #docs, value: #value })
    });
    quote!(#root::wgsl::Type::Enum(&#root::wgsl::Enum { name: #name, variants: &[#(#variants),*] }))
}

fn name(input: &Input<'_>) -> TokenStream {
    let (root, docs) = (input.root(), input.attributes.doc_text());
    let rename = match &input.attributes.rename {
        Some(rename) => quote!(::core::option::Option::Some(#rename)),
        None => quote!(::core::option::Option::None),
    };
    quote!(#root::wgsl::Name::of::<Self>(#rename, #docs))
}

fn is_packed(input: &Input<'_>) -> bool {
    let reprs = input.syntax.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let mut words =
        reprs.filter_map(|repr| repr.meta.require_list().ok()).flat_map(|list| list.tokens.clone());
    words.any(|word| word.to_string() == "packed")
}
