//! The sequential search, with guesses at its next leaves evaluated ahead of time.
//!
//! The guesses only fill the cache. However good or bad they are, the tree is the sequential one.

use super::Round;
use crate::{SearchError, tree::Leaf};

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

    /// Searches on as a trial, and queues the unknown leaves that it meets.
    fn guess(&mut self, width: usize, simulations_left: usize) {
        let real_path = self.tree.path.clone();
        self.tree.arena.begin_trial();
        for _ in 0..simulations_left.min(width * self.tree.params.descents_per_guess as usize) {
            if self.leaves.len() >= width {
                break;
            }
            self.stats.trial_descents += 1;
            match self.tree.descend() {
                Leaf::Proven => self.tree.back_up_proven(),
                Leaf::New(board) => {
                    if let Some(evaluation) = self.cache.get(board) {
                        self.tree.expand(board, &evaluation);
                    } else {
                        self.leaves.add(board);
                        for edge in &self.tree.path {
                            let (node, pit) = (self.tree.arena.change(edge.node), usize::from(edge.pit));
                            node.record(pit, node.values[pit]);
                        }
                    }
                }
            }
        }
        self.tree.arena.undo_trial();
        self.tree.path = real_path;
    }
}
