//! `mcp-gen docs`.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has, repository};

#[test]
fn the_examples_reference_is_fresh() {
    let made = Sandbox::new()
        .run(&["docs", &repository("example/design.yaml")])
        .exits(0)
        .stdout;
    let committed = std::fs::read_to_string(repository("example/REFERENCE.md")).unwrap();
    assert!(
        made == committed.replace("\r\n", "\n"),
        "run `mcp-gen docs example/design.yaml > example/REFERENCE.md`"
    );
}

#[test]
fn a_request_shows_its_route_its_errors_and_what_its_api_needs() {
    let design = repository("integration_tests/requests/served.yaml");
    let page = Sandbox::new().run(&["docs", &design]).exits(0).stdout;
    for text in [
        "* Request: `GET /orders/{id}` of [`shop`](#api-shop)\n* Hints: read-only, idempotent\n\
         * May fail with: [`no_such_order`](#error-no_such_order), [`unpaid`](#error-unpaid)\n",
        "### API `billing`\n\n* URL: given by `--api`\n\
         * Credentials: `Authorization` from `$BILLING_KEY`; or else none\n",
        "* HTTP status: 404, 410\n",
    ] {
        assert_has(&page, text);
    }
}

#[test]
fn every_tool_has_an_example_that_fits_its_schema() {
    let sandbox = Sandbox::new();
    let designs = ["awkward-names", "bench", "calculator"]
        .map(|name| format!("integration_tests/designs/{name}.yaml"));
    for design in designs
        .iter()
        .map(String::as_str)
        .chain(["example/design.yaml"])
        .map(repository)
    {
        let page = sandbox.run(&["docs", &design]).exits(0).stdout;
        let blocks = page
            .split("```json\n")
            .skip(1)
            .map(|rest| rest.split_once("\n```").unwrap().0);
        let requests: Vec<Value> = blocks
            .map(|block| serde_json::from_str(block).unwrap())
            .collect();
        for tool in sandbox.run(&["catalog", &design]).json()["tools"]
            .as_array()
            .unwrap()
        {
            let request = requests
                .iter()
                .find(|request| request["params"]["name"] == tool["name"])
                .unwrap();
            let validator = jsonschema::options()
                .should_validate_formats(true)
                .build(&tool["inputSchema"])
                .unwrap();
            assert!(
                validator.is_valid(&request["params"]["arguments"]),
                "{request}"
            );
        }
    }
}

#[test]
fn an_input_whose_schema_is_unknown_gets_no_made_up_example() {
    let sandbox = Sandbox::new();
    let tool = json!({"description": "T.", "input": {"id": {"rust": "crate::Id"}}});
    sandbox.write(
        "design.yaml",
        json!({"name": "a", "version": "1", "tools": {"t": tool}}).to_string(),
    );
    let page = sandbox.run(&["docs", "design.yaml"]).exits(0).stdout;
    assert_has(&page, "No example could be derived");
    assert!(!page.contains("```json"), "{page}");
}

#[test]
fn a_designs_text_stays_text() {
    let markup = |text: &str| {
        let field = json!({"enum": {text: text}, "description": text});
        let tool =
            json!({"description": text, "title": text, "input": {text: field, "last": "string"}});
        let sandbox = Sandbox::new();
        let design =
            json!({"name": "a", "version": "1", "instructions": text, "tools": {"t": tool}});
        sandbox.write("design.yaml", design.to_string());
        let page = sandbox.run(&["docs", "design.yaml"]).exits(0).stdout;
        assert!(
            !page.contains("<script") && !page.contains("<img"),
            "{page}"
        );
        assert!(
            page.lines()
                .filter(|line| line.starts_with('|'))
                .all(|row| row.matches('|').count() == 6),
            "{page}"
        );
        let events = Parser::new_ext(
            &page,
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
        );
        let markup = events.filter_map(|event| match event {
            Event::InlineHtml(html) if ["<code>", "</code>"].contains(&&*html) => None,
            Event::Start(Tag::Paragraph) | Event::End(_) | Event::Text(_) | Event::Code(_) => None,
            other => Some(format!("{other:?}")),
        });
        markup.collect::<Vec<_>>()
    };
    let plain = markup("plain");
    let texts = [
        "a | b \\| c\n| d |",
        "<script>alert(1)</script> `<img src=x>`",
        "```\n# heading\n```",
        "1. [link](https://example.com) ![image](x) **bold** _thin_ ~~gone~~ ` `` \\",
        "title\n===\n\n    indented\n\n> quote\n\n---",
    ];
    for text in texts {
        assert_eq!(markup(text), plain, "{text}");
    }
}

/// The page for one tool whose one argument is a `T0`, and the example of that.
fn page_for(types: impl Iterator<Item = String>) -> (String, Value) {
    let sandbox = Sandbox::new();
    let head =
        "name: big\nversion: '1'\ntools: {t: {description: T., input: {root: T0}}}\ntypes:\n";
    sandbox.write("design.yaml", head.to_owned() + &types.collect::<String>());
    let page = sandbox.run(&["docs", "design.yaml"]).exits(0).stdout;
    let (_, rest) = page.split_once("```json\n").unwrap();
    let request: Value = serde_json::from_str(rest.split_once("\n```").unwrap().0).unwrap();
    (page, request["params"]["arguments"]["root"].clone())
}

#[test]
fn a_union_of_many_recursive_variants_has_a_small_example() {
    let variants = (0..600).map(|n| format!("      v{n}: {{fields: {{left: T0, right: T0}}}}\n"));
    let head = ["  T0:\n    tag: op\n    oneOf:\n".to_owned()].into_iter();
    let (page, example) = page_for(head.chain(variants).chain(["      leaf:\n".to_owned()]));
    assert_eq!(example, json!({"op": "leaf"}));
    assert_eq!(page.matches("| `left` |").count(), 600);
}

#[test]
fn types_that_all_hold_each_other_have_a_small_example() {
    let fields: String = (0..30).map(|n| format!("f{n}: array<T{n}>, ")).collect();
    let (page, example) = page_for((0..30).map(|n| format!("  T{n}: {{fields: {{{fields}}}}}\n")));
    assert_eq!(example.as_object().unwrap().len(), 30);
    assert!(page.len() < 200_000, "{}", page.len());
}

#[test]
fn many_errors_are_not_listed_under_every_method() {
    let errors = (0..21).map(|n| format!("  e{n}: {{description: E.}}\n"));
    let (page, _) = page_for(["  T0: u8\nerrors:\n".to_owned()].into_iter().chain(errors));
    assert_has(&page, "* May fail with: any of the [errors](#errors)\n");
}
