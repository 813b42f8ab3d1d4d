//! Compares generated files with a folder, and brings it up to date.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use crate::Error;
use crate::changes::{Change, Changes};
use crate::file::{File, MARK};

/// Every name that a generated file has, or once had. A file of any other name is the user's, even
/// if it is a copy that kept the header; but see [`renamed`].
const NAMES: [&str; 12] = [
    "calls.rs",
    "catalog.json",
    "client.rs",
    "content.rs",
    "decoders.rs",
    "failure.rs",
    "mod.rs",
    "notifier.rs",
    "server.rs",
    "service.rs",
    "shapes.rs",
    "types.rs",
];

impl Changes {
    pub(crate) fn find(folder: &Path, files: &[File]) -> Result<Self, Error> {
        let mut changes = Vec::new();
        for file in files {
            debug_assert!(
                NAMES.contains(&file.name()),
                "{} is not in NAMES",
                file.name()
            );
            let path = folder.join(file.name());
            let old = read(&path)?;
            if old.as_deref().is_some_and(|old| !is_generated(old)) {
                return Err(Error::Occupied { path });
            }
            if old.as_deref() != Some(file.contents()) {
                let new = Some(Arc::clone(&file.contents));
                changes.push(Change { path, old, new });
            }
        }
        let unused = NAMES
            .iter()
            .filter(|name| files.iter().all(|file| file.name() != **name));
        for path in unused
            .map(|name| folder.join(name))
            .filter(|path| path.is_file())
        {
            if let Some(old) = read(&path)?.filter(|old| is_generated(old)) {
                changes.push(Change {
                    path,
                    old: Some(old),
                    new: None,
                });
            }
        }
        changes.extend(renamed(folder, &changes));
        Ok(Self(changes))
    }

    /// Writes every file under a temporary name before any is replaced, so a full disk changes nothing.
    pub(crate) fn apply(&self, folder: &Path) -> Result<(), Error> {
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            // One that cannot be removed is in nobody's way.
            let _ = PendingFile::remove_if_abandoned(&entry.path());
        }
        let mut pending = Vec::new();
        for Change { path, new, .. } in &self.0 {
            if let Some(contents) = new {
                pending.push(PendingFile::write(path, contents)?);
            }
        }
        pending.into_iter().try_for_each(PendingFile::publish)?;
        self.removed()
            .try_for_each(|path| fs::remove_file(path).map_err(Error::io(path)))
    }
}

/// Removes each file that is a missing generated file under another name. Nothing is lost, since
/// the same text is about to be written in its place.
fn renamed(folder: &Path, changes: &[Change]) -> Vec<Change> {
    let missing = Vec::from_iter(changes.iter().filter(|change| change.old.is_none()));
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let others = entries.filter(|entry| NAMES.iter().all(|name| entry.file_name() != *name));
    let removal = |path: PathBuf| {
        let is_alike = |change: &&Change| change.path.extension() == path.extension();
        if !path.is_file() || !missing.iter().any(is_alike) {
            return None;
        }
        let old = read(&path).ok()?;
        let is_it = |change: &&Change| change.new.as_deref() == old.as_ref();
        missing.iter().any(is_it).then_some(Change {
            path,
            old,
            new: None,
        })
    };
    others
        .map(|entry| entry.path())
        .filter_map(removal)
        .collect()
}

/// A file's next contents, under a temporary name that is removed on drop.
struct PendingFile<'a> {
    temporary: PathBuf,
    path: &'a Path,
    /// Locked, which tells other runs that this one is alive.
    file: fs::File,
}

impl<'a> PendingFile<'a> {
    fn write(path: &'a Path, contents: &str) -> Result<Self, Error> {
        let temporary = path.with_extension(format!("{}.tmp", std::process::id()));
        let file = loop {
            let file = fs::File::create(&temporary).map_err(Error::io(path))?;
            // Another run may have taken it for abandoned just before it was locked.
            if file.lock().is_err() || temporary.exists() {
                break file;
            }
        };
        let mut file = Self {
            temporary,
            path,
            file,
        };
        file.file
            .write_all(contents.as_bytes())
            .map_err(Error::io(path))?;
        Ok(file)
    }

    fn publish(self) -> Result<(), Error> {
        fs::rename(&self.temporary, self.path).map_err(Error::io(self.path))
    }

    /// Removes what a killed run left: a temporary file of ours, which nobody has locked.
    fn remove_if_abandoned(path: &Path) -> io::Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_temporary = name
            .strip_suffix(".tmp")
            .and_then(|name| name.split_once('.'))
            .is_some_and(|(stem, process)| {
                process.parse::<u32>().is_ok()
                    && NAMES
                        .iter()
                        .any(|name| name.split('.').next() == Some(stem))
            });
        if is_temporary && path.is_file() {
            let start = String::from_utf8_lossy(&fs::read(path)?).into_owned();
            let file = fs::File::open(path)?;
            if (start.is_empty() || is_generated(&start)) && file.try_lock().is_ok() {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

impl Drop for PendingFile<'_> {
    fn drop(&mut self) {
        // It is gone already if it was published.
        let _ = fs::remove_file(&self.temporary);
    }
}

/// The text as it was written, before git or an editor added CRLF or a BOM.
fn read(path: &Path) -> Result<Option<String>, Error> {
    match fs::read(path) {
        Ok(bytes) => {
            let text = String::from_utf8_lossy(&bytes);
            Ok(Some(
                text.trim_start_matches('\u{feff}').replace("\r\n", "\n"),
            ))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::io(path)(error)),
    }
}

fn is_generated(text: &str) -> bool {
    let json_comment = || {
        let member = text
            .strip_prefix('{')?
            .trim_start()
            .strip_prefix("\"$comment\":")?;
        member.trim_start().strip_prefix('"')
    };
    let comment = text.strip_prefix("// ").or_else(json_comment);
    comment.is_some_and(|comment| comment.starts_with(MARK))
}
