//! What a caller may ask, and its limits.

use std::{fmt::Display, time::Duration};

use mancala_engine::{Game, Position, Rules};
use mancala_search::Budget;
use serde::Deserialize;

pub const MAX_BODY_BYTES: usize = 16 << 10;
pub const MAX_SECONDS: f64 = 10.0;
pub const MAX_SIMULATIONS: u32 = 50_000;
pub const MAX_MOVES: usize = 1000;

/// A request that cannot be answered, and why.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadRequest(String);

pub fn bad(cause: impl Display) -> BadRequest {
    BadRequest(format!("{cause}"))
}

/// Every call takes these fields, and uses those that apply to it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    rules: Option<Rules>,
    seeds_per_pit: Option<u8>,
    from: Option<String>,
    moves: Option<Vec<i64>>,
    record: Option<String>,
    level: Option<i64>,
    seconds: Option<f64>,
    simulations: Option<u32>,
}

/// A request that has been checked.
pub struct Question {
    pub(super) game: Game,
    pub(super) level: Option<i64>,
    pub(super) budget: Option<Budget>,
}

impl Request {
    /// Checks it. Without rules of its own, it has the `usual` ones.
    pub fn question(&self, usual: Rules) -> Result<Question, BadRequest> {
        let game = self.game(usual)?;
        if game.moves().len() > MAX_MOVES {
            return Err(bad(format!("a game may have {MAX_MOVES} moves at most")));
        }
        Ok(Question { game, level: self.level, budget: self.budget()? })
    }

    fn game(&self, usual: Rules) -> Result<Game, BadRequest> {
        if let Some(record) = &self.record {
            if self.rules.is_some()
                || self.seeds_per_pit.is_some()
                || self.from.is_some()
                || self.moves.is_some()
            {
                return Err(bad("give either record, or rules, seeds_per_pit, from and moves"));
            }
            return record.parse().map_err(|error| bad(format!("bad record: {error}")));
        }
        let start: Position = match &self.from {
            Some(text) => text.parse().map_err(|error| bad(format!("bad position: {error}")))?,
            None => Position::start(self.seeds_per_pit.unwrap_or(4)).map_err(bad)?,
        };
        let mut game = Game::new(start.under(self.rules.unwrap_or(usual)));
        for (number, mv) in (1..).zip(self.moves.iter().flatten()) {
            let refuse = |error: &dyn std::error::Error| bad(format!("move {number}: {error}"));
            game.try_play(mv.to_string().parse().map_err(|error| refuse(&error))?)
                .map_err(|error| refuse(&error))?;
        }
        Ok(game)
    }

    fn budget(&self) -> Result<Option<Budget>, BadRequest> {
        match (self.seconds, self.simulations) {
            (None, None) => Ok(None),
            (Some(seconds @ 1e-4..=MAX_SECONDS), None) => {
                Ok(Some(Budget::Time(Duration::from_secs_f64(seconds))))
            }
            (None, Some(simulations @ ..=MAX_SIMULATIONS)) => Ok(Some(Budget::Simulations(simulations))),
            (Some(_), None) => Err(bad(format!("seconds must be above 0, and {MAX_SECONDS} at most"))),
            (None, Some(_)) => Err(bad(format!("simulations must be {MAX_SIMULATIONS} at most"))),
            (Some(_), Some(_)) => Err(bad("give seconds or simulations, not both")),
        }
    }
}
