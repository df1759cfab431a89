//! Reading training runs from their folders, to report on one or compare several.

mod log;
mod page;
mod seeds;

use std::{fs, path::Path};

use log::Log;
pub use page::page;
pub use seeds::families;
use serde_json::{Value, json};

use crate::BenchError;

/// A run's config and curves.
pub struct RunRecord {
    /// What to call it.
    pub name: String,
    /// Each key, with its section, and its value.
    config: Vec<(String, String)>,
    metrics: Log,
    scores: Log,
}

impl RunRecord {
    /// Reads a run, which may still be going.
    pub fn read(folder: &Path) -> Result<Self, BenchError> {
        let failed =
            |cause: String| BenchError::Failed(format!("cannot read the run {}: {cause}", folder.display()));
        let config = fs::read_to_string(folder.join("config.toml")).map_err(|error| error.to_string());
        let config =
            config.and_then(|text| text.parse().map_err(|error: toml::de::Error| error.message().into()));
        let log = |name| Log::read(&folder.join(name)).map_err(|error| failed(format!("{name}: {error}")));
        Ok(Self {
            name: folder.components().collect::<std::path::PathBuf>().display().to_string(),
            config: keys("", &config.map_err(|cause| failed(format!("config.toml: {cause}")))?),
            metrics: log("metrics.jsonl")?,
            scores: log("scores.jsonl")?,
        })
    }

    /// Its name, totals and last score.
    pub fn summary(&self) -> Value {
        let totals =
            ["seconds", "steps", "games", "samples"].map(|field| (field, self.metrics.last[field].clone()));
        let scores = ["outcome_kept", "seeds_lost", "margin_error", "elo"]
            .map(|field| (field, self.scores.last[field].clone()));
        [("run", self.name.as_str().into())].into_iter().chain(totals).chain(scores).collect()
    }

    /// Both logs, each as a list of numbers for each field.
    pub fn curves(&self) -> Value {
        json!({ "metrics": self.metrics.columns, "scores": self.scores.columns })
    }

    fn value(&self, key: &str) -> &str {
        self.config.iter().find(|entry| entry.0 == key).map_or("", |entry| &entry.1)
    }
}

/// The keys on which the runs disagree, each with every run's value. Of a single run, all its keys.
pub fn differences<'a>(runs: &[&'a RunRecord]) -> Vec<(&'a str, Vec<&'a str>)> {
    let mut rows: Vec<(&str, Vec<&str>)> = Vec::new();
    for (key, _) in runs.iter().flat_map(|run| &run.config) {
        let values: Vec<&str> = runs.iter().map(|run| run.value(key)).collect();
        let differs = runs.len() == 1 || values.iter().any(|value| *value != values[0]);
        if differs && rows.iter().all(|row| row.0 != key) {
            rows.push((key, values));
        }
    }
    rows
}

fn keys(section: &str, table: &toml::Table) -> Vec<(String, String)> {
    let entries = table.iter().flat_map(|(key, value)| match value {
        toml::Value::Table(inner) => keys(&format!("{section}{key}."), inner),
        value => vec![(format!("{section}{key}"), value.to_string())],
    });
    entries.collect()
}
