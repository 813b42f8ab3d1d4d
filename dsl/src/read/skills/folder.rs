//! Finds the files of a skill.

use std::io;
use std::path::{Path, PathBuf};

use super::MANIFEST;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::Spanned;
use crate::read::Reader;

/// What every host must accept. Folders have the same limit, which ends a loop of links.
const MOST_FILES: usize = 512;

/// The names that lead from a skill's folder to something in it.
type Steps = Vec<String>;

impl Reader<'_> {
    /// Every file but the `SKILL.md`, in an order that is the same on every system.
    pub(super) fn supporting_files(&mut self, folder: &Spanned<PathBuf>) -> Option<Vec<Steps>> {
        match walk(&Path::new(".").join(&folder.value), &mut self.folders) {
            Ok(files) => Some(files),
            Err(error) => self.fail(error.at(folder.span, "")),
        }
    }
}

fn walk(root: &Path, watched: &mut Vec<PathBuf>) -> Result<Vec<Steps>, Box<Diagnostic>> {
    let real_root = root.canonicalize().map_err(unreadable(root))?;
    let (mut files, mut folders) = (Vec::new(), 0);
    let mut open = vec![(root.to_owned(), Steps::new())];
    while let Some((folder, steps)) = open.pop() {
        for entry in folder.read_dir().map_err(unreadable(&folder))? {
            let entry = entry.map_err(unreadable(&folder))?;
            let (path, name) = (entry.path(), entry.file_name());
            let refused = |cause: &str| {
                Box::new(Code::BadSkill.error(format!("`{}` {cause}", path.display())))
            };
            if is_litter(&name.to_string_lossy()) {
                continue;
            }
            let name = name
                .to_str()
                .filter(|name| !name.contains(char::is_control));
            let name = name.ok_or_else(|| refused("has a name that is not printable UTF-8"))?;
            // Whatever is in a skill is published, and a skill may come from someone else.
            if !(path.canonicalize().map_err(unreadable(&path))?).starts_with(&real_root) {
                return Err(refused("is a link that leads out of the skill"));
            }
            let steps = [steps.as_slice(), &[name.to_owned()]].concat();
            if path.is_dir() {
                folders += 1;
                open.push((path, steps));
            } else if steps != [MANIFEST] {
                files.push(steps);
            }
            if files.len() >= MOST_FILES || folders > MOST_FILES {
                let message = format!("this skill has more than {MOST_FILES} files or folders");
                let error = Code::LimitExceeded.error(message);
                return Err(error.help("hosts need not load a larger one").into());
            }
        }
        watched.push(folder);
    }
    files.sort();
    Ok(files)
}

/// What editors and tools leave behind. A hidden file, such as `.env`, may also hold secrets.
fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || name.ends_with('~')
        || matches!(name, "__pycache__" | "node_modules" | "Thumbs.db")
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Box<Diagnostic> {
    move |error| {
        let message = format!("cannot read `{}`: {error}", path.display());
        Code::UnreadableFile.error(message).into()
    }
}
