//! A game: where it began, and its moves.

use crate::{IllegalMove, Move, Past, Position, Rules};

/// A game, finished or not. It displays as, and parses from, the text that games are saved in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// One more than there are moves.
    positions: Vec<Position>,
    moves: Vec<Move>,
    past: Past,
    /// South's and North's names, which may be empty.
    pub players: [String; 2],
    /// Why it was broken off, such as a forfeit; usually empty.
    pub termination: String,
}

impl Game {
    /// A game with no moves yet, under the rules of its start.
    pub fn new(start: Position) -> Self {
        Self {
            positions: vec![start],
            moves: Vec::new(),
            past: Past::default(),
            players: Default::default(),
            termination: String::new(),
        }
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

    /// What that position's successors must not repeat.
    pub fn past(&self) -> &Past {
        &self.past
    }

    /// Each move with the position that it was made in.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = (Position, Move)> + ExactSizeIterator {
        self.positions.iter().copied().zip(self.moves.iter().copied())
    }

    /// Makes a move if it is legal.
    pub fn try_play(&mut self, mv: Move) -> Result<(), IllegalMove> {
        let position = self.position();
        position.try_play(mv)?;
        self.positions.push(position.after(self.past.play(position.board(), mv)));
        self.moves.push(mv);
        Ok(())
    }

    /// Takes back every move after the first `moves`.
    pub fn truncate(&mut self, moves: usize) {
        self.moves.truncate(moves);
        self.positions.truncate(self.moves.len() + 1);
        self.past = Past::default();
        for (position, &mv) in self.positions.iter().zip(&self.moves) {
            self.past.play(position.board(), mv);
        }
    }
}
