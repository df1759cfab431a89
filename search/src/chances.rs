//! The chances of a win, a draw and a loss, from a search's margin and how far such margins prove to be off.

use mancala_solver::Bounds;

/// The least chance of an outcome that no proof rules out.
const LEAST: f32 = 0.001;
/// For a move that is not the best, the scale `w` is this share of what its few visits would suggest.
const RIVAL_WIDTH: f32 = 0.7;
/// The odds of a draw count for no more than this in [`ChanceFit::likely_draws`], since a proven draw's are infinite.
const SUREST_DRAW: f64 = 1e6;

/// How far off a search's margins prove to be, for one network. `mancala bench chances` checks a fit, and makes one.
///
/// A final margin `d` seeds from the search's has odds of `(1 + (d / w)²)^-tail`, as in Student's t. The scale `w`
/// is `width` times a power of the network's spread, of the move's visits, and of the seeds in the pits over 30.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChanceFit {
    /// The scale in seeds, at one visit, 30 seeds and a spread of about one seed.
    pub width: f32,
    /// The power of the network's spread.
    pub spread: f32,
    /// The power of the move's visits.
    pub visits: f32,
    /// The power of the seeds in the pits.
    pub seeds: f32,
    /// How quickly the odds of a distant margin fall.
    pub tail: f32,
    /// A move's margin is too hopeful by this many times `w`.
    pub shift: f32,
    /// This many seeds are not counted as in the pits, since the last few in Oware are seldom captured. The count
    /// never falls below half of this.
    pub idle_seeds: f32,
    /// The odds of a draw are multiplied by this. It is small where captures can seldom leave the stores equal.
    pub draws: f32,
    /// A margin that lies `d` seeds above a possible one is a mix of results, whatever the spread. So `w²` grows by
    /// this times `d · (2 − d)`, which is the least variance of such a mix.
    pub between: f32,
    /// The odds `o` of a draw are multiplied by `1 + o` to this power, which changes only a likely draw. Such a draw
    /// often slips away in Oware's long endgames, and seldom in Toguz Kumalak's.
    pub likely_draws: f32,
}

/// What is known of the final margin after a move.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The seeds in the pits before the move.
    pub seeds: u8,
    /// The final margin that the search expects.
    pub margin: f32,
    /// The simulations that began with the move.
    pub visits: u32,
    /// Whether this is the move to play.
    pub is_best: bool,
    /// The standard deviation that the network gives the margin, in seeds.
    pub spread: f32,
    /// The final margins that no proof rules out.
    pub proven: Bounds,
}

impl ChanceFit {
    /// The fit that has these fields, in their order.
    pub const fn new(
        [width, spread, visits, seeds, tail, shift, idle_seeds, draws, between, likely_draws]: [f32; 10],
    ) -> Self {
        Self { width, spread, visits, seeds, tail, shift, idle_seeds, draws, between, likely_draws }
    }

    /// The chances of a win, a draw and a loss. Only a proof makes one 0 or 1.
    pub fn chances(&self, estimate: &Estimate) -> [f32; 3] {
        let width = self.width
            * if estimate.is_best { 1.0 } else { RIVAL_WIDTH }
            * (estimate.spread + 0.05).powf(self.spread)
            * (estimate.visits.max(1) as f32).powf(self.visits)
            * ((f32::from(estimate.seeds) - self.idle_seeds).max(self.idle_seeds / 2.0) / 30.0)
                .powf(self.seeds);
        let above = (estimate.margin - estimate.proven.lower as f32).rem_euclid(2.0);
        let width = (width * width + self.between * above * (2.0 - above)).sqrt();
        let mut odds = [0.0_f64; 3];
        // All of a game's possible margins have one parity.
        for margin in (estimate.proven.lower..=estimate.proven.upper).step_by(2) {
            let distance = f64::from((margin as f32 - estimate.margin) / width + self.shift);
            odds[(1 - margin.signum()) as usize] += (1.0 + distance * distance).powf(-f64::from(self.tail));
        }
        odds[1] *= f64::from(self.draws);
        odds[1] *= (1.0 + (odds[1] / (odds[0] + odds[2])).min(SUREST_DRAW)).powf(self.likely_draws.into());
        let total: f64 = odds.iter().sum();
        let raised = odds.map(|odds| if odds > 0.0 { LEAST + (odds / total) as f32 } else { 0.0 });
        raised.map(|chance| chance / raised.iter().sum::<f32>())
    }
}

#[cfg(test)]
mod tests {
    use std::ops::RangeInclusive;

    use super::*;

    fn of(margin: f32, visits: u32, proven: RangeInclusive<i32>) -> [f32; 3] {
        let (fit, (lower, upper)) = (
            ChanceFit::new([1.95, 0.545, -0.19, 1.28, 3.11, 0.035, 0.0, 1.0, 0.0, 0.0]),
            proven.into_inner(),
        );
        fit.chances(&Estimate {
            seeds: 36,
            margin,
            visits,
            is_best: true,
            spread: 2.0,
            proven: Bounds { lower, upper },
        })
    }

    #[test]
    fn they_follow_the_margin_and_narrow_with_visits() {
        let ([win, draw, loss], sure) = (of(0.0, 1, -10..=10), of(0.0, 10_000, -10..=10));
        assert!((win - loss).abs() < 0.05 && (win + draw + loss - 1.0).abs() < 1e-6);
        assert!(draw < 0.7 && sure[1] > 0.95, "{draw} {sure:?}");
        assert!(of(2.0, 1, -10..=10)[0] > 0.5 && of(-2.0, 1, -10..=10)[2] > 0.5);
    }

    #[test]
    fn a_margin_between_two_results_is_no_sure_draw() {
        let fit = ChanceFit::new([0.5, 0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 1.0, 6.0, 0.0]);
        let proven = Bounds { lower: -8, upper: 8 };
        let draw = |margin| {
            fit.chances(&Estimate { seeds: 8, margin, visits: 100, is_best: true, spread: 1.0, proven })[1]
        };
        assert!(draw(0.0) > 0.99 && draw(0.5) < 0.75, "{} {}", draw(0.0), draw(0.5));
    }

    #[test]
    fn likely_draws_can_be_made_less_sure_while_other_chances_stay() {
        let draw = |likely_draws, margin, reach: i32| {
            let fit = ChanceFit::new([2.0, 0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 1.0, 0.0, likely_draws]);
            let proven = Bounds { lower: -reach, upper: reach };
            fit.chances(&Estimate { seeds: 8, margin, visits: 100, is_best: true, spread: 1.0, proven })[1]
        };
        assert!(draw(-0.35, 0.0, 8) < draw(0.0, 0.0, 8) - 0.1);
        assert!((draw(-0.35, 3.0, 8) - draw(0.0, 3.0, 8)).abs() < 0.001);
        assert_eq!([-0.35, 2.0].map(|power| draw(power, 0.0, 0)), [1.0; 2]);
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
