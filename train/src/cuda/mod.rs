//! Products, kernels and graphs on CUDA, for the tuned step and for the benchmarks of the card.

mod blas;
mod buffer;
mod burn;
mod launch;
mod product;

use std::sync::Arc;

pub use blas::Blas;
pub use buffer::Buffer;
pub(crate) use burn::synchronize as synchronize_burn;
pub use burn::{BurnProduct, check_headers};
use cudarc::driver::{
    CudaGraph, CudaStream,
    sys::{CUgraphInstantiate_flags_enum, CUstreamCaptureMode},
};
pub use launch::{Launch, THREADS, compile};
pub use product::{Element, Matrix, Product};

use crate::TrainError;

/// Records what `work` starts on the stream, without running it.
pub fn capture(
    stream: &Arc<CudaStream>,
    work: impl FnOnce() -> Result<(), TrainError>,
) -> Result<CudaGraph, TrainError> {
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
    let recorded = work();
    let graph = stream.end_capture(CUgraphInstantiate_flags_enum(0));
    recorded?;
    graph?.ok_or_else(|| TrainError::Failed("CUDA captured no graph".into()))
}
