//! Programs that must not compile, and what rustc must tell their authors.

use crate::crates::messages;

pub(crate) struct Misfit {
    pub(crate) name: &'static str,
    /// The design, but for its name and version.
    pub(crate) design: &'static str,
    /// `main.rs`, but for `mod generated;`.
    pub(crate) program: &'static str,
    /// What the first error says.
    says: &'static [&'static str],
}

const SERVE: &str = "fn main() { let _ = generated::server(); }";
const PLAIN_TYPE: &str = "pub struct Plain; fn main() { let _ = generated::server(); }";

pub(crate) const MISFITS: &[Misfit] = &[
    Misfit {
        name: "missing_method",
        design: "tools: {ping: {description: Ping.}}",
        program: "struct App; impl generated::Service for App {} fn main() { let _ = generated::server(App); }",
        says: &["not all trait items implemented, missing: `ping`"],
    },
    Misfit {
        name: "missing_service",
        design: "services: {store: String}\ntools: {ping: {description: Ping., output: text, call: store.clone()}}",
        program: "fn main() { let _ = generated::server(generated::Services {}); }",
        says: &["missing field `store`"],
    },
    Misfit {
        name: "unknown_service_type",
        design: "services: {store: crate::Store}\ntools: {ping: {description: Ping., call: '{}'}}",
        program: "fn main() {}",
        says: &["cannot find type `Store`", "design.yaml: services.store"],
    },
    Misfit {
        name: "wrong_call_type",
        design: "tools: {count: {description: Count., input: {text: string}, output: u32, call: text.len()}}",
        program: SERVE,
        says: &[
            "expected `u32`, found `usize`",
            "design.yaml: tools.count.call",
        ],
    },
    Misfit {
        name: "unused_result",
        design: "tools: {clean: {description: Clean., input: {path: string}, call: 'std::fs::remove_file(path)'}}",
        program: SERVE,
        says: &[
            "unused `std::result::Result` that must be used",
            "design.yaml: tools.clean.call",
        ],
    },
    Misfit {
        name: "unused_future",
        design: "tools: {wait: {description: Wait., call: ctx.cancelled()}}",
        program: SERVE,
        says: &[
            "unused implementer of `std::future::Future`",
            "design.yaml: tools.wait.call",
        ],
    },
    Misfit {
        name: "guard_held_across_await",
        design: "tools: {wait: {description: Wait., call: 'let held = std::rc::Rc::new(1); ctx.cancelled().await; drop(held)'}}",
        program: SERVE,
        says: &[
            "cannot be sent between threads safely",
            "design.yaml: tools.wait.call",
        ],
    },
    Misfit {
        name: "when_over_no_error",
        design: "errors: {odd: {description: Odd., when: 'crate::Plain {}'}}\ntools: {ping: {description: Ping., call: '{}'}}",
        program: PLAIN_TYPE,
        says: &["Plain: std::error::Error", "design.yaml: errors.odd.when"],
    },
    Misfit {
        name: "type_without_schema",
        design: "types: {Thing: {rust: crate::Plain}}\nprompts: {ask: {arguments: {thing: Thing}, messages: [{role: user, text: Hi}]}}",
        program: PLAIN_TYPE,
        says: &[
            "`Plain` has no schema",
            "#[derive(schemars::JsonSchema)]",
            "design.yaml: types.Thing.rust",
        ],
    },
    Misfit {
        name: "type_without_serde",
        design: "types: {Thing: {type: string, rust: crate::Plain}}\ntools: {get: {description: Get., output: Thing, call: crate::Plain}}",
        program: PLAIN_TYPE,
        says: &[
            "`Plain` goes to clients, so it must implement `serde::Serialize`",
            "design.yaml: types.Thing.rust",
        ],
    },
    Misfit {
        name: "field_without_serde",
        design: "tools: {put: {description: Put., input: {thing: {type: string, rust: crate::Plain}}, call: '{}'}}",
        program: PLAIN_TYPE,
        says: &["Deserialize", "design.yaml: tools.put.input.thing.rust"],
    },
    Misfit {
        name: "missing_feature",
        design: "tools: {put: {description: Put., input: {text: {type: string, pattern: '(?!a)'}}, call: '{}'}}",
        program: SERVE,
        says: &["add \"lookaround\" to the `features` of that dependency in Cargo.toml"],
    },
];

#[test]
fn rustc_leads_to_the_cause() {
    let faults = MISFITS.iter().filter_map(|Misfit { name, says, .. }| {
        let first = messages(name)
            .iter()
            .find(|message| message.starts_with("error"));
        let first = first.map_or("no error", String::as_str);
        let missing: Vec<_> = says
            .iter()
            .filter(|words| !first.contains(**words))
            .collect();
        (!missing.is_empty()).then(|| format!("{name} does not say {missing:?}:\n{first}"))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
