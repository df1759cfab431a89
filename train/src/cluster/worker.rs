//! A worker's side: it plays with the newest network, and sends its samples.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use mancala_models::{Device, Network};
use object_store::PutMode;
use parking_lot::Mutex;
use rand::{SeedableRng, rngs::SmallRng};
use serde::Serialize;

use super::{
    INCOMING, NETWORK, Store, Traffic,
    status::{LEASE, Stage, Status, TICK},
};
use crate::{
    Config, TrainError,
    sample::Sample,
    selfplay::{Counts, SelfPlay, endgame_table},
    shards,
};

/// What a worker has sent.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Worked {
    /// Its random number, which names its shards and seeds its games.
    pub worker: u64,
    pub seconds: f64,
    pub games: u64,
    pub samples: u64,
    pub shards: u64,
    pub networks: u64,
    #[serde(flatten)]
    pub traffic: Traffic,
    /// Whether it left because the run is finished.
    pub finished: bool,
}

struct Worker<'a> {
    store: &'a Store,
    unsent: Arc<Mutex<Vec<Sample>>>,
    worked: Worked,
    /// The newest status, and when it was first seen.
    sign: (Option<Status>, Instant),
    patience: Duration,
}

/// Plays for whichever learner the run has, until the run is finished or the store's `stop` is set. It fails once
/// no learner has shown itself for as long as its `patience`.
pub fn work(
    store: &Store,
    device: &Device,
    threads: usize,
    patience: Duration,
) -> Result<Worked, TrainError> {
    let nothing = Worked { worker: rand::random(), ..Worked::default() };
    let (mut rng, started) = (SmallRng::seed_from_u64(nothing.worker), Instant::now());
    let mut worker =
        Worker { store, unsent: Arc::default(), worked: nothing, sign: (None, started), patience };
    (store.note)(&format!("worker {:016x} is waiting for the learner of {}", nothing.worker, store.url));
    while !(store.stop.load(Relaxed) || worker.worked.finished) {
        match worker.status()? {
            // A learner that was started with this worker, to extend a finished run, gets time to say so.
            Some(Status { stage: Stage::Finished, .. })
                if worker.worked.networks > 0 || started.elapsed() > LEASE =>
            {
                worker.worked.finished = true
            }
            Some(status @ Status { stage: Stage::Running, network: 1.., .. }) => {
                worker.serve(status, device, threads, &mut rng)?
            }
            _ => thread::sleep(TICK),
        }
    }
    Ok(Worked { seconds: started.elapsed().as_secs_f64(), traffic: store.traffic(), ..worker.worked })
}

impl Worker<'_> {
    fn status(&mut self) -> Result<Option<Status>, TrainError> {
        let status = Status::read(self.store)?.0;
        if status != self.sign.0 {
            self.sign = (status, Instant::now());
        }
        if self.sign.1.elapsed() > self.patience
            && status.is_none_or(|status| status.stage != Stage::Finished)
        {
            let Self { store, patience, .. } = self;
            return Err(TrainError::Failed(format!(
                "{} has had no sign of a learner for {patience:?}",
                store.url
            )));
        }
        Ok(status)
    }

    /// Plays until this learner has gone. Its successor may have another config.
    fn serve(
        &mut self,
        mut status: Status,
        device: &Device,
        threads: usize,
        rng: &mut SmallRng,
    ) -> Result<(), TrainError> {
        let (Some(config), Some(first)) = (self.store.config()?, self.network()?) else {
            thread::sleep(TICK);
            return Ok(());
        };
        let (settings, architecture) = (&config.settings, first.architecture());
        let (unsent, most_unsent) = (self.unsent.clone(), settings.replay.window / 4);
        let sink = move |samples: &[Sample]| {
            let has_room = unsent.lock().len() <= most_unsent;
            if has_room {
                unsent.lock().extend(samples)
            } else {
                thread::sleep(TICK / 25)
            }
            has_room
        };
        let table = endgame_table(settings, threads, self.store.note)?;
        let selfplay = SelfPlay::start(settings, table, &first.into(), device, threads, rng, sink)?;
        (self.store.note)(&format!("playing {} with the {architecture} network on {device}", settings.rules));
        let mut sent = Counts::default();
        while !self.store.stop.load(Relaxed) {
            thread::sleep(TICK);
            let Some(now) = self.status()? else { continue };
            if (now.learner, now.stage) != (status.learner, Stage::Running) {
                // What is unsent goes to the next learner.
                return Ok(());
            }
            if std::mem::replace(&mut status, now).network != now.network
                && let Some(network) =
                    self.network()?.filter(|network| network.architecture() == architecture)
            {
                selfplay.publish(network.into());
            }
            let counts = selfplay.counts()?;
            if !now.paused && self.sign.1.elapsed() < LEASE {
                self.send(counts, &mut sent)?;
            }
        }
        self.send(selfplay.counts()?, &mut sent)
    }

    fn network(&mut self) -> Result<Option<Network>, TrainError> {
        self.worked.networks += 1;
        let network = self.store.get(NETWORK)?.map(|bytes| Network::from_bytes(&bytes)).transpose();
        network.map_err(|error| TrainError::BadInput(format!("{}/{NETWORK}: {error}", self.store.url)))
    }

    fn send(&mut self, counts: Counts, sent: &mut Counts) -> Result<(), TrainError> {
        let samples = std::mem::take(&mut *self.unsent.lock());
        if samples.is_empty() {
            return Ok(());
        }
        let (games, evaluations) = (counts.games - sent.games, counts.evaluations - sent.evaluations);
        let Worked { worker, shards: number, .. } = self.worked;
        let shard = shards::to_bytes(&samples, Counts { games, evaluations, ..Counts::default() });
        self.store.put(
            &format!("{INCOMING}/{worker:016x}-{number:08}.safetensors"),
            &shard.into(),
            &PutMode::Overwrite,
        )?;
        *sent = counts;
        self.worked.games += games;
        self.worked.samples += samples.len() as u64;
        self.worked.shards += 1;
        Ok(())
    }
}

impl Store {
    /// The run's config, if it has begun.
    pub fn config(&self) -> Result<Option<Config>, TrainError> {
        let config =
            self.get("config.toml")?.map(|bytes| Config::parse(&String::from_utf8_lossy(&bytes), &[]));
        config.transpose().map_err(|error| TrainError::BadInput(format!("{}/config.toml: {error}", self.url)))
    }
}
