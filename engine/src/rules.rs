//! The names of the rule sets.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A rule set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Rules {
    /// Standard Kalah, where a capture needs seeds in the opposite pit.
    #[default]
    Kalah,
}

/// A name that no rule set has.
#[derive(Debug, thiserror::Error)]
#[error("unknown rules {0:?}; this version plays kalah")]
pub struct UnknownRules(String);

impl FromStr for Rules {
    type Err = UnknownRules;

    fn from_str(name: &str) -> Result<Self, UnknownRules> {
        match name.trim().to_lowercase().as_str() {
            "kalah" => Ok(Self::Kalah),
            _ => Err(UnknownRules(name.to_owned())),
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Kalah => "kalah",
        })
    }
}

impl TryFrom<String> for Rules {
    type Error = UnknownRules;

    fn try_from(name: String) -> Result<Self, UnknownRules> {
        name.parse()
    }
}

impl From<Rules> for String {
    fn from(rules: Rules) -> Self {
        rules.to_string()
    }
}
