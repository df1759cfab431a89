//! Running a network: in ONNX Runtime, or on the native forward pass.

mod cuda;
mod foreign;
mod native;
mod session;

use std::hint::black_box;

use cuda::CudaSession;
pub use foreign::OnnxEvaluator;
use mancala_engine::{Board, PITS};
use mancala_search::{Evaluation, Evaluator, EvaluatorError};
use native::NativeSession;
use session::PlainSession;

use super::onnx::{self, proto::Model};
use crate::{
    Architecture, Device, NativePass, Network, RuntimeError,
    encoding::{self, BINS, CELLS, PIT_CELLS, decode},
};

/// A network that is ready to evaluate boards. On CUDA it must stay on the thread that made it.
pub struct NetworkEvaluator {
    architecture: Architecture,
    max_batch: usize,
    backend: Backend,
}

enum Backend {
    Plain(PlainSession),
    Cuda(Box<CudaSession>),
    Native(NativeSession),
}

/// The arithmetic of a dense network on a CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = choices)]
#[non_exhaustive]
pub enum Precision {
    /// 8-bit integers, which are several times as quick, on an x86-64 processor with AVX2. Elsewhere it is `Full`.
    Int8,
    /// 32-bit floats.
    Full,
}

fn choices(_: &str) -> String {
    "choose int8 or full".into()
}

/// A network's graph for one device and batch limit. Making it is the slow part of changing networks, and
/// can be done once, on any thread, for many evaluators.
pub struct Prepared {
    architecture: Architecture,
    max_batch: usize,
    model: Model,
}

impl Prepared {
    /// For batches of up to `max_batch` boards.
    pub fn new(network: &Network, device: &Device, max_batch: usize) -> Self {
        let max_batch = max_batch.max(1);
        let model = if device.is_cuda() { onnx::folded(network, max_batch) } else { onnx::plain(network) };
        Self { architecture: network.architecture, max_batch, model }
    }
}

impl NetworkEvaluator {
    /// On CUDA it runs in 16-bit floats from captured graphs, and on a CPU in 32-bit floats on `threads`
    /// threads. A batch above `max_batch` is run in parts.
    pub fn new(
        network: &Network,
        device: &Device,
        max_batch: usize,
        threads: usize,
    ) -> Result<Self, RuntimeError> {
        Self::with_precision(network, device, max_batch, threads, Precision::Full)
    }

    /// As [`NetworkEvaluator::new`], with a choice of arithmetic for a dense network on a CPU.
    pub fn with_precision(
        network: &Network,
        device: &Device,
        max_batch: usize,
        threads: usize,
        precision: Precision,
    ) -> Result<Self, RuntimeError> {
        let architecture = network.architecture;
        let wants_int8 = precision == Precision::Int8 && !device.is_cuda();
        let rounded = wants_int8.then(|| NativePass::in_int8(network)).flatten();
        let is_int8 = rounded.is_some();
        let pass = match rounded {
            Some(pass) => pass,
            None if device.is_native() => NativePass::new(network).ok_or_else(|| {
                RuntimeError::NoRuntime(format!("a {architecture} network needs ONNX Runtime"))
            })?,
            None => return Self::from_prepared(&Prepared::new(network, device, max_batch), device, threads),
        };
        let backend = Backend::Native(NativeSession::new(pass, is_int8, max_batch, threads)?);
        Ok(Self { architecture, max_batch: max_batch.max(1), backend })
    }

    #[doc(hidden)]
    pub fn from_prepared(prepared: &Prepared, device: &Device, threads: usize) -> Result<Self, RuntimeError> {
        let &Prepared { architecture, max_batch, ref model } = prepared;
        let backend = match device.gpu() {
            Some(gpu) => {
                Backend::Cuda(Box::new(CudaSession::new(model, architecture, device, gpu, max_batch)?))
            }
            None => Backend::Plain(PlainSession::new(model, device, Some(threads))?),
        };
        Ok(Self { architecture, max_batch, backend })
    }

    /// The baselines for benchmarks: the plain graph, in floats or as ONNX Runtime's own tool quantises it, in a
    /// session whose only setting is a CPU's threads.
    #[doc(hidden)]
    pub fn stock(
        network: &Network,
        device: &Device,
        threads: usize,
        precision: Precision,
    ) -> Result<Self, RuntimeError> {
        let model =
            if precision == Precision::Int8 { onnx::quantised(network) } else { onnx::plain(network) };
        let backend =
            Backend::Plain(PlainSession::new(&model, device, (!device.is_cuda()).then_some(threads))?);
        Ok(Self { architecture: network.architecture, max_batch: usize::MAX, backend })
    }

    /// Changes to another network that was prepared in the same way.
    #[doc(hidden)]
    pub fn swap(&mut self, prepared: &Prepared) -> Result<(), RuntimeError> {
        assert_eq!((prepared.architecture, prepared.max_batch), (self.architecture, self.max_batch));
        match &mut self.backend {
            Backend::Plain(session) => session.swap(&prepared.model),
            Backend::Cuda(session) => session.swap(&prepared.model),
            Backend::Native(_) => Err(RuntimeError::needed()),
        }
    }

    /// The type that it rounds to, `fp16` or `int8`, if it does not keep to 32-bit floats.
    pub fn rounding(&self) -> Option<&'static str> {
        match &self.backend {
            Backend::Cuda(_) => Some("fp16"),
            Backend::Native(session) if session.is_int8 => Some("int8"),
            _ => None,
        }
    }

    /// Does the one-off work of every batch size now, so that none of it falls in a timed search.
    pub fn warm_up(&mut self) -> Result<(), RuntimeError> {
        match &mut self.backend {
            Backend::Plain(_) | Backend::Native(_) => Ok(()),
            Backend::Cuda(session) => session.capture_all(),
        }
    }

    /// The chance of each margin bin, for each of these unfinished boards.
    #[doc(hidden)]
    pub fn distributions(&mut self, boards: &[Board]) -> Result<Vec<[f32; BINS]>, RuntimeError> {
        let mut all = Vec::new();
        for part in boards.chunks(self.max_batch) {
            all.extend(match &mut self.backend {
                Backend::Plain(session) => session.distributions(self.architecture, part)?,
                Backend::Cuda(session) => session.distributions(part)?,
                Backend::Native(session) => {
                    session.pass.outputs(part).into_iter().flat_map(|outputs| outputs.1).collect()
                }
            });
        }
        Ok(all.as_chunks().0.to_vec())
    }
}

/// The host's part of evaluating these boards, with no network, so that it can be timed alone.
pub fn host_part(architecture: Architecture, boards: &[Board], evaluations: &mut [Evaluation]) {
    let (mut cells, mut seeds) = (vec![0; boards.len() * architecture.cells()], vec![0; boards.len()]);
    encode(architecture, boards, &mut cells, &mut seeds);
    black_box((cells, seeds));
    for (&board, evaluation) in boards.iter().zip(evaluations) {
        *evaluation = decode(board, black_box(&[0.0; PITS]), 0.0);
    }
}

impl Evaluator for NetworkEvaluator {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        for (boards, evaluations) in boards.chunks(self.max_batch).zip(evaluations.chunks_mut(self.max_batch))
        {
            let finish = |policies: &[f32], margins: &[f32]| {
                let answers = policies.as_chunks().0.iter().zip(margins);
                for ((&board, evaluation), (logits, &margin)) in
                    boards.iter().zip(&mut *evaluations).zip(answers)
                {
                    *evaluation = decode(board, logits, margin);
                }
            };
            match &mut self.backend {
                Backend::Plain(session) => session.run(self.architecture, boards, finish)?,
                Backend::Cuda(session) => session.run(boards, finish)?,
                Backend::Native(session) => session.run(boards, evaluations),
            }
        }
        Ok(())
    }

    fn spreads(&mut self, boards: &[Board]) -> Result<Option<Vec<f32>>, EvaluatorError> {
        Ok(Some(self.distributions(boards)?.iter().map(encoding::spread).collect()))
    }
}

/// Fills the graph's inputs for as many boards as there are.
fn encode(architecture: Architecture, boards: &[Board], cells: &mut [i32], seeds: &mut [i32]) {
    for ((board, cells), seeds) in boards.iter().zip(cells.chunks_exact_mut(architecture.cells())).zip(seeds)
    {
        let rows = encoding::cell_rows(*board);
        // Two copies of fixed sizes are much quicker than one of a size that varies.
        cells[..PIT_CELLS].copy_from_slice(&rows[..PIT_CELLS]);
        if cells.len() == CELLS {
            cells[PIT_CELLS..CELLS].copy_from_slice(&rows[PIT_CELLS..]);
        }
        *seeds = board.seeds().into();
    }
}
