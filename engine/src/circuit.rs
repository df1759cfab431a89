//! The ways in which seeds go round the board.

use crate::PITS;

/// The cells that seeds can fall in: the mover's pits, its store, and the opponent's pits.
pub const REACH: usize = 2 * PITS + 1;
pub const STORE: usize = PITS;

/// What sowing `[cell][seeds]` adds to each row. Byte 6 of the mover's row stands for its store.
type Sown = [[[u64; 2]; 128]; REACH];

static WITH_STORE: Sown = Circuit::WithStore.table();
static OTHER_PITS: Sown = Circuit::OtherPits.table();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Circuit {
    /// Through every pit and the mover's store.
    WithStore,
    /// Past both stores, and past the pit that the seeds came from.
    OtherPits,
}

impl Circuit {
    /// The cell that the `nth` seed falls in, counting from 1.
    #[inline]
    pub const fn cell(self, from: usize, nth: usize) -> usize {
        match self {
            Self::WithStore => (from + nth) % REACH,
            Self::OtherPits => {
                let pit = (from - (from > STORE) as usize + (nth - 1) % (2 * PITS - 1) + 1) % (2 * PITS);
                pit + (pit >= STORE) as usize
            }
        }
    }

    #[inline]
    pub fn sown(self, from: usize, seeds: u8) -> [u64; 2] {
        let table = if self == Self::WithStore { &WITH_STORE } else { &OTHER_PITS };
        table[from][usize::from(seeds)]
    }

    #[expect(clippy::large_stack_arrays, reason = "it runs only in the compiler")]
    const fn table(self) -> Sown {
        let mut table = [[[0; 2]; 128]; REACH];
        let mut from = 0;
        while from < REACH {
            let mut seeds = 1;
            while seeds < 128 {
                let cell = self.cell(from, seeds);
                table[from][seeds] = table[from][seeds - 1];
                table[from][seeds][cell / (PITS + 1)] += 1 << (8 * (cell % (PITS + 1)));
                seeds += 1;
            }
            from += 1;
        }
        table
    }
}
