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
