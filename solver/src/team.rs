//! What the threads of a solve share, and how they split a search.
//!
//! All threads run the same search. Each marks the boards that it is working on, and the others leave
//! those until last, as in ABDADA (Weill, 1996). Results pass through the transposition table.

use std::{
    io, panic,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    thread,
};

use mancala_engine::Board;

use crate::{
    MoveOrder, Table,
    entry::Key,
    memory,
    search::{Limits, Search},
    transpositions::Transpositions,
};

/// The calling thread searches alone within these limits, since starting threads would cost a small
/// job more than it saves. The depth keeps it within the smallest usual stack.
const ALONE: Limits = Limits { nodes: 4096, depth: 256 };
const UNLIMITED: Limits = Limits { nodes: u64::MAX, depth: usize::MAX };
/// A game has under 4,000 moves: each one banks a seed or moves seeds towards their own store.
const STACK_BYTES: usize = 32 << 20;
/// Without a table, boards of up to this many seeds are about as cheap as a look-up.
const TRIVIAL_SEEDS: u8 = 6;
const MARKS: usize = 1 << 15;

pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// What ends a search early.
#[derive(Clone, Copy)]
pub struct Signals<'a> {
    /// The user's wish. It even interrupts the table's growth, which loses entries.
    pub stop: Stop<'a>,
    /// The wish to do something else for now.
    pub pause: Stop<'a>,
    /// Set by the first thread that has the answer or has seen either wish.
    pub over: &'a AtomicBool,
}

pub struct Team {
    pub table: Option<Arc<Table>>,
    pub order: Option<Arc<dyn MoveOrder>>,
    pub transpositions: Transpositions,
    pub threads: usize,
    /// The keys of boards that are being searched. A lost or stale mark only changes the move order.
    marks: Box<[AtomicU64]>,
}

impl Team {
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

    /// A bound that settles whether the board's margin reaches `target`, or `None` if stopped first.
    pub fn settle(
        &self,
        board: Board,
        target: i32,
        threads: usize,
        (stop, pause): (Stop, Stop),
        nodes: &mut u64,
    ) -> Option<i32> {
        let over = AtomicBool::new(false);
        let work = |limits| {
            let (found, nodes) =
                Search::run(self, board, target, limits, Signals { stop, pause, over: &over });
            over.fetch_or(found.is_some(), Relaxed);
            (found, nodes)
        };
        let mut count = |(found, searched): (Option<i32>, u64)| {
            *nodes += searched;
            found
        };
        let mut found = count(work(ALONE));
        if over.load(Relaxed) {
            return found;
        }
        thread::scope(|scope| {
            let start =
                |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || work(UNLIMITED));
            // Fewer threads than were asked for reach the same answer.
            let workers: Vec<_> = (0..threads).map(start).map_while(Result::ok).collect();
            for worker in workers {
                found = found.or(count(worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic))));
            }
        });
        found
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
