//! Enums of strings and of integers.

use mcp_gen_dsl::model::{EnumMember, EnumValue, Kind};
use mcp_gen_lowering::naming::{self, bare};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

use super::preface;
use super::serde::{Serde, path_text, variant_names};
use crate::emit::docs::doc;
use crate::emit::module::Module;
use crate::plan::{Definition, Flow};

pub(super) fn items(
    module: &Module<'_, '_>,
    definition: &Definition<'_>,
    members: &[(Ident, &EnumMember)],
) -> Vec<TokenStream> {
    let (mut words, mut codes) = (Vec::new(), Vec::new());
    for (_, member) in members {
        match &member.value.value {
            EnumValue::String(word) => words.push(word.as_str()),
            EnumValue::Integer(code) => codes.push(Literal::i64_unsuffixed(*code)),
        }
    }
    let (ident, serde) = (&definition.ident, Serde::new(Flow::BOTH));
    let idents: Vec<_> = members.iter().map(|(ident, _)| ident).collect();
    let docs: Vec<_> = members
        .iter()
        .map(|(_, member)| doc(member.description.as_deref().unwrap_or_default()))
        .collect();
    if matches!(&definition.ty.kind, Kind::Enum(body) if body.open) {
        let variants = Variants {
            idents: &idents,
            docs: &docs,
            words: &words,
            codes: &codes,
        };
        return open(module, definition, &variants);
    }
    let (doc, allow) = preface(module, definition);
    let derives = quote!(#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]);

    if codes.is_empty() {
        let (rule, renames) = variant_names(idents.iter().copied().zip(words.iter().copied()));
        let (attributes, renames) = (
            serde.attributes(module, TokenStream::new(), rule),
            renames.into_iter().map(|one| serde.options(one)),
        );
        let item = quote!(#doc #derives #attributes #allow pub enum #ident { #(#docs #renames #idents,)* });
        let as_str = quote! {
            impl #ident {
                /// Its name on the wire.
                pub const fn as_str(self) -> &'static str {
                    match self { #(Self::#idents => #words,)* }
                }
            }
        };
        return vec![
            item,
            as_str,
            display(module, ident, &quote!(f.pad(self.as_str()))),
        ];
    }
    let attributes = serde.attributes(
        module,
        TokenStream::new(),
        quote!(into = "i64", try_from = "i64"),
    );
    let item = quote!(#doc #derives #attributes #allow #[repr(i64)] pub enum #ident { #(#docs #idents = #codes,)* });
    let fmt = module.path("std::fmt");
    let mut items = vec![
        item,
        display(
            module,
            ident,
            &quote!(#fmt::Display::fmt(&(*self as i64), f)),
        ),
    ];
    items.extend(conversions(module, ident, &idents, &codes));
    items
}

/// Either `words` or `codes` is empty.
struct Variants<'a, D> {
    idents: &'a [&'a Ident],
    docs: &'a [D],
    words: &'a [&'a str],
    codes: &'a [Literal],
}

/// An enum with one more variant, for the values that the design does not list.
fn open(
    module: &Module<'_, '_>,
    definition: &Definition<'_>,
    &Variants {
        idents,
        docs,
        words,
        codes,
    }: &Variants<'_, impl ToTokens>,
) -> Vec<TokenStream> {
    let mut names = (0..).map(|count| "Other".to_owned() + &"Value".repeat(count));
    let other = names.find(|name| idents.iter().all(|ident| bare(ident) != *name));
    let (ident, other) = (&definition.ident, naming::ident(&other.unwrap_or_default()));
    let (from, fmt) = (module.path("std::convert::From"), module.path("std::fmt"));
    let (wire, copy, listed, back, shown) = if codes.is_empty() {
        let (string, copy) = (module.string(), None);
        let listed =
            quote!(match value.as_str() { #(#words => Self::#idents,)* _ => Self::#other(value) });
        let back = quote! {
            impl #ident {
                /// Its name on the wire.
                pub fn as_str(&self) -> &str {
                    match self { #(Self::#idents => #words,)* Self::#other(value) => value }
                }
            }
        };
        (string, copy, listed, back, quote!(f.pad(self.as_str())))
    } else {
        let listed = quote!(match value { #(#codes => Self::#idents,)* _ => Self::#other(value) });
        let back = quote! {
            impl #from<#ident> for i64 {
                fn from(value: #ident) -> Self {
                    match value { #(#ident::#idents => #codes,)* #ident::#other(code) => code }
                }
            }
        };
        (
            quote!(i64),
            Some(quote!(Copy,)),
            listed,
            back,
            quote!(#fmt::Display::fmt(&i64::from(*self), f)),
        )
    };

    let (serde, source) = (Serde::new(Flow::BOTH), path_text(&wire));
    let (rule, mut renames) = variant_names(idents.iter().copied().zip(words.iter().copied()));
    renames.resize(idents.len(), Vec::new());
    let renames = renames.into_iter().map(|one| serde.options(one));
    let (options, untagged) = match codes.is_empty() {
        true => (
            quote!(#rule, from = #source),
            Some(quote!(#[serde(untagged)])),
        ),
        false => (quote!(into = "i64", from = "i64"), None),
    };
    let attributes = serde.attributes(module, TokenStream::new(), options);
    let (doc, allow) = preface(module, definition);
    vec![
        quote! {
            #doc
            #[derive(Clone, #copy Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            #attributes #allow
            pub enum #ident {
                #(#docs #renames #idents,)*
                /// A value that the design does not list. Only a result can have one.
                #untagged #other(#wire),
            }
        },
        quote!(impl #from<#wire> for #ident { fn from(value: #wire) -> Self { #listed } }),
        back,
        display(module, ident, &shown),
    ]
}

fn display(module: &Module<'_, '_>, ident: &Ident, body: &TokenStream) -> TokenStream {
    let fmt = module.path("std::fmt");
    quote! {
        impl #fmt::Display for #ident {
            fn fmt(&self, f: &mut #fmt::Formatter<'_>) -> #fmt::Result { #body }
        }
    }
}

fn conversions(
    module: &Module<'_, '_>,
    ident: &Ident,
    variants: &[&Ident],
    codes: &[Literal],
) -> [TokenStream; 2] {
    let (from, try_from) = (
        module.path("std::convert::From"),
        module.path("std::convert::TryFrom"),
    );
    let (result, string) = (module.path("std::result::Result"), module.string());
    let refusal = format!("{{code}} is no {}", bare(ident));
    let into = quote! {
        impl #from<#ident> for i64 {
            fn from(value: #ident) -> Self { value as Self }
        }
    };
    let back = quote! {
        impl #try_from<i64> for #ident {
            type Error = #string;
            fn try_from(code: i64) -> #result<Self, #string> {
                match code {
                    #(#codes => Ok(Self::#variants),)*
                    _ => Err(format!(#refusal)),
                }
            }
        }
    };
    [into, back]
}
