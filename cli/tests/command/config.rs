//! A design's settings, from flags, variables and files, in `mcp-gen serve`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use crate::support::{Ran, Sandbox, assert_has};

const GARDEN: &str = "
name: my garden
version: 1
config:
  shop_url: {type: string, description: Where seeds come from.}
  plotSize: {type: u32, minimum: 1, default: 4}
  organic: {type: boolean, default: false}
  beds: {type: array<u8>, maxItems: 2, default: []}
  region?: string
  token: {type: string, sensitive: true, minLength: 6}
apis:
  shop:
    url: {config: shop_url}
    auth: {bearer: {config: token}}
    headers: {X-Size: {config: plotSize}, X-Organic: {config: organic}, X-Region: {config: region}}
tools:
  seeds: {description: List seeds., request: GET /seeds}
";

fn garden() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", GARDEN);
    sandbox
}

fn serve(sandbox: &Sandbox, variables: &[(&str, &str)], flags: &[&str]) -> Ran {
    let mut command = sandbox.command(&["serve", "design.yaml"]);
    Ran::of(command.args(flags).envs(variables.iter().copied()))
}

/// Calls the tool, against an API that answers with the request's head. Gives that head, and the result.
fn call(sandbox: &Sandbox, variables: &[(&str, &str)], flags: &[&str]) -> (String, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let api = thread::spawn(move || {
        let (mut stream, mut head) = (BufReader::new(listener.accept().unwrap().0), String::new());
        while stream.read_line(&mut head).unwrap() > 2 {}
        let reply = "HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\nconnection: close";
        write!(stream.get_mut(), "{reply}\r\n\r\n{head}").unwrap();
        head
    });
    let mut command = sandbox.command(&["call", "seeds", "--", "design.yaml", "--shop-url", &url]);
    let ran = Ran::of(command.args(flags).envs(variables.iter().copied())).exits(0);
    (api.join().unwrap(), ran.stdout)
}

#[test]
fn settings_reach_the_api_and_a_secret_does_not_come_back() {
    let sandbox = garden();
    let token = ("MY_GARDEN_TOKEN", "hunter2-hunter2");
    let (sent, result) = call(&sandbox, &[token, ("MY_GARDEN_PLOT_SIZE", "")], &[]);
    for header in [
        "authorization: Bearer hunter2-hunter2",
        "x-size: 4",
        "x-organic: false",
    ] {
        assert_has(&sent, header);
    }
    assert!(!sent.contains("x-region"), "{sent}");
    assert_has(&result, "authorization: Bearer [redacted]");

    let variables = [
        token,
        ("MY_GARDEN_PLOT_SIZE", "5"),
        ("MY_GARDEN_REGION", "northern-hemisphere\r"),
    ];
    let (_, result) = call(&sandbox, &variables, &["--organic", "--plot-size=6"]);
    for header in [
        "x-size: 6",
        "x-organic: true",
        "x-region: northern-hemisphere",
    ] {
        assert_has(&result, header);
    }
}

#[test]
fn a_secret_comes_from_a_file_as_people_save_it() {
    let sandbox = garden();
    sandbox.write("token.txt", "\u{feff}from-a-file\r\n");
    let by_variable = call(&sandbox, &[("MY_GARDEN_TOKEN_FILE", "token.txt")], &[]);
    let by_flag = call(
        &sandbox,
        &[("MY_GARDEN_TOKEN", "the-other")],
        &["--token-file", "token.txt"],
    );
    for (sent, _) in [by_variable, by_flag] {
        assert_has(&sent, "authorization: Bearer from-a-file\r\n");
    }
}

#[test]
fn every_missing_setting_is_named_with_its_flag_and_variable() {
    let said = serve(&garden(), &[], &[]).exits(2).stderr;
    assert_has(
        &said,
        "`shop_url` is missing: give --shop-url, or set MY_GARDEN_SHOP_URL",
    );
    assert_has(
        &said,
        "`token` is missing: set MY_GARDEN_TOKEN, or name a file with --token-file or MY_GARDEN_TOKEN_FILE",
    );
}

#[test]
fn a_wrong_value_is_named_with_its_source_and_never_repeated() {
    let sandbox = garden();
    sandbox.write("empty.txt", "\n");
    let refuses = |variable: (&str, &str), flags: &[&str], expected: &str| {
        let url = ("MY_GARDEN_SHOP_URL", "http://127.0.0.1:1");
        let variables = [url, ("MY_GARDEN_TOKEN", "long enough"), variable];
        let said = serve(&sandbox, &variables, flags).exits(2).stderr;
        assert_has(&said, expected);
        assert!(!said.contains("hush"), "{said}");
    };
    for (variable, value, expected) in [
        (
            "PLOT_SIZE",
            "0",
            "from MY_GARDEN_PLOT_SIZE: must be at least 1",
        ),
        (
            "PLOT_SIZE",
            "none",
            "from MY_GARDEN_PLOT_SIZE: must be an integer\n",
        ),
        ("ORGANIC", "maybe", "must be a boolean"),
        (
            "BEDS",
            "1, 300",
            "`beds`, from MY_GARDEN_BEDS: /1 must be at most 255",
        ),
        ("BEDS", "[1, 2, 3]", "at most 2 items"),
        (
            "TOKEN",
            "hush",
            "`token`, from MY_GARDEN_TOKEN: must have at least 6",
        ),
        (
            "TOKEN_FILE",
            "empty.txt",
            "both MY_GARDEN_TOKEN and MY_GARDEN_TOKEN_FILE are set",
        ),
    ] {
        refuses((&format!("MY_GARDEN_{variable}"), value), &[], expected);
    }
    for (flags, expected) in [
        (
            &["--beds=1", "--beds=2", "--beds=3"][..],
            "from --beds: must have at most 2 items",
        ),
        (&["--token", "hush-hush"], "`token` is a secret"),
        (&["--token=hush-hush"], "`token` is a secret"),
        (
            &["--token-file", "hush-hush"],
            "cannot read the setting `token`: its file",
        ),
        (&["--token-file", "empty.txt"], "its file is empty"),
        (
            &["--plot-size"],
            "missing argument for option '--plot-size'",
        ),
    ] {
        refuses(("MY_GARDEN_ORGANIC", "ON"), flags, expected);
    }
}

#[test]
fn help_the_catalog_and_mocks_need_no_setting() {
    let sandbox = garden();
    for flags in [&["--help"][..], &["--read-only", "--help"]] {
        let help = serve(&sandbox, &[], flags).exits(0).stdout;
        assert_has(
            &help,
            "--shop-url VALUE, MY_GARDEN_SHOP_URL (required)\n      Where seeds come from.",
        );
        assert_has(&help, "An integer. At least 1. Default: 4.");
        assert_has(
            &help,
            "--beds ITEM (repeatable), MY_GARDEN_BEDS\n      A list, with commas",
        );
        assert_has(
            &help,
            "--token-file PATH, MY_GARDEN_TOKEN, MY_GARDEN_TOKEN_FILE (secret) (required)",
        );
    }
    let catalog = serve(&sandbox, &[], &["--catalog"]).exits(0).json();
    assert_eq!(catalog["tools"][0]["name"], "seeds");
    serve(&sandbox, &[], &["--mock", "--plot-size", "2"]).exits(0);
}

#[test]
fn the_host_entry_of_a_new_crate_has_the_variables() {
    let arguments = ["new", "garden", "--design", "design.yaml"];
    let said = garden().run(&arguments).exits(0).stdout;
    let entry: serde_json::Value = said[said.find("  {\n").unwrap()..].parse().unwrap();
    let variables = &entry["mcpServers"]["garden"]["env"];
    assert_eq!(variables["MY_GARDEN_PLOT_SIZE"], "4");
    assert_eq!(variables["MY_GARDEN_TOKEN"], "");
}

#[test]
fn a_setting_cannot_take_a_flag_of_the_server() {
    let sandbox = Sandbox::new();
    let help = sandbox.run(&["serve", "--help"]).stdout;
    let flags = help
        .lines()
        .filter_map(|line| line.trim().strip_prefix("--"));
    let flags = Vec::from_iter(flags.filter_map(|rest| rest.split(' ').next()));
    assert!(flags.contains(&"state"), "{help}");
    let settings = String::from_iter(flags.iter().map(|flag| format!("  {flag}: string\n")));
    let design = format!("name: a\nversion: 1\nconfig:\n{settings}");
    sandbox.write("design.yaml", design);
    let said = sandbox.run(&["lint", "design.yaml"]).exits(1).stderr;
    for flag in flags {
        assert_has(&said, &format!("would take `--{flag}`"));
    }
}
