//! The chances of a win, a draw and a loss, from a search's margin and how far such margins prove to be off.

use std::ops::RangeInclusive;

use mancala_engine::{Board, Rules};

/// The least chance of an outcome that no proof rules out.
const LEAST: f32 = 0.001;
/// A move that is not the best has few visits, and is off by this share of what they suggest.
const RIVAL_WIDTH: f32 = 0.7;

/// A final margin `d` seeds from the search's has odds of `(1 + (d / w)²)^-tail`, as in Student's t. Here `w` is
/// `width` times a power of each of the network's spread, the move's visits, and the seeds in thirties.
///
/// The constants were fitted for the built-in networks, to the results of their own games at 100 to 1,500
/// simulations, and Kalah's also to the exact margins of the tuning sets. `mancala bench chances` checks them.
struct Fit {
    width: f32,
    spread: f32,
    visits: f32,
    seeds: f32,
    tail: f32,
    /// A move's margin is too hopeful by this many times `w`.
    shift: f32,
    /// Seeds that do not count, down to half their number, since the last few in Oware are seldom captured.
    idle_seeds: f32,
}

fn fit(rules: Rules) -> Fit {
    let [width, spread, visits, seeds, tail, shift, idle_seeds] = match rules {
        Rules::KalahEmptyCapture => [1.63, 0.894, -0.257, 0.69, 2.69, 0.063, 0.0],
        Rules::Avalanche => [11.4, 0.353, -0.253, 0.686, 4.66, 0.049, 0.0],
        Rules::Oware => [2.95, 0.554, -0.119, 0.154, 2.5, 0.025, 5.0],
        _ => [1.95, 0.545, -0.19, 1.28, 3.11, 0.035, 0.0],
    };
    Fit { width, spread, visits, seeds, tail, shift, idle_seeds }
}

/// What is known of the final margin after a move.
pub(crate) struct Estimate {
    pub margin: f32,
    pub visits: u32,
    pub is_best: bool,
    /// The standard deviation that the network gives it, in seeds.
    pub spread: f32,
    pub proven: RangeInclusive<i32>,
}

/// The chances of a win, a draw and a loss, for a move from this board. Only a proof makes one 0 or 1.
pub(crate) fn chances(board: Board, estimate: &Estimate) -> [f32; 3] {
    let fit = fit(board.rules());
    let width = fit.width
        * if estimate.is_best { 1.0 } else { RIVAL_WIDTH }
        * (estimate.spread + 0.05).powf(fit.spread)
        * (estimate.visits.max(1) as f32).powf(fit.visits)
        * ((f32::from(board.seeds()) - fit.idle_seeds).max(fit.idle_seeds / 2.0) / 30.0).powf(fit.seeds);
    let mut odds = [0.0_f64; 3];
    // All of a game's possible margins have one parity.
    for margin in estimate.proven.clone().step_by(2) {
        let distance = f64::from((margin as f32 - estimate.margin) / width + fit.shift);
        odds[(1 - margin.signum()) as usize] += (1.0 + distance * distance).powf(-f64::from(fit.tail));
    }
    let total: f64 = odds.iter().sum();
    let raised = odds.map(|odds| if odds > 0.0 { LEAST + (odds / total) as f32 } else { 0.0 });
    raised.map(|chance| chance / raised.iter().sum::<f32>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(margin: f32, visits: u32, proven: RangeInclusive<i32>) -> [f32; 3] {
        chances(
            Board::new([3; 12]).unwrap(),
            &Estimate { margin, visits, is_best: true, spread: 2.0, proven },
        )
    }

    #[test]
    fn they_follow_the_margin_and_narrow_with_visits() {
        let ([win, draw, loss], sure) = (of(0.0, 1, -10..=10), of(0.0, 10_000, -10..=10));
        assert!((win - loss).abs() < 0.05 && (win + draw + loss - 1.0).abs() < 1e-6);
        assert!(draw < 0.7 && sure[1] > 0.95, "{draw} {sure:?}");
        assert!(of(2.0, 1, -10..=10)[0] > 0.5 && of(-2.0, 1, -10..=10)[2] > 0.5);
    }

    #[test]
    fn only_proofs_are_certain_and_odd_games_have_no_draws() {
        assert!(of(30.0, u32::MAX, -2..=36).iter().all(|chance| (0.0009..0.9991).contains(chance)));
        assert_eq!(of(0.0, 1, 0..=10)[2], 0.0);
        assert_eq!(of(5.0, 1, 2..=10), [1.0, 0.0, 0.0]);
        assert_eq!(of(0.0, 1, 0..=0), [0.0, 1.0, 0.0]);
        assert_eq!(of(0.0, 1, -9..=9)[1], 0.0);
    }
}
