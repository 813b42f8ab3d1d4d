//! `manual-blocks FOLDER` writes each block to `FOLDER/PAGE/NAME`, and prints those that a script must check.

use std::path::PathBuf;
use std::{env, fs, io};

use manual::blocks::{self, Check};

fn main() -> io::Result<()> {
    let folder = env::args_os().nth(1).map(PathBuf::from);
    let folder = folder.ok_or_else(|| io::Error::other("name a folder"))?;
    for block in blocks::all()? {
        fs::create_dir_all(folder.join(&block.page))?;
        fs::write(folder.join(&block.page).join(&block.name), &block.text)?;
        if block.check() == Check::Script {
            println!("{}/{}", block.page, block.name);
        }
    }
    Ok(())
}
