//! Running networks in ONNX Runtime, on a CPU or on CUDA.

pub mod analyst;
pub mod evaluator;
mod onnx;
pub mod runtime;
pub mod work;
