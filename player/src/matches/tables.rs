//! Sharing games or positions among threads.

use std::{
    sync::{
        Barrier,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use mancala_engine::{Game, Position};
use parking_lot::Mutex;
use rand::rngs::SmallRng;

use super::players::{Choice, Entrant, PlayError, Player};

/// An entrant's legal move in each of these unfinished positions, chosen afresh.
pub fn ask_each(
    entrant: &dyn Entrant,
    positions: &[Position],
    threads: usize,
    seed: u64,
) -> Result<Vec<Choice>, PlayError> {
    share_out([entrant], (threads, positions.len()), |players, job| {
        let position = positions[job];
        players[0].forget();
        let choice = players[0].choose(&Game::new(position), &mut job_rng(seed, job))?;
        let illegal = |error| PlayError::Failed(format!("{} in {position}: {error}", entrant.name()));
        position.try_play(choice.mv).map(|_| choice).map_err(illegal)
    })
}

/// Does the jobs `0..jobs` on up to `threads` threads, each with its own players. The results are in order.
pub(super) fn share_out<const N: usize, T: Send>(
    entrants: [&dyn Entrant; N],
    (threads, jobs): (usize, usize),
    work: impl Fn(&mut [Box<dyn Player + '_>], usize) -> Result<T, PlayError> + Sync,
) -> Result<Vec<T>, PlayError> {
    let widest = entrants.iter().map(|entrant| entrant.threads()).max().unwrap_or(1);
    let tables = (threads / widest).min(jobs).max(1);
    let (next, seating, seated) = (AtomicUsize::new(0), Mutex::new(()), Barrier::new(tables));
    let table = || {
        // A GPU captures a new player's graphs only while nothing else runs on it.
        let turn = seating.lock();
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
        Ok::<_, PlayError>(())
    })?;
    results.sort_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}

/// Each job has random numbers of its own, so that results do not depend on the threads.
pub(super) fn job_rng(seed: u64, job: usize) -> SmallRng {
    rand::SeedableRng::seed_from_u64(seed ^ (job as u64 + 1).rotate_left(32))
}
