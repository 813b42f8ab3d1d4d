//! `skills`: each file of a skill's folder becomes a `skill://` resource.

mod folder;
mod frontmatter;

use std::path::PathBuf;
use std::sync::Arc;

use super::Reader;
use super::extensions::uri_segment;
use super::files::mime_type_of;
use super::keys::Keys;
use crate::diagnostic::Code;
use crate::model::{EmbeddedFile, Extension, Resource, Skill, Spanned};

const MANIFEST: &str = "SKILL.md";

/// What every host must accept.
const MOST_BYTES: usize = 16 << 20;

impl Reader<'_> {
    /// The skills, and the resources that hold their files.
    pub(super) fn skills(&mut self, files: &[&Keys]) -> (Vec<Skill>, Vec<Resource>) {
        let (mut skills, mut resources) = (Vec::<Skill>::new(), Vec::new());
        let sections = files.iter().filter_map(|file| file.get("skills"));
        for node in sections.filter(|node| !node.is_null()) {
            for folder in self.one_or_more(Some(node), Self::path) {
                let Some((skill, files)) = self.skill(&folder) else {
                    self.incomplete = true;
                    continue;
                };
                match skills.iter().find(|first| first.uri == skill.uri) {
                    Some(first) => {
                        let twice = super::include::defined_twice;
                        self.report(twice(&skill.name, folder.span, first.name.span));
                    }
                    None => {
                        skills.push(skill);
                        resources.extend(files);
                    }
                }
            }
        }
        (skills, resources)
    }

    fn skill(&mut self, folder: &Spanned<PathBuf>) -> Option<(Skill, Vec<Resource>)> {
        if folder.is_file() {
            let error = Code::BadSkill.error(format!("`{}` is not a folder", folder.display()));
            let help = "name the folder that holds the `SKILL.md`";
            return self.fail(error.at(folder.span, "").help(help));
        }
        let path = folder.span.with(folder.join(MANIFEST));
        let text = self.embedded_text(&path)?;
        let mut skill = self.frontmatter(&path, &text)?;
        let bytes = text.as_bytes().into();
        let mut files = vec![(vec![MANIFEST.to_owned()], EmbeddedFile { path, bytes })];
        let mut size = text.len();
        for steps in self.supporting_files(folder)? {
            let path = steps
                .iter()
                .fold(folder.value.clone(), |path, it| path.join(it));
            let file = self.embed(folder.span.with(path))?;
            size += file.bytes.len();
            files.push((steps, file));
            if size > MOST_BYTES {
                break;
            }
        }
        if size > MOST_BYTES {
            let message = format!("this skill is larger than {} MiB", MOST_BYTES >> 20);
            let error = Code::LimitExceeded.error(message).at(folder.span, "");
            return self.fail(error.help("hosts need not load a larger one"));
        }

        let mut resources = Vec::new();
        for (steps, file) in files {
            let segments = Vec::from_iter(steps.iter().map(|step| uri_segment(step)));
            let uri = format!("skill://{}/{}", skill.name, segments.join("/"));
            skill.files.push((uri.clone(), Arc::clone(&file.bytes)));
            let name = format!("{}/{}", skill.name, steps.join("/"));
            let mime_type = mime_type_of(&file.path).map(str::to_owned);
            let mut resource = Extension::Skills.resource(folder.span.with(name), &uri, file);
            resource.mime_type = mime_type;
            if uri == skill.uri {
                resource.name = skill.name.clone();
                resource.presentation.description =
                    Some(folder.span.with(skill.description.clone()));
            }
            resources.push(resource);
        }
        Some((skill, resources))
    }
}
