//! The boards that wait for the evaluator, and their answers.

use mancala_engine::Board;
use rustc_hash::FxHashMap;

use crate::{Evaluation, Evaluator, SearchError, Stats, cache::Cache, evaluator::PackedEvaluation};

#[derive(Default)]
pub(crate) struct Leaves {
    pub boards: Vec<Board>,
    places: FxHashMap<Board, usize>,
    raw: Vec<Evaluation>,
    /// After [`Leaves::evaluate`], the evaluation for each place.
    pub answers: Vec<PackedEvaluation>,
}

impl Leaves {
    pub fn clear(&mut self) {
        self.boards.clear();
        self.places.clear();
    }

    pub fn len(&self) -> usize {
        self.boards.len()
    }

    /// Queues a board unless it is already waiting, and returns its place.
    #[inline]
    pub fn add(&mut self, board: Board) -> usize {
        *self.places.entry(board).or_insert_with(|| {
            self.boards.push(board);
            self.boards.len() - 1
        })
    }

    /// Evaluates the waiting boards in one call, checks the answers, and caches them.
    #[inline]
    pub fn evaluate(
        &mut self,
        evaluator: &mut dyn Evaluator,
        cache: &mut Cache,
        stats: &mut Stats,
    ) -> Result<(), SearchError> {
        self.answers.clear();
        if self.boards.is_empty() {
            return Ok(());
        }
        self.raw.resize(self.boards.len(), Evaluation::default());
        evaluator.evaluate(&self.boards, &mut self.raw).map_err(SearchError::Evaluator)?;
        stats.batches += 1;
        stats.evaluations += self.boards.len() as u64;
        for (&board, evaluation) in self.boards.iter().zip(&self.raw) {
            let checked = PackedEvaluation::new(board, evaluation)?;
            cache.insert(board, checked);
            self.answers.push(checked);
        }
        Ok(())
    }
}
