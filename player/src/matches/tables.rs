//! Sharing games or positions among threads.

use std::{collections::BTreeMap, sync::Barrier, thread};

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
    let mut choices = Vec::new();
    let ask = |players: &mut Players, job, &position: &Position| {
        players[0].forget();
        let choice = players[0].choose(&Game::new(position), &mut job_rng(seed, job))?;
        let illegal = |error| PlayError::Failed(format!("{} in {position}: {error}", entrant.name()));
        position.try_play(choice.mv).map(|_| choice).map_err(illegal)
    };
    share_out(&[entrant], threads, positions.iter(), ask, |choice| {
        choices.push(choice);
        Ok(())
    })?;
    Ok(choices)
}

/// One thread's players, in the order of their entrants.
pub(super) type Players<'a> = [Box<dyn Player + 'a>];

/// Does the jobs on up to `threads` threads, each with its own players. `take` gets each result as soon as those
/// before it are in.
pub(super) fn share_out<Job, T: Send>(
    entrants: &[&dyn Entrant],
    threads: usize,
    jobs: impl ExactSizeIterator<Item = Job> + Send,
    work: impl Fn(&mut Players, usize, Job) -> Result<T, PlayError> + Sync,
    take: impl FnMut(T) -> Result<(), PlayError> + Send,
) -> Result<(), PlayError> {
    let widest = entrants.iter().map(|entrant| entrant.threads()).max().unwrap_or(1);
    let tables = (threads / widest).min(jobs.len()).max(1);
    let (seating, seated) = (Mutex::new(()), Barrier::new(tables));
    let (jobs, results) = (Mutex::new(Some(jobs.enumerate())), Mutex::new((BTreeMap::new(), 0, take)));
    let hand_in = |number, result| {
        let (early, due, take) = &mut *results.lock();
        early.insert(number, result);
        while let Some(result) = early.remove(due) {
            take(result)?;
            *due += 1;
        }
        Ok(())
    };
    let table = || {
        // A GPU captures a new player's graphs only while nothing else runs on it.
        let turn = seating.lock();
        let players: Result<Vec<_>, _> = entrants.iter().map(|entrant| entrant.seat()).collect();
        drop(turn);
        seated.wait();
        let done = players.and_then(|mut players| {
            let mut taken = std::iter::from_fn(|| jobs.lock().as_mut()?.next());
            taken.try_for_each(|(number, job)| hand_in(number, work(&mut players, number, job)?))
        });
        done.inspect_err(|_| *jobs.lock() = None)
    };
    thread::scope(|scope| {
        let handles: Vec<_> = (0..tables).map(|_| scope.spawn(table)).collect();
        handles
            .into_iter()
            .try_for_each(|handle| handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Each job has random numbers of its own, so that results do not depend on the threads.
pub(super) fn job_rng(seed: u64, job: usize) -> SmallRng {
    rand::SeedableRng::seed_from_u64(seed ^ (job as u64 + 1).rotate_left(32))
}
