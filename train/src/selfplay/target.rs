//! What a search teaches the move probabilities.

use mancala_engine::PITS;
use mancala_search::Tree;

use crate::config::{PolicyTarget, SelfPlaySettings};

/// `c_visit` and `c_scale` of Danihelka et al. 2022.
const GUMBEL_VISITS: f32 = 50.0;
const GUMBEL_SCALE: f32 = 0.1;

/// Each move's weight, not yet scaled to sum to 1. A move that is illegal or unvisited has the margin −∞.
pub fn weights(tree: &Tree, margins: [f32; PITS], best: f32, settings: &SelfPlaySettings) -> [f32; PITS] {
    let softmax = |seeds: f32| margins.map(|margin| ((margin - best) / seeds).exp());
    let mut weights = [0.0; PITS];
    match settings.policy_target {
        PolicyTarget::Margins => weights = softmax(settings.temperature as f32),
        PolicyTarget::Visits => {
            // The search spends nothing on a move once it is exact, even if that move is the best.
            let all: u32 = tree.moves().map(|report| report.visits).sum();
            for report in tree.moves() {
                let is_sure = report.bounds.exact().is_some() && report.margin == Some(best);
                weights[report.mv.index()] = if is_sure { all } else { report.visits } as f32;
            }
        }
        PolicyTarget::Gumbel => {
            let worst = margins.into_iter().filter(|margin| margin.is_finite()).fold(best, f32::min);
            let most_visits = tree.moves().map(|report| report.visits).max().unwrap_or(0);
            weights =
                softmax((best - worst).max(1e-6) / ((GUMBEL_VISITS + most_visits as f32) * GUMBEL_SCALE));
            tree.moves().for_each(|report| weights[report.mv.index()] *= report.prior);
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use mancala_engine::Board;
    use mancala_search::{Evaluation, Params};

    use super::*;

    #[test]
    fn an_exact_best_move_leads_the_visits() {
        let mut tree =
            Tree::new(Board::new([0, 0, 0, 0, 1, 1, 2, 0, 0, 1, 0, 1]).unwrap(), Params::default(), None);
        let mut margins = [f32::NEG_INFINITY; PITS];
        // The evaluator lures the search away from the best move.
        while tree.gather(1000).is_some() {
            tree.apply(&Evaluation { priors: [1.0; PITS], margin: -9.0 }).unwrap();
        }
        tree.moves().for_each(|report| margins[report.mv.index()] = report.margin.unwrap());
        let settings =
            SelfPlaySettings { policy_target: PolicyTarget::Visits, ..SelfPlaySettings::default() };
        let found = weights(&tree, margins, 2.0, &settings);
        assert_eq!(found[5], tree.moves().map(|report| report.visits as f32).sum::<f32>());
        assert!(found[5] > found[4]);
    }

    #[test]
    fn each_target_follows_its_formula() {
        let mut tree =
            Tree::new(Board::new([2, 2, 0, 0, 0, 0, 2, 2, 2, 2, 2, 2]).unwrap(), Params::default(), None);
        while tree.gather(2).is_some() {
            tree.apply(&Evaluation { priors: [3.0, 1.0, 0.0, 0.0, 0.0, 0.0], margin: 0.0 }).unwrap();
        }
        let mut margins = [f32::NEG_INFINITY; PITS];
        (margins[0], margins[1]) = (1.0, 3.0);
        for (policy_target, first, second) in [
            (PolicyTarget::Margins, (-2.0_f32).exp(), 1.0),
            (PolicyTarget::Visits, 1.0, 1.0),
            (PolicyTarget::Gumbel, 0.75 * (-5.1_f32).exp(), 0.25),
        ] {
            let found = weights(
                &tree,
                margins,
                3.0,
                &SelfPlaySettings { policy_target, ..SelfPlaySettings::default() },
            );
            let expected = [first, second, 0.0, 0.0, 0.0, 0.0];
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?}");
        }
    }
}
