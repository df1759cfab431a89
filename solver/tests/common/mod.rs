//! Plain minimax, which the tables and the solver are checked against.

use std::collections::HashMap;

use mancala_engine::Board;

/// Minimax with no pruning. It remembers the boards that it has seen, and nothing else.
#[derive(Default)]
pub struct Minimax(HashMap<Board, i32>);

impl Minimax {
    pub fn margin(&mut self, board: Board) -> i32 {
        if let Some(margin) = board.final_margin().or_else(|| self.0.get(&board).copied()) {
            return margin;
        }
        let steps = board.moves().map(|mv| board.play(mv));
        let margin = steps.map(|step| step.before(self.margin(step.board))).max().unwrap();
        self.0.insert(board, margin);
        margin
    }
}
