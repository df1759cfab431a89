//! Reading the chances of a win, a draw and a loss from a distribution of margins.

use std::ops::RangeInclusive;

/// No search narrows the distribution further, since it shares the network's blind spots.
const NARROWEST: f32 = 0.2;

/// The chances of a win, a draw and a loss.
///
/// `outcomes` gives the network's chance for each final margin, in play with no search. A search knows the
/// mean better and strays from it less, so the distribution is slid to that mean, narrowed by the fourth root
/// of the visits, and cut to what is proven. All of a game's possible margins have one parity, so each
/// stands for the stretch of two seeds around it.
pub(crate) fn chances(
    outcomes: &[(i32, f32)],
    (mean, visits): (f32, u32),
    proven: RangeInclusive<i32>,
) -> [f32; 3] {
    let total: f32 = outcomes.iter().map(|&(_, chance)| chance).sum();
    let own_mean = outcomes.iter().map(|&(margin, chance)| margin as f32 * chance).sum::<f32>() / total;
    let scale = (visits.max(1) as f32).sqrt().sqrt().recip().max(NARROWEST);
    let at_least = |target: i32| {
        let edge = own_mean + ((target - 1) as f32 - mean) / scale;
        let beyond =
            |&(margin, chance): &(i32, f32)| chance * ((margin as f32 + 1.0 - edge) / 2.0).clamp(0.0, 1.0);
        match target {
            _ if target <= *proven.start() => 1.0,
            _ if target > *proven.end() => 0.0,
            _ => outcomes.iter().map(beyond).sum::<f32>() / total,
        }
    };
    let parity = proven.start().rem_euclid(2);
    let (win, no_loss) = (at_least(2 - parity), at_least(parity));
    [win, no_loss - win, 1.0 - no_loss]
}

#[cfg(test)]
mod tests {
    use super::chances;

    const SPREAD: [(i32, f32); 3] = [(-2, 0.25), (0, 0.5), (2, 0.25)];

    #[test]
    fn the_distribution_slides_to_the_searchs_mean() {
        assert_eq!(chances(&SPREAD, (0.0, 1), -10..=10), [0.25, 0.5, 0.25]);
        assert_eq!(chances(&SPREAD, (1.0, 1), -10..=10), [0.5, 0.375, 0.125]);
        assert_eq!(chances(&SPREAD, (-4.0, 1), -10..=10), [0.0, 0.0, 1.0]);
    }

    #[test]
    fn visits_narrow_it() {
        assert_eq!(chances(&SPREAD, (0.0, 16), -10..=10), [0.125, 0.75, 0.125]);
        assert_eq!(chances(&SPREAD, (1.0, 16), -10..=10), [0.5, 0.5, 0.0]);
    }

    #[test]
    fn proofs_cut_it_and_odd_games_have_no_draws() {
        assert_eq!(chances(&SPREAD, (0.0, 1), 0..=10), [0.25, 0.75, 0.0]);
        assert_eq!(chances(&SPREAD, (2.0, 1), 2..=2), [1.0, 0.0, 0.0]);
        assert_eq!(chances(&[(-1, 0.5), (1, 0.5)], (0.5, 1), -9..=9), [0.625, 0.0, 0.375]);
    }
}
