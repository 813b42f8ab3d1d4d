//! A design that has changed, in `mcp-gen serve` and in its reference.

use crate::support::{Sandbox, assert_has};

const DESIGN: &str = "
name: shop
version: 2
apis: {shop: {url: 'http://127.0.0.1/unused'}}
errors:
  gone: {description: It is gone.}
  busy: {description: It is busy.}
tools:
  orders:
    description: List orders.
    alias: list_orders
    input: {customer: {type: string, alias: user}}
    output: {orders: array<Order>}
    request: GET /orders
types:
  Order: {fields: {state: {enum: [paid, sent], open: true}}}
";

const SCENARIO: &str = "
scenarios:
  - name: an old client meets a new back end
    steps:
      - call: list_orders
        with: {user: ada}
        api:
          request: GET /orders
          query: {customer: ada}
          reply: {body: {orders: [{state: paid}, {state: lost}]}}
        expect: {result: {structuredContent: {orders: [{state: paid}, {state: lost}]}}}
";

#[test]
fn old_names_and_new_values_pass_through_a_served_design() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", DESIGN);
    sandbox.write("steps.yaml", SCENARIO);
    let test = ["test", "steps.yaml", "--", "design.yaml"];
    sandbox.run(&test).exits(0);
    sandbox.write("design.yaml", DESIGN.replace(", open: true", ""));
    assert_has(
        &sandbox.run(&test).exits(1).stdout,
        "/orders/1/state must be one of",
    );
}

#[test]
fn the_reference_lists_only_the_errors_that_a_tool_names() {
    let sandbox = Sandbox::new();
    let method = "errors: [busy]\n    deprecated: Use search.";
    sandbox.write(
        "design.yaml",
        DESIGN.replace("request: GET /orders", method),
    );
    let page = sandbox.run(&["docs", "design.yaml"]).exits(0).stdout;
    assert_has(&page, "* May fail with: [`busy`](#error-busy)\n");
    assert_has(&page, "* Deprecated: Use search.\n");
    assert!(!page.contains("list_orders"));
}
