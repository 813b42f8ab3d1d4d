//! Properties of the generated source.

use std::fmt::Write;

use mcp_gen_codegen::{Design, Interface, generate};

use crate::{design, file, generated};

#[test]
fn the_output_is_repeatable_wherever_the_design_is() {
    let path = "../integration_tests/designs/awkward-names.yaml";
    let [near, far] = [path.into(), std::fs::canonicalize(path).unwrap()]
        .map(|path| generate(&Design::load(path).unwrap()).unwrap());
    assert_eq!(near.files(), far.files());
}

#[test]
fn one_more_field_is_a_small_diff() {
    let mut body = "tools:\n".to_owned();
    for index in 0..20 {
        writeln!(body, "  tool{index}: {{description: Text., input: {{first: string, second{index}: u8, last: string}}}}").unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    generated(&body).write(&folder).unwrap();
    let diff = generated(&body.replace("second7: u8", "second7: u8, new?: boolean"))
        .check(&folder)
        .unwrap()
        .diff();
    let changed: Vec<_> = diff
        .lines()
        .filter(|line| line.starts_with("+ ") || line.starts_with("- "))
        .collect();
    assert_eq!(changed.len(), 5, "{diff}");
}

#[test]
fn it_names_only_the_features_that_it_needs() {
    let features = |definition: &str| {
        generated(&format!(
            "tools: {{put: {{description: Put., input: {{value: {definition}}}}}}}"
        ))
        .features()
        .to_vec()
    };
    assert_eq!(features("{type: string, format: uuid}"), [""; 0]);
    assert_eq!(features("{type: datetime, rust: crate::Time}"), [""; 0]);
    assert_eq!(features("array<bytes>"), ["bytes"]);
    assert_eq!(
        features("{type: date, pattern: '^2'}"),
        ["datetime", "pattern"]
    );
    assert_eq!(features("{type: string, pattern: '(?=a)'}"), ["lookaround"]);
    assert_eq!(features("{schema: {type: string}}"), ["schema"]);
    assert_eq!(features("{rust: crate::Thing}"), ["schemars"]);
}

#[test]
fn a_text_cannot_become_code() {
    let generated = generated(
        r#"tools: {"a */ //@ b": {description: "*/ }\r\n fn evil() {", call: '{}'}, b: {description: "*/ }\r fn evil() {"}}"#,
    );
    for name in ["calls.rs", "server.rs", "service.rs"] {
        let code = syn::parse_file(file(&generated, name)).unwrap();
        let functions = code
            .items
            .iter()
            .filter(|item| matches!(item, syn::Item::Fn(_)));
        assert_eq!(
            functions.count(),
            usize::from(name != "service.rs"),
            "{name}"
        );
    }
}

#[test]
fn names_that_rust_cannot_have_are_refused() {
    let refusal = |body: &str| generate(&design(body)).unwrap_err().to_string();
    let hidden = refusal(
        "resources: {log: {uri: 'log://x/{changes}', params: {changes: u8}, output: text}}\n\
         subscriptions: {all: {resource: log, watch: {call: '{}'}}}",
    );
    assert!(
        hidden.contains("`changes` already means something in `subscriptions.all.watch.call`"),
        "{hidden}"
    );
    let lower = refusal(
        "types: {Text: {type: string, rustName: str}}\ntools: {get: {description: Get., output: Text}}",
    );
    assert!(lower.contains("write `rustName: Str`"), "{lower}");
}

#[test]
fn stubs_are_ready_to_paste() {
    let interface = Interface::new(&design(
        "use: [std::sync::Mutex]\nservices: {count: Mutex<u32>}\n\
         tools: {get: {description: Get., input: {id: u8}, output: map<uuid>}, put: {description: Put., call: '{}'}}",
    ))
    .unwrap();
    assert_eq!(interface.services()[0].ty, "std::sync::Mutex<u32>");
    let expected = r#"use mcp_gen_runtime::{Context, Error};

use crate::generated::{Service, types};
impl Service for App {
    async fn get(
        &self,
        _ctx: &Context,
        _input: types::GetInput,
    ) -> Result<std::collections::BTreeMap<String, mcp_gen_runtime::uuid::Uuid>, Error> {
        Err("tools.get is not written yet".into())
    }
}
"#;
    assert_eq!(
        interface.imports("crate::generated") + &interface.impls("App"),
        expected
    );
}

#[test]
fn a_large_embedded_file_gets_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("big.txt"), "a".repeat((1 << 20) + 1)).unwrap();
    let text = "name: test\nversion: 1\nresources: {big: {uri: 'x://big', file: big.txt}}";
    let generated =
        generate(&Design::parse(folder.path().join("design.yaml"), text).unwrap()).unwrap();
    assert!(generated.warnings().to_string().contains("1048577 bytes"));
}

#[test]
fn an_alias_of_itself_asks_for_the_full_path() {
    let with = |uses: &str, types: &str| {
        generate(&design(&format!(
            "use: ['{uses}']\ntypes: {{{types}}}\ntools: {{get: {{description: Get., output: A}}}}"
        )))
    };
    for types in [
        "A: {rust: A, fields: {id: u8}}",
        "A: {rust: Vec<A>}",
        "A: {type: array, items: {rust: A}}",
        "A: {rust: B}, B: array<A>",
    ] {
        let refusal = with("crate::svc::*", types).unwrap_err().to_string();
        assert!(
            refusal.contains("full path, such as `crate::module::A`"),
            "{refusal}"
        );
    }
    with("crate::svc::A", "A: {rust: A}").unwrap();
    with("crate::svc::*", "A: {rust: crate::svc::A}").unwrap();
    with("crate::svc::*", "A: {rust: Vec<B>}, B: {fields: {all: A}}").unwrap();
}

#[test]
fn only_the_types_that_calls_mention_are_imported() {
    let body = "types: {St: {rust: crate::svc::St}, Bad: {rust: crate::svc::Bad}, Result: u8, Other: u8}\n\
        errors: {bad: {description: Bad., when: 'Bad::Input'}}\n\
        tools: {get: {description: Get., output: St, call: 'Result::Ok(St::V2Ok)?'}}";
    for uses in ["use: ['crate::svc::*']\n", ""] {
        let generated = generated(&format!("{uses}{body}"));
        let calls = file(&generated, "calls.rs");
        let imports = calls
            .lines()
            .filter(|line| line.contains("use super::types"));
        assert_eq!(Vec::from_iter(imports), ["use super::types::{Bad, St};"]);
    }
}

#[test]
fn a_call_gets_only_the_bindings_and_allowances_that_it_needs() {
    let cases = [
        ("name.trim().to_owned()", "{ name, .. }", ""),
        (r#"format!("{name:>width$}")"#, "{ name, width, .. }", ""),
        ("let name = name.clone(); name", "{ name, .. }", ""),
        (
            "tags.sort(); tags.concat()",
            "{ mut tags, .. }",
            "unused_mut",
        ),
        (
            "let name = String::new(); name",
            "{ name, .. }",
            "unused_variables",
        ),
        ("String::new()", "_input: types::GetInput", ""),
    ];
    for (call, binding, lints) in cases {
        let generated = generated(&format!(
            "tools: {{get: {{description: Get., output: text, call: '{call}', \
             input: {{name: string, width: usize, tags: array<string>}}}}}}"
        ));
        let calls = file(&generated, "calls.rs");
        let allowed = calls.split("allow(").skip(1);
        let allowed: String = allowed
            .filter_map(|rest| rest.split(", reason").next())
            .collect();
        assert!(calls.contains(binding) && allowed == lints, "{calls}");
        assert_eq!(calls.matches("// design.yaml: tools.get.call").count(), 1);
    }
}

#[test]
fn no_doc_comment_only_repeats_a_name() {
    let generated = generated(
        "services: {store: String}\ntypes: {Key: {fields: {id: u8}}}\n\
         tools: {get: {description: Get., input: {key: Key}}, put-it: {description: Put.}}",
    );
    assert!(!file(&generated, "types.rs").contains("///"));
    let service = file(&generated, "service.rs");
    assert!(
        !service.contains("`store`") && !service.contains("`get`"),
        "{service}"
    );
    assert!(service.contains("Runs the tool `put-it`."), "{service}");
}

#[test]
fn a_large_file_gets_a_warning_that_can_be_allowed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("big.txt"), "a".repeat((1 << 20) + 1)).unwrap();
    let warnings = |rest: &str| {
        let text = format!(
            "name: a\nversion: 1\nresources:\n  big: {{uri: 'a://b', file: big.txt}}\n{rest}"
        );
        let design = Design::parse(folder.path().join("design.yaml"), &text).unwrap();
        generate(&design).unwrap().warnings().to_string()
    };
    let expected = "warning[large-file]: this file is copied into the generated source";
    assert!(warnings("").starts_with(expected));
    assert_eq!(warnings("allow: [large-file]"), "");
}

#[test]
fn only_a_type_that_holds_no_float_is_eq_and_hash() {
    let generated = generated(
        "types:
  Exact: {fields: {next?: Exact, extra: any}}
  Rough: {fields: {inner?: Inner}}
  Inner: {fields: {outer: array<Rough>, weights: map<number>}}
tools:
  run: {description: Run., input: Exact, output: Rough}",
    );
    let items = file(&generated, "types.rs").split("\n\n");
    let hashable: Vec<_> = items.filter(|item| item.contains("Eq, Hash")).collect();
    assert!(
        matches!(hashable[..], [only] if only.contains("pub struct Exact")),
        "{hashable:?}"
    );
}

#[test]
fn results_and_errors_can_cross_threads() {
    fn assert_shareable<T: Send + Sync + 'static>() {}
    assert_shareable::<mcp_gen_codegen::Error>();
    assert_shareable::<mcp_gen_codegen::Generated>();
    assert_shareable::<mcp_gen_codegen::Catalog>();
}

#[test]
fn a_ring_of_types_is_boxed_and_the_way_to_it_is_not() {
    let ring = (0..1500).map(|n| format!("  T{n}: {{fields: {{'next?': T{}}}}}\n", (n + 1) % 1500));
    let head = "name: ring\nversion: '1'\ntools: {t: {description: T., output: Way}}\ntypes:\n  Way: {fields: {way: T0}}\n".to_owned();
    let design = mcp_gen_codegen::Design::parse("design.yaml", &(head + &ring.collect::<String>()));
    let folder = tempfile::tempdir().unwrap();
    let generated = mcp_gen_codegen::generate(&design.unwrap()).unwrap();
    generated.write(folder.path()).unwrap();
    let types = std::fs::read_to_string(folder.path().join("types.rs")).unwrap();
    assert_eq!(types.matches("pub next: Option<Box<T").count(), 1500);
    assert!(types.contains("pub way: T0,"));
}

#[test]
fn only_the_rarer_arguments_are_left_to_serde() {
    let generated = generated(
        "types: {Key: {fields: {id: u8}}, Unused: {fields: {id: u8}}, File: {fields: {data: bytes}}}\n\
         tools: {get: {description: Get., output: Unused, \
         input: {keys: array<Key>, mode?: {enum: [a, b]}, id: uuid, file?: File}}}",
    );
    let decoders = file(&generated, "decoders.rs");
    let types = (decoders.lines()).filter_map(|line| line.strip_prefix("impl Decode for types::"));
    assert_eq!(
        Vec::from_iter(types),
        ["Key {", "GetInput {", "GetInputMode {"]
    );
    for read in [
        r#"field("keys")"#,
        r#"optional("mode")"#,
        r#"field_by_serde("id")"#,
        r#"optional_by_serde("file")"#,
    ] {
        assert!(decoders.contains(read), "{decoders}");
    }
}

#[test]
fn requests_are_tables_and_their_types_need_no_rust() {
    let with = |between: &str| {
        generated(&format!(
            "apis: {{shop: {{url: 'http://127.0.0.1:9'}}}}\n\
             types: {{Order: {{fields: {{id: Id, line: Line}}}}, Line: {{fields: {{count: u8}}}}, \
             Id: u32, Mine: {{fields: {{id: Id}}}}}}\n\
             tools: {{a: {{description: A., output: Order, request: GET /a}}, {between} \
             c: {{description: C., request: GET /c}}}}"
        ))
    };
    let steps = |generated: &mcp_gen_codegen::Generated| {
        let lines = file(generated, "server.rs").lines().map(str::trim);
        let steps = lines.filter(|line| line.starts_with("mcp.") && line.contains("tool"));
        Vec::from_iter(steps).concat()
    };
    let declared = |generated: &mcp_gen_codegen::Generated| {
        let types = file(generated, "types.rs");
        ["struct Order", "struct Line", "type Id", "struct Mine"].map(|item| types.contains(item))
    };

    let alone = with("");
    assert_eq!(steps(&alone), "mcp.request_tools(REQUEST_TOOLS);");
    assert_eq!(declared(&alone), [false, false, true, true]);

    let mixed = with("b: {description: B.},");
    assert_eq!(
        steps(&mixed),
        "mcp.request_tools(REQUEST_TOOLS);mcp.add_tool(mcp.request_tools(REQUEST_TOOLS_2);"
    );
    assert_eq!(declared(&mixed), [true; 4]);
}

#[test]
fn a_call_that_cannot_await_is_a_plain_function() {
    for (call, is_async) in [
        (r#"format!("{:?}", vec![1 != (2)])"#, false),
        (r#"format!("{}", name().await)"#, true),
        ("hidden!(ctx)", true),
        ("name()?", true),
    ] {
        let generated = generated(&format!(
            "tools: {{get: {{description: Get., output: text, call: '{call}'}}}}"
        ));
        assert_eq!(file(&generated, "calls.rs").contains("async fn"), is_async);
        assert_eq!(file(&generated, "server.rs").contains(".await"), is_async);
    }
}
