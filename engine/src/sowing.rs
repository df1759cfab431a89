//! A move seed by seed, for showing it.

use serde::Serialize;

use crate::{Move, PITS, Position, Side};

/// Pits and stores, in sowing order: South's pits, its store, North's pits, its store.
pub const CELLS: usize = 2 * (PITS + 1);

/// One thing that a hand does during a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[doc(hidden)]
pub enum Event {
    /// It takes up all the seeds of a pit.
    Lift { cell: usize },
    /// It lets one fall.
    Drop { cell: usize },
    /// It moves a captured pit's seeds to a store.
    Capture { cell: usize, store: usize },
    /// It moves a pit's seeds to its owner's store, at the end of the game.
    Sweep { cell: usize, store: usize },
}

#[doc(hidden)]
impl Position {
    /// The seeds in each cell as players see them, so in a finished game all are in the stores.
    pub fn cells(self) -> [u8; CELLS] {
        std::array::from_fn(|cell| {
            let side = owner(cell);
            match (cell == store(side), self.final_score()) {
                (true, Some(score)) => score[side as usize],
                (true, None) => self.store(side),
                (false, Some(_)) => 0,
                (false, None) => self.row(side)[cell % (PITS + 1)],
            }
        })
    }

    /// What a legal move does to [`Position::cells`].
    pub fn events(self, mv: Move) -> Vec<Event> {
        let (mover, next) = (self.mover(), self.play(mv));
        let (first, mut cells) = (store(mover) - PITS + mv.index(), self.cells());
        let mut events = vec![Event::Lift { cell: first }];
        let path = (first + 1..).map(|cell| cell % CELLS).filter(|&cell| cell != store(mover.opponent()));
        let mut last = first;
        for cell in path.take(std::mem::take(&mut cells[first]).into()) {
            events.push(Event::Drop { cell });
            cells[cell] += 1;
            last = cell;
        }
        if next.store(mover) > cells[store(mover)] {
            for cell in [last, 2 * PITS - last] {
                events.push(Event::Capture { cell, store: store(mover) });
                cells[cell] = 0;
            }
        }
        if next.final_score().is_some() {
            let left = (0..CELLS).filter(|&cell| cells[cell] > 0 && cell != store(owner(cell)));
            events.extend(left.map(|cell| Event::Sweep { cell, store: store(owner(cell)) }));
        }
        events
    }
}

fn owner(cell: usize) -> Side {
    if cell <= PITS { Side::South } else { Side::North }
}

fn store(side: Side) -> usize {
    side as usize * (PITS + 1) + PITS
}
