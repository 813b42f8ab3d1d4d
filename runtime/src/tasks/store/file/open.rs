//! Opens a state file, or says why not. Nothing is written to a file that is refused.

use std::fs::OpenOptions;
use std::io;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEP_LOG_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::tasks::record::FORMAT;

/// "MCPt", which SQLite keeps in the file's header.
const APPLICATION_ID: i64 = 0x4d43_5074;

/// Lets a process that is just ending release the file.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

const TABLES: &str = "
    CREATE TABLE tasks (
        id TEXT NOT NULL UNIQUE,
        owner TEXT NOT NULL,
        revision INTEGER NOT NULL,
        expires INTEGER,
        bytes INTEGER NOT NULL,
        record TEXT NOT NULL
    ) STRICT;
    CREATE INDEX tasks_by_expiry ON tasks (expires);";

/// Completes "the state file PATH …".
pub(super) struct Refusal(pub(super) String);

pub(super) fn open(path: &Path) -> Result<Connection, Refusal> {
    // To SQLite, some relative names are not files.
    let path = &std::path::absolute(path)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // One that exists is opened only by SQLite: closing it here would release this process's locks.
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error.into()),
        _ if !path.is_file() => return Err(Refusal("is not a file".into())),
        // SQLite would take it for empty.
        _ if path.metadata()?.len() == 1 => return Err(Refusal::damaged()),
        _ => {}
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let database = Connection::open_with_flags(path, flags)?;
    database.set_db_config(KEEP_LOG_ON_CLOSE, true)?;
    database.busy_timeout(LOCK_TIMEOUT)?;
    database.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    let is_new = check(&database)?;

    #[cfg(unix)]
    make_private(path)?;
    database.pragma_update(None, "synchronous", "FULL")?;
    // Deleted text is overwritten, and the file shrinks.
    database.pragma_update(None, "secure_delete", "ON")?;
    // In KiB, as a negative number: room for as many small tasks as may be stored.
    database.pragma_update(None, "cache_size", -64 * 1024)?;
    if is_new {
        database.execute_batch(&format!(
            "PRAGMA auto_vacuum = FULL;
             BEGIN;
             PRAGMA application_id = {APPLICATION_ID};
             PRAGMA user_version = {FORMAT};
             {TABLES}
             COMMIT;"
        ))?;
    }
    database.pragma_update(None, "journal_mode", "WAL")?;
    database.execute_batch("BEGIN EXCLUSIVE; COMMIT;")?;
    database.set_db_config(KEEP_LOG_ON_CLOSE, false)?;
    Ok(database)
}

/// Gives whether the database is still empty.
fn check(database: &Connection) -> Result<bool, Refusal> {
    let number = |query| database.query_row(query, [], |row| row.get::<_, i64>(0));
    let (application, format) = (
        number("PRAGMA application_id")?,
        number("PRAGMA user_version")?,
    );
    if (application, format) == (0, 0) && number("SELECT count(*) FROM sqlite_schema")? == 0 {
        return Ok(true);
    }
    if application != APPLICATION_ID {
        return Err(Refusal("is another program's database".into()));
    }
    if format != i64::from(FORMAT) {
        return Err(Refusal(format!(
            "has format {format}, and this server reads format {FORMAT}: use the newer server that wrote it"
        )));
    }
    let verdict: String = database.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" || number("SELECT count(*) FROM tasks WHERE NOT json_valid(record)")? > 0 {
        return Err(Refusal::damaged());
    }
    Ok(false)
}

#[cfg(unix)]
fn make_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let file = path.canonicalize()?;
    let mut log = file.clone().into_os_string();
    log.push("-wal");
    let files = [file, log.into()];
    let mut existing = files.iter().filter(|file| file.exists());
    existing.try_for_each(|file| std::fs::set_permissions(file, PermissionsExt::from_mode(0o600)))
}

impl Refusal {
    fn damaged() -> Self {
        Self("is damaged, or is not a state file. It was left as it is; move it away to start with no tasks".into())
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self(format!("cannot be opened: {error}"))
    }
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => {
                Self("is in use by another server; replicas share tasks through Redis".into())
            }
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::damaged(),
            _ => Self(format!("cannot be opened: {error}")),
        }
    }
}
