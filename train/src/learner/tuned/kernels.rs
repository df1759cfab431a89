//! Compiling our kernels for one network and batch, and launching them.

use std::{fmt::Write, sync::Arc};

use cudarc::{
    driver::{CudaModule, CudaStream, LaunchConfig, PushKernelArg},
    nvrtc::{CompileOptions, compile_ptx_with_opts},
};
use mancala_engine::{MAX_SEEDS, PITS};
use mancala_models::{Architecture, Gpu, encoding};

use super::buffers::Geometry;
use crate::{Config, TrainError, learner::optimizer};

/// In a block.
pub const THREADS: usize = 256;

/// A kernel with its arguments, which are all addresses.
pub struct Launch {
    kernel: &'static str,
    blocks: [u32; 2],
    arguments: Vec<u64>,
}

impl Launch {
    /// At least `threads[0]` threads, `threads[1]` times over.
    pub fn new(kernel: &'static str, threads: [usize; 2], arguments: &[u64]) -> Self {
        Self {
            kernel,
            blocks: [threads[0].div_ceil(THREADS) as u32, threads[1] as u32],
            arguments: arguments.to_vec(),
        }
    }

    /// # Safety
    /// The arguments must be what the kernel expects, in live device memory.
    pub unsafe fn start(&self, module: &Arc<CudaModule>, stream: &CudaStream) -> Result<(), TrainError> {
        let function = module.load_function(self.kernel)?;
        let mut launch = stream.launch_builder(&function);
        for address in &self.arguments {
            launch.arg(address);
        }
        let grid_dim = (self.blocks[0], self.blocks[1], 1);
        // SAFETY: the caller vouches for the arguments.
        unsafe {
            launch.launch(LaunchConfig { grid_dim, block_dim: (THREADS as u32, 1, 1), shared_mem_bytes: 0 })
        }?;
        Ok(())
    }
}

pub fn compile(
    config: &Config,
    geometry: Geometry,
    gpu: &Gpu,
    bf16: bool,
) -> Result<Arc<CudaModule>, TrainError> {
    let target = format!("--gpu-architecture=compute_{}", if gpu.has_bf16() { 80 } else { 75 });
    let options = CompileOptions { options: vec![target], ..CompileOptions::default() };
    let ptx = compile_ptx_with_opts(source(config, geometry, bf16), options).map_err(|error| {
        TrainError::Failed(format!("NVRTC cannot compile the training kernels: {error:?}"))
    })?;
    gpu.context.load_module(ptx).map_err(|error| {
        TrainError::Failed(format!(
            "the driver refused the training kernels ({:?}); it must be as new as NVRTC",
            error.0
        ))
    })
}

/// The kernels, after a constant for every size and setting that they use.
fn source(config: &Config, geometry: Geometry, bf16: bool) -> String {
    let (architecture, keys) = (config.architecture(), &config.keys.learner);
    let integers = [
        ("BF16", usize::from(bf16)),
        ("THREADS", THREADS),
        ("PITS", PITS),
        ("MAX_SEEDS", MAX_SEEDS.into()),
        ("FILLED_CELLS", architecture.filled_cells()),
        ("COUNTS", encoding::COUNTS),
        ("FEATURES", encoding::FEATURES),
        ("OUTPUTS", encoding::OUTPUTS),
        ("BATCH", geometry.batch),
        ("STEP_SAMPLES", keys.samples_per_step()),
        ("LAYERS", geometry.layers),
        ("WIDTH", architecture.width()),
        ("TAPS", geometry.taps),
        ("GAP", geometry.gap),
        ("PITCH", geometry.pitch()),
        ("ROWS", geometry.rows()),
        ("CHANNELS", geometry.channels),
        ("FEATURE_CHANNELS", geometry.feature_channels),
        ("LAYER_SIZE", architecture.layers().matrix(0).len()),
        ("STEM_START", architecture.stem().start),
        ("HEAD_START", architecture.head().start),
        ("WEIGHTS", architecture.weights()),
        ("FOLDED_LAYER_SIZE", geometry.folded_layer(1)),
        ("FOLDED_HEAD_START", geometry.folded_head()),
        ("MUON_WEIGHTS", optimizer::muon_weights(config)),
    ];
    let floats = [
        ("MASKED", encoding::MASKED),
        ("BRANCH_SCALE", Architecture::BRANCH_SCALE),
        ("MEAN_WEIGHT", keys.mean_weight as f32),
        ("CLIP", keys.clip as f32),
        ("WEIGHT_DECAY", keys.weight_decay as f32),
        ("MUON_MOMENTUM", optimizer::MUON_MOMENTUM),
        ("MUON_SCALE", optimizer::muon_scale(config)),
        ("BETA1", optimizer::ADAM_BETAS[0]),
        ("BETA2", optimizer::ADAM_BETAS[1]),
        ("EPSILON", optimizer::EPSILON),
    ];
    let mut source = format!(
        "__device__ const int PIT_OF_CELL[] = {{{}}};\n",
        encoding::PIT_OF_CELL.map(|pit| pit.to_string()).join(", ")
    );
    let values = integers.map(|(name, value)| (name, value.to_string())).into_iter();
    for (name, value) in values.chain(floats.map(|(name, value)| (name, format!("({value:e}f)")))) {
        let _ = writeln!(source, "#define {name} {value}");
    }
    source + include_str!("common.cu") + include_str!("pass.cu") + include_str!("optimizer.cu")
}
