//! The rule sets. Each is a module that says what happens once the last seed has fallen.

mod avalanche;
mod empty_capture;
mod kalah;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::hand::{Act, Hand};

/// A rule set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Rules {
    /// Standard Kalah, where a capture needs seeds in the opposite pit.
    #[default]
    Kalah,
    /// Kalah where a last seed in an empty pit of the mover's is captured even if the opposite pit is empty.
    KalahEmptyCapture,
    /// No captures; a last seed in a pit with seeds takes them up and sows on.
    Avalanche,
}

struct Description {
    name: &'static str,
    title: &'static str,
    /// What the last seed does outside the store.
    landing: &'static str,
}

impl Rules {
    /// Every rule set.
    pub const ALL: &[Self] = &[Self::Kalah, Self::KalahEmptyCapture, Self::Avalanche];

    /// Its name for people.
    pub fn title(self) -> &'static str {
        self.description().title
    }

    /// How it is played, in a few paragraphs.
    pub fn text(self) -> Vec<&'static str> {
        vec![
            "You own the six pits on your side and the store at their end. Whoever gathers more seeds wins.",
            "On your turn, take all the seeds from one of your pits and sow them anticlockwise, one in each \
             pit. Sow into your own store, and skip your opponent's.",
            "If the last seed falls in your store, you move again.",
            self.description().landing,
            "The game ends when either row is empty. The other player then stores the seeds left in their row.",
        ]
    }

    fn description(self) -> Description {
        match self {
            Self::Kalah => kalah::DESCRIPTION,
            Self::KalahEmptyCapture => empty_capture::DESCRIPTION,
            Self::Avalanche => avalanche::DESCRIPTION,
        }
    }

    /// The inverse of `as u8`.
    #[inline]
    pub(crate) fn from_tag(tag: u8) -> Self {
        match tag {
            0 => Self::Kalah,
            1 => Self::KalahEmptyCapture,
            _ => Self::Avalanche,
        }
    }

    /// Finishes a move whose first sowing is done.
    #[inline]
    pub(crate) fn land(self, hand: &mut Hand<impl FnMut(Act)>) {
        match self {
            Self::Kalah => kalah::land(hand),
            Self::KalahEmptyCapture => empty_capture::land(hand),
            Self::Avalanche => avalanche::land(hand),
        }
    }
}

/// A name that no rule set has.
#[derive(Debug, thiserror::Error)]
#[error("unknown rules {0:?}; this version plays kalah, kalah-empty-capture and avalanche")]
pub struct UnknownRules(String);

impl FromStr for Rules {
    type Err = UnknownRules;

    fn from_str(name: &str) -> Result<Self, UnknownRules> {
        let plain = name.trim().to_lowercase().replace(['_', ' '], "-");
        let known = Self::ALL.iter().copied().find(|rules| rules.description().name == plain);
        known.ok_or_else(|| UnknownRules(name.to_owned()))
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.description().name)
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
