//! Reading the chances of a win, a draw and a loss from a distribution of margins.

use std::ops::RangeInclusive;

/// The chances of a win, a draw and a loss.
///
/// `outcomes` gives the network's chance for each final margin. The search knows the mean better, so the
/// whole distribution is slid to that mean and then cut to what is proven. Margins move in steps of two,
/// because all of a game's possible results have one parity.
pub(crate) fn chances(outcomes: &[(i32, f32)], mean: f32, proven: RangeInclusive<i32>) -> [f32; 3] {
    let total: f32 = outcomes.iter().map(|&(_, chance)| chance).sum();
    let own_mean = outcomes.iter().map(|&(margin, chance)| margin as f32 * chance).sum::<f32>() / total;
    let steps = (mean - own_mean) / 2.0;
    let (shift, further) = (2 * steps.floor() as i32, steps - steps.floor());
    let mut chances = [0.0; 3];
    for &(margin, chance) in outcomes {
        for (slid, share) in [(margin + shift, 1.0 - further), (margin + shift + 2, further)] {
            chances[(1 - slid.clamp(*proven.start(), *proven.end()).signum()) as usize] += chance * share;
        }
    }
    let total: f32 = chances.iter().sum();
    chances.map(|chance| chance / total)
}

#[cfg(test)]
mod tests {
    use super::chances;

    const SPREAD: [(i32, f32); 3] = [(-2, 0.25), (0, 0.5), (2, 0.25)];

    #[test]
    fn the_distribution_slides_to_the_searchs_mean() {
        assert_eq!(chances(&SPREAD, 0.0, -10..=10), [0.25, 0.5, 0.25]);
        assert_eq!(chances(&SPREAD, 1.0, -10..=10), [0.5, 0.375, 0.125]);
        assert_eq!(chances(&SPREAD, -4.0, -10..=10), [0.0, 0.0, 1.0]);
    }

    #[test]
    fn proofs_cut_it_and_odd_games_have_no_draws() {
        assert_eq!(chances(&SPREAD, 0.0, 0..=10), [0.25, 0.75, 0.0]);
        assert_eq!(chances(&SPREAD, 2.0, 2..=2), [1.0, 0.0, 0.0]);
        assert_eq!(chances(&[(-1, 0.5), (1, 0.5)], 0.5, -9..=9), [0.625, 0.0, 0.375]);
    }
}
