//! An ONNX Runtime session that replays CUDA graphs over buffers of our own.
//!
//! A graph replays fixed addresses. Inputs, outputs and weights therefore all live in our buffers: a batch
//! is a copy in, a replay and a copy out on one stream, and another network is a copy over the weights.

use std::{collections::BTreeMap, marker::PhantomData, ptr::NonNull, sync::Arc};

use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, PinnedHostSlice};
use half::{f16, slice::HalfFloatSliceExt};
use mancala_engine::{Board, PITS};
use ort::{
    AsPointer, ep,
    memory::{AllocationDevice, Allocator, AllocatorType, MemoryInfo, MemoryType},
    session::{IoBinding, RunOptions, Session, builder::GraphOptimizationLevel},
    sys::ONNXTensorElementDataType as Element,
    value::DynValue,
};

use super::encode;
use crate::{
    Architecture, Device, RuntimeError,
    encoding::BINS,
    internal::Gpu,
    serving::onnx::proto::{self, Model, Tensor},
};

const HALF: Element = Element::ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16;
const INT: Element = Element::ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32;
/// A margin and the moves' logits.
const ANSWER: usize = 1 + PITS;
/// From this batch on, cuDNN's quick heuristic picks faster convolutions than its thorough one, by up to twice.
/// At 256 it picks one that is half as fast.
const QUICK_HEURISTIC_BATCH: usize = 1024;

/// Fields drop in order: what ONNX Runtime holds goes before the buffers and the stream that it uses.
pub struct CudaSession {
    graphs: BTreeMap<usize, (IoBinding, RunOptions)>,
    session: Session,
    architecture: Architecture,
    max_batch: usize,
    weights: Vec<CudaSlice<u8>>,
    /// The cells of a whole padded batch, then its seeds.
    inputs: CudaSlice<i32>,
    /// The margins of a whole padded batch, then its policies.
    answers: CudaSlice<u16>,
    distributions: CudaSlice<u16>,
    host_inputs: PinnedHostSlice<i32>,
    host_answers: PinnedHostSlice<u16>,
    widened: Vec<f32>,
    stream: Arc<CudaStream>,
    /// ONNX Runtime keeps captured graphs with the thread that made them.
    not_send: PhantomData<*const ()>,
}

impl CudaSession {
    pub fn new(
        model: &Model,
        architecture: Architecture,
        device: &Device,
        gpu: &Gpu,
        max_batch: usize,
    ) -> Result<Self, RuntimeError> {
        let stream = gpu.stream()?;
        let search = match max_batch {
            QUICK_HEURISTIC_BATCH.. => ep::cuda::ConvAlgorithmSearch::Heuristic,
            _ => ep::cuda::ConvAlgorithmSearch::Exhaustive,
        };
        let provider = ep::CUDA::default()
            .with_conv_algorithm_search(search)
            .with_cuda_graph(true)
            .with_arena_extend_strategy(ep::ArenaExtendStrategy::SameAsRequested);
        // SAFETY: the stream is dropped after the session.
        let provider = unsafe { provider.with_compute_stream(stream.cu_stream().cast()) };
        let mut weights = Vec::new();
        // An optimiser could copy the weights into a new constant, which a swap would then miss.
        let mut builder = Session::builder(device.environment()?)?
            .with_optimization_level(GraphOptimizationLevel::Disable)?
            .with_intra_threads(1)?
            .with_execution_providers([provider.build().error_on_failure()])?
            .with_disable_cpu_fallback()?;
        for tensor in weight_tensors(model) {
            // SAFETY: `weights` keeps the buffer, and is dropped after the session.
            let value =
                unsafe { view(weights.push_mut(stream.clone_htod(&tensor.data)?), 0, HALF, &tensor.dims) }?;
            builder = builder.with_initializer(&tensor.name, value)?;
        }
        stream.synchronize()?;
        let (inputs, answers) = (max_batch * (architecture.cells() + 1), max_batch * ANSWER);
        // SAFETY: the inputs are zeroed here, and answers are read only after a copy has written them.
        let (host_inputs, host_answers) = unsafe {
            let mut host_inputs = gpu.context.alloc_pinned_with_flags::<i32>(inputs, 0)?;
            host_inputs.as_mut_ptr()?.write_bytes(0, inputs);
            (host_inputs, gpu.context.alloc_pinned_with_flags(answers, 0)?)
        };
        Ok(Self {
            graphs: BTreeMap::new(),
            session: builder.commit_from_memory(&model.bytes())?,
            architecture,
            max_batch,
            weights,
            inputs: stream.alloc_zeros(inputs)?,
            answers: stream.alloc_zeros(answers)?,
            distributions: stream.alloc_zeros(max_batch * BINS)?,
            host_inputs,
            host_answers,
            widened: vec![0.0; answers],
            stream,
            not_send: PhantomData,
        })
    }

    pub fn swap(&mut self, model: &Model) -> Result<(), RuntimeError> {
        for (tensor, buffer) in weight_tensors(model).zip(&mut self.weights) {
            self.stream.memcpy_htod(&tensor.data, buffer)?;
        }
        Ok(self.stream.synchronize()?)
    }

    pub fn capture_all(&mut self) -> Result<(), RuntimeError> {
        let mut size = 0;
        while size < self.max_batch {
            size = self.padded(size + 1);
            self.run(&vec![Board::default(); size], |_, _| {})?;
        }
        Ok(())
    }

    /// Hands the policies and margins to `finish`.
    pub fn run(&mut self, boards: &[Board], finish: impl FnOnce(&[f32], &[f32])) -> Result<(), RuntimeError> {
        let size = self.launch(boards)?;
        let host = &mut self.host_answers.as_mut_slice()?[..size * ANSWER];
        self.stream.memcpy_dtoh(&self.answers.slice(..host.len()), host)?;
        self.stream.synchronize()?;
        let widened = &mut self.widened[..host.len()];
        bytemuck::cast_slice::<u16, f16>(host).convert_to_f32_slice(widened);
        finish(&widened[size..], &widened[..size]);
        Ok(())
    }

    pub fn distributions(&mut self, boards: &[Board]) -> Result<Vec<f32>, RuntimeError> {
        self.launch(boards)?;
        let halves = self.stream.clone_dtoh(&self.distributions.slice(..boards.len() * BINS))?;
        self.stream.synchronize()?;
        Ok(bytemuck::cast_slice::<u16, f16>(&halves).to_f32_vec())
    }

    /// Each batch size costs a graph of its own, so batches are padded to a few.
    fn padded(&self, boards: usize) -> usize {
        if boards == 1 { 1 } else { boards.next_power_of_two().max(32).min(self.max_batch) }
    }

    /// Starts a batch, and returns its padded size.
    fn launch(&mut self, boards: &[Board]) -> Result<usize, RuntimeError> {
        let size = self.padded(boards.len());
        let host = &mut self.host_inputs.as_mut_slice()?[..size * (self.architecture.cells() + 1)];
        let (cells, seeds) = host.split_at_mut(size * self.architecture.cells());
        encode(self.architecture, boards, cells, seeds);
        // Whatever is left in `cells` is a row of the table, but a larger batch may have left one here too.
        seeds[boards.len()..].fill(0);
        self.stream.memcpy_htod(host, &mut self.inputs.slice_mut(..host.len()))?;
        if !self.graphs.contains_key(&size) {
            self.graphs.insert(size, self.bind(size)?);
        }
        let (binding, options) = &self.graphs[&size];
        self.session.run_binding_with_options(binding, options)?;
        Ok(size)
    }

    fn bind(&self, size: usize) -> Result<(IoBinding, RunOptions), RuntimeError> {
        let (rows, cells) = (size as i64, self.architecture.cells());
        let mut binding = self.session.create_binding()?;
        // SAFETY: the binding is kept in `graphs`, which is dropped before the buffers.
        unsafe {
            binding.bind_input("cells", &view(&self.inputs, 0, INT, &[rows, cells as i64])?)?;
            binding.bind_input("seeds", &view(&self.inputs, size * cells, INT, &[rows])?)?;
            binding.bind_output("margin", view(&self.answers, 0, HALF, &[rows, 1])?)?;
            binding.bind_output("policy", view(&self.answers, size, HALF, &[rows, PITS as i64])?)?;
            binding.bind_output("distribution", view(&self.distributions, 0, HALF, &[rows, BINS as i64])?)?;
        }
        let mut options = RunOptions::new()?;
        options.set("gpu_graph_id", size.to_string())?;
        options.disable_device_sync()?;
        Ok((binding, options))
    }
}

fn weight_tensors(model: &Model) -> impl Iterator<Item = &Tensor> {
    model.graph.initializers.iter().filter(|tensor| tensor.element == proto::FLOAT16)
}

/// A tensor over a device buffer, from element `offset` on.
///
/// # Safety
/// The buffer must outlive the tensor, and any session or binding that is given it.
unsafe fn view<T>(
    buffer: &CudaSlice<T>,
    offset: usize,
    element: Element,
    dims: &[i64],
) -> ort::Result<DynValue> {
    let memory = MemoryInfo::new(AllocationDevice::CUDA, 0, AllocatorType::Device, MemoryType::Default)?;
    let address = buffer.device_ptr(buffer.stream()).0 as usize + offset * size_of::<T>();
    let bytes = (buffer.len() - offset) * size_of::<T>();
    let mut value = std::ptr::null_mut();
    // SAFETY: the address and length lie in the buffer, and ONNX Runtime checks the shape against them.
    // `ort`'s own views are not used, because it copies them when they are bound.
    unsafe {
        let create = ort::api().CreateTensorWithDataAsOrtValue;
        let status = create(
            memory.ptr(),
            address as *mut _,
            bytes,
            dims.as_ptr(),
            dims.len(),
            element,
            &raw mut value,
        );
        ort::Error::result_from_status(status)?;
        Ok(DynValue::from_ptr(
            NonNull::new(value).ok_or_else(|| ort::Error::new("it made no tensor"))?,
            Some(&Allocator::default()),
        ))
    }
}
