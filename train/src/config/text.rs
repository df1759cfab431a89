//! A config as TOML, and `key=value` changes to it.

use std::fmt;

use toml::{Table, Value};

use super::{Config, Settings};

/// A config that cannot be used. Its message names the line or the key.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

impl Config {
    /// Reads TOML, applies changes such as `learner.batch=256`, and checks the result. Keys that are left
    /// out take their defaults.
    pub fn parse(text: &str, changes: &[String]) -> Result<Self, ConfigError> {
        let at_line = |error: &toml::de::Error, message: &str| {
            let line = 1 + text
                .bytes()
                .take(error.span().map_or(0, |span| span.start))
                .filter(|&byte| byte == b'\n')
                .count();
            ConfigError(format!("line {line}: {message}"))
        };
        let document = toml::Deserializer::parse(text).map_err(|error| at_line(&error, error.message()))?;
        let mut settings: Settings = serde_path_to_error::deserialize(document)
            .map_err(|error| at_line(error.inner(), &explain(&error)))?;
        for change in changes {
            settings = changed(&settings, change)
                .map_err(|message| ConfigError(format!("setting {change:?}: {message}")))?;
        }
        settings.check().map_err(ConfigError)
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&toml::to_string(&self.settings).map_err(|_| fmt::Error)?)
    }
}

fn changed(settings: &Settings, change: &str) -> Result<Settings, String> {
    let (key, text) = change.split_once('=').ok_or("write it as key=value, such as learner.batch=256")?;
    let (key, text) = (key.trim().to_lowercase(), text.trim());
    // A shell strips quotes, so what is not a TOML value is a string.
    let value = text.parse().unwrap_or_else(|_| Value::from(text));
    let mut table = Table::try_from(settings).map_err(|error| error.to_string())?;
    if let Some((section, key)) = key.split_once('.') {
        let entry = table.entry(section).or_insert_with(|| Table::new().into());
        entry
            .as_table_mut()
            .ok_or_else(|| format!("`{section}` is a key, not a section"))?
            .insert(key.into(), value);
    } else {
        table.insert(key, value);
    }
    serde_path_to_error::deserialize(table).map_err(|error| explain(&error))
}

fn explain(error: &serde_path_to_error::Error<toml::de::Error>) -> String {
    let (path, message) = (error.path().to_string(), error.inner().message());
    if !message.starts_with("unknown field") {
        let message =
            message.replace("usize", "u64").replace("f64", "a number").replace("a sequence", "a list");
        let message = ["u64", "u32", "u8"]
            .iter()
            .fold(message, |text, name| text.replace(name, "a whole number in range"));
        return format!("{path}: {message}");
    }
    let last = |key: &str| key.rsplit('.').next().unwrap_or_default().to_lowercase();
    let likeness = |key: &String| strsim::jaro_winkler(&last(&path), &last(key));
    match known_keys()
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|key| likeness(key) > 0.8)
    {
        Some(key) => format!("unknown key `{path}`; did you mean `{key}`?"),
        None => format!("unknown key `{path}`; configs/quick.toml lists every key"),
    }
}

fn known_keys() -> Vec<String> {
    let mut keys = Vec::new();
    for (name, value) in Table::try_from(Settings::default()).unwrap_or_default() {
        keys.extend(value.as_table().into_iter().flat_map(Table::keys).map(|key| format!("{name}.{key}")));
        keys.push(name);
    }
    keys
}
