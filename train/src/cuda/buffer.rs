//! Device memory, by address.

use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DriverError};

use super::{Element, Matrix};

/// Zeroed device memory.
pub struct Buffer {
    pub bytes: CudaSlice<u8>,
    pub address: u64,
    element_bytes: usize,
}

impl Buffer {
    pub fn new(stream: &Arc<CudaStream>, elements: usize, element_bytes: usize) -> Result<Self, DriverError> {
        let bytes = stream.alloc_zeros(elements.max(1) * element_bytes)?;
        let address = bytes.device_ptr(stream).0;
        Ok(Self { bytes, address, element_bytes })
    }

    /// The address of an element.
    pub fn at(&self, element: usize) -> u64 {
        self.address + (element * self.element_bytes) as u64
    }

    /// A matrix of bf16 or fp32 that starts at an element and has no gaps between its rows.
    pub(crate) fn matrix(&self, start: usize, shape: [usize; 2]) -> Matrix {
        let element = if self.element_bytes == 2 { Element::Bf16 } else { Element::Fp32 };
        Matrix::new(self.at(start), element, shape)
    }

    pub fn download<T: Pod>(&self) -> Result<Vec<T>, DriverError> {
        let stream = self.bytes.stream();
        let bytes = stream.clone_dtoh(&self.bytes)?;
        stream.synchronize()?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}
