//! The plain search, one leaf at a time: the reference for the other modes.

use super::Round;
use crate::{SearchError, tree::Leaf};

impl Round<'_> {
    pub fn sequential(&mut self) -> Result<(), SearchError> {
        match self.tree.descend() {
            Leaf::Proven => self.tree.back_up_proven(),
            Leaf::New(board) => {
                let evaluation = if let Some(evaluation) = self.cached(board) {
                    evaluation
                } else {
                    self.leaves.clear();
                    self.leaves.add(board);
                    self.evaluate_leaves()?;
                    self.leaves.answers[0]
                };
                self.tree.expand(board, &evaluation);
            }
        }
        self.stats.simulations += 1;
        Ok(())
    }
}
