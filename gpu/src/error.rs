//! Why work on the card fails.

use cudarc::{
    cublaslt::{result::CublasError, sys::cublasStatus_t},
    driver::{DriverError, sys::CUresult},
};

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error("the GPU is out of memory")]
    OutOfMemory,
    #[error("{0}")]
    Failed(String),
}

impl From<DriverError> for GpuError {
    fn from(error: DriverError) -> Self {
        match error.0 {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Self::OutOfMemory,
            code => Self::Failed(format!("CUDA: {code:?}")),
        }
    }
}

impl From<CublasError> for GpuError {
    fn from(error: CublasError) -> Self {
        match error.0 {
            cublasStatus_t::CUBLAS_STATUS_ALLOC_FAILED => Self::OutOfMemory,
            code => Self::Failed(format!("cuBLAS: {code:?}")),
        }
    }
}
