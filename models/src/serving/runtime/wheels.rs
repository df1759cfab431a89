//! Unpacking official wheels into the cache folder.

use std::{
    fs, io,
    path::Path,
    process::{Command, Stdio},
};

use crate::cache_folder;

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const PIP: &str = "-m pip install --quiet --retries=1 --disable-pip-version-check --no-deps --no-compile --only-binary=:all:";

/// Makes `folder` hold the part `inner` of these wheels, whole or not at all, unless it `is_there`.
pub fn install(
    requirements: &[&str],
    inner: &str,
    folder: &Path,
    is_there: impl Fn() -> bool,
) -> io::Result<()> {
    fs::create_dir_all(cache_folder())?;
    // The lock makes a second first run wait, and lets this one clear what a killed one left.
    let lock = fs::File::create(folder.with_added_extension("lock"))?;
    lock.lock()?;
    if is_there() {
        return Ok(());
    }
    let partial = folder.with_added_extension("partial");
    for stale in [&partial, folder].into_iter().filter(|stale| stale.exists()) {
        fs::remove_dir_all(stale)?;
    }
    // Outside the user's folder, so that no file of theirs is taken for the `pip` module.
    let pip = Command::new(PYTHON)
        .args(PIP.split(' '))
        .arg("--target")
        .arg(std::path::absolute(&partial)?)
        .args(requirements)
        .current_dir(cache_folder())
        .stdin(Stdio::null())
        .output()
        .map_err(|error| io::Error::other(format!("{PYTHON} did not start ({error})")))?;
    if !pip.status.success() {
        let log = String::from_utf8_lossy(&pip.stderr);
        let last = log.lines().rfind(|line| !line.trim().is_empty() && !line.starts_with("[notice]"));
        return Err(io::Error::other(format!("pip failed ({})", last.unwrap_or("it gave no reason"))));
    }
    fs::rename(partial.join(inner), folder)?;
    fs::remove_dir_all(partial)
}
