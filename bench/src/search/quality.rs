//! How often a search keeps the best outcome of solved positions.

use std::{collections::HashMap, str::FromStr};

use mancala_engine::{Move, PITS, Position};
use mancala_search::{Budget, Evaluator, Search, SearchError, Settings};
use serde::Deserialize;

/// A position with the exact final margin of each move. It parses from a line of `mancala solve --json`.
#[derive(Clone, Debug)]
pub struct Solved {
    position: Position,
    margins: [i32; PITS],
}

impl FromStr for Solved {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Line {
            position: String,
            margins: HashMap<String, i8>,
        }
        let line: Line = serde_json::from_str(line)
            .map_err(|error| format!("it is not a line of `solve --json` ({error})"))?;
        let position: Position = line.position.parse().map_err(|error| format!("bad position: {error}"))?;
        if position.final_score().is_some() {
            return Err("its game is over".into());
        }
        let mut margins = [i32::MIN; PITS];
        for mv in position.moves() {
            margins[mv.index()] =
                (*line.margins.get(&mv.to_string()).ok_or(format!("it has no margin for move {mv}"))?).into();
        }
        Ok(Self { position, margins })
    }
}

/// Means over the positions.
#[derive(Clone, Copy, Debug)]
pub struct Quality {
    /// The share where the chosen move wins, draws or loses as the best one does.
    pub outcome_kept: f64,
    /// Seeds of final margin that the chosen move gives away.
    pub seeds_lost: f64,
}

pub fn quality(
    solved: &[Solved],
    evaluator: &mut dyn Evaluator,
    settings: &Settings,
    budget: Budget,
) -> Result<Option<Quality>, SearchError> {
    let (mut kept, mut lost) = (0, 0);
    for Solved { position, margins } in solved {
        let mut search = Search::new(position.board(), settings.clone());
        search.run(evaluator, budget)?;
        let best = margins.iter().fold(i32::MIN, |best, &margin| best.max(margin));
        let chosen = margins[search.tree().best_move().map_or(0, Move::index)];
        kept += i32::from(chosen.signum() == best.signum());
        lost += best - chosen;
    }
    let mean = |total: i32| f64::from(total) / solved.len() as f64;
    Ok((!solved.is_empty()).then(|| Quality { outcome_kept: mean(kept), seeds_lost: mean(lost) }))
}
