//! Work for the card as a list of products and kernel launches, and what runs such a list.

use mancala_gpu::{Blas, Buffer, Gpu, GpuError, Graph, Launch, Module, Product, Stream};

use super::{
    buffers::{Buffers, Geometry},
    kernels,
};
use crate::Config;

pub enum Operation {
    Product(Product),
    Launch { launch: Launch, bytes: usize, arithmetic: usize },
}

impl Operation {
    pub fn product(&self) -> Option<Product> {
        if let Self::Product(product) = self { Some(*product) } else { None }
    }

    /// Read and written.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Product(product) => product.bytes(),
            Self::Launch { bytes, .. } => *bytes,
        }
    }

    /// Multiplications and additions in products.
    pub fn arithmetic(&self) -> usize {
        match self {
            Self::Product(product) => product.operations(),
            Self::Launch { arithmetic, .. } => *arithmetic,
        }
    }
}

/// The memory, kernels and stream for one config.
pub struct Machine {
    pub config: Config,
    pub geometry: Geometry,
    pub buffers: Buffers,
    module: Module,
    blas: Blas,
    pub stream: Stream,
}

impl Machine {
    pub fn new(config: &Config, gpu: &Gpu, bf16: bool) -> Result<Self, GpuError> {
        let (stream, geometry) = (Stream::new(gpu)?, Geometry::new(config, gpu, bf16)?);
        Ok(Self {
            config: config.clone(),
            geometry,
            buffers: Buffers::new(&stream, config, geometry)?,
            module: Module::compile(&kernels::source(config, geometry), gpu)?,
            blas: Blas::new(&stream)?,
            stream,
        })
    }

    pub fn write(&self, write: impl FnOnce(&mut Program)) -> Vec<Operation> {
        let mut program = Program {
            config: &self.config,
            geometry: self.geometry,
            buffers: &self.buffers,
            operations: Vec::new(),
        };
        write(&mut program);
        program.operations
    }

    /// Choosing its algorithms runs each product, so call it while all buffers are zeros, which that leaves so.
    ///
    /// # Safety
    /// As for [`Machine::start`].
    pub unsafe fn capture(&mut self, operations: &[Operation]) -> Result<Graph, GpuError> {
        // SAFETY: the caller vouches for the operations.
        unsafe {
            for product in operations.iter().filter_map(Operation::product) {
                self.blas.plan(&product, Blas::CANDIDATES)?;
            }
            Graph::capture(&self.stream, || self.start(operations))
        }
    }

    /// # Safety
    /// This machine must have written them, and any other memory that they name must be live.
    pub unsafe fn start(&self, operations: &[Operation]) -> Result<(), GpuError> {
        // SAFETY: the caller vouches for the operations.
        operations.iter().try_for_each(|operation| unsafe {
            match operation {
                Operation::Product(product) => self.blas.multiply(product),
                Operation::Launch { launch, .. } => launch.start(&self.module, &self.stream),
            }
        })
    }

    /// The address of the head's input among the activations or their gradients.
    pub fn last_of(&self, buffer: &Buffer) -> u64 {
        buffer.at(self.geometry.layers * self.geometry.size())
    }
}

/// Writes operations: passes.rs those of the network, and update.rs those of the optimizer.
pub struct Program<'a> {
    pub config: &'a Config,
    pub geometry: Geometry,
    pub buffers: &'a Buffers,
    pub operations: Vec<Operation>,
}

impl Program<'_> {
    pub fn multiply(&mut self, product: Product) {
        self.operations.push(Operation::Product(product));
    }

    pub fn launch(&mut self, kernel: &str, threads: [usize; 2], arguments: &[u64], bytes: usize) {
        self.operations.push(Operation::Launch {
            launch: Launch::new(kernel, threads, arguments),
            bytes,
            arithmetic: 0,
        });
    }
}

pub fn bytes(buffers: &[&Buffer]) -> usize {
    buffers.iter().map(|buffer| buffer.bytes()).sum()
}
