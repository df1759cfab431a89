//! The rule sets, and what can be asked of one. `table` lists them.

mod avalanche;
mod bestemshe;
mod description;
mod empty_capture;
mod kalah;
mod mangala;
mod names;
mod oware;
mod table;
mod toguz;

use std::ops::RangeInclusive;

pub(crate) use description::{Description, EmptyRow, Notation};
pub use names::UnknownRules;
pub use table::Rules;

use crate::{
    MAX_PITS, Move, Moves, Side,
    cells::{Cells, Packed},
};

impl Rules {
    /// The rule set's name in a sentence or a menu.
    pub fn title(self) -> &'static str {
        self.description().title
    }

    /// One sentence on what sets these rules apart.
    pub fn summary(self) -> &'static str {
        self.description().summary
    }

    /// The rules in full, as a few paragraphs.
    pub fn text(self) -> Vec<String> {
        let Description { turn, landing, ending, .. } = self.description();
        let aim = format!(
            "You own the {} pits on your side and the store at their end. Whoever gathers more seeds wins.",
            self.pits_in_words()
        );
        vec![aim, turn.into(), landing.into(), ending.into()]
    }

    /// The pits on each side.
    #[inline]
    pub fn pits(self) -> usize {
        self.description().pits
    }

    pub(crate) fn pits_in_words(self) -> &'static str {
        const WORDS: [&str; MAX_PITS] =
            ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
        WORDS[self.pits() - 1]
    }

    /// A move for each pit of a row, legal or not.
    #[inline]
    pub fn moves(self) -> Moves {
        Moves((1 << self.pits()) - 1)
    }

    /// The seeds in each pit at the usual start.
    pub fn seeds_per_pit(self) -> u8 {
        self.description().seeds_per_pit
    }

    /// The seeds that each pit may have at the start.
    pub fn starts(self) -> RangeInclusive<u8> {
        self.description().starts
    }

    /// The most seeds that a position may hold, stores included. It is even.
    #[inline]
    pub fn max_seeds(self) -> u8 {
        self.description().max_seeds
    }

    /// What players of these rules call a side's pit: a letter in Oware, and otherwise its number.
    pub fn pit_name(self, side: Side, mv: Move) -> char {
        if self.notation() == Notation::Letters { mv.letter(side) } else { mv.digit() }
    }

    /// Whether players write a move as its pit and the pit of its last seed, as in `76`.
    pub fn names_last_pit(self) -> bool {
        self.notation() == Notation::Pairs
    }

    pub(crate) fn notation(self) -> Notation {
        self.description().notation
    }

    /// Whether a last seed can take up a pit and sow on, so that one move may change the whole board.
    #[inline]
    pub fn has_relays(self) -> bool {
        self.description().has_relays
    }

    /// Whether a last seed that makes a pit of the opponent's even captures it.
    pub fn captures_even(self) -> bool {
        self.description().captures_even
    }

    /// Whether a side can win one of its opponent's pits, which then gives it every seed that falls there.
    #[inline]
    pub fn has_tuzdyks(self) -> bool {
        self.description().has_tuzdyks
    }

    /// Whether a store with more than half of the seeds ends the game. Boards then carry the stores' lead.
    #[inline]
    pub fn ends_on_majority(self) -> bool {
        self.description().ends_on_majority
    }

    /// Whether a position's second occurrence ends the game. A [`Past`](crate::Past) notices such a repetition.
    #[inline]
    pub fn ends_on_repetition(self) -> bool {
        self.description().ends_on_repetition
    }

    /// Whether twelve pits alone decide the rest of the game, which ends with either row. Exact tables and the solver
    /// need that.
    #[inline]
    pub fn is_solvable(self) -> bool {
        Packed::can_hold(self)
            && matches!(self.empty_row(), EmptyRow::EndsTheGame | EmptyRow::TakesTheRest)
            && !self.ends_on_majority()
            && !self.ends_on_repetition()
    }

    #[inline]
    pub(crate) fn empty_row(self) -> EmptyRow {
        self.description().empty_row
    }

    /// Whether a side with no seeds must be given some, so that a pit with seeds may be no legal move.
    pub fn must_feed(self) -> bool {
        self.empty_row() == EmptyRow::MustBeFed
    }

    /// Whether the seeds that are left at the end go to the side opposite them.
    #[inline]
    pub fn swaps_last_rows(self) -> bool {
        self.empty_row() == EmptyRow::TakesTheRest
    }

    /// The side that takes this side's row at the end.
    pub(crate) fn taker_of_row(self, side: Side) -> Side {
        if self.swaps_last_rows() { side.opponent() } else { side }
    }

    /// Where the last of a pit's seeds first falls, if it has any. The owner's pits count from 0, and then come its
    /// store and the other pits.
    pub fn landing(self, pit: usize, seeds: u8) -> Option<usize> {
        self.path(pit, seeds).last()
    }

    /// The cells that these seeds from a cell fall in, one after another. They count as for [`Rules::landing`].
    #[inline]
    pub fn path(self, from: usize, seeds: u8) -> impl Iterator<Item = usize> {
        let own = self.description();
        let skipped = usize::from(1 - own.kept_of(seeds));
        let cells =
            std::iter::successors(Some(from), move |&cell| Some(own.circuit.next(own.pits, from, cell)));
        cells.skip(skipped).take(seeds.into())
    }
}
