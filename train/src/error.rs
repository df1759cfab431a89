//! Why a run stops.

use std::{io, path::PathBuf};

use cudarc::{
    cublaslt::result::CublasError,
    driver::{DriverError, sys::CUresult},
};
use mancala_models::RuntimeError;

/// Why training cannot start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// The run's folder, the starting network and the config do not fit together, or a file is damaged.
    #[error("{0}")]
    BadInput(String),
    /// A file of the run cannot be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The losses or the weights are not numbers any more.
    #[error("training diverged to NaN; lower learner.learning_rate (the last checkpoint is whole)")]
    Diverged,
    /// The card has too little free memory.
    #[error(
        "the GPU is out of memory; lower learner.batch, and raise learner.accumulation to make up for it"
    )]
    OutOfMemory,
    /// The device or self-play failed.
    #[error("{0}")]
    Failed(String),
}

impl TrainError {
    pub(crate) fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File { path: path.into(), cause }
    }
}

impl From<RuntimeError> for TrainError {
    fn from(error: RuntimeError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<DriverError> for TrainError {
    fn from(error: DriverError) -> Self {
        if error.0 == CUresult::CUDA_ERROR_OUT_OF_MEMORY {
            Self::OutOfMemory
        } else {
            RuntimeError::from(error).into()
        }
    }
}

impl From<CublasError> for TrainError {
    fn from(error: CublasError) -> Self {
        Self::Failed(format!("cuBLAS: {:?}", error.0))
    }
}
