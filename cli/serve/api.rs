//! The routes of the JSON API. docs/web.md documents them.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::State,
    http::StatusCode,
    routing::{get, post},
};
use mancala_engine::{Move, Position};
use mancala_models::{Analysis, Level, Review};
use mancala_search::Budget;
use serde_json::{Value, json};

use super::{
    error::Refusal,
    request::{MAX_BODY_BYTES, MAX_MOVES, MAX_SECONDS, MAX_SIMULATIONS, Question},
    workers::Workers,
};
use crate::board;

const A_MOVE: Budget = Budget::Time(Duration::from_secs(1));

type Pool = State<Arc<Workers>>;
type Answer<T> = Result<Json<T>, Refusal>;

pub fn routes(workers: Arc<Workers>) -> Router {
    Router::new()
        .route("/api/info", get(info))
        .route("/api/replay", post(replay))
        .route("/api/move", post(choose))
        .route("/api/analyse", post(analyse))
        .route("/api/review", post(review))
        .method_not_allowed_fallback(async || {
            Refusal(
                StatusCode::METHOD_NOT_ALLOWED,
                "/api/info takes GET, and the other routes take POST".into(),
            )
        })
        .with_state(workers)
}

async fn info(State(workers): Pool) -> Json<Value> {
    let rules = workers
        .rules
        .iter()
        .map(|rules| json!({ "name": rules, "title": rules.title(), "text": rules.text() }));
    let levels = Level::all().map(|level| json!({ "level": level.number(), "name": level.name() }));
    Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect::<Value>(),
        "seeds_per_pit": (1..=8).filter(|&seeds| Position::start(seeds).is_ok()).collect::<Value>(),
        "levels": levels.collect::<Value>(),
        "limits": {
            "body_bytes": MAX_BODY_BYTES,
            "seconds": MAX_SECONDS,
            "simulations": MAX_SIMULATIONS,
            "moves": MAX_MOVES,
            "searches": workers.count,
        },
    }))
}

async fn replay(Question { game, .. }: Question) -> Json<Value> {
    let positions = game.positions().iter().map(|position| {
        json!({
            "position": position,
            "cells": position.cells(),
            "mover": position.mover(),
            "legal": position.moves().collect::<Vec<Move>>(),
            "final_score": position.final_score(),
        })
    });
    let steps = game.history().zip(&game.positions()[1..]).map(|((position, mv), next)| {
        json!({
            "move": mv,
            "mover": position.mover(),
            "moves_again": next.mover() == position.mover() && next.final_score().is_none(),
            "text": board::explain(position, mv, *next),
            "events": position.events(mv, *next),
        })
    });
    Json(json!({
        "rules": game.rules(),
        "from": game.positions()[0],
        "moves": game.moves(),
        "record": game.to_string(),
        "positions": positions.collect::<Value>(),
        "steps": steps.collect::<Value>(),
    }))
}

async fn choose(State(workers): Pool, Question { game, level, budget }: Question) -> Answer<Value> {
    let level = level.map_or(Ok(Level::FULL), |level| level.to_string().parse()).map_err(Refusal::bad)?;
    let mv = workers
        .ask(game.rules(), budget.unwrap_or(A_MOVE), move |analyst, rng| level.choose(analyst, &game, rng))
        .await?;
    Ok(Json(json!({ "move": mv })))
}

async fn analyse(State(workers): Pool, Question { game, budget, .. }: Question) -> Answer<Analysis> {
    workers
        .ask(game.rules(), budget.unwrap_or(A_MOVE), move |analyst, _| analyst.analyse_game(&game))
        .await
        .map(Json)
}

/// The budget is for the whole game.
async fn review(State(workers): Pool, Question { game, budget, .. }: Question) -> Answer<Review> {
    let (each, most_time) = match budget {
        Some(Budget::Simulations(all)) => {
            (Budget::Simulations((all / game.positions().len() as u32).max(1)), None)
        }
        Some(Budget::Time(time)) => (A_MOVE, Some(time)),
        _ => (A_MOVE, Some(Duration::from_secs_f64(MAX_SECONDS))),
    };
    workers.ask(game.rules(), each, move |analyst, _| Review::new(analyst, &game, most_time)).await.map(Json)
}
