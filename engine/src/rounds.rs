//! The numbers of a record's rounds.

use crate::Side;

/// A round is one turn of each side, and begins with the side that began the game.
#[derive(Clone, Copy)]
pub(crate) struct Rounds {
    opener: Side,
    /// Who made the last move.
    pub last: Option<Side>,
    /// That move's round, from 1.
    pub number: usize,
}

impl Rounds {
    pub fn new(opener: Side) -> Self {
        Self { opener, last: None, number: 0 }
    }

    /// Counts a move, and says whether it begins a round.
    pub fn count(&mut self, mover: Side) -> bool {
        let begins = self.last.replace(mover) != Some(mover) && mover == self.opener;
        self.number += usize::from(begins);
        begins
    }
}
