//! One self-play game: where it starts, how it moves, and what it teaches.

use std::sync::Arc;

use half::f16;
use mancala_engine::{Board, Move, PITS, Position, Rules, Step};
use mancala_search::{Params, Tree};
use mancala_solver::{Table, internal::prefetch};
use rand::{RngExt, rngs::SmallRng, seq::IndexedRandom};

use super::{Counts, target};
use crate::{
    config::SelfPlaySettings,
    sample::{PackedBoard, Sample},
};

/// The share of games that go on past the endgame table, so that the network still learns endgames.
const PLAYED_OUT: f64 = 0.25;
/// Room for the moves of most games, so that few have to grow.
const USUAL_TURNS: usize = 32;

/// A slot that plays one game after another.
pub struct Game {
    pub tree: Tree,
    turns: Vec<Turn>,
    /// Visits that the root had before this turn's search.
    inherited_visits: u32,
    ends_at_table: bool,
}

/// A move that was made, with the search's margins for the best move and for that one.
struct Turn {
    board: Board,
    policy: [f16; PITS],
    step: Step,
    best: f32,
    played: f32,
}

/// What a thread's games share.
pub struct Context<'a> {
    pub settings: &'a SelfPlaySettings,
    pub rules: Rules,
    pub table: Option<Arc<Table>>,
    pub rng: SmallRng,
    pub samples: Vec<Sample>,
    pub counts: Counts,
}

impl Game {
    pub fn new(context: &mut Context) -> Self {
        Self {
            tree: Tree::new(opening(context), Params::default(), None),
            turns: Vec::with_capacity(USUAL_TURNS),
            inherited_visits: 0,
            ends_at_table: ends_at_table(context),
        }
    }

    /// Starts loading what the next evaluation will touch.
    pub fn prefetch(&self) {
        self.tree.prefetch();
        prefetch(self.turns.as_ptr_range().end);
    }

    /// Plays on, into the next game if this one ends, until a board needs the network.
    pub fn next_leaf(&mut self, context: &mut Context) -> Board {
        loop {
            if let Some(leaf) = self.tree.gather(context.settings.simulations) {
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
        context.samples.extend(samples(&self.turns, margin as f32, context.settings.lambda as f32));
        self.tree.reset(opening(context));
        // A slot that kept this allocation would creep up to the size of its longest game ever.
        self.turns = Vec::with_capacity(USUAL_TURNS);
        (self.inherited_visits, self.ends_at_table) = (0, ends_at_table(context));
    }

    fn make_move(&mut self, context: &mut Context) {
        let board = self.tree.board();
        let (mut margins, mut visits) = ([f32::NEG_INFINITY; PITS], 0);
        for report in self.tree.moves() {
            // Only a move that is proven no better than another goes unvisited.
            margins[report.mv.index()] = report.margin.unwrap_or(f32::NEG_INFINITY);
            visits += report.visits;
        }
        let best = margins.into_iter().fold(f32::MIN, f32::max);
        let weights = target::weights(&self.tree, margins, best, context.settings);
        let total: f32 = weights.iter().sum();

        let explores = context.rng.random_bool(context.settings.random_moves);
        let odds = if explores { margins.map(|margin| f32::from(margin.is_finite())) } else { weights };
        let mv = pick(odds, &mut context.rng);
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

fn pick(odds: [f32; PITS], rng: &mut SmallRng) -> Move {
    let mut left = rng.random::<f32>() * odds.iter().sum::<f32>();
    let mut picked = Move::ALL[0];
    for mv in Move::ALL.into_iter().filter(|mv| odds[mv.index()] > 0.0) {
        picked = mv;
        left -= odds[mv.index()];
        if left < 0.0 {
            break;
        }
    }
    picked
}

/// A start or a random board, followed by a few random moves that leave the game unfinished.
fn opening(Context { settings, rules, rng, .. }: &mut Context) -> Board {
    let start = settings.seeds_per_pit.choose(rng).and_then(|&seeds| Position::start(seeds).ok());
    let mut board = match start {
        Some(start) if !rng.random_bool(settings.random_boards) => start.board(),
        _ => Board::random(rng.random_range(12..=mancala_engine::MAX_SEEDS), rng),
    }
    .under(*rules);
    for _ in 0..rng.random_range(0..=settings.opening_moves) {
        board = board
            .random_move(rng)
            .map(|mv| board.play(mv).board)
            .filter(|next| !next.is_over())
            .unwrap_or(board);
    }
    board
}

/// A finished game's samples, last move first.
///
/// Each target is the search's best margin plus the surprise that followed: how much better the played move
/// turned out than the search expected. A deliberately poor move thus costs the positions before it nothing.
/// The outcome keeps every later surprise whole; the value fades them by `lambda` a move, as in TD(λ).
fn samples(turns: &[Turn], final_margin: f32, lambda: f32) -> impl Iterator<Item = Sample> {
    turns.iter().rev().scan((final_margin, final_margin), move |(value, outcome), turn| {
        let seeds = f32::from(turn.board.seeds());
        *value = (turn.best + lambda * (turn.step.before(*value) - turn.played)).clamp(-seeds, seeds);
        *outcome = (turn.best + turn.step.before(*outcome) - turn.played).clamp(-seeds, seeds);
        Some(Sample {
            board: PackedBoard::new(turn.board),
            policy: turn.policy,
            value: *value,
            outcome: *outcome,
        })
    })
}

#[cfg(test)]
mod tests {
    use mancala_search::{Evaluation, Evaluator, RowCount};
    use rand::SeedableRng;

    use super::*;

    /// The samples of 300 games from 10 seeds, played badly but with perfect evaluations.
    fn with_perfect_evaluations(truth: &Table, table_seeds: u8, simulations: u32) -> Vec<Sample> {
        let settings = SelfPlaySettings { random_moves: 0.5, simulations, ..SelfPlaySettings::default() };
        let mut context = Context {
            settings: &settings,
            rules: Rules::Kalah,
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
        context.samples
    }

    /// With perfect evaluations there are no surprises, so however badly the games are played, every target
    /// must be the exact margin. That fails on any slip of sign, gain or order.
    #[test]
    fn a_perfect_network_gets_its_own_values_back() {
        let truth = Table::build(Rules::Kalah, 10);
        for (table_seeds, least) in [(0, 1000), (6, 500)] {
            let samples = with_perfect_evaluations(&truth, table_seeds, 0);
            assert!(samples.len() > least);
            for sample in samples {
                let exact = truth.probe(Board::new(sample.board.pits()).unwrap()).unwrap() as f32;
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
            let samples = with_perfect_evaluations(&truth, table_seeds, 20);
            samples.iter().filter(|sample| sample.board.pits().iter().sum::<u8>() <= 6).count() as f64
        });
        assert!((0.15..0.35).contains(&(some / all)), "{some} endgame samples of {all}");
    }
}
