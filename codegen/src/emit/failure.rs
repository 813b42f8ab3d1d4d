//! `failure.rs`: the design's errors.

use mcp_gen_dsl::model::{FailureKind, Kind, Presence, TemplateForm, TemplatePart};
use mcp_gen_lowering::naming::bare;
use proc_macro2::TokenStream;
use quote::quote;

use super::docs::doc;
use super::lints::{is_plain_variable, may_be_unused};
use super::module::Module;
use super::types::{self, Serde};
use super::{calls, content, spelling, user_code};
use crate::plan::{FailureVariant, Flow, Plan};

pub(super) fn module<'p, 'd>(plan: &'p Plan<'d>) -> Module<'p, 'd> {
    let mut module = Module::new(plan, "failure.rs", "The errors that a client may read.");
    if plan.failures.is_empty() {
        return module;
    }
    let fields = plan.design.errors.iter().flat_map(|error| &error.fields);
    if fields.clone().any(|field| plan.holds_existing(&field.ty)) {
        module.push(user_code::glob_imports(&module));
    }
    // Only a message that `write!` cannot make needs the fields as JSON.
    let is_serialized = plan
        .failures
        .iter()
        .any(|variant| formatted(plan, variant).is_none());
    let is_derivable = fields
        .clone()
        .all(|field| !plan.holds_existing(&field.ty) && !types::is_hidden(plan, &field.ty));
    module.push(definition(&module, is_serialized, is_derivable));
    module.push(display(&module));
    if !is_derivable {
        let fmt = module.path("std::fmt");
        module.push(quote! {
            /// Shows the message alone, because a field is sensitive or may not be `Debug`.
            impl #fmt::Debug for Failure {
                fn fmt(&self, f: &mut #fmt::Formatter<'_>) -> #fmt::Result {
                    #fmt::Display::fmt(self, f)
                }
            }
        });
    }
    module.push(quote!(impl std::error::Error for Failure {}));
    module.push(declared(&module));
    module.push(classify(&module));
    module
}

fn definition(module: &Module<'_, '_>, is_serialized: bool, is_derivable: bool) -> TokenStream {
    let failures = &module.plan.failures;
    let serde = Serde::new(if is_serialized {
        Flow::WRITTEN
    } else {
        Flow::default()
    });
    let variants = failures.iter().map(
        |FailureVariant {
             ident,
             failure,
             record,
         }| {
            let doc = doc(&failure.message.source);
            let fields = (!record.is_empty()).then(|| types::fields(module, record, serde, None));
            quote!(#doc #ident #fields,)
        },
    );
    let variants: TokenStream = variants.collect();
    let mut fields = failures.iter().flat_map(|variant| &variant.failure.fields);
    let derives = if is_derivable {
        let is_exact = fields.all(|field| module.plan.is_hashable(&field.ty));
        let exact = is_exact.then(|| quote!(, Eq, Hash));
        quote!(Clone, Debug, PartialEq #exact)
    } else {
        TokenStream::new()
    };
    let attributes = serde.attributes(module, derives, quote!(untagged));
    let allow = may_be_unused();
    quote! {
        /// A failure that the model should read. `?` turns it into a method's error.
        #attributes
        #allow
        pub enum Failure { #variants }
    }
}

fn display(module: &Module<'_, '_>) -> TokenStream {
    let arms = module.plan.failures.iter().map(|variant| {
        formatted(module.plan, variant).unwrap_or_else(|| {
            let (pattern, text) = (
                any_of(variant),
                content::template(module, &variant.failure.message),
            );
            let name = variant.failure.name.as_str();
            quote!(#pattern => {
                let message = #text.render(self);
                f.write_str(message.as_deref().unwrap_or(#name))
            })
        })
    });
    let fmt = module.path("std::fmt");
    quote! {
        impl #fmt::Display for Failure {
            fn fmt(&self, f: &mut #fmt::Formatter<'_>) -> #fmt::Result {
                match self { #(#arms)* }
            }
        }
    }
}

/// The match arm for a message that Rust's formatting makes just as the template would.
fn formatted(plan: &Plan<'_>, variant: &FailureVariant<'_>) -> Option<TokenStream> {
    let (message, design) = (&variant.failure.message, plan.design);
    let parts = match &message.form {
        TemplateForm::Plain => {
            let (pattern, text) = (any_of(variant), spelling::text(&message.source));
            return Some(quote!(#pattern => f.write_str(#text),));
        }
        TemplateForm::Holes(parts) => parts,
        TemplateForm::Jinja => return None,
    };
    let (mut format, mut used) = (String::new(), Vec::new());
    for part in parts {
        match part {
            TemplatePart::Text(text) => {
                format.push_str(&text.replace('{', "{{").replace('}', "}}"))
            }
            TemplatePart::Hole(name) => {
                let member = variant
                    .record
                    .members
                    .iter()
                    .find(|member| *member.field.name == *name)?;
                let (field, ty) = (member.field, &member.field.ty);
                let is_displayed = matches!(
                    design.resolve(ty),
                    Kind::String | Kind::Boolean | Kind::Integer(_) | Kind::Enum(_)
                );
                let is_always_there =
                    field.presence != Presence::Optional && !design.is_nullable(ty);
                if !(is_displayed && is_always_there && is_plain_variable(&member.ident))
                    || plan.holds_existing(ty)
                {
                    return None;
                }
                format.push_str(&format!("{{{}}}", bare(&member.ident)));
                used.extend((!used.contains(&&member.ident)).then_some(&member.ident));
            }
        }
    }
    let (ident, rest) = (
        &variant.ident,
        (used.len() < variant.record.members.len()).then(|| quote!(..)),
    );
    let write = match format.strip_suffix('\n') {
        Some(line) => quote!(writeln!(f, #line)),
        None => quote!(write!(f, #format)),
    };
    Some(quote!(Self::#ident { #(#used,)* #rest } => #write,))
}

fn any_of(FailureVariant { ident, record, .. }: &FailureVariant<'_>) -> TokenStream {
    if record.is_empty() {
        quote!(Self::#ident)
    } else {
        quote!(Self::#ident { .. })
    }
}

fn declared(module: &Module<'_, '_>) -> TokenStream {
    let (declared, kinds) = (module.private("Declared"), module.private("FailureKind"));
    let arms = module.plan.failures.iter().map(|variant| {
        let kind = match variant.failure.kind {
            FailureKind::Failed => quote!(Failed),
            FailureKind::Invalid => quote!(Invalid),
            FailureKind::NotFound => quote!(NotFound),
        };
        let pattern = any_of(variant);
        quote!(#pattern => #kinds::#kind,)
    });
    let links = module.plan.failures.iter().filter_map(|variant| {
        let (pattern, name) = (any_of(variant), variant.failure.name.as_str());
        let url = variant.failure.link.as_ref()?;
        Some(quote!(.with_link_if(matches!(self, #pattern), #name, #url)))
    });
    quote! {
        impl Failure {
            fn declared(&self) -> #declared {
                let kind = match self { #(#arms)* };
                #declared::new(kind, self) #(#links)*
            }
        }
    }
}

fn classify(module: &Module<'_, '_>) -> TokenStream {
    let (error, declared) = (module.runtime("Error"), module.private("Declared"));
    let body = if calls::has_patterns(module.plan) {
        let calls = module.path("super::calls");
        quote! {
            match error.downcast_ref::<Failure>() {
                Some(failure) => Some(failure.declared()),
                None => #calls::recognise_failure(error).as_ref().map(Failure::declared),
            }
        }
    } else {
        quote!(error.downcast_ref().map(Failure::declared))
    };
    quote! {
        /// What the client may read of a method's error, if anything.
        pub(super) fn classify(error: &#error) -> Option<#declared> { #body }
    }
}
