//! The files from which a container image of a server is built.

use serde_json::json;

use crate::render::{Error, render};

/// A container image of a server.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a> {
    /// The words that start each file.
    pub mark: &'a str,
    /// The server's name in the registry.
    pub name: &'a str,
    /// Whether it serves HTTP, and not stdio.
    pub http: bool,
    /// Where its program comes from.
    pub build: Build<'a>,
}

/// Where an image's program comes from.
#[derive(Clone, Copy, Debug)]
pub enum Build<'a> {
    /// A package of the workspace that is the build's context.
    Crate {
        /// The package's name.
        package: &'a str,
        /// The name of its program.
        binary: &'a str,
    },
    /// `mcp-gen` itself, which serves a design.
    Served {
        /// The bundle's file in the build's context.
        bundle: &'a str,
        /// The design's place in the bundle.
        design: &'a str,
        /// As [`Source::repository`](crate::Source::repository) gives it.
        git: Option<(&'a str, &'a str)>,
    },
}

impl Image<'_> {
    /// Each file's name, and its text.
    pub fn files(&self) -> Result<Vec<(&'static str, String)>, Error> {
        let build = match self.build {
            Build::Crate { package, binary } => json!({"package": package, "binary": binary}),
            Build::Served {
                bundle,
                design,
                git,
            } => {
                json!({"bundle": bundle, "design": design, "git": git.unwrap_or_default()})
            }
        };
        let context =
            json!({"mark": self.mark, "name": self.name, "http": self.http, "build": build});
        let templates = [
            ("Dockerfile", template!("Dockerfile")),
            ("Dockerfile.dockerignore", template!("dockerignore")),
        ];
        let file = |(name, template)| Ok((name, render(template, &context)?));
        templates.into_iter().map(file).collect()
    }
}
