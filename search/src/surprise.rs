//! How far the evaluator is from agreeing with itself, which sets how widely a tree explores.

use crate::Params;

/// The mean surprise, in seeds, for which [`Params`] are given.
const USUAL: f32 = 2.0;
/// Before a tree has seen any, it takes the mean to be this, with the weight of this many surprises.
const FIRST_GUESS: (f32, f32) = (1.5, 8.0);
/// Even an evaluator that never contradicts itself may be wrong.
const LEAST: f32 = 0.4;

/// The mean gap between a board's evaluation and that of the first move tried from it. KataGo scales
/// exploration by the spread of each node's values; this one figure for the whole tree does as well here.
#[derive(Clone, Copy)]
pub(crate) struct Surprise {
    mean: f32,
    count: f32,
}

impl Default for Surprise {
    fn default() -> Self {
        Self { mean: FIRST_GUESS.0, count: FIRST_GUESS.1 }
    }
}

impl Surprise {
    #[inline]
    pub fn record(&mut self, gap: f32) {
        self.count += 1.0;
        self.mean += (gap.abs() - self.mean) / self.count;
    }

    /// The constants that are in seeds, scaled to this evaluator.
    #[inline]
    pub fn scale(self, mut params: Params) -> Params {
        if params.scales_by_surprise {
            let scale = self.mean.max(LEAST) / USUAL;
            params.exploration *= scale;
            params.first_play_reduction *= scale;
            params.backup_temperature *= scale;
        }
        params
    }
}
