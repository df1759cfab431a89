//! One thread's batches on CUDA. Each is written to pinned memory, and is then one replay of a graph.

use std::{collections::BTreeMap, sync::Arc};

use half::{f16, slice::HalfFloatSliceExt};
use mancala_engine::{Board, PITS};
use mancala_gpu::{Event, Graph, Pinned, Waiting};
use mancala_search::Evaluation;
use parking_lot::Mutex;

use super::{
    cuda_session::{CudaSession, Layout},
    decode_all, encode,
};
use crate::{
    RuntimeError,
    serving::fused::{ANSWER, BOARD},
};

/// Several lanes can share a session, whose stream then takes their batches in turn.
pub struct Lane {
    /// By padded size. They drop before the memory that they use.
    graphs: BTreeMap<usize, Graph>,
    pub session: Arc<Mutex<CudaSession>>,
    layout: Layout,
    max_batch: usize,
    inputs: Pinned,
    answers: Pinned,
    answered: Event,
    /// The batch that was started ahead of time, if any.
    prefetched: Vec<Board>,
}

impl Lane {
    pub fn new(session: Arc<Mutex<CudaSession>>, waiting: Waiting) -> Result<Self, RuntimeError> {
        let (layout, max_batch, stream) = {
            let session = session.lock();
            (session.layout, session.max_batch, session.stream.clone())
        };
        let [inputs, answers] = layout.bytes(max_batch).map(|bytes| Pinned::new(&stream, bytes));
        Ok(Self {
            graphs: BTreeMap::new(),
            session,
            layout,
            max_batch,
            inputs: inputs?,
            answers: answers?,
            answered: Event::new(&stream, waiting)?,
            prefetched: Vec::new(),
        })
    }

    pub fn capture_all(&mut self) -> Result<(), RuntimeError> {
        let mut size = 0;
        while size < self.max_batch {
            size = self.padded(size + 1);
            self.start(&vec![Board::default(); size], |_| Ok(()))?;
        }
        Ok(())
    }

    pub fn prefetch(&mut self, boards: &[Board]) -> Result<(), RuntimeError> {
        self.start(boards, |_| Ok(())).map(|()| self.prefetched.extend(boards))
    }

    pub fn run(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), RuntimeError> {
        if self.prefetched != boards {
            self.start(boards, |_| Ok(()))?;
        }
        self.prefetched.clear();
        self.answered.wait()?;
        self.layout.decode(&self.answers, self.padded(boards.len()), boards, evaluations);
        Ok(())
    }

    pub fn distributions(&mut self, boards: &[Board]) -> Result<Vec<f32>, RuntimeError> {
        self.start(boards, |session| session.distributions(boards.len()))
    }

    /// Each batch size costs a graph of its own, so batches are padded to a few.
    fn padded(&self, boards: usize) -> usize {
        if boards == 1 { 1 } else { boards.next_power_of_two().max(32).min(self.max_batch) }
    }

    /// Starts a batch, and calls `then` before any other lane can start one.
    fn start<T>(
        &mut self,
        boards: &[Board],
        then: impl FnOnce(&CudaSession) -> Result<T, RuntimeError>,
    ) -> Result<T, RuntimeError> {
        let size = self.padded(boards.len());
        self.answered.wait()?;
        self.prefetched.clear();
        self.layout.encode(boards, size, &mut self.inputs);
        let mut session = self.session.lock();
        // SAFETY: the lane holds the session and its own memory, and waits for its batch before it touches either.
        unsafe {
            if !self.graphs.contains_key(&size) {
                self.graphs.insert(size, session.capture(size, &self.inputs, &self.answers)?);
            }
            self.graphs[&size].launch()?;
        }
        self.answered.record(&session.stream)?;
        then(&session)
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        let _ = self.answered.wait();
    }
}

impl Layout {
    /// Earlier boards stay in the padding.
    pub fn encode(self, boards: &[Board], size: usize, inputs: &mut [u8]) {
        match self {
            Self::Fused => {
                for (board, bytes) in boards.iter().zip(inputs.as_chunks_mut::<BOARD>().0) {
                    let (rows, leads) = (board.packed_rows(), board.leads());
                    *bytes =
                        bytemuck::cast([0, 1].map(|side| rows[side] | u64::from(leads[side]) << (8 * PITS)));
                }
            }
            Self::Folded(architecture) => {
                let (cells, seeds) =
                    bytemuck::cast_slice_mut(inputs).split_at_mut(size * architecture.cells());
                encode(architecture, boards, cells, seeds);
                // Whatever is left in `cells` is a row of the table, but a larger batch may have left one here too.
                seeds[boards.len()..size].fill(0);
            }
        }
    }

    pub fn decode(self, answers: &[u8], size: usize, boards: &[Board], evaluations: &mut [Evaluation]) {
        let answers = &answers[..self.bytes(size)[1]];
        if let Self::Folded(_) = self {
            let widened = bytemuck::cast_slice::<u8, f16>(answers).to_f32_vec();
            return decode_all(boards, &widened[size..], &widened[..size], evaluations);
        }
        for (evaluation, &[priors @ .., margin, _]) in
            evaluations.iter_mut().zip(bytemuck::cast_slice::<u8, [f32; ANSWER]>(answers))
        {
            *evaluation = Evaluation { priors, margin };
        }
    }
}
