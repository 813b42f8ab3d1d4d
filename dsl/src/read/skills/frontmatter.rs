//! The YAML at the top of a `SKILL.md`, checked as the Agent Skills specification says.

use std::path::PathBuf;

use super::MANIFEST;
use crate::diagnostic::Code;
use crate::model::{Json, Skill, Span, Spanned};
use crate::read::Reader;
use crate::yaml::{self, Node};

const EXAMPLE: &str =
    "---\nname: the-folders-name\ndescription: What it does, and when to use it.\n---";

impl Reader<'_> {
    /// A skill with no files yet.
    pub(super) fn frontmatter(&mut self, path: &Spanned<PathBuf>, text: &str) -> Option<Skill> {
        let root = match head(text) {
            Some(head) => Some(yaml::parse(
                path,
                head.as_bytes(),
                self.sources,
                self.found,
            )?),
            None => None,
        };
        let Some(root) = root.filter(|root| root.as_map().is_some()) else {
            let message = format!("`{}` does not start with frontmatter", path.display());
            let error = Code::BadSkill.error(message).at(path.span, "");
            return self.fail(error.help(format!("start it with\n{EXAMPLE}")));
        };
        let name = self.skill_text(&root, "name", 64);
        let description = self.skill_text(&root, "description", 1024);
        if root.get("compatibility").is_some() {
            self.skill_text(&root, "compatibility", 500);
        }
        if let Some(metadata) = root.get("metadata") {
            self.object(metadata);
        }
        let name = name.filter(|name| self.is_skill_name(name, path))?.value;
        Some(Skill {
            uri: format!("skill://{name}/{MANIFEST}"),
            name: path.span.with(name),
            description: description?.value,
            frontmatter: root.to_json(),
            files: Vec::new(),
        })
    }

    fn skill_text(&mut self, root: &Node, key: &str, longest: usize) -> Option<Spanned<String>> {
        let Some(node) = root.get(key) else {
            let error = Code::BadSkill.error(format!("a skill needs `{key}`"));
            let error = error.at(Span::new(root.span.file, 0..3), "");
            return self.fail(error.help(format!("write\n{EXAMPLE}")));
        };
        let text = self.prose(node)?;
        let fault = if !matches!(node.to_json(), Json::String(_)) {
            "must be text, so put it in quotes".to_owned()
        } else if text.trim().is_empty() || text.chars().count() > longest {
            format!("must have from 1 to {longest} characters")
        } else {
            return Some(text);
        };
        let error = Code::BadSkill.error(format!("the `{key}` of a skill {fault}"));
        self.fail(error.at(node.span, ""))
    }

    fn is_skill_name(&mut self, name: &Spanned<String>, manifest: &Spanned<PathBuf>) -> bool {
        let is_word = |word: &str| {
            !word.is_empty() && (word.chars()).all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
        };
        // A folder that is written as `.` or `..` has its name only on disk.
        let written = manifest.parent().and_then(|folder| folder.file_name());
        let real = manifest
            .with_file_name(".")
            .canonicalize()
            .unwrap_or_default();
        let folder = written
            .or(real.file_name())
            .unwrap_or_default()
            .to_string_lossy();
        let (message, help) = if !name.split('-').all(is_word) {
            let help = "write words of `a` to `z` and digits, joined by single hyphens";
            (format!("`{name}` is not the name of a skill"), help)
        } else if name.value != folder {
            let message = format!("the skill `{name}` is in the folder `{folder}`");
            (message, "give both the same name")
        } else {
            return true;
        };
        self.report(Code::BadSkill.error(message).at(name.span, "").help(help));
        false
    }
}

/// The text up to the closing `---`. It keeps the opening one, so that lines keep their numbers.
fn head(text: &str) -> Option<&str> {
    let mut lines = text.split_inclusive('\n');
    let mut length = lines.next().filter(|line| line.trim_end() == "---")?.len();
    for line in lines {
        if line.trim_end() == "---" {
            return Some(&text[..length]);
        }
        length += line.len();
    }
    None
}
