//! Types that some hosts refuse in a tool's input. Each is reported once, where it is written.

use super::{allows, warning};
use crate::check::graph::reach;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Constraint, Kind, Model, Type};

type Lint = fn(&Model, &Type) -> Option<Diagnostic>;

const LINTS: [(Code, Lint); 5] = [
    (Code::RecursiveInput, recursive),
    (Code::AnyInput, any),
    (Code::IntegerEnum, integer_enum),
    (Code::UnportablePattern, pattern),
    (Code::SensitiveHeader, sensitive_header),
];

pub(super) fn check(model: &Model, found: &mut Vec<Diagnostic>) {
    for (code, lint) in LINTS {
        let tools = model.tools.iter().filter(|tool| !allows(tool, code));
        let inputs = tools.filter_map(|tool| tool.input.as_ref());
        reach(model, inputs, |ty| found.extend(lint(model, ty)));
    }
}

fn recursive(model: &Model, ty: &Type) -> Option<Diagnostic> {
    let Kind::Named(id) = ty.kind else {
        return None;
    };
    let named = model.named(id);
    named.recursive.then(|| {
        warning(
            Code::RecursiveInput,
            format!("a tool's input holds the recursive type `{}`", named.name),
        )
        .at(named.name.span, "")
        .note("its schema needs `$ref`, which Gemini hosts refuse")
        .help("take a flat list, or a fixed number of levels")
    })
}

fn any(_: &Model, ty: &Type) -> Option<Diagnostic> {
    matches!(ty.kind, Kind::Any).then(|| {
        warning(Code::AnyInput, "a tool's input holds `any`")
            .at(ty.span, "")
            .note("Gemini or OpenAI hosts may refuse a schema that has no type")
            .help("give it a type")
    })
}

fn integer_enum(_: &Model, ty: &Type) -> Option<Diagnostic> {
    matches!(&ty.kind, Kind::Enum(body) if body.is_integer()).then(|| {
        warning(
            Code::IntegerEnum,
            "a tool's input holds an enum of integers",
        )
        .at(ty.span, "")
        .note("Gemini hosts take only enums of strings")
        .help("use strings, or an integer with `minimum` and `maximum`")
    })
}

fn pattern(_: &Model, ty: &Type) -> Option<Diagnostic> {
    let (span, feature) = ty
        .constraints
        .iter()
        .find_map(|constraint| match &constraint.value {
            Constraint::Pattern(pattern) if pattern.fancy => {
                Some((constraint.span, "lookaround or a backreference"))
            }
            Constraint::Pattern(pattern) if pattern.unicode_property => {
                Some((constraint.span, "`\\p{…}`"))
            }
            _ => None,
        })?;
    let warning = warning(
        Code::UnportablePattern,
        format!("a pattern in a tool's input has {feature}"),
    );
    Some(
        (warning.at(span, ""))
            .note("OpenAI or Gemini hosts may refuse such patterns")
            .help("write it with plain classes, or check it in Rust"),
    )
}

fn sensitive_header(model: &Model, ty: &Type) -> Option<Diagnostic> {
    let header = ty.annotations.header.as_ref()?;
    model.is_sensitive(ty).then(|| {
        warning(
            Code::SensitiveHeader,
            "a sensitive field is copied to a header",
        )
        .at(header.span, "")
        .note("with every host, proxies on the way can see and log it")
        .help("remove `header`")
    })
}
