//! What every result records about where it was measured.

use std::collections::BTreeMap;

use mancala_models::Device;
use serde::Serialize;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::card::Card;

/// The commit, the hardware, the libraries and the network of a measurement.
#[derive(Clone, Debug, Serialize)]
pub struct Context {
    commit: String,
    network: String,
    device: String,
    /// ONNX Runtime's execution provider. Our CUDA sessions refuse to fall back to the CPU's.
    provider: Option<&'static str>,
    cpu: String,
    cores: usize,
    gpu: Option<String>,
    versions: BTreeMap<&'static str, String>,
    #[serde(skip)]
    pub(crate) card: Option<Card>,
}

impl Context {
    /// Looks at this machine. `device` is where ONNX Runtime runs the network, if it is used.
    pub fn new(commit: &str, network: &str, device: Option<&Device>) -> Self {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let gpu = device.and_then(Device::gpu);
        let mut versions = BTreeMap::from([("mancala", env!("CARGO_PKG_VERSION").to_owned())]);
        versions.extend(device.map(|device| ("onnxruntime", device.runtime_version())));
        versions.extend(gpu.and_then(|_| Card::driver()).map(|driver| ("nvidia_driver", driver)));
        versions.extend(gpu.into_iter().flat_map(mancala_gpu::Gpu::library_versions));
        // The manifest pins this exact release.
        #[cfg(feature = "train")]
        versions.insert("burn", "0.21.0".into());
        Self {
            commit: commit.to_owned(),
            network: network.to_owned(),
            device: device.map_or("cpu".into(), Device::to_string),
            provider: device.map(|device| {
                if device.is_cuda() { "CUDAExecutionProvider" } else { "CPUExecutionProvider" }
            }),
            cpu: system.cpus().first().map_or("unknown", |cpu| cpu.brand().trim()).to_owned(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            gpu: gpu.map(|gpu| gpu.name.clone()),
            versions,
            card: gpu.map(Card::new),
        }
    }
}

impl std::fmt::Display for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { commit, network, cpu, cores, .. } = self;
        let gpu = self.gpu.as_ref().map_or(String::new(), |gpu| format!("{gpu}, "));
        writeln!(f, "{network} on {gpu}{cpu} ({cores} cores)")?;
        write!(f, "commit {commit}")?;
        self.provider.iter().try_for_each(|provider| write!(f, ", {provider}"))?;
        self.versions.iter().try_for_each(|(name, version)| write!(f, ", {name} {version}"))
    }
}
