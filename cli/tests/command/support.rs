//! A folder to work in, and the commands to run there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub(crate) const TINY: &str = "\
name: tiny
version: 1.0.0
tools:
  ping:
    description: Answer.
    input: {times: u8}
    output: text
";

/// A path in this repository.
pub(crate) fn repository(path: &str) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    root.join(path).to_str().unwrap().to_owned()
}

/// The files of this repository that fit a pattern, of which there must be some.
pub(crate) fn files_matching(pattern: &str) -> Vec<PathBuf> {
    let pattern = glob::Pattern::escape(&repository("")) + pattern;
    let files = Vec::from_iter(glob::glob(&pattern).unwrap().map(Result::unwrap));
    assert!(!files.is_empty(), "nothing fits {pattern}");
    files
}

pub(crate) struct Sandbox {
    root: PathBuf,
    _temporary: Option<tempfile::TempDir>,
}

impl Sandbox {
    /// Outside any workspace.
    pub(crate) fn new() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        Self {
            root: temporary.path().canonicalize().unwrap(),
            _temporary: Some(temporary),
        }
    }

    /// Inside this workspace, at the same path in each run, so that builds do not pile up.
    pub(crate) fn for_building(name: &str) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("scaffolds")
            .join(name);
        if root.exists() {
            fs::remove_dir_all(&root).unwrap();
        }
        fs::create_dir_all(&root).unwrap();
        Self {
            root,
            _temporary: None,
        }
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-gen"));
        command
            .args(arguments)
            .current_dir(&self.root)
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs Cargo in the crate at `folder`. All crates share one target folder.
    pub(crate) fn cargo(&self, folder: &str, arguments: &[&str]) -> Ran {
        let mut command = Command::new(env!("CARGO"));
        command.args(arguments).current_dir(self.path(folder));
        Ran::of(sharing_builds(&mut command))
    }

    /// A minimal toolchain has no rustfmt, and then `new` does not format either.
    #[track_caller]
    pub(crate) fn assert_formatted(&self, folder: &str) {
        if self.cargo(folder, &["fmt", "--version"]).code == Some(0) {
            self.cargo(folder, &["fmt", "--check"]).exits(0);
        }
    }

    /// Builds the crate at `folder`, which must give no warning, and returns the path of its binary.
    #[track_caller]
    pub(crate) fn build(&self, folder: &str) -> String {
        let built = self.cargo(folder, &["build"]).exits(0);
        let name = folder.rsplit('/').next().unwrap();
        assert!(
            !built
                .stderr
                .contains(&format!("`{name}` (bin \"{name}\") generated")),
            "{}",
            built.stderr
        );
        let binary = target_folder()
            .join("debug")
            .join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
        binary.to_str().unwrap().to_owned()
    }
}

/// For a command that is, or runs, Cargo.
pub(crate) fn sharing_builds(command: &mut Command) -> &mut Command {
    command
        .env("CARGO_TARGET_DIR", target_folder())
        .env("CARGO_TERM_COLOR", "never")
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0")
}

fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaffolds-target")
}

#[derive(Debug)]
pub(crate) struct Ran {
    code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.stdin(Stdio::null()).output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code,
            Some(code),
            "stdout:\n{}\nstderr:\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Exits 1 with no result, and says `cause`.
    #[track_caller]
    pub(crate) fn fails_with(self, cause: &str) {
        let ran = self.exits(1);
        assert_has(&ran.stderr, cause);
        assert_eq!(ran.stdout, "");
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected `{part}` in:\n{text}");
}
