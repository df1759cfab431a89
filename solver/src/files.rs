//! The one way that any of these crates replaces a file.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

/// Has `write_to` write the file `partial` and renames it to `path`, so that a crash or a power cut leaves either
/// the old contents or the new. A fixed name for `partial` keeps killed writes from piling up.
pub fn replace_file(
    path: &Path,
    partial: &Path,
    write_to: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let write = || {
        let mut file = File::create(partial)?;
        write_to(&mut file)?;
        file.sync_all()?;
        fs::rename(partial, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(partial)))?;
    // The new name is on the disk once its folder is. Windows, and some file systems, cannot sync a folder.
    let _ = File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all());
    Ok(())
}
