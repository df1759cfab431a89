//! What the run's threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A thread's panic is reported where it is joined, so the others go on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
