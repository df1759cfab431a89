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

impl Rules {
    /// Every rule set.
    pub const ALL: &[Self] = &[Self::Kalah];

    /// Its name for people.
    pub fn title(self) -> &'static str {
        match self {
            Self::Kalah => "Kalah",
        }
    }

    /// How it is played, in a few paragraphs.
    pub fn text(self) -> &'static [&'static str] {
        match self {
            Self::Kalah => &[
                "You own the six pits on your side and the store at their end. Whoever gathers more seeds wins.",
                "On your turn, take all the seeds from one of your pits and sow them anticlockwise, one in each \
                 pit. Sow into your own store, and skip your opponent's.",
                "If the last seed falls in your store, you move again.",
                "If it falls in an empty pit of yours, and the pit opposite has seeds, you capture those and \
                 the last seed into your store.",
                "The game ends when either row is empty. The other player then stores the seeds left in their row.",
            ],
        }
    }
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
