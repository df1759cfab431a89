//! What a network reads and what its outputs mean. Shared with the trainer; not a stable interface.
//!
//! The board is 7 columns of 2 cells. Column `c` holds the mover's pit `c` and the pit opposite. The last
//! column stands for the stores, which a Kalah network does not see. A cell's features depend only on its
//! pit and seed count, so encoding is a look-up in [`feature_table`].

use std::sync::LazyLock;

use mancala_engine::{MAX_SEEDS, PITS};

/// Names this encoding in network files.
pub const VERSION: u32 = 1;

pub const COLUMNS: usize = PITS + 1;
pub const CELLS: usize = 2 * COLUMNS;
pub const PIT_CELLS: usize = 2 * PITS;
pub const FEATURES: usize = 32;
/// The seed counts that a pit, or a board, can have.
pub const COUNTS: usize = MAX_SEEDS as usize + 1;

/// Bins of the margin to come. A margin has the parity of the seeds left, so each bin spans two. The last
/// is never possible; it rounds [`OUTPUTS`] up to a multiple of 8.
pub const BINS: usize = COUNTS + 1;
/// The logits of the moves, then those of the bins.
pub const OUTPUTS: usize = PITS + BINS;
/// Added to the logit of what cannot happen. It fits in 16-bit floats.
pub const MASKED: f32 = -30_000.0;

/// The index in `Board::pits` of the pit in each cell.
pub const PIT_OF_CELL: [usize; PIT_CELLS] = [0, 11, 1, 10, 2, 9, 3, 8, 4, 7, 5, 6];

const LARGEST_ONE_HOT: usize = 16;
const LANDING_PLACES: usize = 2 * PITS + 1;

/// Each cell's row in [`feature_table`].
#[inline]
pub fn cell_rows(pits: [u8; PIT_CELLS]) -> [i32; CELLS] {
    let row = |cell: usize| cell * COUNTS + PIT_OF_CELL.get(cell).map_or(0, |&pit| usize::from(pits[pit]));
    std::array::from_fn(|cell| row(cell) as i32)
}

/// The features of each cell at each seed count: the count one-hot up to 16, where the last seed would
/// land as its owner counts, the count in eighths, and whether the pit is the mover's.
pub fn feature_table() -> &'static [[f32; FEATURES]] {
    static TABLE: LazyLock<Vec<[f32; FEATURES]>> = LazyLock::new(|| {
        let mut table = vec![[0.0; FEATURES]; CELLS * COUNTS];
        for (row, features) in table[..PIT_CELLS * COUNTS].iter_mut().enumerate() {
            let (pit, seeds) = (PIT_OF_CELL[row / COUNTS], row % COUNTS);
            features[seeds.min(LARGEST_ONE_HOT)] = 1.0;
            features[LARGEST_ONE_HOT + 1 + (pit % PITS + seeds) % LANDING_PLACES] = f32::from(seeds > 0);
            features[FEATURES - 2] = seeds as f32 / 8.0;
            features[FEATURES - 1] = f32::from(pit < PITS);
        }
        table
    });
    &TABLE
}

/// The margin that a bin stands for, on a board with this many seeds.
#[inline]
pub fn bin_margin(bin: usize, seeds: u8) -> i32 {
    2 * bin as i32 - i32::from(MAX_SEEDS) + i32::from(seeds % 2)
}

/// What to add to each bin's logit on a board with this many seeds.
pub fn bin_mask(seeds: u8) -> [f32; BINS] {
    std::array::from_fn(|bin| if bin_margin(bin, seeds).abs() <= i32::from(seeds) { 0.0 } else { MASKED })
}
