//! Endgame tables: the margin to come of every board with up to some number of seeds.

mod build;
#[cfg(feature = "system")]
mod cache;
#[cfg(feature = "system")]
mod file;
mod plain;
mod quiet;
mod report;
mod rows;

use std::fmt;

use mancala_engine::{Board, MAX_SEEDS, Rules};
use parking_lot::Mutex;
pub use report::{TableError, TableEvent};

use crate::{
    memory,
    rank::{boards_below, rank},
};

type Progress<'a> = &'a (dyn Fn(TableEvent) + Sync);

/// The exact margin to come of every board with up to [`Table::seeds`] seeds, under one rule set.
pub struct Table {
    /// One signed byte a board, by rank.
    margins: memory::Frozen,
    rules: Rules,
    seeds: u8,
}

impl Table {
    /// A size that two cores build in a few seconds.
    pub fn default_seeds(rules: Rules) -> u8 {
        if build::has_shortcuts(rules) { 20 } else { 16 }
    }

    /// Builds a table in memory, on all cores.
    ///
    /// # Panics
    ///
    /// If it does not fit in memory, or the rules are not solvable. [`Table::open`] returns an error instead.
    pub fn build(rules: Rules, seeds: u8) -> Self {
        assert!(rules.is_solvable(), "{}", TableError::Rules(rules));
        let table =
            Self::check_memory(seeds.min(MAX_SEEDS)).and_then(|()| Self::compute(rules, seeds, &|_| {}));
        table.unwrap_or_else(|error| panic!("{error}"))
    }

    /// The most seeds that a board in the table has.
    #[inline]
    pub fn seeds(&self) -> u8 {
        self.seeds
    }

    /// The rules of its boards.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The board's margin to come, or `None` if it has more seeds than the table, or other rules.
    #[inline]
    pub fn probe(&self, board: Board) -> Option<i32> {
        (board.seeds() <= self.seeds && board.rules() == self.rules)
            .then(|| self.margins[rank(board) as usize].cast_signed().into())
    }

    /// The margins by rank, each a signed byte.
    #[doc(hidden)]
    pub fn margins(&self) -> &[u8] {
        &self.margins[..Self::bytes(self.seeds) as usize]
    }

    /// The inverse, for threads that share no memory. The margins must be those of such a table.
    #[doc(hidden)]
    pub fn from_margins(rules: Rules, seeds: u8, margins: &[u8]) -> std::io::Result<Self> {
        assert_eq!(margins.len() as u64, Self::bytes(seeds));
        let mut block = memory::zeroed(margins.len())?;
        block[..margins.len()].copy_from_slice(margins);
        Ok(Self { margins: memory::freeze(block)?, rules, seeds })
    }

    fn bytes(seeds: u8) -> u64 {
        boards_below(usize::from(seeds) + 1)
    }

    fn check_memory(seeds: u8) -> Result<(), TableError> {
        // The builder may hold a transposed copy of half of the last layer, or slightly more.
        let needed = Self::bytes(seeds) + (Self::bytes(seeds) - boards_below(seeds.into())) * 3 / 5;
        let free = memory::available().unwrap_or(isize::MAX as u64).min(isize::MAX as u64);
        if needed > free { Err(TableError::Memory { seeds, needed, free }) } else { Ok(()) }
    }

    fn compute(rules: Rules, seeds: u8, progress: Progress) -> Result<Self, TableError> {
        let total = Self::bytes(seeds);
        let mut margins = memory::zeroed(total as usize).map_err(TableError::System)?;
        // Reporting under the lock keeps the events in order.
        let done = Mutex::new(0);
        let advance = |boards| {
            let mut done = done.lock();
            *done += boards;
            progress(TableEvent::Building { done: *done, total });
        };
        advance(0);
        build::fill(bytemuck::cast_slice_mut(&mut margins[..total as usize]), rules, seeds, &advance);
        Ok(Self { margins: memory::freeze(margins).map_err(TableError::System)?, rules, seeds })
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("rules", &self.rules)
            .field("seeds", &self.seeds)
            .finish_non_exhaustive()
    }
}
