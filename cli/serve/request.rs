//! A request's body, and its limits.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{FromRequest, Request},
    http::{StatusCode, header::CONTENT_LENGTH},
};
use mancala_engine::{Game, Position, Rules};
use mancala_search::Budget;
use serde::Deserialize;

use super::{error::Refusal, workers::Workers};

pub const MAX_BODY_BYTES: usize = 16 << 10;
pub const MAX_SECONDS: f64 = 10.0;
pub const MAX_SIMULATIONS: u32 = 50_000;
pub const MAX_MOVES: usize = 1000;
const BODY_PATIENCE: Duration = Duration::from_secs(10);

/// Every route takes these fields, and uses those that apply to it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    rules: Option<Rules>,
    seeds_per_pit: Option<u8>,
    from: Option<String>,
    moves: Option<Vec<i64>>,
    record: Option<String>,
    level: Option<i64>,
    seconds: Option<f64>,
    simulations: Option<u32>,
}

pub struct Question {
    pub game: Game,
    pub level: Option<i64>,
    pub budget: Option<Budget>,
}

impl FromRequest<Arc<Workers>> for Question {
    type Rejection = Refusal;

    async fn from_request(request: Request, workers: &Arc<Workers>) -> Result<Self, Refusal> {
        let length =
            request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        if length > Some(MAX_BODY_BYTES) {
            return Err(Refusal(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("a body may have {MAX_BODY_BYTES} bytes at most"),
            ));
        }
        let body = tokio::time::timeout(BODY_PATIENCE, Json::<Fields>::from_request(request, workers)).await;
        let body =
            body.map_err(|_| Refusal(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time".into()))?;
        let Json(fields) = body.map_err(|rejection| Refusal(rejection.status(), rejection.body_text()))?;
        let game = fields.game(workers.rules[0])?;
        if game.moves().len() > MAX_MOVES {
            return Err(Refusal::bad(format!("a game may have {MAX_MOVES} moves at most")));
        }
        Ok(Self { game, level: fields.level, budget: fields.budget()? })
    }
}

impl Fields {
    fn game(&self, usual: Rules) -> Result<Game, Refusal> {
        if let Some(record) = &self.record {
            if self.rules.is_some()
                || self.seeds_per_pit.is_some()
                || self.from.is_some()
                || self.moves.is_some()
            {
                return Err(Refusal::bad("give either record, or rules, seeds_per_pit, from and moves"));
            }
            return record.parse().map_err(|error| Refusal::bad(format!("bad record: {error}")));
        }
        let start: Position = match &self.from {
            Some(text) => text.parse().map_err(|error| Refusal::bad(format!("bad position: {error}")))?,
            None => Position::start(self.seeds_per_pit.unwrap_or(4)).map_err(Refusal::bad)?,
        };
        let mut game = Game::new(start.under(self.rules.unwrap_or(usual)));
        for (number, mv) in (1..).zip(self.moves.iter().flatten()) {
            let refuse = |error: &dyn std::error::Error| Refusal::bad(format!("move {number}: {error}"));
            game.try_play(mv.to_string().parse().map_err(|error| refuse(&error))?)
                .map_err(|error| refuse(&error))?;
        }
        Ok(game)
    }

    fn budget(&self) -> Result<Option<Budget>, Refusal> {
        match (self.seconds, self.simulations) {
            (None, None) => Ok(None),
            (Some(seconds @ 1e-4..=MAX_SECONDS), None) => {
                Ok(Some(Budget::Time(Duration::from_secs_f64(seconds))))
            }
            (None, Some(simulations @ ..=MAX_SIMULATIONS)) => Ok(Some(Budget::Simulations(simulations))),
            (Some(_), None) => {
                Err(Refusal::bad(format!("seconds must be above 0, and {MAX_SECONDS} at most")))
            }
            (None, Some(_)) => Err(Refusal::bad(format!("simulations must be {MAX_SIMULATIONS} at most"))),
            (Some(_), Some(_)) => Err(Refusal::bad("give seconds or simulations, not both")),
        }
    }
}
