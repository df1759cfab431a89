//! Records the commit for benchmark results, and keeps `LibTorch`'s CUDA library in the link.

use std::{env, path::Path, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The page is embedded by a macro, which cannot tell Cargo of a new file.
    println!("cargo::rerun-if-changed=web/page");
    if Path::new(".git/logs/HEAD").exists() {
        println!("cargo::rerun-if-changed=.git/logs/HEAD");
    }
    let git = Command::new("git").args(["--git-dir=.git", "rev-parse", "--short=12", "HEAD"]).output();
    let commit = git.ok().filter(|git| git.status.success()).map(|git| git.stdout);
    println!(
        "cargo::rustc-env=MANCALA_COMMIT={}",
        String::from_utf8_lossy(&commit.unwrap_or("unknown".into())).trim()
    );

    // No symbol of it is used directly, so the linker would drop it, and with it all of CUDA.
    println!("cargo::rerun-if-env-changed=MANCALA_TORCH_CUDA");
    if env::var_os("CARGO_FEATURE_TCH").is_some() && env::var_os("MANCALA_TORCH_CUDA").is_some() {
        println!("cargo::rustc-link-arg=-Wl,--no-as-needed,-ltorch_cuda");
    }
}
