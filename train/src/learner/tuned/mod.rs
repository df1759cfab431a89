//! The whole training step as one CUDA graph over Burn's own tensors.
//!
//! A step of the dense network is shorter than Burn takes to launch the loss and the optimizer, so nothing
//! of it is left to stock operators: cuBLAS does the products, a few kernels of ours do the rest, and the
//! host's part is one copy and one launch.

mod buffers;
mod kernels;
mod program;

use std::sync::Arc;

use buffers::{Buffers, Geometry};
use burn_cuda::Cuda;
use burn_tensor::Tensor;
use cudarc::driver::{CudaEvent, CudaGraph, CudaModule, CudaStream, PinnedHostSlice, sys::CUevent_flags};
use mancala_models::internal::{Gpu, Work};
use program::{Operation, Program};

use super::{Probe, State, Step, optimizer::Rates, state::download};
use crate::{
    Config, TrainError,
    cuda::{self, Blas, Product, capture},
    sample::Sample,
};

/// Steps that the host may be ahead of the device.
const STAGES: usize = 3;

pub struct Tuned {
    graph: CudaGraph,
    /// Host memory for a step's upload, and the event that says when it may be written again.
    stages: Vec<(PinnedHostSlice<u8>, CudaEvent)>,
    operations: Vec<Operation>,
    buffers: Buffers,
    state: State<Tensor<Cuda, 1>>,
    stream: Arc<CudaStream>,
    /// The graph uses their kernels and workspace.
    _libraries: (Blas, Arc<CudaModule>),
}

impl Tuned {
    pub fn new(config: &Config, state: State, gpu: &Gpu, bf16: bool) -> Result<Self, TrainError> {
        let stream = gpu.stream()?;
        let geometry = Geometry::new(config.architecture(), config.settings.learner.batch);
        let buffers = Buffers::new(&stream, config, geometry, bf16)?;
        let module = cuda::compile(&kernels::source(config, geometry, bf16), gpu)?;
        let mut blas = Blas::new(&stream)?;
        // Burn panics when it cannot allocate.
        if gpu.context.mem_get_info()?.0 < 5 * size_of_val(state.weights.as_slice()) {
            return Err(TrainError::OutOfMemory);
        }
        let state = state.into_burn::<Cuda>();
        cuda::synchronize_burn()?;
        let addresses = state.map(address);

        let program = Program::new(config, geometry, &buffers, &addresses);
        let (first_fold, operations) = (program.first_fold(), program.step());
        // SAFETY: the program's matrices and arguments lie in `buffers` and `state`, which outlive the graph.
        // Planning runs products on zeros, which leaves every buffer as it was.
        let graph = unsafe {
            for product in operations.iter().filter_map(Operation::product) {
                blas.plan(&product, Blas::CANDIDATES)?;
            }
            first_fold.start(&module, &stream)?;
            capture(&stream, || {
                operations.iter().try_for_each(|operation| match operation {
                    Operation::Product(product) => blas.multiply(product),
                    Operation::Launch { launch, .. } => launch.start(&module, &stream),
                })
            })?
        };
        let new_stage = |_| {
            // SAFETY: a step writes all of a stage that the kernels read.
            let memory = unsafe { gpu.context.alloc_pinned_with_flags(buffers.upload.bytes.len(), 0) }?;
            Ok((memory, gpu.context.new_event(Some(CUevent_flags::CU_EVENT_BLOCKING_SYNC))?))
        };
        let stages = (0..STAGES).map(new_stage).collect::<Result<_, TrainError>>()?;
        Ok(Self { graph, stages, operations, buffers, state, stream, _libraries: (blas, module) })
    }
}

impl Step for Tuned {
    fn step(&mut self, samples: &[Sample], rates: Rates) -> Result<(), TrainError> {
        self.stages.rotate_left(1);
        let (memory, copied) = &mut self.stages[0];
        copied.synchronize()?;
        let bytes = memory.as_mut_slice()?;
        bytes[..size_of::<Rates>()].copy_from_slice(bytemuck::bytes_of(&rates));
        bytes[size_of::<Sample>()..].copy_from_slice(bytemuck::cast_slice(samples));
        self.stream.memcpy_htod(bytes, &mut self.buffers.upload.bytes)?;
        copied.record(&self.stream)?;
        Ok(self.graph.launch()?)
    }

    fn take_losses(&mut self) -> Result<[f32; 3], TrainError> {
        let sums: Vec<f32> = self.buffers.losses.download()?;
        self.stream.memset_zeros(&mut self.buffers.losses.bytes)?;
        Ok([sums[0], sums[1], sums[2]])
    }

    fn average(&mut self) -> Result<Vec<f32>, TrainError> {
        self.stream.synchronize()?;
        Ok(download(&self.state.average))
    }

    fn state(&mut self) -> Result<State, TrainError> {
        self.stream.synchronize()?;
        Ok(self.state.map(download))
    }

    fn probe(&mut self) -> Result<Probe, TrainError> {
        Ok(Probe { logits: self.buffers.logits.download()?, gradient: self.buffers.gradient.download()? })
    }

    fn work(&self) -> Option<(Work, Vec<Product>)> {
        let products: Vec<Product> = self.operations.iter().filter_map(Operation::product).collect();
        let work = Work {
            operations: products.iter().map(Product::operations).sum(),
            bytes: self.operations.iter().map(Operation::bytes).sum(),
            launches: self.operations.len(),
            uploaded: self.buffers.upload.bytes.len(),
            downloaded: 0,
        };
        Some((work, products))
    }
}

impl Drop for Tuned {
    /// Burn does not know of our stream, so its tensors must not be freed under a running step.
    fn drop(&mut self) {
        let _ = self.stream.synchronize();
    }
}

/// A vector's place on the device. It stays put, since no Burn operation replaces the tensor.
fn address(tensor: &Tensor<Cuda, 1>) -> u64 {
    let tensor = tensor.clone().into_primitive().tensor();
    tensor.client.get_resource(tensor.handle).expect("the tensor has been written").resource().ptr
}
