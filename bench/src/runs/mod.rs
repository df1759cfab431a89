//! Reading training runs from their folders, to report on one or compare several.

mod page;
mod seeds;

use std::{fs, io, path::Path};

pub use page::page;
use serde_json::Value;

use crate::{BenchError, fields::number};

const VERSION: u64 = 1;

/// A run's config and curves.
pub struct RunRecord {
    /// What to call it.
    pub name: String,
    /// Each key, with its section, and its value.
    config: Vec<(String, String)>,
    metrics: Vec<Value>,
    scores: Vec<Value>,
}

impl RunRecord {
    /// Reads a run, which may still be going.
    pub fn read(folder: &Path) -> Result<Self, BenchError> {
        let failed =
            |cause: String| BenchError::Failed(format!("cannot read the run {}: {cause}", folder.display()));
        let config = fs::read_to_string(folder.join("config.toml")).map_err(|error| error.to_string());
        let config =
            config.and_then(|text| text.parse().map_err(|error: toml::de::Error| error.message().into()));
        Ok(Self {
            name: folder.components().collect::<std::path::PathBuf>().display().to_string(),
            config: keys("", &config.map_err(|cause| failed(format!("config.toml: {cause}")))?),
            metrics: lines(folder, "metrics.jsonl").map_err(failed)?,
            scores: lines(folder, "scores.jsonl").map_err(failed)?,
        })
    }

    /// Its name, totals and last score.
    pub fn summary(&self) -> Value {
        let last =
            |lines: &[Value], field: &str| lines.last().map_or(Value::Null, |line| line[field].clone());
        let totals =
            ["seconds", "steps", "games", "samples"].map(|field| (field, last(&self.metrics, field)));
        let scores =
            ["outcome_kept", "seeds_lost", "margin_error"].map(|field| (field, last(&self.scores, field)));
        [("run", self.name.as_str().into())].into_iter().chain(totals).chain(scores).collect()
    }

    fn value(&self, key: &str) -> &str {
        self.config.iter().find(|entry| entry.0 == key).map_or("", |entry| &entry.1)
    }
}

/// The keys on which the runs disagree, each with every run's value. Of a single run, all its keys.
pub fn differences(runs: &[RunRecord]) -> Vec<(&str, Vec<&str>)> {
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

/// Without the half-written lines of a killed run, and those that a resume from its checkpoint has replaced.
fn lines(folder: &Path, name: &str) -> Result<Vec<Value>, String> {
    let text = match fs::read_to_string(folder.join(name)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        text => text.map_err(|error| format!("{name}: {error}"))?,
    };
    let mut lines: Vec<Value> = Vec::new();
    for line in text.lines().flat_map(serde_json::from_str::<Value>).filter(Value::is_object) {
        if line["version"].as_u64() > Some(VERSION) {
            return Err(format!(
                "{name} has version {}, which needs a newer release of mancala",
                line["version"]
            ));
        }
        while lines.pop_if(|last| number(last, "seconds") > number(&line, "seconds")).is_some() {}
        lines.push(line);
    }
    Ok(lines)
}
