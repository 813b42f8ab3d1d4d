//! Serves the published store that `STORE` names, in the folder `STORE_FOLDER`, through its imported design.

mod jfs_server;
mod pickledb_server;
mod sled_server;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use pickledb::{PickleDb, PickleDbDumpPolicy};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let name = std::env::var("STORE")?;
    let path = PathBuf::from(std::env::var("STORE_FOLDER")?).join(&name);
    let server = match name.as_str() {
        "jfs" => {
            let store = Arc::new(jfs::Store::new(path)?);
            jfs_server::server(jfs_server::Services { store })
        }
        "pickledb" => {
            let db = PickleDb::new_json(path, PickleDbDumpPolicy::AutoDump);
            let db = Arc::new(Mutex::new(db));
            pickledb_server::server(pickledb_server::Services { db })
        }
        _ => {
            let tree = Arc::new(sled::open(path)?.open_tree("values")?);
            sled_server::server(sled_server::Services { tree })
        }
    };
    Ok(server.run())
}
