use std::{
    error::Error,
    fmt::{Debug, Display},
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use mancala_models::{Architecture, Device, DeviceChoice, Network, RuntimeError};
use mancala_train::{Config, ConfigError, Event, Losses, Progress, Run, TrainError, select_device, train};
use serde::{Serialize, de::DeserializeOwned};

use crate::models::Note;

type Listener<'a> = &'a mut dyn FnMut(Event);

functions! {
    Config::architecture: fn(&Config) -> Architecture;
    Run::new: fn(PathBuf) -> Run;
    select_device: fn(DeviceChoice, Note) -> Result<Device, RuntimeError>;
    train: fn(&Config, &Run, &Device, Listener) -> Result<Progress, TrainError>;
    TrainError::from: fn(RuntimeError) -> TrainError;
    mancala_bench::BenchError::from: fn(TrainError) -> mancala_bench::BenchError;
}

traits! {
    [Config]: (Clone + Debug + Display + PartialEq + Send + Sync);
    [Losses, Progress]: (Copy + Debug + Default + Serialize + Send + Sync);
    [Losses]: (PartialEq + DeserializeOwned);
    [Run]: (Send + Sync);
    [ConfigError, TrainError]: (Error + Send + Sync);
}

fields! {
    Losses { policy_loss: f32, margin_loss: f32, mean_loss: f32 }
    Progress { seconds: f64, seconds_left: f64, steps: u64, games: u64, samples: u64, learning_rate: f32 }
    Progress { positions_per_second: f64, evaluations_per_second: f64 }
    Progress { outcome_kept: Option<f64>, losses: Option<Losses> }
    Run { folder: PathBuf, init: Option<Network>, threads: usize, stop: Arc<AtomicBool>, note: fn(&str) }
}

variants! {
    Event: [Event::Resumed(_), Event::FirstStep, Event::Progress(Progress { .. }), Event::Saving];
    TrainError: [TrainError::BadInput(_), TrainError::File { path: _, cause: _ }, TrainError::Diverged,
        TrainError::OutOfMemory, TrainError::Failed(_)];
}

#[test]
fn a_config_takes_changes() {
    let config = Config::parse("[network]\nblocks = 2", &["network.width=16".to_owned()]).unwrap();
    assert_eq!((config.architecture().blocks(), config.architecture().width()), (2, 16));
}

const _: fn(mancala_gpu::DriverError) -> mancala_models::RuntimeError = From::from;
const _: fn(mancala_gpu::DriverError) -> mancala_train::TrainError = From::from;
const _: fn(mancala_gpu::CublasError) -> mancala_train::TrainError = From::from;
