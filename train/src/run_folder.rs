//! A run's folder: its config, checkpoints, samples and newest network. docs/formats.md lists them.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use mancala_models::Network;

use crate::{
    Config, TrainError,
    checkpoint::Checkpoint,
    container::{self, write},
    sample::Sample,
    shards,
};

pub struct RunFolder {
    path: PathBuf,
    config: Config,
    /// Held, so that no second process trains here. The system releases it if this one dies.
    _lock: File,
}

impl RunFolder {
    /// Takes a new or empty folder, or that of an earlier run of the same network.
    pub fn open(path: &Path, config: &Config) -> Result<Self, TrainError> {
        let (config_path, lock_path) = (path.join("config.toml"), path.join("lock"));
        claim(path)?;
        let lock = File::create(&lock_path).map_err(TrainError::file(&lock_path))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                return Err(TrainError::BadInput(format!(
                    "another process is training in {}",
                    path.display()
                )));
            }
            Err(TryLockError::Error(cause)) => return Err(TrainError::file(lock_path)(cause)),
        }
        let folder = Self { path: path.to_owned(), config: config.clone(), _lock: lock };
        if !folder.checkpoints()?.is_empty() {
            let text = fs::read_to_string(&config_path).map_err(TrainError::file(&config_path))?;
            let earlier = Config::parse(&text, &[]).map_err(|error| error.to_string());
            earlier
                .and_then(|earlier| check_fit(&earlier, config))
                .map_err(|cause| TrainError::BadInput(format!("{}: {cause}", config_path.display())))?;
        }
        Ok(folder)
    }

    pub fn write_config(&self) -> Result<(), TrainError> {
        write(&self.path.join("config.toml"), self.config.to_string().as_bytes())
    }

    pub fn newest_checkpoint(&self) -> Result<Option<Checkpoint>, TrainError> {
        let Some(path) = self.checkpoints()?.pop() else { return Ok(None) };
        let bytes = fs::read(&path).map_err(TrainError::file(&path))?;
        let checkpoint = Checkpoint::from_bytes(&bytes, self.config.architecture().weights());
        checkpoint.map(Some).map_err(|cause| TrainError::BadInput(format!("{}: {cause}", path.display())))
    }

    /// Writes the new samples, the checkpoint and its network, and only then removes old checkpoints.
    pub fn save(&self, checkpoint: &Checkpoint, new_samples: &[Sample]) -> Result<(), TrainError> {
        let network = Network::from_weights(self.config.architecture(), checkpoint.state.average.clone());
        let network = network.map_err(|_| TrainError::Diverged)?;
        shards::add(&self.path, new_samples, self.config.settings.replay.window)?;
        let name = format!("step-{:012}.safetensors", checkpoint.totals.steps);
        write(&self.path.join("checkpoints").join(name), &checkpoint.to_bytes())?;
        write(&self.path.join("network.safetensors"), &network.to_bytes())?;
        for old in self.checkpoints()?.iter().rev().skip(self.config.settings.checkpoints_kept) {
            fs::remove_file(old).map_err(TrainError::file(old))?;
        }
        Ok(())
    }

    /// Oldest first.
    fn checkpoints(&self) -> Result<Vec<PathBuf>, TrainError> {
        Ok(container::numbered(&self.path.join("checkpoints"), "step-")?
            .into_iter()
            .map(|file| file.1)
            .collect())
    }
}

/// Marks a new or empty folder as a run's, and refuses one that has other files.
pub fn claim(path: &Path) -> Result<(), TrainError> {
    let has_files = fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some());
    if path.is_file() || has_files && !path.join("checkpoints").exists() {
        return Err(TrainError::BadInput(format!(
            "{} is not a run's folder, and is not empty",
            path.display()
        )));
    }
    fs::create_dir_all(path.join("checkpoints")).map_err(TrainError::file(path))
}

/// A checkpoint is tied to these keys; any other may change between resumes.
fn check_fit(earlier: &Config, now: &Config) -> Result<(), String> {
    let fixed = |Config { settings, .. }: &Config| {
        [
            ("rules", settings.rules.to_string()),
            ("network.trunk", settings.network.trunk.to_string()),
            ("network.blocks", settings.network.blocks.to_string()),
            ("network.width", settings.network.width.to_string()),
            ("learner.optimizer", format!("{:?}", settings.learner.optimizer).to_lowercase()),
        ]
    };
    match fixed(earlier).into_iter().zip(fixed(now)).find(|(earlier, now)| earlier != now) {
        Some(((key, was), (_, is))) => {
            Err(format!("this run has {key} = {was}, and cannot go on with {is}; use another folder"))
        }
        None => Ok(()),
    }
}
