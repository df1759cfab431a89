//! One thread's batches on CUDA. Each is written to pinned memory, and is then one replay of a graph.

use std::{collections::BTreeMap, sync::Arc};

use half::{f16, slice::HalfFloatSliceExt};
use mancala_engine::Board;
use mancala_gpu::{Event, Graph, Pinned, Waiting};
use mancala_search::Evaluation;
use parking_lot::Mutex;

use super::{cuda_session::CudaSession, layout::Layout};
use crate::RuntimeError;

/// One thread's way into a session. Several lanes can share a session, whose stream then takes their batches in turn.
pub struct Lane {
    /// The captured graph for each padded batch size. They drop before the memory that they use.
    graphs: BTreeMap<usize, Graph>,
    pub session: Arc<Mutex<CudaSession>>,
    layout: Layout,
    max_batch: usize,
    inputs: Pinned,
    answers: Pinned,
    /// Room for a batch's distributions, which is made when they are first asked for.
    distributions: Option<Pinned>,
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
            distributions: None,
            answered: Event::new(&stream, waiting)?,
            prefetched: Vec::new(),
        })
    }

    pub fn capture_all(&mut self) -> Result<(), RuntimeError> {
        let mut size = 0;
        while size < self.max_batch {
            size = self.padded(size + 1);
            self.start(&vec![Board::default(); size], None)?;
        }
        Ok(())
    }

    pub fn prefetch(&mut self, boards: &[Board]) -> Result<(), RuntimeError> {
        self.start(boards, None).map(|()| self.prefetched.extend(boards))
    }

    pub fn run(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), RuntimeError> {
        if self.prefetched != boards {
            self.start(boards, None)?;
        }
        self.prefetched.clear();
        self.answered.wait()?;
        self.layout.decode(&self.answers, self.padded(boards.len()), boards, evaluations);
        Ok(())
    }

    /// Fills in the evaluations, and returns the distributions of the same pass.
    pub fn predict(
        &mut self,
        boards: &[Board],
        evaluations: &mut [Evaluation],
    ) -> Result<Vec<f32>, RuntimeError> {
        let row = self.layout.encoding().bins() * size_of::<f16>();
        let room = match self.distributions.take() {
            Some(room) => room,
            None => Pinned::new(&self.session.lock().stream, self.max_batch * row)?,
        };
        let target = (self.distributions.insert(room).address, boards.len() * row);
        self.start(boards, Some(target))?;
        self.answered.wait()?;
        self.layout.decode(&self.answers, self.padded(boards.len()), boards, evaluations);
        let halves = self.distributions.as_deref().unwrap_or_default();
        Ok(bytemuck::cast_slice::<u8, f16>(&halves[..target.1]).to_f32_vec())
    }

    /// The size that a batch is padded to. Each size costs a graph of its own, so there are only a few.
    fn padded(&self, boards: usize) -> usize {
        if boards == 1 { 1 } else { boards.next_power_of_two().max(32).min(self.max_batch) }
    }

    /// Starts a batch. With an address and a size, its distributions are copied there before another lane's batch
    /// can replace them.
    fn start(&mut self, boards: &[Board], distributions: Option<(u64, usize)>) -> Result<(), RuntimeError> {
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
            if let Some((address, bytes)) = distributions {
                session.stream.copy(session.distributions.address, address, bytes)?;
            }
        }
        Ok(self.answered.record(&session.stream)?)
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        let _ = self.answered.wait();
    }
}
