//! Evaluations by board, within a fixed amount of memory.

use mancala_engine::Board;

use crate::evaluator::PackedEvaluation;

/// An empty board is finished and so never evaluated, which lets it mark a free place.
type Entry = (Board, PackedEvaluation);

/// How many neighbouring places may hold a board.
const WAYS: usize = 8;
const FIRST_LEN: usize = 1 << 11;

/// An open-addressed table that doubles until its limit, and then overwrites old entries.
pub(crate) struct Cache {
    entries: Vec<Entry>,
    filled: usize,
    max_len: usize,
}

impl Cache {
    pub fn new(bytes: usize) -> Self {
        // While it doubles, the old table is still there.
        let max_len = 1 << (bytes / 3 * 2 / size_of::<Entry>()).max(WAYS).ilog2();
        Self { entries: vec![Entry::default(); FIRST_LEN.min(max_len)], filled: 0, max_len }
    }

    #[inline]
    pub fn get(&self, board: Board) -> Option<PackedEvaluation> {
        let (found, evaluation) = self.entries[self.place(board)];
        (found == board).then_some(evaluation)
    }

    #[inline]
    pub fn insert(&mut self, board: Board, evaluation: PackedEvaluation) {
        if 2 * self.filled > self.entries.len() && self.entries.len() < self.max_len {
            self.grow();
        }
        let place = self.place(board);
        self.entries[place] = (board, evaluation);
        self.filled += 1;
    }

    /// Where the board is; failing that a free place; failing that the entry to overwrite.
    #[inline]
    fn place(&self, board: Board) -> usize {
        let mask = self.entries.len() - 1;
        let home = (board.key() >> (64 - mask.trailing_ones())) as usize;
        (0..WAYS)
            .map(|way| (home + way) & mask)
            .find(|&place| self.entries[place].0 == board || self.entries[place].0 == Board::default())
            .unwrap_or((home + self.filled % WAYS) & mask)
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Entry::default(); 2 * self.entries.len()];
        self.filled = 0;
        for (board, evaluation) in std::mem::replace(&mut self.entries, larger) {
            if board != Board::default() {
                self.insert(board, evaluation);
            }
        }
    }
}
