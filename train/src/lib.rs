//! Self-play training of Mancala networks, with Burn.
//!
//! [`train`] runs the whole loop from a [`Config`]: self-play fills a replay buffer, the learner trains on
//! it, and each new network goes back to self-play and into the run's folder.

mod checkpoint;
#[expect(missing_docs, reason = "it is public only for the command line")]
mod cluster;
mod config;
mod container;
#[cfg(test)]
mod damage;
mod divergence;
mod error;
mod learner;
mod log;
mod meter;
mod npz;
mod observers;
mod options;
mod replay;
mod resume;
mod run;
mod run_folder;
mod sample;
mod scorer;
mod selfplay;
mod shards;
mod source;
mod tensorboard;

pub use config::{Config, ConfigError};
pub use error::TrainError;
pub use learner::{Losses, select_device};
pub use meter::Progress;
pub use options::{Event, Run};
pub use run::train;

/// For the command line, the benchmarks and the tests of this workspace. Not a stable interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::{
        cluster::{Absent, Coordinator, Store, Worked, work},
        config::Optimizer,
        learner::{
            Form, Learner, Probe, State,
            burn_cuda::{BurnProduct, check_headers},
            optimizer,
        },
        npz::write_npz,
        sample::Sample,
        selfplay::{Actor, Counts, SelfPlay, endgame_table},
        shards::read as read_samples,
    };
}
