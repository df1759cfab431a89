//! The replay buffer, which also keeps self-play and the learner in step.

use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use rand::{Rng, RngExt, SeedableRng, rngs::SmallRng};
use rayon::prelude::*;

use crate::{config::Settings, sample::Sample};

/// How long either side waits before it looks at the clock and for errors again.
const PATIENCE: Duration = Duration::from_millis(20);
/// One core reads at random from a large buffer more slowly than a GPU trains.
const DRAWS_A_THREAD: usize = 2048;

/// The newest samples. Each new one earns the learner `reuse` draws. The learner waits when it has none
/// left, and self-play waits when too many are unspent.
pub struct ReplayBuffer {
    ring: Mutex<Ring>,
    changed: Condvar,
    capacity: usize,
    reuse: f64,
    most_unspent: f64,
}

struct Ring {
    samples: Vec<Sample>,
    oldest: usize,
    draws: f64,
    /// How many of the newest samples are in no shard yet.
    unsaved: usize,
}

impl Ring {
    fn add(&mut self, samples: &[Sample], capacity: usize) {
        for &sample in samples {
            if self.samples.len() < capacity {
                self.samples.push(sample);
            } else {
                self.samples[self.oldest] = sample;
                self.oldest = if self.oldest + 1 == capacity { 0 } else { self.oldest + 1 };
            }
        }
    }
}

impl ReplayBuffer {
    /// A buffer that starts with these samples, oldest first. They earn no draws.
    pub fn new(settings: &Settings, saved: &[Sample]) -> Self {
        let (capacity, reuse) = (settings.replay.window, settings.replay.reuse);
        let most_unspent =
            (reuse * capacity as f64 / 8.0).max(2.0 * settings.learner.samples_per_step() as f64);
        let mut ring = Ring { samples: Vec::new(), oldest: 0, draws: 0.0, unsaved: 0 };
        ring.add(saved, capacity);
        Self { ring: Mutex::new(ring), changed: Condvar::new(), capacity, reuse, most_unspent }
    }

    /// Adds samples, unless the learner is still too far behind after a short wait.
    pub fn offer(&self, samples: &[Sample]) -> bool {
        let Some(mut ring) = self.when(|ring| ring.draws < self.most_unspent) else { return false };
        ring.add(samples, self.capacity);
        ring.unsaved = (ring.unsaved + samples.len()).min(self.capacity);
        ring.draws += self.reuse * samples.len() as f64;
        self.changed.notify_all();
        true
    }

    /// Fills a batch at random, unless there is still too little new data after a short wait.
    pub fn draw(&self, batch: &mut [Sample], random: &mut impl Rng) -> bool {
        let needed = batch.len() as f64;
        let Some(mut ring) = self.when(|ring| ring.draws >= needed) else { return false };
        let (samples, seed) = (&ring.samples, random.next_u64());
        batch.par_chunks_mut(DRAWS_A_THREAD).enumerate().for_each(|(part, drawn)| {
            let mut random = SmallRng::seed_from_u64(seed ^ part as u64);
            drawn.fill_with(|| samples[random.random_range(0..samples.len())]);
        });
        ring.draws -= needed;
        self.changed.notify_all();
        true
    }

    /// Whether the learner has earned this many draws.
    pub fn can_draw(&self, samples: usize) -> bool {
        self.ring.lock().draws >= samples as f64
    }

    /// Copies of the samples that have come since the last call and are still here, oldest first.
    pub fn take_unsaved(&self) -> Vec<Sample> {
        let mut ring = self.ring.lock();
        let count = std::mem::take(&mut ring.unsaved);
        let (newer, older) = ring.samples.split_at(ring.oldest);
        let from_newer = count.min(newer.len());
        [&older[older.len() - (count - from_newer)..], &newer[newer.len() - from_newer..]].concat()
    }

    /// Up to this many of its samples, from all over it.
    pub fn some(&self, count: usize) -> Vec<Sample> {
        let ring = self.ring.lock();
        ring.samples.iter().copied().step_by(ring.samples.len().div_ceil(count).max(1)).collect()
    }

    fn when(&self, ready: impl Fn(&Ring) -> bool) -> Option<MutexGuard<'_, Ring>> {
        let mut ring = self.ring.lock();
        self.changed.wait_while_for(&mut ring, |ring| !ready(ring), PATIENCE);
        ready(&ring).then_some(ring)
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    #[test]
    fn it_keeps_the_newest_samples_and_bounds_their_reuse() {
        let mut settings = Settings::default();
        (settings.replay.window, settings.replay.reuse, settings.learner.batch) = (8, 2.0, 4);
        let (replay, mut rng) = (ReplayBuffer::new(&settings, &[]), SmallRng::seed_from_u64(1));
        let samples: Vec<_> =
            (0..20_u8).map(|age| Sample { value: age.into(), ..Sample::zeroed() }).collect();
        assert!(replay.offer(&samples));
        assert!(!replay.offer(&samples));
        let mut batch = [Sample::zeroed(); 4];
        for _ in 0..10 {
            assert!(replay.draw(&mut batch, &mut rng));
            assert!(batch.iter().all(|sample| sample.value >= 12.0));
        }
        assert!(!replay.draw(&mut batch, &mut rng));
        assert_eq!(replay.take_unsaved(), samples[12..]);
        assert!(replay.offer(&samples[..5]));
        assert_eq!(replay.take_unsaved(), samples[..5]);
    }
}
