//! `mancala export`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use mancala_models::files::write_whole;

use crate::{input::bad, note, options};

#[derive(clap::Args)]
pub struct Args {
    /// A network file, a run's folder, or "default" for the built-in network
    network: PathBuf,
    /// NAME.onnx for an ONNX model, or NAME.safetensors for a network file in 16-bit floats
    out: PathBuf,
}

pub fn run(Args { network: name, out }: &Args) -> Result<()> {
    let network = options::network(name)?;
    let bytes = match out.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("onnx") => network.to_onnx(),
        Some("safetensors") if out.exists() && options::network(out).is_ok_and(|there| there == network) => {
            return Err(bad(format!(
                "{} holds this very network, and would lose precision; name another file",
                out.display()
            )));
        }
        Some("safetensors") => network.to_half_bytes(),
        _ => return Err(bad(format!("{} must end in .onnx or .safetensors", out.display()))),
    };
    write_whole(out, &bytes).with_context(|| format!("cannot write {}", out.display()))?;
    note(&format!("wrote the {} network to {}", network.architecture(), out.display()));
    Ok(())
}
