//! Where files go, and how they are written.

use std::{
    env,
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use mancala_solver::internal::replace_file;

/// The folder for ONNX Runtime and endgame tables: `MANCALA_CACHE` if it is set, otherwise the user's own.
pub fn cache_folder() -> PathBuf {
    let of_user =
        || directories::BaseDirs::new().map_or_else(env::temp_dir, |dirs| dirs.cache_dir().to_owned());
    path_from_env("MANCALA_CACHE").unwrap_or_else(|| of_user().join("mancala"))
}

pub(crate) fn path_from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// Replaces a file so that a crash leaves either the old contents or the new.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_whole_with(path, |file| file.write_all(bytes))
}

/// The same, for contents that are made as they are written.
pub fn write_whole_with(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    replace_file(path, &path.with_added_extension("partial"), write)
}
