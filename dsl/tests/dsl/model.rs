//! What a valid design becomes.

use std::path::Path;
use std::time::Duration;

use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::{
    Content, EnumValue, Kind, MessageContent, NamedType, Presence, TemplateForm, TemplatePart,
    UriOperator,
};

use crate::EVERYTHING;

fn everything() -> Design {
    Design::load(EVERYTHING).unwrap()
}

fn named<'a>(design: &'a Design, name: &str) -> &'a NamedType {
    design
        .types
        .iter()
        .find(|named| named.name.value == name)
        .unwrap()
}

#[test]
fn text_and_digits_stay_as_typed() {
    let design = everything();
    assert_eq!(design.version.value, "1.10");
    assert_eq!(
        design.instructions.as_ref().unwrap().value,
        "Two lines,\nboth kept.\n"
    );
    let meta = design.tools[0].presentation.meta.as_ref().unwrap();
    assert_eq!(meta.to_string(), r#"{"z":1,"a":[1.50]}"#);
    assert_eq!(
        format!("{meta:#}"),
        "{\n  \"z\": 1,\n  \"a\": [\n    1.50\n  ]\n}"
    );
    assert_eq!(serde_json::to_string(meta).unwrap(), r#"{"z":1,"a":[1.5]}"#);
    let Kind::Schema(schema) = &named(&design, "Raw").ty.kind else {
        panic!()
    };
    assert_eq!(schema.to_value()["$defs"]["Count"]["maximum"], u64::MAX);
}

#[test]
fn enums_are_of_words_or_of_integers() {
    let design = everything();
    let values = |name| match &named(&design, name).ty.kind {
        Kind::Enum(body) => Vec::from_iter(body.members.iter().map(|one| one.value.value.clone())),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        values("Switch"),
        ["no", "on", "null"].map(|word| EnumValue::String(word.into()))
    );
    assert_eq!(values("Level"), [1, 2].map(EnumValue::Integer));
}

#[test]
fn a_field_is_required_optional_or_defaulted() {
    let design = everything();
    let fields = design.fields(design.tools[0].input.as_ref().unwrap());
    let presences: Vec<_> = fields
        .iter()
        .map(|field| (field.name.as_str(), field.presence))
        .collect();
    let expected = [
        ("size", Presence::Defaulted),
        ("region", Presence::Optional),
        ("price", Presence::Defaulted),
        ("note", Presence::Optional),
        ("store", Presence::Required),
        ("sure?", Presence::Required),
    ];
    assert_eq!(presences[..6], expected);
    let default = |index: usize| design.default_of(&fields[index].ty).unwrap().to_string();
    assert_eq!([default(0), default(2)], ["20", r#""1.50""#]);
    assert_eq!(
        fields[4]
            .ty
            .annotations
            .rust_name
            .as_ref()
            .unwrap()
            .to_string(),
        "r#loop"
    );
}

#[test]
fn components_put_dependencies_first() {
    let design = everything();
    let (tree, forest) = (named(&design, "Tree"), named(&design, "Forest"));
    assert!(tree.recursive && !forest.recursive);
    assert!(tree.component < forest.component);
}

#[test]
fn own_keys_win_over_merged_ones() {
    let tool = &everything().tools[0];
    assert_eq!(tool.timeout, Some(Duration::from_secs(120)));
    assert_eq!(tool.hints.read_only, Some(true));
}

#[test]
fn rust_is_parsed() {
    let design = everything();
    let call = design.tools[0].handler.call().unwrap();
    assert!(call.blocking);
    assert_eq!(call.body.syntax.len(), 2);
    let guards = design.errors[0]
        .when
        .iter()
        .map(|when| when.syntax.guard.is_some());
    assert_eq!(Vec::from_iter(guards), [true, false]);
    assert_eq!(design.services[1].ident, "r#type");
}

#[test]
fn templates_say_how_much_they_need() {
    let design = everything();
    let template = |index: usize| match &design.prompts[0].messages[index].content {
        MessageContent::Text(template) => template,
        other => panic!("{other:?}"),
    };
    let (hole, text) = (TemplatePart::Hole("topic".into()), |text: &str| {
        TemplatePart::Text(text.into())
    });
    assert_eq!(template(0).form, TemplateForm::Plain);
    assert_eq!(
        template(1).form,
        TemplateForm::Holes(vec![hole.clone(), text(" and "), hole, text("\n")])
    );
    assert_eq!(template(2).form, TemplateForm::Jinja);
    assert_eq!(template(2).variables, ["strict"]);
}

#[test]
fn resources_have_their_files_and_variables() {
    let design = everything();
    let Content::File(file) = &design.resources[0].content else {
        panic!()
    };
    assert_eq!(file.text(), Some("# Handbook\n"));
    assert_eq!(
        design.resources[0].mime_type.as_deref(),
        Some("text/markdown")
    );
    let variables = design.resources[1].uri.variables();
    let variables: Vec<_> = variables
        .map(|(operator, one)| (operator, one.name.as_str(), one.explode))
        .collect();
    let expected = [
        (UriOperator::Reserved, "path", false),
        (UriOperator::Query, "limit", false),
        (UriOperator::Query, "tags", true),
    ];
    assert_eq!(variables, expected);
    assert_eq!(design.subscriptions[0].resource.value, 1);
    assert_eq!(
        design.notifications[0].method.value,
        "notifications/everything/changed"
    );
}

#[test]
fn every_file_read_is_listed_once() {
    let names = [
        "everything.yaml",
        "parts/shared types.yaml",
        "parts/dot.svg",
        "parts/handbook.md",
    ];
    assert_eq!(
        everything().files(),
        names.map(|name| Path::new("tests/designs").join(name))
    );
}

#[test]
fn a_file_included_twice_counts_once() {
    let text = "name: a\nversion: 1\ninclude: [parts/tools.yaml, parts/../parts/tools.yaml]";
    assert_eq!(
        Design::parse("tests/diagnostics/twice.yaml", text)
            .unwrap()
            .tools
            .len(),
        1
    );
}
