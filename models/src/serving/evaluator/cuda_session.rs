//! An ONNX Runtime session on CUDA, whose runs we capture as graphs over buffers of our own.
//!
//! A graph replays fixed addresses. Inputs, outputs and weights therefore all live in our buffers, and another
//! network is a write over the weights.

use std::ptr::NonNull;

use mancala_gpu::{BetweenCaptures, Buffer, Gpu, Graph, Pinned, Stream};
use ort::{
    AsPointer, ep,
    memory::{AllocationDevice, Allocator, AllocatorType, MemoryInfo, MemoryType},
    session::{IoBinding, RunOptions, Session, builder::GraphOptimizationLevel},
    value::{DynValue, TensorElementType as Element},
};
use prost::Message;

use super::{layout::Layout, prepared::Prepared};
use crate::{
    Device, RuntimeError,
    serving::{
        fused::{
            Fused,
            batch::{answer_floats, board_bytes},
        },
        onnx::proto::{self, Model, Tensor},
    },
};

/// From this batch on, cuDNN's quick heuristic picks faster convolutions than its thorough one, by up to twice.
/// At 256 the quick one picks a convolution that is half as fast.
const QUICK_HEURISTIC_BATCH: usize = 1024;

/// A session with its buffers. Fields drop in order: the session goes before the buffers and the stream that it uses.
pub struct CudaSession {
    session: BetweenCaptures<Session>,
    fused: Option<Fused>,
    weights: Vec<Buffer>,
    inputs: Buffer,
    answers: Buffer,
    /// The margin distributions of the latest batch, in fp16.
    pub distributions: Buffer,
    pub layout: Layout,
    pub max_batch: usize,
    pub stream: Stream,
}

impl CudaSession {
    pub fn new(prepared: &Prepared, device: &Device, gpu: &Gpu) -> Result<Self, RuntimeError> {
        let (&Prepared { architecture, max_batch, ref model, .. }, stream) = (prepared, Stream::new(gpu)?);
        let fused = prepared
            .fused
            .as_ref()
            .map(|&(fusion, _)| Fused::new(fusion, architecture, max_batch, gpu, &stream))
            .transpose()?;
        let weights = weight_tensors(model).map(|tensor| Buffer::new(&stream, tensor.data.len(), 1));
        let weights: Vec<Buffer> = weights.collect::<Result<_, _>>()?;
        let session = BetweenCaptures::new(|| {
            let search = match max_batch {
                QUICK_HEURISTIC_BATCH.. => ep::cuda::ConvAlgorithmSearch::Heuristic,
                _ => ep::cuda::ConvAlgorithmSearch::Exhaustive,
            };
            let provider = ep::CUDA::default()
                .with_conv_algorithm_search(search)
                .with_arena_extend_strategy(ep::ArenaExtendStrategy::SameAsRequested);
            // SAFETY: the stream is dropped after the session.
            let provider = unsafe { provider.with_compute_stream(stream.raw().cast()) };
            // An optimiser could copy the weights into a new constant, which a swap would then miss.
            let mut builder = Session::builder(device.environment()?)?
                .with_optimization_level(GraphOptimizationLevel::Disable)?
                .with_intra_threads(1)?
                .with_execution_providers([provider.build().error_on_failure()])?
                .with_disable_cpu_fallback()?;
            if let Some(fused) = &fused {
                builder = builder.with_operators(fused.domain()?)?;
            }
            for (tensor, buffer) in weight_tensors(model).zip(&weights) {
                // SAFETY: the buffer has the tensor's size, and is dropped after the session.
                builder = builder.with_initializer(&tensor.name, unsafe {
                    view(buffer.address, Element::Float16, &tensor.dims)
                }?)?;
            }
            Ok::<_, RuntimeError>(builder.commit_from_memory(&model.encode_to_vec())?)
        })?;
        let layout = if fused.is_some() {
            Layout::Fused(architecture.encoding())
        } else {
            Layout::Folded(architecture)
        };
        let [inputs, answers] = layout.bytes(max_batch).map(|bytes| Buffer::new(&stream, bytes, 1));
        let distributions = Buffer::new(&stream, max_batch * architecture.encoding().bins(), 2)?;
        let mut this = Self {
            session,
            fused,
            weights,
            inputs: inputs?,
            answers: answers?,
            distributions,
            layout,
            max_batch,
            stream,
        };
        this.swap(prepared).map(|()| this)
    }

    pub fn swap(&mut self, prepared: &Prepared) -> Result<(), RuntimeError> {
        if let (Some(fused), Some((_, weights))) = (&self.fused, &prepared.fused) {
            weights.on_card(&self.stream, |weights| fused.load(weights))?;
        }
        for (tensor, buffer) in weight_tensors(&prepared.model).zip(&mut self.weights) {
            buffer.upload(&tensor.data)?;
        }
        Ok(self.stream.synchronize()?)
    }

    /// Captures a graph that reads these inputs and writes these answers.
    ///
    /// # Safety
    /// Both buffers must be laid out for a batch of this size, which is at most the session's limit.
    pub unsafe fn capture(
        &mut self,
        size: usize,
        inputs: &Pinned,
        answers: &Pinned,
    ) -> Result<Graph, RuntimeError> {
        let (host, card) = ([inputs.address, answers.address], [self.inputs.address, self.answers.address]);
        // The fused operator reads and writes so few bytes that it does so in the host's memory, and saves two copies.
        let (is_copied, bytes, stream) = (self.fused.is_none(), self.layout.bytes(size), self.stream.clone());
        let mut options = RunOptions::new()?;
        options.disable_device_sync()?;
        // SAFETY: the caller vouches for the host's memory, and the card's has room for the largest batch.
        unsafe {
            let binding = self.bind(size, if is_copied { card } else { host })?;
            let mut run = || {
                is_copied.then(|| stream.copy(host[0], card[0], bytes[0])).transpose()?;
                self.session.run_binding_with_options(&binding, &options)?;
                is_copied.then(|| stream.copy(card[1], host[1], bytes[1])).transpose()?;
                Ok::<_, RuntimeError>(())
            };
            // The libraries set up and choose their algorithms in the first run.
            BetweenCaptures::new(&mut run)?;
            Graph::capture(&stream, run)
        }
    }

    unsafe fn bind(&self, size: usize, [inputs, answers]: [u64; 2]) -> ort::Result<IoBinding> {
        let (mut binding, shape) = (self.session.create_binding()?, |row: usize| [size as i64, row as i64]);
        let encoding = self.layout.encoding();
        // SAFETY: the caller vouches for the addresses.
        unsafe {
            if let Layout::Folded(architecture) = self.layout {
                let (cells, after) = (architecture.cells(), |bytes: usize| (size * bytes) as u64);
                binding.bind_input("cells", &view(inputs, Element::Int32, &shape(cells))?)?;
                binding
                    .bind_input("seeds", &view(inputs + after(4 * cells), Element::Int32, &[size as i64])?)?;
                binding.bind_output("margin", view(answers, Element::Float16, &shape(1))?)?;
                binding.bind_output(
                    "policy",
                    view(answers + after(2), Element::Float16, &shape(encoding.pits()))?,
                )?;
            } else {
                binding
                    .bind_input("boards", &view(inputs, Element::Uint8, &shape(board_bytes(encoding)))?)?;
                binding.bind_output(
                    "answers",
                    view(answers, Element::Float32, &shape(answer_floats(encoding)))?,
                )?;
            }
            binding.bind_output(
                "distribution",
                view(self.distributions.address, Element::Float16, &shape(encoding.bins()))?,
            )?;
        }
        Ok(binding)
    }
}

fn weight_tensors(model: &Model) -> impl Iterator<Item = &Tensor> {
    model.graph.initializers.iter().filter(|tensor| tensor.element == proto::FLOAT16)
}

/// A tensor over memory that the card can reach.
///
/// # Safety
/// The memory must have room for the shape, and outlive the tensor and any session or binding that is given it.
unsafe fn view(address: u64, element: Element, dims: &[i64]) -> ort::Result<DynValue> {
    let memory = MemoryInfo::new(AllocationDevice::CUDA, 0, AllocatorType::Device, MemoryType::Default)?;
    let bytes = element.byte_size(dims.iter().product::<i64>() as usize).unwrap_or_default();
    let mut value = std::ptr::null_mut();
    // SAFETY: the caller vouches for the memory.
    // `ort`'s own views are not used, because it copies them when they are bound.
    unsafe {
        let create = ort::api().CreateTensorWithDataAsOrtValue;
        let status = create(
            memory.ptr(),
            address as *mut _,
            bytes,
            dims.as_ptr(),
            dims.len(),
            element.into(),
            &raw mut value,
        );
        ort::Error::result_from_status(status)?;
        Ok(DynValue::from_ptr(
            NonNull::new(value).ok_or_else(|| ort::Error::new("it made no tensor"))?,
            Some(&Allocator::default()),
        ))
    }
}
