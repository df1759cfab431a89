//! How well players play: against each other, and against the truth.

mod chances;
mod contest;
mod elo;
mod ladder;
mod solved;

use std::{
    sync::{
        Barrier, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

pub use chances::bench_chances;
pub use contest::{Match, openings};
pub use elo::Score;
pub use ladder::bench_elo;
use mancala_engine::{Game, Move};
use rand::rngs::SmallRng;
pub use solved::bench_strength;

use crate::BenchError;

/// A player's move.
pub struct Choice {
    /// The move.
    pub mv: Move,
    /// The chances of a win, a draw and a loss that the player gives itself, if it has any.
    pub chances: Option<[f32; 3]>,
    /// The final margin that it shows for each legal move, if it analyses.
    pub margins: Vec<(Move, Option<f32>)>,
}

impl From<Move> for Choice {
    fn from(mv: Move) -> Self {
        Self { mv, chances: None, margins: Vec::new() }
    }
}

/// One seat at one board.
pub trait Player {
    /// Drops what it has kept from earlier moves.
    fn forget(&mut self) {}
    /// A legal move in a game that is not over.
    fn choose(&mut self, game: &Game, rng: &mut SmallRng) -> Result<Choice, BenchError>;
}

/// Someone who can sit at many boards at once.
pub trait Entrant: Sync {
    /// Its name in results.
    fn name(&self) -> &str;
    /// The threads that one of its players keeps busy.
    fn threads(&self) -> usize;
    /// Its simulations a move, if they are fixed.
    fn simulations(&self) -> Option<u32>;
    /// A player for the calling thread.
    fn seat(&self) -> Result<Box<dyn Player + '_>, BenchError>;
}

/// Does the jobs `0..jobs` on up to `threads` threads, each with its own players. The results are in order.
fn share_out<const N: usize, T: Send>(
    entrants: [&dyn Entrant; N],
    (threads, jobs): (usize, usize),
    work: impl Fn(&mut [Box<dyn Player + '_>], usize) -> Result<T, BenchError> + Sync,
) -> Result<Vec<T>, BenchError> {
    let widest = entrants.iter().map(|entrant| entrant.threads()).max().unwrap_or(1);
    let tables = (threads / widest).min(jobs).max(1);
    let (next, seating, seated) = (AtomicUsize::new(0), Mutex::new(()), Barrier::new(tables));
    let table = || {
        // A GPU captures a new player's graphs only while nothing else runs on it.
        let turn = seating.lock().unwrap_or_else(PoisonError::into_inner);
        let players: Result<Vec<_>, _> = entrants.iter().map(|entrant| entrant.seat()).collect();
        drop(turn);
        seated.wait();
        let done = players.and_then(|mut players| {
            let taken =
                std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&job| job < jobs);
            taken.map(|job| Ok((job, work(&mut players, job)?))).collect::<Result<Vec<_>, _>>()
        });
        done.inspect_err(|_| next.store(jobs, Ordering::Relaxed))
    };
    let mut results = Vec::new();
    thread::scope(|scope| {
        for handle in (0..tables).map(|_| scope.spawn(table)).collect::<Vec<_>>() {
            results.extend(handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok::<_, BenchError>(())
    })?;
    results.sort_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}

/// Each job has random numbers of its own, so that results do not depend on the threads.
fn job_rng(seed: u64, job: usize) -> SmallRng {
    rand::SeedableRng::seed_from_u64(seed ^ (job as u64 + 1).rotate_left(32))
}
