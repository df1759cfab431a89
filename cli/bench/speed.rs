//! `mancala bench train`, `infer`, `selfplay` and `device`, which need the training crate.

use anyhow::{Context as _, Result, bail};
use mancala_bench::{
    Context, OnRow, Report,
    commands::{self, Baseline, Batch, InferSweep, TrainSweep},
};
use mancala_models::{Device, DeviceChoice, Network, Precision};
use mancala_train::{Config, internal::Probe};
use rand::{SeedableRng, rngs::SmallRng};

use super::context;
use crate::{
    config::{self, ConfigArgs},
    error::bad,
    model, note,
    options::{self, Common},
};

#[derive(clap::Args)]
pub struct TrainArgs {
    #[command(flatten)]
    config: ConfigArgs,
    /// Batches, each as a size or as size x passes [default: 256x4,1024,4096,16384 on a GPU; smaller on a CPU]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    batch: Vec<Batch>,
    /// Baselines: burn, tch, torch-compile, or none [default: on a GPU, each that can run; on a CPU, burn]
    #[arg(long, value_name = "BASELINE,...", value_delimiter = ',')]
    against: Vec<String>,
}

#[derive(clap::Args)]
pub struct InferArgs {
    #[command(flatten)]
    config: ConfigArgs,
    /// Batches [default: 1,32,128,256,512,1024,4096,16384 on a GPU; up to 256 on a CPU]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = batch)]
    batch: Vec<usize>,
    /// Baselines. ort-int8 is ONNX Runtime's own quantisation, which is for a CPU
    #[arg(long, value_name = "BASELINE,...", value_delimiter = ',', default_value = "stock-ort", value_parser = ["stock-ort", "ort-int8", "none"], ignore_case = true)]
    against: Vec<String>,
    /// A dense network's arithmetic on a CPU: int8 or full
    #[arg(long, value_name = "KIND", default_value = "int8")]
    precision: Precision,
}

#[derive(clap::Args)]
pub struct SelfPlayArgs {
    #[command(flatten)]
    config: ConfigArgs,
    /// Games that share each thread's batch [default: the config's; on a CPU, at most 128]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = batch)]
    batch: Vec<usize>,
}

#[derive(clap::Args)]
pub struct DeviceArgs {
    /// The baseline for the large copy and product [default: torch, if python3 has it]
    #[arg(long, value_name = "BASELINE", value_parser = ["torch", "none"], ignore_case = true)]
    against: Option<String>,
}

fn batch(text: &str) -> Result<usize, String> {
    options::whole(text, 1, 65_536)
}

pub fn train(args: &TrainArgs, common: &Common, on_row: OnRow) -> Result<Report> {
    let named = args.against.iter().filter(|name| !name.trim().eq_ignore_ascii_case("none"));
    let mut baselines: Vec<Baseline> =
        named.map(|name| name.parse().map_err(|error: String| bad(error))).collect::<Result<_>>()?;
    if let Some((baseline, cause)) =
        baselines.iter().find_map(|baseline| Some((baseline.name(), baseline.missing()?)))
    {
        bail!("the {baseline} baseline cannot run: {cause}");
    }
    let (config, network, device, context) = set_up(&args.config, common, false)?;
    if args.against.is_empty() {
        baselines = if device.is_cuda() { Baseline::ALL.into() } else { vec![Baseline::Burn] };
        baselines.retain(|baseline| {
            baseline
                .missing()
                .inspect(|cause| note(&format!("leaving out {}: {cause}", baseline.name())))
                .is_none()
        });
    }
    let sweep = TrainSweep {
        config: &config,
        network: &network,
        device: &device,
        threads: common.threads(),
        batches: args.batch.clone(),
        baselines,
    };
    Ok(commands::bench_train(&sweep, &context, on_row)?)
}

pub fn infer(args: &InferArgs, common: &Common, on_row: OnRow) -> Result<Report> {
    let (_, network, device, context) = set_up(&args.config, common, true)?;
    let is_named = |name: &str| args.against.iter().any(|named| named.eq_ignore_ascii_case(name));
    let sweep = InferSweep {
        network: &network,
        device: &device,
        threads: common.threads(),
        precision: args.precision,
        batches: &args.batch,
        against_stock: is_named("stock-ort"),
        against_int8: is_named("ort-int8"),
    };
    Ok(commands::bench_infer(&sweep, &context, on_row)?)
}

pub fn selfplay(args: &SelfPlayArgs, common: &Common, on_row: OnRow) -> Result<Report> {
    let (config, network, device, context) = set_up(&args.config, common, true)?;
    Ok(commands::bench_selfplay(
        (&config, &network),
        (&device, common.threads()),
        &args.batch,
        &context,
        on_row,
        note,
    )?)
}

pub fn device(args: &DeviceArgs, common: &Common, on_row: OnRow) -> Result<Report> {
    if common.device == DeviceChoice::Cpu {
        return Err(bad("`bench device` measures a GPU; drop --device cpu"));
    }
    let device =
        mancala_train::select_device(DeviceChoice::Cuda, &note).context("there is no GPU to measure")?;
    let is_named = args.against.as_ref().map(|name| name.eq_ignore_ascii_case("torch"));
    let against_torch = is_named != Some(false)
        && match Baseline::TorchCompile.missing() {
            Some(cause) if is_named.is_some() => bail!("the torch baseline cannot run: {cause}"),
            missing => missing.inspect(|cause| note(&format!("leaving out torch: {cause}"))).is_none(),
        };
    let towers = ["gpu", "gpu-conv"]
        .into_iter()
        .map(|name| config::preset(name, common))
        .collect::<Result<Vec<_>>>()?;
    Ok(commands::bench_device(
        &device,
        &towers,
        against_torch,
        &context("the card's limits", Some(&device)),
        on_row,
    )?)
}

/// The network is `--model`. Failing that, a benchmark that only `serves` takes the shipped one if it has
/// the config's shape. Otherwise the weights are random.
fn set_up(args: &ConfigArgs, common: &Common, serves: bool) -> Result<(Config, Network, Device, Context)> {
    let config = args.read(common, &[])?;
    let named = model::network(common.model_name(), Some(config.rules()))?;
    let (fits, name) = (named.architecture() == config.architecture(), common.model_name().display());
    let (network, source) = match common.model {
        Some(_) if !fits => {
            return Err(bad(format!(
                "{name} is {}, but the config's network is {}",
                named.architecture(),
                config.architecture()
            )));
        }
        _ if fits && (serves || common.model.is_some()) => (named, name.to_string()),
        _ => {
            let mut rng = SmallRng::seed_from_u64(config.settings().random_seed);
            (Probe::network(&config, &mut rng), "random weights".into())
        }
    };
    let device = if serves { common.device()? } else { mancala_train::select_device(common.device, &note)? };
    let context = context(&format!("{} ({source})", network.architecture()), Some(&device));
    Ok((config, network, device, context))
}
