//! The sequential search, with guesses at its next leaves evaluated ahead of time.
//!
//! The guesses only fill the cache. However good or bad they are, the tree is the sequential one.

use mancala_engine::{Board, Move};

use super::Round;
use crate::{SearchError, evaluator::PackedEvaluation, leaves::Leaves, tree::Leaf};

/// Near the end of a budget, a batch is filled no further than this.
const FILLERS_A_SIMULATION: usize = 16;
/// Where waiting for the evaluator costs nothing, more descents than this cost more than they save.
const MOST_OVERLAPPED_DESCENTS: usize = 64;

/// A batch of guesses that an evaluator works on while the search goes on.
#[derive(Default)]
pub(crate) struct Ahead {
    leaves: Leaves,
    /// Whether the evaluator took the last batch in that way.
    overlaps: bool,
}

impl Round<'_> {
    pub fn exact(
        &mut self,
        width: usize,
        simulations_left: usize,
        ahead: &mut Ahead,
    ) -> Result<(), SearchError> {
        match self.tree.descend() {
            Leaf::Proven => self.tree.back_up_proven(),
            Leaf::New(board) => {
                if ahead.leaves.len() > 0 && self.cache.get(board).is_none() {
                    self.collect(ahead)?;
                }
                let evaluation = match self.cached(board) {
                    Some(evaluation) => evaluation,
                    None => self.evaluate_with_guesses(board, width, simulations_left, ahead)?,
                };
                self.tree.expand(board, &evaluation);
            }
        }
        self.stats.simulations += 1;
        Ok(())
    }

    /// On a GPU the trial goes on while this batch is evaluated, and the real search while the next one is.
    fn evaluate_with_guesses(
        &mut self,
        board: Board,
        width: usize,
        simulations_left: usize,
        ahead: &mut Ahead,
    ) -> Result<PackedEvaluation, SearchError> {
        let (all, overlapped) =
            (self.tree.params.trial_descents(width).min(simulations_left), ahead.overlaps);
        let descents = if overlapped { all.min(MOST_OVERLAPPED_DESCENTS) / 2 } else { all };
        let real_path = self.tree.path.clone();
        self.tree.arena.begin_trial();
        self.leaves.clear();
        self.leaves.add(board);
        self.guess(descents, width, simulations_left);
        let started = self.evaluator.prefetch(&self.leaves.boards);
        std::mem::swap(self.leaves, &mut ahead.leaves);
        if overlapped {
            self.guess(descents, width, simulations_left);
        }
        self.tree.arena.undo_trial();
        self.tree.path = real_path;

        ahead.overlaps = started.map_err(SearchError::Evaluator)?;
        self.collect(ahead)?;
        // Taken from the batch, because a small cache may already have dropped it.
        let evaluation = ahead.leaves.answers[0];
        std::mem::swap(self.leaves, &mut ahead.leaves);
        if ahead.leaves.len() > 0 {
            self.evaluator.prefetch(&ahead.leaves.boards).map_err(SearchError::Evaluator)?;
        }
        Ok(evaluation)
    }

    fn collect(&mut self, ahead: &mut Ahead) -> Result<(), SearchError> {
        let outcome = ahead.leaves.evaluate(self.evaluator, self.cache, &mut self.stats);
        ahead.leaves.clear();
        outcome
    }

    /// Searches on as a trial, and queues the unknown leaves that it meets. Those count as average: they add
    /// a visit to each move that leads to them, and leave its value alone.
    fn guess(&mut self, descents: usize, width: usize, simulations_left: usize) {
        let params = self.tree.params;
        let fills = width >= params.filled_width;
        for _ in 0..descents {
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
