//! Positions with exact values, and how close answers come to them.

use std::{collections::HashMap, str::FromStr};

use mancala_engine::{Move, PITS, Position, Rules};
use serde::{Deserialize, Serialize};

/// A position with the exact final margin of each move. It parses from a line of `mancala solve --json`.
#[derive(Clone, Debug)]
pub struct Solved {
    position: Position,
    margins: [i32; PITS],
}

/// Means over some solved positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Quality {
    /// The share where the chosen move wins, draws or loses as the best one does.
    pub outcome_kept: f64,
    /// Seeds of final margin that the chosen move gives away.
    pub seeds_lost: f64,
}

#[doc(hidden)]
impl Solved {
    /// The set that training draws its curve on, and that recipes are compared on. Rules that are not solvable
    /// have empty sets.
    pub fn tuning_set(rules: Rules) -> Vec<Self> {
        Self::read(Self::sets(rules)[0], rules)
    }

    /// The set for final figures. Nothing is tuned on it.
    pub fn held_out_set(rules: Rules) -> Vec<Self> {
        Self::read(Self::sets(rules)[1], rules)
    }

    fn read(set: &str, rules: Rules) -> Vec<Self> {
        set.lines().flat_map(str::parse).map(|solved: Self| solved.under(rules)).collect()
    }

    fn sets(rules: Rules) -> [&'static str; 2] {
        macro_rules! sets {
            ($name:literal) => {
                [
                    include_str!(concat!("../solved/", $name, "-tuning.jsonl")),
                    include_str!(concat!("../solved/", $name, "-held-out.jsonl")),
                ]
            };
        }
        match rules {
            Rules::KalahEmptyCapture => sets!("kalah-empty-capture"),
            Rules::Avalanche => sets!("avalanche"),
            Rules::Kalah => sets!("kalah"),
            _ => [""; 2],
        }
    }

    /// Says which rules it was solved under.
    pub fn under(self, rules: Rules) -> Self {
        Self { position: self.position.under(rules), ..self }
    }

    pub fn position(&self) -> Position {
        self.position
    }

    /// The final margin with perfect play.
    pub fn margin(&self) -> i32 {
        self.margins.into_iter().fold(i32::MIN, i32::max)
    }

    /// Of one legal move for each position.
    pub fn quality(solved: &[Self], moves: &[Move]) -> Quality {
        let (mut kept, mut lost) = (0, 0);
        for (solved, mv) in solved.iter().zip(moves) {
            let chosen = solved.margins[mv.index()];
            kept += i32::from(chosen.signum() == solved.margin().signum());
            lost += solved.margin() - chosen;
        }
        let mean = |total: i32| f64::from(total) / solved.len() as f64;
        Quality { outcome_kept: mean(kept), seeds_lost: mean(lost) }
    }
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

#[cfg(test)]
mod tests {
    use std::{collections::HashSet, sync::Arc};

    use mancala_solver::{Goal, Solver, Table};

    use super::*;

    #[test]
    fn the_sets_are_whole_distinct_critical_and_right() {
        for &rules in Rules::ALL.iter().filter(|rules| rules.is_solvable()) {
            check_sets(rules, if rules == Rules::Kalah { 10_000 } else { 2000 });
        }
    }

    fn check_sets(rules: Rules, size: usize) {
        let all = [Solved::tuning_set(rules), Solved::held_out_set(rules)].concat();
        assert_eq!(all.iter().map(|solved| solved.position.board()).collect::<HashSet<_>>().len(), size);
        let worst =
            |solved: &Solved| solved.position.moves().min_by_key(|mv| solved.margins[mv.index()]).unwrap();
        assert_eq!(Solved::quality(&all, &all.iter().map(worst).collect::<Vec<_>>()).outcome_kept, 0.0);

        let mut solver = Solver::new(Some(Arc::new(Table::build(rules, 14))), None, 64 << 20, 1).unwrap();
        for Solved { position, margins } in
            all.iter().filter(|at| at.position.board().seeds() < 28).step_by(20)
        {
            let solution = solver.solve(position.board(), Goal::Every, &|| false, &mut |_| {});
            assert_eq!(
                solution.moves.map(|found| found.map_or(i32::MIN, |found| position.lead() + found.lower)),
                *margins
            );
        }
    }
}
