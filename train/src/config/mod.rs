//! A run's settings. `configs/quick.toml` explains each key, and its values are the defaults.

mod limits;
mod text;

use mancala_engine::Rules;
use mancala_models::{Architecture, Trunk};
use serde::{Deserialize, Deserializer, Serialize, de::IntoDeserializer};
pub use text::ConfigError;

/// The settings of a training run, checked. It displays as TOML with every key filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub(crate) settings: Settings,
    architecture: Architecture,
}

impl Config {
    /// The shape of the network that it trains.
    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// The rules of its games.
    pub fn rules(&self) -> Rules {
        self.settings.rules
    }

    /// For the benchmarks of this workspace. Not a stable interface.
    #[doc(hidden)]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }
}

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub version: u32,
    pub rules: Rules,
    pub seconds: f64,
    pub samples: u64,
    pub random_seed: u64,
    pub checkpoint_seconds: f64,
    pub checkpoints_kept: usize,
    pub network: NetworkSettings,
    pub selfplay: SelfPlaySettings,
    pub replay: ReplaySettings,
    pub learner: LearnerSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkSettings {
    #[serde(deserialize_with = "any_case")]
    pub trunk: Trunk,
    pub blocks: usize,
    pub width: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SelfPlaySettings {
    pub games: usize,
    pub simulations: u32,
    pub seeds_per_pit: Vec<u8>,
    pub random_boards: f64,
    pub opening_moves: u32,
    pub random_moves: f64,
    #[serde(deserialize_with = "any_case")]
    pub policy_target: PolicyTarget,
    pub temperature: f64,
    pub lambda: f64,
    pub table_seeds: u8,
    pub refresh_steps: u64,
    pub teacher: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReplaySettings {
    pub window: usize,
    pub reuse: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LearnerSettings {
    pub batch: usize,
    pub accumulation: usize,
    #[serde(deserialize_with = "any_case")]
    pub optimizer: Optimizer,
    pub learning_rate: f64,
    pub warmup_steps: u64,
    pub decay_share: f64,
    pub weight_decay: f64,
    pub clip: f64,
    pub average_steps: f64,
    pub policy_weight: f64,
    pub regret_weight: f64,
    pub mean_weight: f64,
}

/// What updates the trunk's layers. The stem and the head always get `AdamW`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Optimizer {
    /// Orthogonalised momentum (Jordan et al. 2024).
    Muon,
    /// Adam with decoupled weight decay (Loshchilov and Hutter 2019).
    AdamW,
}

/// What the move probabilities are trained on, and self-play's moves are drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PolicyTarget {
    /// A softmax of the search's margins.
    Margins,
    /// The search's visits (Silver et al. 2018).
    Visits,
    /// The priors, improved by the search's margins (Danihelka et al. 2022).
    Gumbel,
}

impl LearnerSettings {
    pub fn samples_per_step(&self) -> usize {
        self.batch * self.accumulation
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            rules: Rules::Kalah,
            seconds: 120.0,
            samples: 0,
            random_seed: 1,
            checkpoint_seconds: 30.0,
            checkpoints_kept: 3,
            network: NetworkSettings::default(),
            selfplay: SelfPlaySettings::default(),
            replay: ReplaySettings::default(),
            learner: LearnerSettings::default(),
        }
    }
}

impl Default for NetworkSettings {
    fn default() -> Self {
        Self { trunk: Trunk::Dense, blocks: 4, width: 64 }
    }
}

impl Default for SelfPlaySettings {
    fn default() -> Self {
        Self {
            games: 128,
            simulations: 0,
            seeds_per_pit: vec![3, 4, 4, 4, 4, 4, 5, 6],
            random_boards: 0.1,
            opening_moves: 8,
            random_moves: 0.15,
            policy_target: PolicyTarget::Margins,
            temperature: 1.0,
            lambda: 0.5,
            table_seeds: 0,
            refresh_steps: 50,
            teacher: String::new(),
        }
    }
}

impl Default for ReplaySettings {
    fn default() -> Self {
        Self { window: 200_000, reuse: 1.5 }
    }
}

impl Default for LearnerSettings {
    fn default() -> Self {
        Self {
            batch: 1024,
            accumulation: 1,
            optimizer: Optimizer::Muon,
            learning_rate: 0.006,
            warmup_steps: 50,
            decay_share: 0.7,
            weight_decay: 0.02,
            clip: 2.0,
            average_steps: 30.0,
            policy_weight: 1.0,
            regret_weight: 0.0,
            mean_weight: 0.1,
        }
    }
}

fn any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(deserializer)?.trim().to_lowercase().into_deserializer())
}
