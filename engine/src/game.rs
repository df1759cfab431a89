//! A game: where it began, and its moves.

use crate::{
    IllegalMove, Move, Notes, Past, Position, Rules,
    notes::{OtherTags, Variation},
    rounds::Rounds,
};

/// A game, finished or not. It displays as, and parses from, the text that games are saved in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// One more than there are moves.
    positions: Vec<Position>,
    moves: Vec<Move>,
    past: Past,
    pub(crate) notes: Notes,
    pub(crate) other_tags: OtherTags,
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
            notes: Notes::default(),
            other_tags: OtherTags::default(),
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

    /// Each move's round, as the game's record numbers it.
    pub fn rounds(&self) -> impl Iterator<Item = usize> {
        self.history().scan(Rounds::new(self.positions[0].mover()), |rounds, (position, _)| {
            rounds.count(position.mover());
            Some(rounds.number)
        })
    }

    /// Its comments and variations.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// Replaces the comment after this many moves, or at the end if there are fewer.
    pub fn set_comment(&mut self, after: usize, text: &str) {
        let after = after.min(self.moves.len());
        self.notes.comments.remove(&after);
        self.notes.add_comment(after, text);
    }

    /// Notes a move that could have been made in place of the one after the first `after`, unless a variation
    /// begins with it already.
    pub fn add_alternative(&mut self, after: usize, mv: Move) -> Result<(), IllegalMove> {
        self.positions[..self.moves.len()].get(after).ok_or(IllegalMove::GameOver)?.try_play(mv)?;
        if self.notes.variations_after(after).iter().all(|variation| variation.moves[0] != mv) {
            self.notes.add_variation(Variation { after, moves: vec![mv], notes: Notes::default() });
        }
        Ok(())
    }

    /// Makes a move if it is legal.
    pub fn try_play(&mut self, mv: Move) -> Result<(), IllegalMove> {
        let position = self.position();
        position.try_play(mv)?;
        self.positions.push(position.after(self.past.play(position.board(), mv)));
        self.moves.push(mv);
        Ok(())
    }

    /// Takes back every move after the first `moves`, with its notes.
    pub fn truncate(&mut self, moves: usize) {
        let dropped = self.moves.len().saturating_sub(moves);
        self.moves.truncate(moves);
        self.positions.truncate(self.moves.len() + 1);
        self.notes.truncate(self.moves.len());
        self.past.take_back(dropped, &self.positions);
    }
}
