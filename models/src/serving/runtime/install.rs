//! Getting ONNX Runtime's library from its official wheel.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs, io,
    path::{Path, PathBuf},
};

use super::wheels::PYTHON;
use crate::cache_folder;

const PACKAGE: &str = "onnxruntime";
const GPU_PACKAGE: &str = "onnxruntime-gpu";
const VERSION: &str = "1.30.0";

/// The library in the cache folder, which is installed there if it is missing.
pub fn library(cuda: bool, note: &dyn Fn(&str)) -> Result<PathBuf, String> {
    let package = if cuda { GPU_PACKAGE } else { PACKAGE };
    if let Some(library) = installed(package) {
        return Ok(library);
    }
    let (folder, requirement) = (folder(package), format!("{package}=={VERSION}"));
    note(&format!(
        "installing {requirement} into {} with {PYTHON} -m pip; this happens once",
        folder.display()
    ));
    install(&requirement, &folder).map_err(|cause| {
        // Without this mark, the next game merely tries again.
        let _ = fs::write(folder.with_added_extension("failed"), cause.to_string());
        format!(
            "cannot install {requirement} into {}: {cause}; install Python 3.11 or later with pip and go online, \
             set MANCALA_CACHE to a folder that you can write, or set ORT_DYLIB_PATH to ONNX Runtime's library",
            folder.display()
        )
    })
}

/// What to tell the user, if there is no library because its install has failed.
pub fn earlier_failure() -> Option<String> {
    let mark = folder(PACKAGE).with_added_extension("failed");
    (mark.exists() && installed(PACKAGE).is_none())
        .then(|| format!("it could not be installed; delete {} to try again", mark.display()))
}

fn folder(package: &str) -> PathBuf {
    cache_folder().join(format!("{package}-{VERSION}"))
}

/// The GPU wheel serves a CPU too.
fn installed(package: &str) -> Option<PathBuf> {
    find(&folder(package)).or_else(|| find(&folder(GPU_PACKAGE)))
}

fn install(requirement: &str, folder: &Path) -> io::Result<PathBuf> {
    super::wheels::install(&[requirement], "onnxruntime/capi", folder, || find(folder).is_some())?;
    find(folder).ok_or_else(|| io::Error::other("the wheel holds no library for this system"))
}

fn find(folder: &Path) -> Option<PathBuf> {
    let prefix = format!("{DLL_PREFIX}onnxruntime.");
    fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).find(|path| {
        path.file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name.starts_with(&prefix) && name.contains(DLL_SUFFIX))
    })
}
