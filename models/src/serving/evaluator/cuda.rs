//! One thread's batches on CUDA. Each is written to pinned memory, and is then one replay of a graph.

use std::{collections::BTreeMap, sync::Arc};

use half::{f16, slice::HalfFloatSliceExt};
use mancala_engine::Board;
use mancala_gpu::{Event, Graph, Pinned, Waiting};
use mancala_search::Evaluation;
use parking_lot::Mutex;

use super::{cuda_session::CudaSession, layout::Layout};
use crate::RuntimeError;

/// A batch above this size is run in halves, so that the host writes one and reads the other while the card works.
/// Each half still keeps most of a large card's multiprocessors busy.
const LARGEST_WHOLE_BATCH: usize = 8192;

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
    /// The lane for a large batch's first half.
    helper: Option<Box<Self>>,
}

impl Lane {
    pub fn new(session: Arc<Mutex<CudaSession>>, waiting: Waiting) -> Result<Self, RuntimeError> {
        let max_batch = session.lock().max_batch;
        let mut lane = Self::up_to(max_batch, session.clone(), waiting)?;
        if max_batch > LARGEST_WHOLE_BATCH {
            lane.helper = Some(Self::up_to(max_batch / 2, session, waiting)?.into());
        }
        Ok(lane)
    }

    fn up_to(
        max_batch: usize,
        session: Arc<Mutex<CudaSession>>,
        waiting: Waiting,
    ) -> Result<Self, RuntimeError> {
        let (layout, stream) = {
            let session = session.lock();
            (session.layout, session.stream.clone())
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
            helper: None,
        })
    }

    pub fn capture_all(&mut self) -> Result<(), RuntimeError> {
        let mut size = 0;
        while size < self.max_batch {
            size = self.padded(size + 1);
            self.start(&vec![Board::default(); size], false)?;
        }
        self.helper.as_mut().map_or(Ok(()), |helper| helper.capture_all())
    }

    pub fn prefetch(&mut self, boards: &[Board]) -> Result<(), RuntimeError> {
        self.start(boards, false).map(|()| self.prefetched.extend(boards))
    }

    pub fn run(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), RuntimeError> {
        if self.prefetched == boards {
            return self.finish(boards, evaluations);
        }
        let Some(helper) = self.helper.as_mut().filter(|_| boards.len() > LARGEST_WHOLE_BATCH) else {
            self.start(boards, false)?;
            return self.finish(boards, evaluations);
        };
        let (early, late) = boards.split_at(boards.len() / 2);
        let (early_answers, late_answers) = evaluations.split_at_mut(early.len());
        helper.start(early, false)?;
        self.start(late, false)?;
        self.helper.as_mut().map_or(Ok(()), |helper| helper.finish(early, early_answers))?;
        self.finish(late, late_answers)
    }

    /// Fills in the evaluations, and returns the distributions of the same pass.
    pub fn predict(
        &mut self,
        boards: &[Board],
        evaluations: &mut [Evaluation],
    ) -> Result<Vec<f32>, RuntimeError> {
        if self.distributions.is_none() {
            let bytes = self.distribution_bytes(self.max_batch);
            self.distributions = Some(Pinned::new(&self.session.lock().stream, bytes)?);
        }
        self.start(boards, true)?;
        self.finish(boards, evaluations)?;
        let halves =
            &self.distributions.as_deref().unwrap_or_default()[..self.distribution_bytes(boards.len())];
        Ok(bytemuck::cast_slice::<u8, f16>(halves).to_f32_vec())
    }

    fn distribution_bytes(&self, boards: usize) -> usize {
        boards * self.layout.encoding().bins() * size_of::<f16>()
    }

    /// The size that a batch is padded to. Each size costs a graph of its own, so there are only a few.
    fn padded(&self, boards: usize) -> usize {
        if boards == 1 { 1 } else { boards.next_power_of_two().max(32).min(self.max_batch) }
    }

    /// Starts a batch. If its distributions are wanted, they are copied out before another lane's batch can replace them.
    fn start(&mut self, boards: &[Board], with_distributions: bool) -> Result<(), RuntimeError> {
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
            if let Some(room) = self.distributions.as_ref().filter(|_| with_distributions) {
                let bytes = self.distribution_bytes(boards.len());
                session.stream.copy(session.distributions.address, room.address, bytes)?;
            }
        }
        Ok(self.answered.record(&session.stream)?)
    }

    /// Waits for the batch that was started, and reads its answers.
    fn finish(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), RuntimeError> {
        self.prefetched.clear();
        self.answered.wait()?;
        self.layout.decode(&self.answers, self.padded(boards.len()), boards, evaluations);
        Ok(())
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        let _ = self.answered.wait();
    }
}
