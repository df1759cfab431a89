//! CUDA, loaded at run time: the card, memory, kernels, cuBLAS's products and graphs.
//!
//! It knows nothing of Mancala, and serves the other crates of this workspace. Not a stable interface.
#![expect(missing_docs, reason = "it is public only for this workspace")]

mod alias;
mod blas;
mod buffer;
mod capture;
mod card;
mod error;
mod kernel;
mod library;
mod product;
mod stream;

pub use blas::Blas;
pub use buffer::{Buffer, Pinned};
pub use capture::{BetweenCaptures, Graph};
pub use card::Gpu;
pub use cudarc::{cublaslt::result::CublasError, driver::DriverError};
pub use error::GpuError;
pub use kernel::{Launch, Module, THREADS, define};
pub use library::{COMPILER, LIBRARIES, Library};
pub use product::{Element, Matrix, Product};
pub use stream::{Event, Stream, Waiting};
