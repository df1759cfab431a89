//! What a game remembers, under rules where a repetition ends it.

use crate::{Board, Move, Position, Step};

/// The earlier boards that a game could still come back to. Under most rules it stays empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Past(Vec<Board>);

impl Past {
    /// Makes a legal move on the board that follows this past, and remembers that board.
    #[inline]
    pub fn play(&mut self, board: Board, mv: Move) -> Step {
        let mut step = board.play(mv);
        if board.rules().ends_on_repetition() {
            if step.gain > 0 {
                self.0.clear();
            } else {
                self.0.push(board);
                step.board = self.judge(step.board, std::iter::empty());
            }
        }
        step
    }

    /// Takes back some moves, which leaves a game of these positions. Only undoing a capture costs a look at them.
    pub(crate) fn take_back(&mut self, moves: usize, positions: &[Position]) {
        let Some((now, earlier)) =
            positions.split_last().filter(|(now, _)| now.board().rules().ends_on_repetition())
        else {
            return;
        };
        if let Some(left) = self.0.len().checked_sub(moves) {
            self.0.truncate(left);
        } else {
            // Nothing before the last capture can come again.
            let first = earlier.partition_point(|position| position.board().seeds() > now.board().seeds());
            self.0 = earlier[first..].iter().map(|position| position.board()).collect();
        }
    }

    /// The board, which is finished if it is a repetition. `between` leads from this past to it, newest first.
    #[inline]
    pub fn judge(&self, board: Board, between: impl Iterator<Item = Board>) -> Board {
        if !board.rules().ends_on_repetition() {
            return board;
        }
        // The sides alternate, so every second board has this one's mover.
        let mut same_mover = self.repeatable(board, between).skip(1).step_by(2);
        if same_mover.any(|earlier| earlier == board) { board.ended() } else { board }
    }

    /// The boards before that one and since the last capture, newest first.
    #[inline]
    pub fn repeatable(
        &self,
        board: Board,
        between: impl Iterator<Item = Board>,
    ) -> impl Iterator<Item = Board> {
        between
            .chain(self.0.iter().rev().copied())
            .take_while(move |earlier| earlier.seeds() == board.seeds())
    }
}
