//! `shapes.rs`: the checks of each type, as the tables that `mcp_gen_dsl::shapes` lowers them to.

use std::collections::{HashMap, HashSet};

use mcp_gen_dsl::model::{self, PlaceId, Type};
use mcp_gen_dsl::shapes::{Shapes, Storage};
use mcp_gen_values::automaton::states_of;
use mcp_gen_values::rule::Operand;
use mcp_gen_values::{Field, Kind, Number, Pattern, Rule, Shape};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::module::{Module, tokens_of};
use super::print;
use super::spelling::string;
use crate::plan::Plan;
use mcp_gen_lowering::naming::{Case, bare};

pub(super) fn module<'p, 'd>(plan: &'p Plan<'d>) -> Module<'p, 'd> {
    let mut tables = Tables {
        module: Module::new(
            plan,
            "shapes.rs",
            "What each value must be. The runtime checks it before serde sees it.",
        ),
        names: plan.shaped.iter().map(|(ident, _)| bare(ident)).collect(),
        places: plan.design.places(),
        patterns: HashMap::new(),
        current: String::new(),
    };
    let mut storage = Storage::default();
    let shapes = Shapes::new(plan.design, &mut storage);
    for (ident, ty) in &plan.shaped {
        tables.define(ident, shapes.of(ty));
    }
    tables.module
}

/// The statements that give the runtime each `rust:` type whose schema it must find out.
pub(super) fn registrations(module: &Module<'_, '_>) -> TokenStream {
    let plan = module.plan;
    let opaque = plan
        .shaped
        .iter()
        .filter(|(_, ty)| matches!(ty.kind, model::Kind::Opaque));
    let statements = opaque.filter_map(|(_, ty)| {
        let (name, shape) = (bare(&plan.definition(ty)?.ident), module.shape_of(ty));
        Some(quote!(mcp.rust_type(#name, #shape);))
    });
    statements.collect()
}

struct Tables<'p, 'd> {
    module: Module<'p, 'd>,
    /// Of every `static` in the module.
    names: HashSet<String>,
    /// Every type, by its id.
    places: Vec<&'d Type>,
    patterns: HashMap<String, Ident>,
    /// The name of the table being written.
    current: String,
}

impl Tables<'_, '_> {
    fn define(&mut self, ident: &Ident, shape: &Shape<'_>) {
        self.current = bare(ident);
        let (name, shape) = (self.module.private("Shape"), self.own_shape(shape));
        self.module
            .push(quote!(pub(super) static #ident: #name = #shape;));
    }

    fn shape(&mut self, shape: &Shape<'_>) -> TokenStream {
        let name = self.module.private("Shape");
        match self.module.plan.shape(PlaceId(shape.place)) {
            Some(table) => quote!(#name::named(&#table)),
            None => self.own_shape(shape),
        }
    }

    fn own_shape(&mut self, shape: &Shape<'_>) -> TokenStream {
        let (name, kind) = (self.module.private("Shape"), self.kind(shape));
        let rules: Vec<_> = shape.rules.iter().map(|rule| self.rule(rule)).collect();
        let rules = (!rules.is_empty()).then(|| quote!(.rules(&[#(#rules),*])));
        let nullable = shape.nullable.then(|| quote!(.nullable()));
        let sensitive = shape.sensitive.then(|| quote!(.sensitive()));
        let existing = shape.existing.then(|| quote!(.existing()));
        let open = shape.open.then(|| quote!(.open()));
        quote!(#name::#kind #open #rules #nullable #sensitive #existing)
    }

    fn kind(&mut self, shape: &Shape<'_>) -> TokenStream {
        match shape.kind {
            Kind::String => quote!(STRING),
            Kind::Boolean => quote!(BOOLEAN),
            Kind::Integer { name, .. } | Kind::Float { name, .. } => tokens_of(name),
            Kind::Scalar(scalar) => {
                scalar
                    .feature
                    .inspect(|feature| self.module.require(feature));
                tokens_of(scalar.name)
            }
            Kind::Array(items) => {
                let items = self.shape(items);
                quote!(array(&#items))
            }
            Kind::Map(values) => {
                let values = self.shape(values);
                quote!(map(&#values))
            }
            Kind::Named(_) | Kind::Deferred(_) => {
                let table = shape
                    .target()
                    .and_then(|target| self.module.plan.shape(PlaceId(target.place)));
                quote!(named(&#table))
            }
            Kind::Object { fields, open } => {
                let constructor = tokens_of(if open { "open_object" } else { "object" });
                let fields = fields.iter().map(|field| self.field(field));
                quote!(#constructor(&[#(#fields),*]))
            }
            Kind::Words(words) => quote!(words(&[#(#words),*])),
            Kind::Codes(codes) => {
                let codes = codes.iter().copied().map(Literal::i64_unsuffixed);
                quote!(codes(&[#(#codes),*]))
            }
            Kind::Tagged { tag, variants } => {
                let names = variants.iter().map(|(name, _)| name);
                let shapes = variants.iter().map(|(_, shape)| self.shape(shape));
                quote!(tagged(#tag, &[#((#names, #shapes)),*]))
            }
            Kind::Union(choices) => {
                let shapes = choices.iter().map(|choice| self.shape(choice));
                quote!(union(&[#(#shapes),*]))
            }
            Kind::Any | Kind::Foreign(_) => self.unlowered(self.places[shape.place as usize]),
        }
    }

    /// The generator need not hold a validator, and cannot hold a user's Rust type.
    fn unlowered(&mut self, ty: &Type) -> TokenStream {
        let model::Kind::Schema(schema) = &ty.kind else {
            return self.derived(ty);
        };
        self.module.require("schema");
        let json = string(&schema.to_string());
        self.foreign(&TokenStream::new(), &quote!(schema(#json)))
    }

    fn derived(&mut self, ty: &Type) -> TokenStream {
        let plan = self.module.plan;
        let (model::Kind::Opaque, Some(definition), Some(rust)) =
            (&ty.kind, plan.definition(ty), &ty.rust)
        else {
            return quote!(ANY);
        };
        self.module.require("schemars");
        let (alias, key) = (
            self.module.defined(&definition.ident),
            format!("{}.rust", definition.key),
        );
        self.foreign(
            &print::origin(plan.design, rust.span, &key),
            &quote!(derived::<#alias>()),
        )
    }

    fn foreign(&mut self, origin: &TokenStream, constructor: &TokenStream) -> TokenStream {
        let (ident, name) = (self.helper_name("SCHEMA"), self.module.private("Foreign"));
        self.module
            .push(quote!(#origin static #ident: #name = #name::#constructor;));
        quote!(foreign(&#ident))
    }

    fn field(&mut self, field: &Field<'_>) -> TokenStream {
        let (ty, name, shape) = (
            self.module.private("Field"),
            field.name,
            self.shape(&field.shape),
        );
        let old_names = field.old_names;
        let aliases = (!old_names.is_empty()).then(|| quote!(.aliases(&[#(#old_names),*])));
        match field.default.map(string) {
            Some(json) => quote!(#ty::defaulted(#name, #shape, #json) #aliases),
            None if field.required => quote!(#ty::required(#name, #shape) #aliases),
            None => quote!(#ty::optional(#name, #shape) #aliases),
        }
    }

    fn rule(&mut self, rule: &Rule<'_>) -> TokenStream {
        let (keyword, operand) = rule.parts();
        let value = match operand {
            Operand::None => TokenStream::new(),
            Operand::Count(count) => {
                let count = Literal::usize_unsuffixed(count);
                quote!((#count))
            }
            Operand::Json(json) => {
                let json = string(json);
                quote!((#json))
            }
            Operand::Number(number) => {
                let (name, number) = (self.module.private("Number"), self.number(number));
                quote!((#name::#number))
            }
            Operand::Pattern(pattern) => {
                let pattern = self.pattern(pattern);
                quote!((&#pattern))
            }
            Operand::Format(format) => {
                let (name, constant) = (
                    self.module.private("Format"),
                    Case::Shouty.apply(format.name),
                );
                let constant = format_ident!("{constant}");
                quote!((#name::#constant))
            }
        };
        let (name, variant) = (
            self.module.private("Rule"),
            tokens_of(&Case::Camel.apply(keyword)),
        );
        quote!(#name::#variant #value)
    }

    fn number(&mut self, number: Number) -> TokenStream {
        if let Some(whole) = number.as_integer() {
            let (variant, value) = (
                if whole < 0 {
                    quote!(Signed)
                } else {
                    quote!(Unsigned)
                },
                Literal::i128_unsuffixed(whole),
            );
            return quote!(#variant(#value));
        }
        let value = number.as_float();
        // `Debug` is the shortest spelling that reads back exactly, with an exponent where it helps.
        let literal = format!("{value:?}")
            .parse()
            .unwrap_or_else(|_| Literal::f64_unsuffixed(value));
        quote!(Float(#literal))
    }

    /// Each pattern is compiled once, however often the design repeats it.
    fn pattern(&mut self, pattern: &Pattern) -> Ident {
        if let Some(ident) = self.patterns.get(&*pattern.source) {
            return ident.clone();
        }
        let (source, translated) = (string(&pattern.source), string(&pattern.translated));
        let (feature, constructor) = match states_of(&pattern.translated) {
            _ if pattern.backtracks => ("lookaround", quote!(backtracking(#source, #translated))),
            Some(states) => {
                let states = states.iter().map(|(may_end, steps)| {
                    let steps = Literal::byte_string(steps);
                    quote!((#may_end, #steps))
                });
                ("pattern", quote!(table(#source, &[#(#states),*])))
            }
            _ if pattern.source == pattern.translated => ("pattern", quote!(new(#source))),
            _ => ("pattern", quote!(translated(#source, #translated))),
        };
        self.module.require(feature);
        let (ident, name) = (self.helper_name("PATTERN"), self.module.private("Pattern"));
        self.module
            .push(quote!(static #ident: #name = #name::#constructor;));
        self.patterns
            .insert(pattern.source.to_string(), ident.clone());
        ident
    }

    /// For a `static` that the current table points to.
    fn helper_name(&mut self, suffix: &str) -> Ident {
        let stem = format!("{}_{suffix}", self.current.trim_end_matches('_'));
        let (mut name, mut count) = (stem.clone(), 1);
        while !self.names.insert(name.clone()) {
            count += 1;
            name = format!("{stem}_{count}");
        }
        format_ident!("{name}")
    }
}
