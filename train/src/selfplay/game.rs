//! One self-play game: where it starts, and how it goes from turn to turn.

use std::sync::Arc;

use half::f16;
use mancala_engine::{Board, PITS, Position};
use mancala_search::Tree;
use mancala_solver::{Table, internal::prefetch};
use rand::{RngExt, rngs::SmallRng, seq::IndexedRandom};

use super::{
    Counts,
    search::{self, Search},
    target::{self, Turn},
};
use crate::{config::Settings, sample::Sample};

/// The share of games that go on past the endgame table, so that the network still learns endgames.
const PLAYED_OUT: f64 = 0.25;
/// Room for the moves of most games, so that few have to grow.
const USUAL_TURNS: usize = 32;

/// A slot that plays one game after another.
pub struct Game {
    pub tree: Tree,
    search: Search,
    turns: Vec<Turn>,
    /// Visits that the root had before this turn's search.
    inherited_visits: u32,
    ends_at_table: bool,
}

/// What a thread's games share.
pub struct Context<'a> {
    pub settings: &'a Settings,
    pub table: Option<Arc<Table>>,
    pub rng: SmallRng,
    pub samples: Vec<Sample>,
    pub counts: Counts,
}

impl Game {
    pub fn new(context: &mut Context) -> Self {
        Self {
            tree: Tree::new(opening(context), search::params(&context.settings.search), None),
            search: Search::default(),
            turns: Vec::with_capacity(USUAL_TURNS),
            inherited_visits: 0,
            ends_at_table: ends_at_table(context),
        }
    }

    pub fn has_begun(&self) -> bool {
        !self.turns.is_empty() || self.tree.nodes() > 0
    }

    /// Starts loading what the next evaluation will touch.
    pub fn prefetch(&self) {
        self.tree.prefetch();
        prefetch(self.turns.as_ptr_range().end);
    }

    /// Plays on, into the next game if this one ends, until a board needs the network.
    pub fn next_leaf(&mut self, context: &mut Context) -> Board {
        loop {
            if let Some(leaf) = self.search.next_leaf(&mut self.tree, context.settings, &mut context.rng) {
                return leaf;
            }
            self.make_move(context);
            let (board, table) = (self.tree.board(), context.table.as_ref().filter(|_| self.ends_at_table));
            if let Some(margin) = board.final_margin().or_else(|| table?.probe(board)) {
                self.start_again(margin, context);
            }
        }
    }

    /// Hands over the samples of a game that has this margin still to come, and opens the next.
    fn start_again(&mut self, margin: i32, context: &mut Context) {
        context.counts.games += 1;
        context.counts.samples += self.turns.len() as u64;
        context.samples.extend(target::samples(&self.turns, margin as f32, &context.settings.selfplay));
        self.tree.reset(opening(context));
        // A slot that kept this allocation would creep up to the size of its longest game ever.
        self.turns = Vec::with_capacity(USUAL_TURNS);
        (self.inherited_visits, self.ends_at_table) = (0, ends_at_table(context));
    }

    fn make_move(&mut self, context: &mut Context) {
        let board = self.tree.board();
        let (mut margins, mut visits) = ([f32::NEG_INFINITY; PITS], 0);
        for report in self.tree.moves() {
            margins[report.mv.index()] = report.margin.unwrap_or(f32::NEG_INFINITY);
            visits += report.visits;
        }
        let best = margins.into_iter().fold(f32::MIN, f32::max);
        let weights = target::policy(&self.tree, margins, best, context.settings);
        let total: f32 = weights.iter().sum();

        let mut odds = std::mem::take(&mut self.search).odds(
            &self.tree,
            weights,
            self.turns.len(),
            &context.settings.search,
        );
        if context.rng.random_bool(context.settings.selfplay.random_moves) {
            odds = margins.map(|margin| f32::from(margin.is_finite()));
        }
        let mv = search::draw(odds, &mut context.rng);
        let policy = weights.map(|weight| f16::from_f32(weight / total));
        self.turns.push(Turn { board, policy, step: board.play(mv), best, played: margins[mv.index()] });
        self.tree.advance(mv);
        context.counts.simulations += u64::from(visits - self.inherited_visits);
        self.inherited_visits = self.tree.moves().map(|report| report.visits).sum();
    }
}

fn ends_at_table(context: &mut Context) -> bool {
    context.table.is_some() && !context.rng.random_bool(PLAYED_OUT)
}

/// A start or a random board, followed by a few random moves that leave the game unfinished.
fn opening(context: &mut Context) -> Board {
    let (settings, rng) = (&context.settings.selfplay, &mut context.rng);
    let start = settings.seeds_per_pit.choose(rng).and_then(|&seeds| Position::start(seeds).ok());
    let mut board = match start {
        Some(start) if !rng.random_bool(settings.random_boards) => start.board(),
        _ => Board::random(rng.random_range(12..=mancala_engine::MAX_SEEDS), rng),
    }
    .under(context.settings.rules);
    for _ in 0..rng.random_range(0..=settings.opening_moves) {
        board = board
            .random_move(rng)
            .map(|mv| board.play(mv).board)
            .filter(|next| !next.is_over())
            .unwrap_or(board);
    }
    board
}

#[cfg(test)]
mod tests {
    use mancala_engine::Rules;
    use mancala_search::{Evaluation, Evaluator, RowCount};
    use rand::SeedableRng;

    use super::*;
    use crate::Config;

    /// The samples of 300 games from 10 seeds, played badly but with perfect evaluations.
    fn with_perfect_evaluations(truth: &Table, table_seeds: u8, config: &str) -> (Vec<Sample>, Counts) {
        let config = Config::parse(&format!("[selfplay]\nrandom_moves = 0.5\n{config}"), &[]).unwrap();
        let mut context = Context {
            settings: &config.settings,
            table: Some(Arc::new(Table::build(Rules::Kalah, table_seeds))),
            rng: SmallRng::seed_from_u64(1),
            samples: vec![],
            counts: Counts::default(),
        };
        let mut game = Game::new(&mut context);
        for games in 1..=300 {
            game.tree.reset(Board::random(10, &mut context.rng));
            loop {
                let leaf = game.next_leaf(&mut context);
                if context.counts.games == games {
                    break;
                }
                let mut evaluation = [Evaluation::default()];
                RowCount.evaluate(&[leaf], &mut evaluation).unwrap();
                game.tree
                    .apply(&Evaluation { margin: truth.probe(leaf).unwrap() as f32, ..evaluation[0] })
                    .unwrap();
            }
        }
        (context.samples, context.counts)
    }

    /// With perfect evaluations there are no surprises, so however badly the games are played, every target
    /// must be the exact margin. That fails on any slip of sign, gain or order.
    #[test]
    fn a_perfect_network_gets_its_own_values_back() {
        let truth = Table::build(Rules::Kalah, 10);
        for (table_seeds, least) in [(0, 1000), (6, 500)] {
            let (samples, _) = with_perfect_evaluations(&truth, table_seeds, "");
            assert!(samples.len() > least);
            for sample in samples {
                let exact = truth.probe(sample.board.under(Rules::Kalah)).unwrap() as f32;
                assert!(
                    (sample.value - exact).abs() < 1e-3 && (sample.outcome - exact).abs() < 1e-3,
                    "{sample:?} {exact}"
                );
                assert!((sample.policy.iter().map(|share| share.to_f32()).sum::<f32>() - 1.0).abs() < 0.01);
            }
        }
    }

    #[test]
    fn a_table_ends_most_games_early_but_not_all() {
        let truth = Table::build(Rules::Kalah, 10);
        let [all, some] = [0, 6].map(|table_seeds| {
            let (samples, _) = with_perfect_evaluations(&truth, table_seeds, "simulations = 20");
            samples.iter().filter(|sample| sample.board.pits().iter().sum::<u8>() <= 6).count() as f64
        });
        assert!((0.15..0.35).contains(&(some / all)), "{some} endgame samples of {all}");
    }

    #[test]
    fn each_method_teaches_the_best_move_and_the_games_own_result() {
        let truth = Table::build(Rules::Kalah, 10);
        for (method, target) in [("engine", "margins"), ("alphazero", "visits"), ("gumbel", "gumbel")] {
            let config = format!(
                "simulations = 60\npolicy_target = '{target}'\nvalue_target = 'result'\n[search]\nmethod = '{method}'\nnoise_share = 0.25"
            );
            let (samples, counts) = with_perfect_evaluations(&truth, 0, &config);
            let (mut on_best, mut later) = (0.0, None::<Sample>);
            for &sample in &samples {
                let board = sample.board.under(Rules::Kalah);
                let is_best = |step: mancala_engine::Step| {
                    Some(step.before(truth.probe(step.board).unwrap())) == truth.probe(board)
                };
                on_best += board
                    .moves()
                    .filter(|&mv| is_best(board.play(mv)))
                    .map(|mv| sample.policy[mv.index()].to_f32())
                    .sum::<f32>();
                // Samples come last move first, so each follows from the one before or from the end of a game.
                let leads_there = |step: mancala_engine::Step| {
                    let next = later
                        .filter(|later| later.board.under(Rules::Kalah) == step.board)
                        .map(|later| later.value);
                    step.board
                        .final_margin()
                        .map(|margin| margin as f32)
                        .or(next)
                        .map(|rest| step.before(rest))
                        == Some(sample.value)
                };
                assert!(
                    sample.value == sample.outcome && board.moves().map(|mv| board.play(mv)).any(leads_there),
                    "{sample:?}"
                );
                later = Some(sample);
            }
            assert!(on_best / samples.len() as f32 > 0.9, "{method}: {on_best} of {}", samples.len());
            assert_eq!(counts.simulations == 60 * counts.samples, method == "gumbel");
        }
    }
}
