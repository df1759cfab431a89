//! Compiling kernels at run time, and launching them.

use std::sync::Arc;

use cudarc::{
    driver::{CudaModule, CudaStream, LaunchConfig, PushKernelArg},
    nvrtc::{CompileOptions, compile_ptx_with_opts},
};
use mancala_models::internal::Gpu;

use crate::TrainError;

/// In a block.
pub const THREADS: usize = 256;

/// A kernel with its arguments, which are all addresses or 64-bit numbers.
pub struct Launch {
    kernel: String,
    blocks: [u32; 2],
    arguments: Vec<u64>,
}

impl Launch {
    /// At least `threads[0]` threads, `threads[1]` times over.
    pub fn new(kernel: &str, threads: [usize; 2], arguments: &[u64]) -> Self {
        Self {
            kernel: kernel.to_owned(),
            blocks: [threads[0].div_ceil(THREADS) as u32, threads[1] as u32],
            arguments: arguments.to_vec(),
        }
    }

    /// # Safety
    /// The arguments must be what the kernel expects, in live device memory.
    pub unsafe fn start(&self, module: &Arc<CudaModule>, stream: &CudaStream) -> Result<(), TrainError> {
        let function = module.load_function(&self.kernel)?;
        let mut launch = stream.launch_builder(&function);
        for argument in &self.arguments {
            launch.arg(argument);
        }
        let grid_dim = (self.blocks[0], self.blocks[1], 1);
        // SAFETY: the caller vouches for the arguments.
        unsafe {
            launch.launch(LaunchConfig { grid_dim, block_dim: (THREADS as u32, 1, 1), shared_mem_bytes: 0 })
        }?;
        Ok(())
    }
}

pub fn compile(source: &str, gpu: &Gpu) -> Result<Arc<CudaModule>, TrainError> {
    let target = format!("--gpu-architecture=compute_{}", if gpu.has_bf16() { 80 } else { 75 });
    let options = CompileOptions { options: vec![target], ..CompileOptions::default() };
    let ptx = compile_ptx_with_opts(source, options)
        .map_err(|error| TrainError::Failed(format!("NVRTC cannot compile the kernels: {error:?}")))?;
    gpu.context.load_module(ptx).map_err(|error| match error.into() {
        TrainError::Failed(cause) => TrainError::Failed(format!(
            "the driver refused the kernels ({cause}); it must be as new as NVRTC"
        )),
        full => full,
    })
}
