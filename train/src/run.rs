//! The training loop.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Instant,
};

use bytemuck::Zeroable;
use mancala_models::{Device, Network};
use rand::{SeedableRng, rngs::SmallRng};
use serde::Serialize;

use crate::{
    Config, Losses, TrainError,
    checkpoint::{Checkpoint, Totals},
    learner::{Engine, Learner, State},
    run_folder::RunFolder,
    sample::Sample,
    selfplay::{Counts, SelfPlay},
    window::Window,
};

const REPORT_SECONDS: f64 = 1.0;

/// Where and how to train. Start from [`Run::new`] and change what you need.
#[non_exhaustive]
pub struct Run {
    /// The run's folder. If it holds a checkpoint, training goes on from there.
    pub folder: PathBuf,
    /// Weights to start from, in place of random ones.
    pub init: Option<Network>,
    /// Threads for self-play, and for the learner on a CPU.
    pub threads: usize,
    /// Set it to have the run save and end.
    pub stop: Arc<AtomicBool>,
}

impl Run {
    /// From random weights, on every core.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        Self { folder: folder.into(), init: None, threads, stop: Arc::default() }
    }
}

/// What a run tells its caller.
#[non_exhaustive]
pub enum Event<'a> {
    /// It goes on from a checkpoint, made after this many seconds.
    Resumed(f64),
    /// It has made its first step.
    FirstStep,
    /// Sent about once a second, and at the end.
    Progress(&'a Progress),
}

/// A line of `metrics.jsonl`. Counts are totals; rates and losses cover the time since the line before.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// Working time, over all resumes.
    pub seconds: f64,
    /// Working time still to go.
    pub seconds_left: f64,
    /// Optimizer steps.
    pub steps: u64,
    /// Finished games.
    pub games: u64,
    /// Positions in those games.
    pub samples: u64,
    /// Positions trained on, a second.
    pub positions_per_second: f64,
    /// Positions that the network evaluated for self-play, a second.
    pub evaluations_per_second: f64,
    /// The learning rate.
    pub learning_rate: f32,
    /// The losses, unless there was no step.
    #[serde(flatten)]
    pub losses: Option<Losses>,
}

/// Trains until the config's time is spent or `run.stop` is set, and saves. Returns the totals.
pub fn train(
    config: &Config,
    run: &Run,
    device: &Device,
    tell: &mut dyn FnMut(Event),
) -> Result<Progress, TrainError> {
    let keys = &config.keys;
    let (first_network, teacher) = (first_network(config, run)?, teacher(config)?);
    let folder = RunFolder::open(&run.folder, config)?;
    let Checkpoint { state, totals } = match folder.newest_checkpoint()? {
        Some(checkpoint) => {
            check_resume(config, run, checkpoint.totals)?;
            tell(Event::Resumed(checkpoint.totals.seconds));
            checkpoint
        }
        None => Checkpoint { state: State::new(&first_network), totals: Totals::default() },
    };
    folder.write_config()?;

    let mut rng = SmallRng::seed_from_u64(keys.random_seed ^ (totals.steps + 1).rotate_left(32));
    let mut learner = Learner::new(config, (state, totals.steps), device, run.threads, Engine::FASTEST)?;
    let window = Arc::new(Window::new(keys));
    let (player, sink) = (teacher.clone().map_or_else(|| learner.network(), Ok)?, window.clone());
    let selfplay = SelfPlay::start(&keys.selfplay, &player, device, run.threads, &mut rng, move |samples| {
        sink.offer(samples)
    })?;
    let mut meter = Meter::new(config, totals);
    let mut batch = vec![Sample::zeroed(); keys.learner.samples_per_step()];
    let mut saved_at = totals.seconds;

    thread::scope(|scope| {
        let mut saving = None;
        loop {
            let seconds = meter.seconds();
            let ends = seconds >= keys.seconds || run.stop.load(Ordering::Relaxed);
            let saves = ends || seconds >= saved_at + keys.checkpoint_seconds;
            if saves || seconds >= meter.last.seconds + REPORT_SECONDS {
                let progress = meter.read(&mut learner, selfplay.counts()?)?;
                folder.record(&progress)?;
                tell(Event::Progress(&progress));
            }
            if saves {
                let Progress { seconds, steps, games, samples, .. } = meter.last;
                let checkpoint =
                    Checkpoint { state: learner.state()?, totals: Totals { seconds, steps, games, samples } };
                saving.take().map_or(Ok(()), finish)?;
                if ends {
                    return folder.save(&checkpoint).map(|()| meter.last);
                }
                // Off this thread, so that the device does not wait for the disk.
                let folder = &folder;
                (saving, saved_at) = (Some(scope.spawn(move || folder.save(&checkpoint))), seconds);
            }
            if window.draw(&mut batch, &mut rng) {
                learner.step(&batch, seconds / keys.seconds)?;
                if learner.steps() == totals.steps + 1 {
                    tell(Event::FirstStep);
                }
                if teacher.is_none() && learner.steps().is_multiple_of(keys.selfplay.refresh_steps) {
                    selfplay.publish(learner.network()?);
                }
            }
        }
    })
}

fn finish(saving: thread::ScopedJoinHandle<Result<(), TrainError>>) -> Result<(), TrainError> {
    saving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn first_network(config: &Config, run: &Run) -> Result<Network, TrainError> {
    let (rules, architecture) = (config.keys.rules, config.architecture());
    match &run.init {
        None => {
            Ok(Network::random(rules, architecture, &mut SmallRng::seed_from_u64(config.keys.random_seed)))
        }
        Some(network) if (network.rules(), network.architecture()) == (rules, architecture) => {
            Ok(network.clone())
        }
        Some(network) => Err(TrainError::BadInput(format!(
            "the starting network is {} for {}, but the config's [network] is {architecture} for {rules}",
            network.architecture(),
            network.rules()
        ))),
    }
}

fn teacher(config: &Config) -> Result<Option<Network>, TrainError> {
    let name = &config.keys.selfplay.teacher;
    let teacher = (!name.is_empty()).then(|| Network::find(Path::new(name))).transpose();
    teacher.map_err(|error| TrainError::BadInput(format!("selfplay.teacher {name:?}: {error}")))
}

fn check_resume(config: &Config, run: &Run, totals: Totals) -> Result<(), TrainError> {
    let folder = run.folder.display();
    if run.init.is_some() {
        return Err(TrainError::BadInput(format!(
            "{folder} has weights of its own; drop --init to go on, or use another folder"
        )));
    }
    if totals.seconds >= config.keys.seconds {
        let seconds = totals.seconds;
        return Err(TrainError::BadInput(format!(
            "{folder} has had its {seconds:.0} s; raise --seconds to go on, or use another folder"
        )));
    }
    Ok(())
}

/// Turns counts into totals and rates.
struct Meter<'a> {
    config: &'a Config,
    started: Instant,
    before: Totals,
    last: Progress,
    last_evaluations: u64,
}

impl<'a> Meter<'a> {
    fn new(config: &'a Config, before: Totals) -> Self {
        let last = Progress { seconds: before.seconds, steps: before.steps, ..Progress::default() };
        Self { config, started: Instant::now(), before, last, last_evaluations: 0 }
    }

    fn seconds(&self) -> f64 {
        self.before.seconds + self.started.elapsed().as_secs_f64()
    }

    fn read(&mut self, learner: &mut Learner, counts: Counts) -> Result<Progress, TrainError> {
        let (keys, losses, seconds) = (&self.config.keys, learner.take_losses()?, self.seconds());
        let interval = seconds - self.last.seconds;
        let positions = (learner.steps() - self.last.steps) as f64 * keys.learner.samples_per_step() as f64;
        let evaluations =
            counts.evaluations - std::mem::replace(&mut self.last_evaluations, counts.evaluations);
        self.last = Progress {
            seconds,
            seconds_left: (keys.seconds - seconds).max(0.0),
            steps: learner.steps(),
            games: self.before.games + counts.games,
            samples: self.before.samples + counts.samples,
            positions_per_second: positions / interval,
            evaluations_per_second: evaluations as f64 / interval,
            learning_rate: learner.learning_rate(seconds / keys.seconds),
            losses,
        };
        Ok(self.last)
    }
}
