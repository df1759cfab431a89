//! Positions with exact values, and how close answers come to them.

use std::{collections::HashMap, str::FromStr};

use mancala_engine::{Move, PITS, Position, Rules};
use serde::{Deserialize, Serialize};

/// A position with the exact final margin of each move. It parses from a line of `mancala solve --json`.
///
/// A line with `outcomes` in place of `margins`, as in Oware's sets, has only their signs.
#[derive(Clone, Debug)]
pub struct Solved {
    position: Position,
    margins: [i32; PITS],
    has_margins: bool,
}

/// Means over some solved positions. Those about margins are NaN where only outcomes are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Quality {
    /// The share where the chosen move wins, draws or loses as the best one does.
    pub outcome_kept: f64,
    /// Seeds of final margin that the chosen move gives away.
    pub seeds_lost: f64,
    /// The share where it gives away none. The first release did not store it.
    #[serde(default)]
    pub best_margin: f64,
}

impl Solved {
    /// The built-in sets. models/solved/README.md describes them.
    pub const SETS: &[&str] = &["tuning", "held-out", "full-tuning", "full-held-out"];

    /// The set that recipes are compared on. Training draws its curve on it, if it has margins.
    pub fn tuning_set(rules: Rules) -> Vec<Self> {
        Self::set(Self::SETS[0], rules).unwrap_or_default()
    }

    /// The set for final figures. Nothing is tuned on it.
    pub fn held_out_set(rules: Rules) -> Vec<Self> {
        Self::set(Self::SETS[1], rules).unwrap_or_default()
    }

    /// One of [`Solved::SETS`]. Oware has no full boards.
    pub fn set(name: &str, rules: Rules) -> Option<Vec<Self>> {
        macro_rules! sets {
            ($name:literal) => {
                &[
                    include_str!(concat!("../solved/", $name, "-tuning.jsonl")),
                    include_str!(concat!("../solved/", $name, "-held-out.jsonl")),
                    include_str!(concat!("../solved/", $name, "-full-tuning.jsonl")),
                    include_str!(concat!("../solved/", $name, "-full-held-out.jsonl")),
                ]
            };
        }
        let sets: &[&str] = match rules {
            Rules::KalahEmptyCapture => sets!("kalah-empty-capture"),
            Rules::Avalanche => sets!("avalanche"),
            Rules::Kalah => sets!("kalah"),
            _ => &[
                include_str!("../solved/oware-tuning.jsonl"),
                include_str!("../solved/oware-held-out.jsonl"),
            ],
        };
        let set = sets.get(Self::SETS.iter().position(|&known| known == name)?)?;
        Some(set.lines().flat_map(|line| Self::read(line, rules)).collect())
    }

    /// Reads a line under these rules, which decide what moves it must have.
    pub fn read(line: &str, rules: Rules) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Line {
            position: String,
            #[serde(default)]
            margins: HashMap<String, i8>,
            outcomes: Option<HashMap<String, i8>>,
        }
        let line: Line = serde_json::from_str(line)
            .map_err(|error| format!("it is not a line of `solve --json` ({error})"))?;
        let position: Position = line.position.parse().map_err(|error| format!("bad position: {error}"))?;
        let position = position.under(rules);
        if position.final_score().is_some() {
            return Err("its game is over".into());
        }
        let (known, mut margins) = (line.outcomes.as_ref().unwrap_or(&line.margins), [i32::MIN; PITS]);
        for mv in position.moves() {
            margins[mv.index()] =
                (*known.get(&mv.to_string()).ok_or(format!("it has no margin for move {mv}"))?).into();
        }
        Ok(Self { position, margins, has_margins: line.outcomes.is_none() })
    }

    /// Says which rules it was solved under.
    pub fn under(self, rules: Rules) -> Self {
        Self { position: self.position.under(rules), ..self }
    }

    /// The position.
    pub fn position(&self) -> Position {
        self.position
    }

    /// Whether its margins are known, and not just their signs.
    pub fn has_margins(&self) -> bool {
        self.has_margins
    }

    /// The final margin with perfect play.
    pub fn margin(&self) -> i32 {
        self.margins.into_iter().fold(i32::MIN, i32::max)
    }

    /// The same after a legal move.
    pub fn margin_of(&self, mv: Move) -> i32 {
        self.margins[mv.index()]
    }

    /// Of one legal move for each position.
    pub fn quality(solved: &[Self], moves: &[Move]) -> Quality {
        let (mut kept, mut lost, mut best) = (0, 0, 0);
        for (solved, mv) in solved.iter().zip(moves) {
            let chosen = solved.margins[mv.index()];
            kept += i32::from(chosen.signum() == solved.margin().signum());
            lost += solved.margin() - chosen;
            best += i32::from(chosen == solved.margin());
        }
        let mean = |total: i32| f64::from(total) / solved.len() as f64;
        let of_margins = |total| if solved.iter().all(Self::has_margins) { mean(total) } else { f64::NAN };
        Quality { outcome_kept: mean(kept), seeds_lost: of_margins(lost), best_margin: of_margins(best) }
    }
}

impl FromStr for Solved {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        Self::read(line, Rules::Kalah)
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::HashSet, sync::Arc};

    use mancala_solver::{Bounds, Goal, Solver, Table};

    use super::*;

    #[test]
    fn the_sets_are_whole_distinct_critical_and_right() {
        for &rules in Rules::ALL.iter().filter(|rules| rules.is_solvable()) {
            check_sets(rules, if rules == Rules::Kalah { 10_000 } else { 2000 });
        }
    }

    #[test]
    fn the_full_sets_are_full_critical_and_apart_from_what_is_tuned_on() {
        for &rules in Rules::ALL.iter().filter(|rules| rules.is_solvable()) {
            let [tuning, held_out, full_tuning, full_held_out] =
                std::array::from_fn(|at| Solved::set(Solved::SETS[at], rules).unwrap());
            for set in [&full_tuning, &full_held_out] {
                assert!(
                    set.len() >= 180 && set.iter().all(|at| (40..=52).contains(&at.position.board().seeds()))
                );
                let worst = |at: &Solved| at.position.moves().min_by_key(|&mv| at.margin_of(mv)).unwrap();
                assert_eq!(Solved::quality(set, &set.iter().map(worst).collect::<Vec<_>>()).best_margin, 0.0);
            }
            let boards = |sets: [Vec<Solved>; 2]| -> HashSet<_> {
                sets.concat().iter().map(|at| at.position.board()).collect()
            };
            assert!(boards([tuning, full_tuning]).is_disjoint(&boards([held_out, full_held_out])));
        }
    }

    #[test]
    fn owares_sets_are_distinct_critical_and_right_and_claim_no_margins() {
        let all = [Solved::tuning_set(Rules::Oware), Solved::held_out_set(Rules::Oware)].concat();
        assert_eq!(all.iter().map(|at| at.position.board()).collect::<HashSet<_>>().len(), 2000);
        let worst = |at: &Solved| at.position.moves().min_by_key(|&mv| at.margin_of(mv)).unwrap();
        let quality = Solved::quality(&all, &all.iter().map(worst).collect::<Vec<_>>());
        assert!(quality.outcome_kept == 0.0 && quality.seeds_lost.is_nan() && quality.best_margin.is_nan());

        let table = Table::build(Rules::Oware, 11);
        let small =
            all.iter().filter_map(|at| Some((at, table.bounds(at.position.board(), [].into_iter())?)));
        let check = |(at, bounds): &(&Solved, Bounds)| {
            let outcomes = [bounds.lower, bounds.upper].map(|bound| (at.position.lead() + bound).signum());
            assert!((outcomes[0]..=outcomes[1]).contains(&at.margin()), "{}", at.position);
        };
        assert!(small.inspect(check).count() > 300);
    }

    fn check_sets(rules: Rules, size: usize) {
        let all = [Solved::tuning_set(rules), Solved::set("held-out", rules).unwrap()].concat();
        assert_eq!(all.iter().map(|solved| solved.position.board()).collect::<HashSet<_>>().len(), size);
        let worst =
            |solved: &Solved| solved.position.moves().min_by_key(|mv| solved.margins[mv.index()]).unwrap();
        assert_eq!(Solved::quality(&all, &all.iter().map(worst).collect::<Vec<_>>()).outcome_kept, 0.0);

        let mut solver = Solver::new(Some(Arc::new(Table::build(rules, 14))), None, 64 << 20, 1).unwrap();
        for Solved { position, margins, .. } in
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
