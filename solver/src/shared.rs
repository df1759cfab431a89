//! What the threads of a solve share.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use crate::{MoveOrder, Table, entry::Key, memory, transpositions::Transpositions};

/// Without a table, boards of up to this many seeds are about as cheap as a look-up.
const TRIVIAL_SEEDS: u8 = 6;
const MARKS: usize = 1 << 15;

pub struct Shared {
    pub table: Option<Arc<Table>>,
    pub order: Option<Arc<dyn MoveOrder>>,
    pub transpositions: Transpositions,
    pub threads: usize,
    /// The keys of boards that are being searched. A lost or stale mark only changes the move order.
    marks: Box<[AtomicU64]>,
}

impl Shared {
    pub fn new(
        table: Option<Arc<Table>>,
        order: Option<Arc<dyn MoveOrder>>,
        memory_bytes: usize,
        threads: usize,
    ) -> io::Result<Self> {
        // Growing beyond what the machine has would get the process killed, or push out the table.
        let tabled = table.as_ref().map_or(0, |table| table.margins().len() as u64);
        let spare =
            memory::available().map_or(u64::MAX, |free| (free.saturating_sub(tabled) / 8 * 7).max(free / 4));
        let memory_bytes = spare.min(memory_bytes as u64) as usize;
        let marks = (0..MARKS).map(|_| AtomicU64::new(0)).collect();
        Ok(Self { table, order, transpositions: Transpositions::new(memory_bytes)?, threads, marks })
    }

    /// The most seeds of a board that takes next to no search.
    pub fn horizon(&self) -> u8 {
        self.table.as_ref().map_or(0, |table| table.seeds()).max(TRIVIAL_SEEDS)
    }

    #[inline]
    pub fn is_marked(&self, key: Key) -> bool {
        self.mark_of(key).load(Relaxed) == key.bits()
    }

    #[inline]
    pub fn mark(&self, key: Key, busy: bool) {
        self.mark_of(key).store(if busy { key.bits() } else { 0 }, Relaxed);
    }

    #[inline]
    fn mark_of(&self, key: Key) -> &AtomicU64 {
        &self.marks[key.bits() as usize % MARKS]
    }
}
