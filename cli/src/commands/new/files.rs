//! Creating a set of files: all of them or none, and never over one that is there.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::fault::{Fault, Outcome};

pub(super) struct NewFiles {
    folder: PathBuf,
    waiting: Vec<(PathBuf, Vec<u8>)>,
    /// Files and folders, in the order in which they were made.
    created: Vec<PathBuf>,
}

impl NewFiles {
    pub(super) fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            waiting: Vec::new(),
            created: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) {
        self.waiting.push((self.folder.join(path), contents.into()));
    }

    /// For a file that the crate can do without.
    pub(super) fn add_unless_present(
        &mut self,
        path: impl AsRef<Path>,
        contents: impl Into<Vec<u8>>,
    ) {
        let whole = self.folder.join(&path);
        if !exists(&whole) && self.waiting.iter().all(|(other, _)| *other != whole) {
            self.add(path, contents);
        }
    }

    /// Creates the files, and then those that `more` adds. If anything fails, removes all that it made.
    pub(super) fn create_then(mut self, more: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outcome = self
            .create()
            .and_then(|()| more(&mut self))
            .and_then(|()| self.create());
        if outcome.is_err() {
            for path in self.created.iter().rev() {
                // The first fault is the one to report.
                let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
            }
        }
        outcome
    }

    fn create(&mut self) -> Outcome {
        let files = std::mem::take(&mut self.waiting);
        let in_the_way = files.iter().filter(|(path, _)| exists(path));
        let in_the_way: Vec<_> = in_the_way
            .map(|(path, _)| format!("\n  {}", path.display()))
            .collect();
        if !in_the_way.is_empty() {
            return Err(Fault::input(format!(
                "`mcp-gen new` never overwrites, and these already exist:{}\n\
                 Choose another folder; or, to generate code in a crate that exists, run `mcp-gen design.yaml`.",
                in_the_way.concat()
            )));
        }
        for (path, contents) in files {
            let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !exists(folder);
            let missing: Vec<_> = path.ancestors().skip(1).take_while(is_missing).collect();
            for folder in missing.into_iter().rev() {
                fs::create_dir_all(folder).map_err(Fault::io(folder))?;
                self.created.push(folder.to_owned());
            }
            let mut file = fs::File::create_new(&path).map_err(Fault::io(&path))?;
            self.created.push(path.clone());
            file.write_all(&contents).map_err(Fault::io(&path))?;
        }
        Ok(())
    }
}

/// A link that leads nowhere counts too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
