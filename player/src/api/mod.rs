//! The calls of the JSON API, whatever carries them. docs/web.md documents them.

mod request;

use std::time::Duration;

use mancala_engine::{Game, Move, Position, Rules, Side};
use mancala_search::{Budget, SearchError};
use rand::Rng;
pub use request::{BadRequest, MAX_BODY_BYTES, Question, Request};
use request::{MAX_MOVES, MAX_SECONDS, MAX_SIMULATIONS, bad};
use serde::Serialize;
use serde_json::{Value, json};

pub use crate::advice::Advice;
use crate::{Analysis, Analyst, Level, Review, explain};

const A_MOVE: Budget = Budget::Time(Duration::from_secs(1));

/// What is on offer, for an engine that plays these rules and runs so many searches at once.
pub fn info(rules: &[Rules], searches: usize) -> Value {
    let rules =
        rules.iter().map(|rules| json!({ "name": rules, "title": rules.title(), "text": rules.text() }));
    let levels = Level::all().map(|level| json!({ "level": level.number(), "name": level.name() }));
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect::<Value>(),
        "seeds_per_pit": (1..=8).filter(|&seeds| Position::start(seeds).is_ok()).collect::<Value>(),
        "levels": levels.collect::<Value>(),
        "limits": {
            "body_bytes": MAX_BODY_BYTES,
            "seconds": MAX_SECONDS,
            "simulations": MAX_SIMULATIONS,
            "moves": MAX_MOVES,
            "searches": searches,
        },
    })
}

/// Each position of a game, and what each move does.
pub fn replay(Question { game, notices, .. }: &Question) -> Value {
    let positions = game.positions().iter().map(|position| {
        json!({
            "position": position,
            "cells": position.cells(),
            "mover": position.mover(),
            "legal": position.moves().collect::<Vec<Move>>(),
            "final_score": position.final_score(),
            "majority_score": position.majority_score(),
        })
    });
    let steps = game.history().zip(&game.positions()[1..]).zip(game.rounds());
    let steps = steps.map(|(((position, mv), next), round)| {
        json!({
            "round": round,
            "move": mv,
            "mover": position.mover(),
            "moves_again": next.mover() == position.mover() && next.final_score().is_none(),
            "text": explain(position, mv, *next),
            "events": position.events(mv, *next),
        })
    });
    let pits = |side| Move::ALL.map(|mv| game.rules().pit_name(side, mv));
    json!({
        "rules": game.rules(),
        "from": game.positions()[0],
        "moves": game.moves(),
        "record": game.to_string(),
        "ogn": game.to_ogn(),
        "notes": game.notes(),
        "notices": notices,
        "pit_names": { "south": pits(Side::South), "north": pits(Side::North) },
        "positions": positions.collect::<Value>(),
        "steps": steps.collect::<Value>(),
    })
}

/// A call that needs an analyst.
pub struct Task {
    game: Game,
    budget: Budget,
    kind: Kind,
}

enum Kind {
    Move(Level),
    Analyse,
    /// Within this time for the whole game.
    Review(Option<Duration>),
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Move {
        #[serde(rename = "move")]
        mv: Option<Move>,
    },
    Analysis(Analysis),
    Review(Review),
}

impl Task {
    pub fn choose(Question { game, level, budget, .. }: Question) -> Result<Self, BadRequest> {
        let level = level.map_or(Ok(Level::FULL), |level| level.to_string().parse()).map_err(bad)?;
        Ok(Self { game, budget: budget.unwrap_or(A_MOVE), kind: Kind::Move(level) })
    }

    pub fn analyse(Question { game, budget, .. }: Question) -> Self {
        Self { game, budget: budget.unwrap_or(A_MOVE), kind: Kind::Analyse }
    }

    /// The budget is for the whole game.
    pub fn review(Question { game, budget, .. }: Question) -> Self {
        let (budget, most_time) = match budget {
            Some(Budget::Simulations(all)) => {
                (Budget::Simulations((all / game.positions().len() as u32).max(1)), None)
            }
            Some(Budget::Time(time)) => (A_MOVE, Some(time)),
            _ => (A_MOVE, Some(Duration::from_secs_f64(MAX_SECONDS))),
        };
        Self { game, budget, kind: Kind::Review(most_time) }
    }

    pub fn rules(&self) -> Rules {
        self.game.rules()
    }

    /// For each position.
    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Leaves nothing behind in the analyst. On a time budget it keeps to `advice`, and adds to it.
    pub fn answer(
        &self,
        analyst: &mut Analyst,
        advice: &Advice,
        rng: &mut impl Rng,
    ) -> Result<Answer, SearchError> {
        analyst.set_budget(self.budget);
        // An answer by simulations must be repeatable, and so knows of no other.
        if matches!(self.budget, Budget::Time(_)) {
            analyst.share(advice.clone());
        }
        let answer = match self.kind {
            Kind::Move(level) => level.choose(analyst, &self.game, rng).map(|mv| Answer::Move { mv }),
            Kind::Analyse => analyst.analyse_game(&self.game).map(Answer::Analysis),
            Kind::Review(most_time) => Review::new(analyst, &self.game, most_time).map(Answer::Review),
        };
        analyst.forget();
        answer
    }
}
