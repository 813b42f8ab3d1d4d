//! The code blocks of the README and docs/, and what checks each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

/// A code block of a page.
#[derive(Debug)]
pub struct Block {
    /// The page's file name, without `.md`.
    pub page: String,
    /// Its heading and language, as in `install.sh`. The next one like it is `install-2.sh`.
    pub name: String,
    /// What follows the opening fence.
    pub language: String,
    /// What is between the fences.
    pub text: String,
}

/// What keeps a block true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// This crate generates and compiles it.
    Design,
    /// This crate includes it in the design of the snippets.
    DesignPart,
    /// This crate compiles it inside `snippet.rs`.
    Snippet,
    /// It must be an excerpt of a file that is compiled.
    Quotation,
    /// The generator's tests compare it with the output for the design before it.
    GeneratorOutput,
    /// It takes too long to run, so it must name packages of `bench/`, which CI compiles.
    Benchmark,
    /// The page's script in `.ci/manual/` must run it, or compare it with what a command prints.
    Script,
}

/// How each command that runs a package of `bench/` starts.
pub const BENCHMARK: &str = "cargo run --release --manifest-path bench/Cargo.toml -p ";

impl Block {
    /// A block of a kind that is not foreseen here needs a script.
    pub fn check(&self) -> Check {
        let has_key = |key| self.text.lines().any(|line| line.starts_with(key));
        match (self.page.as_str(), self.language.as_str()) {
            ("existing-service" | "build-scripts", "rust" | "yaml") => Check::Quotation,
            ("language", "rust" | "json") => Check::GeneratorOutput,
            ("language", "yaml") => Check::Design,
            ("streaming", "yaml") => Check::DesignPart,
            (_, "yaml") if has_key("name:") => Check::Design,
            (_, "rust") => Check::Snippet,
            (_, "sh") if self.text.lines().all(|line| line.starts_with(BENCHMARK)) => {
                Check::Benchmark
            }
            _ => Check::Script,
        }
    }
}

/// A path in this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// Every block of every page.
pub fn all() -> io::Result<Vec<Block>> {
    let mut paths = vec![repository("README.md")];
    let mut folders = vec![repository("docs")];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "md") {
                paths.push(path);
            }
        }
    }
    paths.sort();
    let mut blocks = Vec::new();
    for path in paths {
        let page = path.file_stem().unwrap_or_default().to_string_lossy();
        blocks.extend(of_page(&page, &fs::read_to_string(&path)?));
    }
    Ok(blocks)
}

/// The blocks of one page, fenced or indented.
pub fn of_page(page: &str, markdown: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut counts = HashMap::new();
    let (mut heading, mut language, mut text) = (String::new(), String::new(), String::new());
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Start(Tag::CodeBlock(kind)) => {
                text.clear();
                language = match kind {
                    CodeBlockKind::Fenced(info) if !info.is_empty() => info.to_string(),
                    _ => "text".to_owned(),
                };
            }
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::End(TagEnd::Heading(_)) => heading = slug(&text),
            Event::End(TagEnd::CodeBlock) => {
                let first = format!("{heading}.{language}");
                let count = counts.entry(first.clone()).or_insert(0);
                *count += 1;
                blocks.push(Block {
                    page: page.to_owned(),
                    name: match count {
                        1 => first,
                        _ => format!("{heading}-{count}.{language}"),
                    },
                    language: language.clone(),
                    text: text.clone(),
                });
            }
            _ => {}
        }
    }
    blocks
}

fn slug(heading: &str) -> String {
    let words = heading.split(|character: char| !character.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}
