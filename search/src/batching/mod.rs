//! The ways of filling a batch. Each method does one round: at least one simulation, and the batches that it
//! needs. When the evaluator fails, the tree is as it was before the round.

mod exact;
mod sequential;
mod virtual_loss;

pub(crate) use exact::Ahead;
use mancala_engine::Board;
pub(crate) use virtual_loss::Waiting;

use crate::{Evaluator, SearchError, Stats, Tree, cache::Cache, evaluator::PackedEvaluation, leaves::Leaves};

/// What a round works on.
pub(crate) struct Round<'a> {
    pub tree: &'a mut Tree,
    pub cache: &'a mut Cache,
    pub leaves: &'a mut Leaves,
    pub evaluator: &'a mut dyn Evaluator,
    pub stats: Stats,
}

impl Round<'_> {
    /// Gives an empty tree its root, unless the game is over.
    pub fn evaluate_root(&mut self) -> Result<(), SearchError> {
        if self.tree.root().is_none() && !self.tree.is_settled() {
            self.sequential()?;
            self.stats.simulations = 0;
        }
        Ok(())
    }

    #[inline]
    fn cached(&mut self, board: Board) -> Option<PackedEvaluation> {
        self.cache.get(board).inspect(|_| self.stats.cache_hits += 1)
    }

    #[inline]
    fn evaluate_leaves(&mut self) -> Result<(), SearchError> {
        self.leaves.evaluate(self.evaluator, self.cache, &mut self.stats)
    }
}
