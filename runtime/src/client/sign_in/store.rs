//! Where tokens are kept between connections.

use std::collections::HashMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::saved::SavedTokens;

/// Keeps one user's tokens, by the URL of their server, with a digest in place of its query.
///
/// Its methods may block: they run on threads of their own. Their errors are shown, so must hold no token.
pub trait TokenStore: Send + Sync + 'static {
    /// What was last saved for `server`.
    fn load(&self, server: &str) -> io::Result<Option<SavedTokens>>;

    /// Replaces what is saved for `server`.
    fn save(&self, server: &str, tokens: &SavedTokens) -> io::Result<()>;

    /// Forgets what is saved for `server`, even if that is damaged, and tells whether there was anything.
    fn remove(&self, server: &str) -> io::Result<bool>;

    /// Keeps other processes from changing the tokens of `server` until the result is dropped.
    /// A store that they share needs this: an issuer may end a sign-in whose refresh token is used twice.
    fn lock(&self, server: &str) -> io::Result<Box<dyn Send>> {
        let _ = server;
        Ok(Box::new(()))
    }
}

#[derive(Default)]
pub(super) struct Memory(Mutex<HashMap<String, SavedTokens>>);

impl TokenStore for Memory {
    fn load(&self, server: &str) -> io::Result<Option<SavedTokens>> {
        Ok(self.0.lock().get(server).cloned())
    }

    fn save(&self, server: &str, tokens: &SavedTokens) -> io::Result<()> {
        self.0.lock().insert(server.into(), tokens.clone());
        Ok(())
    }

    fn remove(&self, server: &str) -> io::Result<bool> {
        Ok(self.0.lock().remove(server).is_some())
    }
}

/// A file for each server, which is replaced in one step. Processes can share it.
///
/// On Unix only the owner can read the files. On Windows they have the rights of the folder.
#[derive(Clone, Debug)]
pub struct TokenFolder(PathBuf);

impl TokenFolder {
    /// The folder is made when there is first something to save.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// The host is there for people, and the digest keeps servers apart.
    fn path(&self, server: &str, extension: &str) -> PathBuf {
        let address = server.split_once("://").map_or(server, |(_, rest)| rest);
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-');
        let host: String = address.chars().take_while(is_plain).take(80).collect();
        self.0
            .join(format!("{host}_{}.{extension}", digest(server)))
    }

    fn create(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)
    }
}

impl TokenStore for TokenFolder {
    fn load(&self, server: &str) -> io::Result<Option<SavedTokens>> {
        at(&self.path(server, "json"), |path| match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            json => SavedTokens::from_json(&json?).map(Some),
        })
    }

    fn save(&self, server: &str, tokens: &SavedTokens) -> io::Result<()> {
        at(&self.path(server, "json"), |path| {
            self.create()?;
            // It is private from its first moment.
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            file.write_all(tokens.to_json().as_bytes())?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            Ok(())
        })
    }

    fn remove(&self, server: &str) -> io::Result<bool> {
        at(&self.path(server, "json"), |path| {
            match fs::remove_file(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
                removed => removed.map(|()| true),
            }
        })
    }

    fn lock(&self, server: &str) -> io::Result<Box<dyn Send>> {
        let file = at(&self.path(server, "lock"), |path| {
            self.create()?;
            let file = File::create(path)?;
            file.lock().map(|()| file)
        })?;
        Ok(Box::new(file))
    }
}

pub(super) fn digest(text: &str) -> String {
    let digest = Sha256::digest(text);
    digest[..16].iter().map(|b| format!("{b:02x}")).collect()
}

/// Names the file in an error.
fn at<T>(path: &Path, work: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    work(path).map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}
