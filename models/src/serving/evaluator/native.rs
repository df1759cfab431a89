//! The native forward pass, with a batch shared among threads.

use mancala_engine::Board;
use mancala_search::Evaluation;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{NativePass, RuntimeError};

/// Each thread reads all the weights, and waking it takes as long as a few boards do.
const FEWEST_BOARDS_A_THREAD: usize = 8;

pub struct NativeSession {
    pub pass: NativePass,
    /// The threads beside the caller's.
    helpers: Option<ThreadPool>,
}

impl NativeSession {
    pub fn new(pass: NativePass, max_batch: usize, threads: usize) -> Result<Self, RuntimeError> {
        let helpers = threads.min(max_batch / FEWEST_BOARDS_A_THREAD).saturating_sub(1);
        let pool = (helpers > 0).then(|| ThreadPoolBuilder::new().num_threads(helpers).build()).transpose();
        let refuse = |error| RuntimeError::Failed(format!("cannot start the network's threads: {error}"));
        Ok(Self { pass, helpers: pool.map_err(refuse)? })
    }

    pub fn run(&self, boards: &[Board], evaluations: &mut [Evaluation]) {
        let Some(helpers) = &self.helpers else { return self.pass.answer(boards, evaluations) };
        let share = boards.len().div_ceil(helpers.current_num_threads() + 1).next_multiple_of(4);
        let share = share.max(FEWEST_BOARDS_A_THREAD);
        helpers.in_place_scope(|scope| {
            let mut parts = boards.chunks(share).zip(evaluations.chunks_mut(share));
            let own = parts.next();
            parts.for_each(|(boards, evaluations)| {
                scope.spawn(move |_| self.pass.answer(boards, evaluations))
            });
            if let Some((boards, evaluations)) = own {
                self.pass.answer(boards, evaluations);
            }
        });
    }
}
