//! Self-play training of Mancala networks, with Burn.
//!
//! [`train`] runs the whole loop from a [`Config`]: self-play fills a replay window, the learner trains on
//! it, and each new network goes back to self-play and into the run's folder.

mod checkpoint;
mod config;
mod error;
mod learner;
mod run;
mod run_folder;
mod sample;
mod selfplay;
mod window;

pub use config::{Config, ConfigError};
pub use error::TrainError;
pub use learner::{Losses, select_device};
pub use run::{Event, Progress, Run, train};

/// The parts of the loop, for the benchmarks and tests of this workspace. Not a stable interface.
#[doc(hidden)]
pub mod parts {
    pub use crate::{
        config::Optimizer,
        learner::{Engine, Learner, Probe, State, optimizer},
        sample::Sample,
        selfplay::{Counts, SelfPlay},
        window::Window,
    };
}
