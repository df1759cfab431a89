//! The training loop.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use bytemuck::Zeroable;
use mancala_models::{Device, Network};
use rand::{SeedableRng, rngs::SmallRng};

use crate::{
    Config, Progress, TrainError,
    checkpoint::{Checkpoint, Totals},
    cluster::Hub,
    examiner::Examiner,
    learner::{Engine, Learner, State},
    log::Log,
    meter::Meter,
    run_folder::RunFolder,
    sample::Sample,
    shards,
    source::Source,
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
    /// Is told what a user should know, such as that an endgame table is being built.
    pub note: fn(&str),
    /// With one, the games are played by its workers.
    #[doc(hidden)]
    pub hub: Option<Arc<Hub>>,
}

impl Run {
    /// From random weights, on every core.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        Self { folder: folder.into(), init: None, threads, stop: Arc::default(), note: |_| {}, hub: None }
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
    /// It has begun to save a checkpoint, and goes on meanwhile.
    Saving,
}

/// Trains until the config's time or samples are spent or `run.stop` is set, and saves. Returns the totals.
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
    let window = Arc::new(Window::new(keys, &shards::read(&run.folder, keys.rules)?));
    let (log, network) = (Arc::new(Log::open(&run.folder)?), learner.network()?);
    let examiner = Examiner::start(&network, device, log.clone(), run.stop.clone())?;
    let mut source =
        Source::start(config, teacher.as_ref().unwrap_or(&network), device, run, &window, &mut rng)?;
    let mut meter = Meter::new(config, totals);
    examiner.submit(network, totals)?;
    let mut batch = vec![Sample::zeroed(); keys.learner.samples_per_step()];
    let mut saved_at = totals.seconds;

    thread::scope(|scope| {
        let mut saving = None;
        loop {
            let now = meter.totals(&learner, source.counts()?);
            let ends = now.share_of(keys) >= 1.0 || run.stop.load(Ordering::Relaxed);
            let saves = ends || now.seconds >= saved_at + keys.checkpoint_seconds;
            if saves || now.seconds >= meter.last.seconds + REPORT_SECONDS {
                if ends {
                    examiner.submit(learner.network()?, now)?;
                    examiner.wait()?;
                }
                let progress = meter.read(&mut learner, now, source.counts()?, examiner.latest())?;
                log.append("metrics", now.steps, &progress)?;
                tell(Event::Progress(&progress));
            }
            if saves {
                let covered = run.hub.as_ref().map(|hub| (hub, hub.take_names()));
                let (checkpoint, samples) =
                    (Checkpoint { state: learner.state()?, totals: now }, window.take_unsaved());
                saving.take().map_or(Ok(()), finish)?;
                let folder = &folder;
                let save = move || {
                    folder.save(&checkpoint, &samples)?;
                    covered.map_or(Ok(()), |(hub, names)| hub.saved(&names))
                };
                if ends {
                    return save().map(|()| meter.last);
                }
                // Off this thread, so that the device does not wait for the disk.
                (saving, saved_at) = (Some(scope.spawn(save)), now.seconds);
                tell(Event::Saving);
            }
            if source.supply(&window, batch.len())? && window.draw(&mut batch, &mut rng) {
                learner.step(&batch, now.share_of(keys))?;
                if learner.steps() == totals.steps + 1 {
                    tell(Event::FirstStep);
                }
                if learner.steps().is_multiple_of(keys.selfplay.refresh_steps) {
                    let network = learner.network()?;
                    if teacher.is_none() {
                        source.publish(&network)?;
                    }
                    examiner.submit(network, Totals { steps: learner.steps(), ..now })?;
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
        Some(network) if network.architecture() == architecture => Ok(network.clone()),
        Some(network) => Err(TrainError::BadInput(format!(
            "the starting network is {} for {}, but the config's [network] is {architecture} for {rules}",
            network.architecture(),
            network.rules()
        ))),
    }
}

fn teacher(config: &Config) -> Result<Option<Network>, TrainError> {
    let name = &config.keys.selfplay.teacher;
    let teacher =
        (!name.is_empty()).then(|| Network::find(Path::new(name), Some(config.keys.rules))).transpose();
    teacher.map_err(|error| TrainError::BadInput(format!("selfplay.teacher {name:?}: {error}")))
}

fn check_resume(config: &Config, run: &Run, totals: Totals) -> Result<(), TrainError> {
    let folder = run.folder.display();
    if run.init.is_some() {
        return Err(TrainError::BadInput(format!(
            "{folder} has weights of its own; drop --init to go on, or use another folder"
        )));
    }
    if totals.share_of(&config.keys) >= 1.0 {
        let spent = match config.keys.samples {
            0 => format!("{:.0} s; raise --seconds", totals.seconds),
            _ => format!("{} samples; raise --samples", totals.samples),
        };
        return Err(TrainError::BadInput(format!(
            "{folder} has had its {spent} to go on, or use another folder"
        )));
    }
    Ok(())
}
