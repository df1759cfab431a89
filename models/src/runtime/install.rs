//! Getting ONNX Runtime's library from its official wheel.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::cache_folder;

const PACKAGE: &str = "onnxruntime";
const GPU_PACKAGE: &str = "onnxruntime-gpu";
const VERSION: &str = "1.30.0";
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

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
    fs::create_dir_all(cache_folder())?;
    // The lock makes a second first run wait, and lets this one clear what a killed one left.
    let lock = fs::File::create(folder.with_added_extension("lock"))?;
    lock.lock()?;
    if let Some(library) = find(folder) {
        return Ok(library);
    }
    let partial = folder.with_added_extension("partial");
    for stale in [&partial, folder].into_iter().filter(|stale| stale.exists()) {
        fs::remove_dir_all(stale)?;
    }
    // Outside the user's folder, so that no file of theirs is taken for the `pip` module.
    let pip = Command::new(PYTHON)
        .args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "--retries=1",
            "--disable-pip-version-check",
            "--no-deps",
            "--no-compile",
            "--only-binary=:all:",
            "--target",
        ])
        .arg(std::path::absolute(&partial)?)
        .arg(requirement)
        .current_dir(cache_folder())
        .stdin(Stdio::null())
        .output()
        .map_err(|error| io::Error::other(format!("{PYTHON} did not start ({error})")))?;
    if !pip.status.success() {
        let log = String::from_utf8_lossy(&pip.stderr);
        let last = log.lines().rfind(|line| !line.trim().is_empty() && !line.starts_with("[notice]"));
        return Err(io::Error::other(format!("pip failed ({})", last.unwrap_or("it gave no reason"))));
    }
    fs::rename(partial.join("onnxruntime").join("capi"), folder)?;
    fs::remove_dir_all(partial)?;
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
