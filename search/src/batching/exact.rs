//! The sequential search, with guesses at its next leaves evaluated ahead of time.
//!
//! The guesses only fill the cache. However good or bad they are, the tree is the sequential one.

use mancala_engine::{Board, Move};

use super::Round;
use crate::{SearchError, evaluator::PackedEvaluation, tree::Leaf};

/// Near the end of a budget, a batch is filled no further than this.
const FILLERS_A_SIMULATION: usize = 16;

impl Round<'_> {
    pub fn exact(&mut self, width: usize, simulations_left: usize) -> Result<(), SearchError> {
        match self.tree.descend() {
            Leaf::Proven => self.tree.back_up_proven(),
            Leaf::New(board) => {
                let evaluation = if let Some(evaluation) = self.cached(board) {
                    evaluation
                } else {
                    self.leaves.clear();
                    self.leaves.add(board);
                    self.guess(width, simulations_left);
                    self.evaluate_leaves()?;
                    // Taken from the batch, because a small cache may already have dropped it.
                    self.leaves.answers[0]
                };
                self.tree.expand(board, &evaluation);
            }
        }
        self.stats.simulations += 1;
        Ok(())
    }

    /// Searches on as a trial, and queues the unknown leaves that it meets. Those count as average: they add
    /// a visit to each move that leads to them, and leave its value alone.
    fn guess(&mut self, width: usize, simulations_left: usize) {
        let params = self.tree.params;
        let fills = width >= params.filled_width;
        let real_path = self.tree.path.clone();
        self.tree.arena.begin_trial();
        for _ in 0..params.trial_descents(width).min(simulations_left) {
            if self.leaves.len() >= width || self.tree.is_settled() {
                break;
            }
            self.stats.trial_descents += 1;
            match self.tree.descend() {
                Leaf::Proven => self.tree.back_up_proven(),
                Leaf::New(board) => {
                    if let Some(evaluation) = self.cache.get(board) {
                        self.tree.expand(board, &evaluation);
                        let is_likely = |mv: &Move| {
                            f32::from(evaluation.priors[mv.index()])
                                > params.likely_prior * PackedEvaluation::ONE
                        };
                        if fills {
                            self.queue_successors(board, board.moves().filter(is_likely), width);
                        }
                    } else {
                        self.leaves.add(board);
                        self.tree.back_up_pending(0.0);
                    }
                }
            }
        }
        self.tree.arena.undo_trial();
        self.tree.path = real_path;
        if fills {
            self.fill(width.min(FILLERS_A_SIMULATION * simulations_left));
        }
    }

    /// No descent can see past an unknown leaf, so the room that is left goes to everything behind them.
    fn fill(&mut self, width: usize) {
        let mut next = 0;
        while let Some(&board) = self.leaves.boards.get(next).filter(|_| self.leaves.len() < width) {
            self.queue_successors(board, board.moves(), width);
            next += 1;
        }
    }

    #[inline]
    fn queue_successors(&mut self, board: Board, moves: impl Iterator<Item = Move>, width: usize) {
        for next in moves.map(|mv| board.play(mv).board) {
            if self.leaves.len() < width
                && self.tree.known_margin(next).is_none()
                && self.cache.get(next).is_none()
            {
                self.leaves.add(next);
            }
        }
    }
}
