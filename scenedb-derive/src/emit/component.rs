//! The `Component` impls.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::{layout, views};
use crate::attributes::Attributes;
use crate::model::{Field, Input};

/// The parts in which the two kinds of component differ.
struct Parts {
    infos: Vec<TokenStream>,
    view_type: TokenStream,
    view: TokenStream,
    write: TokenStream,
    read: TokenStream,
    /// The WGSL type, and the statements that pack a row into it.
    gpu: Option<(TokenStream, TokenStream)>,
}

/// A column for each field.
pub(super) fn by_field(input: &Input<'_>) -> TokenStream {
    let (root, ident) = (input.root(), &input.syntax.ident);
    let members: Vec<_> = input.fields.iter().map(|field| &field.member).collect();
    let types: Vec<_> = input.fields.iter().map(|field| &field.ty).collect();
    let info = |field: &Field<'_>| {
        let info = field_info(input, &field.name(), &field.ty, &field.attributes);
        if input.hides(field) { quote!(#info.private()) } else { info }
    };
    let takes = input.fields.iter().map(|field| take(&field.ty, &field.attributes));
    let view = views::view_ident(input);
    let row_type = quote!(<Self as #root::Component>::GPU_TYPE.unwrap());
    let pack = layout::pack_members(input, row_type, |Field { member, .. }| quote!(__row.#member));
    let mut code = implement(
        input,
        Parts {
            infos: input.fields.iter().map(info).collect(),
            view_type: if members.is_empty() {
                quote!(())
            } else {
                views::view_type(input, quote!(__M))
            },
            view: if members.is_empty() {
                quote!()
            } else {
                quote!(#view { #(#members: #takes),* })
            },
            write: quote!(#(__fields.put::<#types>(self.#members);)*),
            read: quote!(Self { #(#members: __fields.take::<#types>()),* }),
            gpu: input.gpu_fields().next().map(|_| (layout::struct_type(input), pack)),
        },
    );

    // The struct is taken apart when stored, so a destructor of its own would run too early.
    let (parameters, arguments, clause) = input.generics.split_for_impl();
    let conflict = quote_spanned! {ident.span()=>
        impl #parameters TypesWithDropMustDeriveComponentInstead for #ident #arguments #clause {}
    };
    code.extend(quote! {
        const _: () = {
            #[allow(dead_code)]
            trait TypesWithDropMustDeriveComponentInstead {}
            #[allow(drop_bounds)]
            impl<T: ::core::ops::Drop> TypesWithDropMustDeriveComponentInstead for T {}
            #conflict
        };
    });
    code
}

/// One column for the whole value.
pub(super) fn whole(input: &Input<'_>) -> TokenStream {
    let root = input.root();
    let this = quote_spanned!(input.syntax.ident.span()=> Self);
    let kind = views::field_kind(&input.attributes);
    let gpu = input.attributes.gpu.as_ref().map(|_| {
        let ty = quote!(<#this as #root::GpuValue>::TYPE);
        (ty, quote!(<#this as #root::GpuValue>::pack(__row, __words);))
    });
    implement(
        input,
        Parts {
            infos: vec![field_info(input, "value", &this, &input.attributes)],
            view_type: quote!(<__M as #root::Access>::#kind<'__a, Self>),
            view: take(&this, &input.attributes),
            write: quote!(__fields.put::<#this>(self);),
            read: quote!(__fields.take::<#this>()),
            gpu,
        },
    )
}

fn implement(input: &Input<'_>, parts: Parts) -> TokenStream {
    let Parts { infos, view_type, view, write, read, gpu } = parts;
    let (root, ident, count) = (input.root(), &input.syntax.ident, infos.len());
    let generics = super::bounded_generics(input);
    let (parameters, arguments, clause) = generics.split_for_impl();
    let gpu = gpu.map(|(ty, pack)| {
        quote! {
            const GPU_TYPE: ::core::option::Option<#root::wgsl::Type> = ::core::option::Option::Some(#ty);

            #[inline(always)]
            fn pack(__row: Self::View<'_, #root::ByRef>, __words: &mut [::core::primitive::u32]) {
                #pack
            }
        }
    });
    quote! {
        #[automatically_derived]
        impl #parameters #root::Component for #ident #arguments #clause {
            type View<'__a, __M: #root::Access> = #view_type;
            type Columns = #root::__private::ColumnSet<#count>;
            const FIELDS: &'static [#root::FieldInfo] = &[#(#infos),*];

            #[inline(always)]
            fn view<'__a, __M: #root::Access>(
                __fields: &mut #root::__private::FieldViews<'__a, '_, Self, __M>,
            ) -> Self::View<'__a, __M> {
                #view
            }

            #[inline(always)]
            fn write(self, __fields: &mut #root::__private::FieldWriter<'_, Self>) {
                #write
            }

            #[inline(always)]
            fn read(__fields: &mut #root::__private::FieldReader<'_, Self>) -> Self {
                #read
            }

            #gpu
        }
    }
}

fn field_info(
    input: &Input<'_>,
    name: &str,
    ty: &TokenStream,
    attributes: &Attributes,
) -> TokenStream {
    let (root, docs) = (input.root(), attributes.doc_text());
    let mut info = quote!(#root::FieldInfo::new::<#ty>(#name, #docs, #root::__debug_fn!(#ty)));
    if attributes.gpu.is_some() {
        let mode = if attributes.is_once() { quote!(Once) } else { quote!(DirtyTracked) };
        quote!(.mirrored(#root::GpuMode::#mode, <#ty as #root::GpuValue>::PACKER))
            .to_tokens(&mut info);
    }
    info
}

fn take(ty: &TokenStream, attributes: &Attributes) -> TokenStream {
    match attributes.is_once() {
        true => quote!(__fields.read_only::<#ty>()),
        false => quote!(__fields.field::<#ty>()),
    }
}
