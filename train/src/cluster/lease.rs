//! Being a run's only learner, without a lock that could outlive its holder.

use std::{sync::atomic::Ordering::Relaxed, thread, time::Instant};

use parking_lot::Mutex;

use super::{
    Store,
    status::{LEASE, Stage, Status, TICK},
};
use crate::TrainError;

/// The status that this learner writes. Of two that start together, the one that wrote last goes on.
pub struct Lease {
    status: Mutex<Status>,
    /// Held while writing, so that an older status cannot land after a newer one.
    writing: Mutex<()>,
    pub was_finished: bool,
}

impl Lease {
    pub fn take(store: &Store) -> Result<Self, TrainError> {
        let (earlier, started) = (Status::read(store)?, Instant::now());
        if earlier.is_some_and(|earlier| earlier.stage == Stage::Running) {
            (store.note)(&format!("waiting up to {LEASE:?} for a sign of the last learner"));
            while started.elapsed() < LEASE {
                thread::sleep(TICK);
                if store.stop.load(Relaxed) {
                    return Err(TrainError::Failed("stopped before the run was taken over".into()));
                }
                match Status::read(store)? {
                    now if now == earlier => {}
                    Some(Status { stage: Stage::Running, .. }) => return Err(taken(store)),
                    _ => break,
                }
            }
        }
        let status = Status::new();
        status.write(store)?;
        thread::sleep(TICK);
        let was_finished = earlier.is_some_and(|earlier| earlier.stage == Stage::Finished);
        let lease = Self { status: status.into(), writing: Mutex::default(), was_finished };
        lease.renew(store).map(|()| lease)
    }

    /// Changes what the next renewal says.
    pub fn change(&self, change: impl FnOnce(&mut Status)) {
        change(&mut self.status.lock());
    }

    /// Fails if another learner has taken over.
    pub fn renew(&self, store: &Store) -> Result<(), TrainError> {
        let _writing = self.writing.lock();
        self.change(|status| status.beat += 1);
        let status = *self.status.lock();
        match Status::read(store)? {
            Some(now) if now.learner != status.learner => Err(taken(store)),
            _ => status.write(store),
        }
    }
}

fn taken(store: &Store) -> TrainError {
    TrainError::BadInput(format!("another process is training in {}", store.url))
}
