//! Every relative link of the Markdown files leads to a file, and to a heading of it if it names one.

use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::support::{Sandbox, files_matching};

#[test]
fn every_link_resolves() {
    let patterns = ["*.md", "docs/**/*.md", "*/README.md", "example/*/README.md"];
    let pages = patterns.into_iter().flat_map(files_matching);
    let broken = Vec::from_iter(pages.flat_map(|page| {
        let links = broken_links(&page).into_iter();
        links.map(move |link| format!("{}: {link}", page.display()))
    }));
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_broken_link_is_noticed() {
    let sandbox = Sandbox::new();
    sandbox.write("other.md", "# The `_meta` key, again");
    let links =
        "[a](#here) [b](other.md#the-_meta-key-again) [c](#gone) [d](other.md#here) ![e](gone.png)";
    sandbox.write("page.md", format!("# Here\n{links}"));
    let broken = broken_links(&sandbox.path("page.md"));
    assert_eq!(broken, ["#gone", "other.md#here", "gone.png"]);
}

fn broken_links(page: &Path) -> Vec<String> {
    let markdown = fs::read_to_string(page).unwrap();
    let links = Parser::new(&markdown).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.to_string())
        }
        _ => None,
    });
    let broken = links.filter(|link| !link.contains("://") && !resolves(page, link));
    broken.collect()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.to_owned(),
        _ => page.with_file_name(file),
    };
    target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|one| one == anchor))
}

/// The anchor of each heading, as GitHub spells it.
fn anchors(page: &Path) -> Vec<String> {
    let markdown = fs::read_to_string(page).unwrap();
    let (mut anchors, mut text) = (Vec::new(), String::new());
    for event in Parser::new(&markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::End(TagEnd::Heading(_)) => {
                text.retain(|character| character.is_alphanumeric() || " -_".contains(character));
                anchors.push(text.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}
