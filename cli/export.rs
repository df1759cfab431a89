//! `mancala export`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use mancala_models::{Network, internal::write_whole};

use crate::{
    error::bad,
    note,
    options::{self, Common},
};

#[derive(clap::Args)]
pub struct Args {
    /// A network file, a run's folder, or "default" for the built-in network
    network: PathBuf,
    /// NAME.onnx for an ONNX model, NAME.safetensors for a network file in 16-bit floats, or NAME.npz for a
    /// run's samples
    out: PathBuf,
}

pub fn run(Args { network: name, out }: &Args, common: &Common) -> Result<()> {
    let described = |network: &Network| format!("the {} network", network.architecture());
    let (what, bytes) =
        match out.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("onnx") => options::network(name, common.rules)
                .map(|network| (described(&network), network.to_onnx()))?,
            Some("safetensors") => {
                let network = options::network(name, common.rules)?;
                if out.exists() && options::network(out, None).is_ok_and(|there| there == network) {
                    return Err(bad(format!(
                        "{} holds this very network, and would lose precision; name another file",
                        out.display()
                    )));
                }
                (described(&network), network.to_half_bytes())
            }
            #[cfg(feature = "train")]
            Some("npz") => {
                let rules = options::network(name, common.rules)?.rules();
                let (samples, bytes) =
                    mancala_train::internal::samples_as_npz(name, rules).map_err(crate::train::classify)?;
                (format!("{samples} samples"), bytes)
            }
            #[cfg(not(feature = "train"))]
            Some("npz") => anyhow::bail!("samples need a build with the train feature"),
            _ => return Err(bad(format!("{} must end in .onnx, .safetensors or .npz", out.display()))),
        };
    write_whole(out, &bytes).with_context(|| format!("cannot write {}", out.display()))?;
    note(&format!("wrote {what} to {}", out.display()));
    Ok(())
}
