//! `mcp-gen --help`, and the help of each command.

use crate::support::{Sandbox, assert_has};

/// What the parser takes, which the script of completions is made from.
fn parsed(sandbox: &Sandbox, marker: &str) -> Vec<String> {
    let script = sandbox.run(&["completions", "fish"]).exits(0).stdout;
    let start = format!("_needs_command\" {marker} ");
    let words = script
        .lines()
        .filter_map(|line| line.split_once(&start)?.1.split(' ').next());
    let words = words.map(|word| word.trim_matches('"').to_owned());
    let mut words = Vec::from_iter(words.filter(|word| word != "help"));
    assert!(!words.is_empty(), "{script}");
    words.sort();
    words
}

#[test]
fn every_command_is_in_exactly_one_group() {
    let sandbox = Sandbox::new();
    let help = sandbox.run(&["--help"]).exits(0).stdout;
    let rows = help.lines().skip_while(|line| !line.is_empty()).skip(1);
    let mut listed = Vec::from_iter(rows.map(|row| {
        let (name, about) = row["Set up  ".len()..].split_once(' ').unwrap();
        assert!(!about.trim().is_empty(), "{row}");
        name
    }));
    listed.sort_unstable();
    assert_eq!(listed, parsed(&sandbox, "-a"));
}

#[test]
fn the_usage_has_every_flag_of_generating() {
    let sandbox = Sandbox::new();
    let help = sandbox.run(&["--help"]).exits(0).stdout;
    for flag in parsed(&sandbox, "-l") {
        assert_has(&help, &format!("[--{flag}"));
    }
}

#[test]
fn the_help_fits_one_screen() {
    let sandbox = Sandbox::new();
    let help = sandbox.run(&["--help"]).exits(0).stdout;
    assert!(help.lines().count() <= 24, "{help}");
    for line in help.lines() {
        assert!(line.chars().count() <= 80, "{line}");
    }
    assert_eq!(sandbox.run(&[]).exits(2).stderr, help);
}

#[test]
fn the_help_of_every_command_has_an_example() {
    let sandbox = Sandbox::new();
    for name in parsed(&sandbox, "-a") {
        assert_has(&sandbox.run(&[&name, "--help"]).exits(0).stdout, "Example");
    }
}
