//! Self-play training of Mancala networks, with Burn.
//!
//! [`train`] runs the whole loop from a [`Config`]: self-play fills a replay window, the learner trains on
//! it, and each new network goes back to self-play and into the run's folder.

mod checkpoint;
/// The two halves of a run, for the command line. Not a stable interface.
#[doc(hidden)]
pub mod cluster;
mod config;
mod container;
/// For the benchmarks of this workspace. Not a stable interface.
#[doc(hidden)]
pub mod cuda;
#[cfg(test)]
mod damage;
mod error;
mod examiner;
mod learner;
mod log;
mod meter;
mod run;
mod run_folder;
mod sample;
mod selfplay;
mod shards;
mod source;
mod sync;
mod tensorboard;
mod window;

pub use config::{Config, ConfigError};
pub use error::TrainError;
pub use learner::{Losses, select_device};
pub use meter::Progress;
pub use run::{Event, Run, train};
#[doc(hidden)]
pub use shards::samples_as_npz;

/// The parts of the loop, for the benchmarks and tests of this workspace. Not a stable interface.
#[doc(hidden)]
pub mod parts {
    pub use crate::{
        config::Optimizer,
        learner::{Engine, Learner, Probe, State, optimizer},
        sample::Sample,
        selfplay::{Counts, SelfPlay, endgame_table},
        window::Window,
    };
}
