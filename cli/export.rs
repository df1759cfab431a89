//! `mancala export`.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use mancala_models::{Network, internal::write_whole_with};

use crate::{error::bad, model, note, options::Common};

#[derive(clap::Args)]
pub struct Args {
    /// A network file, a checkpoint, a run's folder, or "default" for the built-in network
    network: PathBuf,
    /// NAME.onnx for an ONNX model, NAME.safetensors for a network file in 16-bit floats, or NAME.npz for a
    /// run's samples
    out: PathBuf,
}

pub fn run(Args { network: name, out }: &Args, common: &Common) -> Result<()> {
    let described = |network: &Network| format!("the {} network", network.architecture());
    let (what, bytes) =
        match out.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("onnx") => {
                model::network(name, common.rules).map(|network| (described(&network), network.to_onnx()))?
            }
            Some("safetensors") => {
                let network = model::network(name, common.rules)?;
                if out.exists() && model::network(out, None).is_ok_and(|there| there == network) {
                    return Err(bad(format!(
                        "{} holds this very network, and would lose precision; name another file",
                        out.display()
                    )));
                }
                (described(&network), network.to_half_bytes())
            }
            #[cfg(feature = "train")]
            Some("npz") => {
                let (samples, rules) = samples(name, common)?;
                let fill = |file: &mut _| mancala_train::internal::write_npz(&samples, rules, file);
                return write(out, &format!("{} samples", samples.len()), fill);
            }
            #[cfg(not(feature = "train"))]
            Some("npz") => anyhow::bail!("samples need a build with the train feature"),
            _ => return Err(bad(format!("{} must end in .onnx, .safetensors or .npz", out.display()))),
        };
    write(out, &what, |file| file.write_all(&bytes))
}

fn write(out: &Path, what: &str, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    write_whole_with(out, fill).with_context(|| format!("cannot write {}", out.display()))?;
    note(&format!("wrote {what} to {}", out.display()));
    Ok(())
}

/// What a run's folder holds, oldest first.
#[cfg(feature = "train")]
pub fn samples(
    run: &Path,
    common: &Common,
) -> Result<(Vec<mancala_train::internal::Sample>, mancala_engine::Rules)> {
    let rules = model::network(run, common.rules)?.rules();
    let samples = run.is_dir().then(|| mancala_train::internal::read_samples(run, rules)).transpose();
    let samples = samples.map_err(crate::train::classify)?.filter(|samples| !samples.is_empty());
    Ok((
        samples.ok_or_else(|| bad(format!("{} is not the folder of a run with samples", run.display())))?,
        rules,
    ))
}
