//! Self-play on many threads, which are given each new network as they play.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use crossbeam_channel::{Sender, bounded};
use mancala_models::{Device, NetworkEvaluator, Prepared, Weights};
use mancala_search::{Evaluator, EvaluatorError};
use mancala_solver::Table;
use parking_lot::Mutex;
use rand::{SeedableRng, rngs::SmallRng};

use super::{actor::Actor, counts::Counts};
use crate::{
    config::SelfPlayConfig,
    error::{TrainError, without_panic},
    sample::Sample,
    teacher,
};

/// On a GPU, the threads share a few sessions, each with its stream. Their batches fill the card with this many boards.
const BOARDS_ON_CARD: usize = 16_384;
/// The fewest and the most sessions. With batches of 256, sixteen were no faster than eight.
const SESSIONS: (usize, usize) = (4, 8);

/// Running self-play. Dropping it stops its threads.
pub struct SelfPlay {
    shared: Arc<Shared>,
    networks: Option<Sender<Weights>>,
    threads: Vec<JoinHandle<()>>,
}

/// A function that takes samples and returns true, or returns false if it cannot take them yet.
type Sink = Box<dyn Fn(&[Sample]) -> bool + Send + Sync>;

struct Shared {
    settings: SelfPlayConfig,
    table: Option<Arc<Table>>,
    sink: Sink,
    counts: Mutex<Counts>,
    error: Mutex<Option<EvaluatorError>>,
    stop: AtomicBool,
}

/// The network that self-play should use, and the device that it was prepared for.
struct Newest {
    device: Device,
    network: Mutex<Arc<Prepared>>,
}

impl SelfPlay {
    /// Starts `threads` threads that hand their samples to `sink`, again and again until it takes them. If the
    /// settings name an ONNX model as the teacher, that plays in the place of every network.
    pub fn start(
        settings: SelfPlayConfig,
        table: Option<Arc<Table>>,
        network: &Weights,
        device: &Device,
        threads: usize,
        rng: &mut SmallRng,
        sink: impl Fn(&[Sample]) -> bool + Send + Sync + 'static,
    ) -> Result<Self, TrainError> {
        let shared = Arc::new(Shared {
            settings,
            table,
            sink: Box::new(sink),
            counts: Mutex::default(),
            error: Mutex::default(),
            stop: AtomicBool::new(false),
        });
        let mut this = Self { shared, networks: None, threads: Vec::new() };
        let models = (0..threads).filter_map(|_| teacher::model(&this.shared.settings, device).transpose());
        for model in models.collect::<Result<Vec<_>, _>>()? {
            let rng = SmallRng::from_rng(rng);
            this.spawn(move |shared| play(shared, model, rng, |_| Ok(())));
        }
        if this.threads.is_empty() {
            this.start_networks(network, device, threads, rng)?;
        }
        Ok(this)
    }

    /// Starts the threads that play with this network, and the one that prepares later networks for them.
    fn start_networks(
        &mut self,
        network: &Weights,
        device: &Device,
        threads: usize,
        rng: &mut SmallRng,
    ) -> Result<(), TrainError> {
        let first = Prepared::new(network, device, self.shared.settings.selfplay.games)?;
        let failed = |error: mancala_models::RuntimeError| TrainError::selfplay(&error.into());
        let count = (BOARDS_ON_CARD / self.shared.settings.selfplay.games).clamp(SESSIONS.0, SESSIONS.1);
        let sessions = (0..if device.is_cuda() { count.min(threads) } else { 0 })
            .map(|_| NetworkEvaluator::from_prepared(&first, device, 1));
        let mut sessions: Vec<_> = sessions.collect::<Result<_, _>>().map_err(failed)?;
        let lanes = sessions.iter().cycle().take(threads).filter_map(|session| session.lane().transpose());
        let mut lanes: Vec<_> = lanes.collect::<Result<_, _>>().map_err(failed)?;
        let newest = Arc::new(Newest { device: device.clone(), network: Mutex::new(Arc::new(first)) });
        let ((networks, published), own) = (bounded(1), newest.clone());
        self.networks = Some(networks);
        self.spawn(move |shared| {
            for network in published {
                let prepared = Prepared::new(&network, &own.device, shared.settings.selfplay.games)?;
                sessions.iter_mut().try_for_each(|session| session.swap(&prepared))?;
                *own.network.lock() = Arc::new(prepared);
            }
            Ok(())
        });
        for _ in 0..threads {
            let (lane, newest, rng) = (lanes.pop(), newest.clone(), SmallRng::from_rng(rng));
            // On a GPU, a thread's lane gets each new network with its session.
            self.spawn(move |shared| match lane {
                Some(lane) => play(shared, lane, rng, |_| Ok(())),
                None => play_on_cpu(shared, &newest, rng),
            });
        }
        Ok(())
    }

    /// Has later batches use this network. It never waits: while one is being prepared, others are dropped.
    pub fn publish(&self, network: Weights) {
        if let Some(networks) = &self.networks {
            let _ = networks.try_send(network);
        }
    }

    /// The totals so far, or the error that stopped a thread.
    pub fn counts(&self) -> Result<Counts, TrainError> {
        match self.shared.error.lock().take() {
            Some(error) => Err(TrainError::selfplay(&error)),
            None => Ok(*self.shared.counts.lock()),
        }
    }

    fn spawn(&mut self, work: impl FnOnce(&Shared) -> Result<(), EvaluatorError> + Send + 'static) {
        let shared = self.shared.clone();
        self.threads.push(thread::spawn(move || {
            if let Err(error) = without_panic(|| work(&shared)) {
                shared.error.lock().get_or_insert(error);
            }
        }));
    }
}

impl Drop for SelfPlay {
    fn drop(&mut self) {
        self.shared.stop.store(true, Ordering::Relaxed);
        self.networks = None;
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

/// Plays with an evaluator of the thread's own, which changes to the newest network between batches.
fn play_on_cpu(shared: &Shared, newest: &Newest, rng: SmallRng) -> Result<(), EvaluatorError> {
    let mut own = newest.network.lock().clone();
    play(shared, NetworkEvaluator::from_prepared(&own, &newest.device, 1)?, rng, |evaluator| {
        let newest = newest.network.lock().clone();
        if !Arc::ptr_eq(&own, &newest) {
            evaluator.swap(&newest)?;
            own = newest;
        }
        Ok(())
    })
}

/// Plays on one thread until it is stopped. `refresh` may change the evaluator before each batch.
fn play<E: Evaluator>(
    shared: &Shared,
    mut evaluator: E,
    rng: SmallRng,
    mut refresh: impl FnMut(&mut E) -> Result<(), EvaluatorError>,
) -> Result<(), EvaluatorError> {
    let mut actor = Actor::new(shared.settings.clone(), shared.table.clone(), rng, usize::MAX);
    if evaluator.is_on_card() {
        actor.overlap();
    }
    let running = || !shared.stop.load(Ordering::Relaxed);
    while running() {
        refresh(&mut evaluator)?;
        let (samples, counts) = actor.play(&mut evaluator)?;
        while !samples.is_empty() && !(shared.sink)(&samples) && running() {}
        *shared.counts.lock() += counts;
    }
    Ok(())
}

#[cfg(test)]
mod tests {

    use mancala_models::{DeviceChoice, Network};

    use mancala_models::Need;

    use super::*;

    #[test]
    fn a_panic_in_a_thread_is_an_error() {
        let (config, mut rng) = (crate::config::Config::default(), SmallRng::seed_from_u64(1));
        let network = Network::random(config.architecture(), &mut rng);
        let device = Device::select(DeviceChoice::Cpu, Need::Runtime, &|_| {}).unwrap();
        let mut selfplay =
            SelfPlay::start(config.for_selfplay(), None, &network.into(), &device, 1, &mut rng, |_| panic!())
                .unwrap();
        let _ = selfplay.threads.pop().unwrap().join();
        assert_eq!(
            selfplay.counts().unwrap_err().to_string(),
            "self-play failed: one of its threads panicked"
        );
    }
}
