//! A game: where it began, and its moves.

use crate::{IllegalMove, Move, Position, Rules};

/// A game, finished or not. It displays as, and parses from, the text that games are saved in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// One more than there are moves.
    positions: Vec<Position>,
    moves: Vec<Move>,
    /// South's and North's names, which may be empty.
    pub players: [String; 2],
}

impl Game {
    /// A game with no moves yet, under the rules of its start.
    pub fn new(start: Position) -> Self {
        Self { positions: vec![start], moves: Vec::new(), players: Default::default() }
    }

    /// The rule set.
    pub fn rules(&self) -> Rules {
        self.positions[0].board().rules()
    }

    /// The moves so far.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The first position, and the one after each move.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// The position now.
    pub fn position(&self) -> Position {
        self.positions[self.moves.len()]
    }

    /// Each move with the position that it was made in.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = (Position, Move)> + ExactSizeIterator {
        self.positions.iter().copied().zip(self.moves.iter().copied())
    }

    /// Makes a move if it is legal.
    pub fn try_play(&mut self, mv: Move) -> Result<(), IllegalMove> {
        self.positions.push(self.position().try_play(mv)?);
        self.moves.push(mv);
        Ok(())
    }

    /// Takes back every move after the first `moves`.
    pub fn truncate(&mut self, moves: usize) {
        self.moves.truncate(moves);
        self.positions.truncate(self.moves.len() + 1);
    }
}
