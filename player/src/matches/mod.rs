//! A match between two entrants.

mod elo;
mod players;
mod tables;

use std::collections::HashSet;

use elo::Ending;
pub use elo::Score;
use mancala_engine::{Game, Side};
pub use players::{Choice, Counting, Entrant, Perfect, PlayError, Player, Searching};
use rand::{SeedableRng, rngs::SmallRng};
pub use tables::ask_each;
use tables::{job_rng, share_out};

/// Draws that may all hit earlier openings before one is used again.
const TRIES: usize = 50;

/// The terms of a match.
pub struct Match {
    /// The games' beginnings.
    pub openings: Vec<Game>,
    /// Whether each is played from both sides. If not, the first entrant always has the side that began it.
    pub both_sides: bool,
    /// The threads for all games together.
    pub threads: usize,
    /// The seed of the players' random choices.
    pub seed: u64,
}

/// Unfinished games of up to `moves` random moves after `start`, all different as far as there are enough.
pub fn openings(start: &Game, moves: usize, count: usize, seed: u64) -> Vec<Game> {
    let (mut rng, mut known) = (SmallRng::seed_from_u64(seed), HashSet::new());
    let mut draw = || {
        let mut game = start.clone();
        for _ in 0..moves {
            let board = game.position().board();
            let goes_on = |&mv: &_| !game.past().clone().play(board, mv).board.is_over();
            if let Some(mv) = board.random_move(&mut rng).filter(goes_on) {
                game.try_play(mv).expect("the move is legal");
            }
        }
        game
    };
    let mut next =
        || (0..TRIES).map(|_| draw()).find(|game| known.insert(game.position())).unwrap_or_else(&mut draw);
    (0..count).map(|_| next()).collect()
}

impl Match {
    /// The number of games.
    pub fn games(&self) -> usize {
        self.openings.len() * self.games_an_opening()
    }

    fn games_an_opening(&self) -> usize {
        1 + usize::from(self.both_sides)
    }

    /// Plays every game, and returns them with the first entrant's score. `on_game` is shown each as it
    /// ends. A game that is forfeited is left unfinished, and its termination says why.
    pub fn play(
        &self,
        entrants: [&dyn Entrant; 2],
        on_game: &(dyn Fn(&Game) + Sync),
    ) -> Result<(Vec<Game>, Score), PlayError> {
        let played = share_out(entrants, (self.threads, self.games()), |players, job| {
            let mut game = self.openings[job / self.games_an_opening()].clone();
            let opener = game.positions()[0].mover();
            let first = if job % self.games_an_opening() == 0 { opener } else { opener.opponent() };
            let seat = |side: Side| usize::from(side != first);
            game.players = [Side::South, Side::North].map(|side| entrants[seat(side)].name().to_owned());
            let ending = match play_out(&mut game, players, seat, &mut job_rng(self.seed, job), |_, _| {}) {
                Ok(score) => Ending::Margin(margin(score, first)),
                Err(PlayError::Forfeit(cause)) => {
                    let loser = game.position().mover();
                    game.termination =
                        format!("{loser} ({}) forfeits: {cause}", game.players[loser as usize]);
                    Ending::Forfeit { won: loser != first }
                }
                Err(error) => return Err(error),
            };
            on_game(&game);
            Ok((game, ending))
        })?;
        let (games, endings): (Vec<Game>, Vec<Ending>) = played.into_iter().unzip();
        let (mut seen, trials) = (HashSet::new(), games.chunks(self.games_an_opening()));
        let is_new: Vec<bool> =
            trials.map(|trial| seen.insert(trial.iter().map(Game::moves).collect::<Vec<_>>())).collect();
        let seats = (0..self.games_an_opening()).cycle();
        let distinct_games = games.iter().map(Game::moves).zip(seats).collect::<HashSet<_>>().len();
        Ok((games, Score { distinct_games, ..Score::of(&endings, &is_new) }))
    }

    /// Has one player make all the moves after each opening. Returns each choice with its side's final margin.
    pub fn play_alone(&self, entrant: &dyn Entrant) -> Result<Vec<(Choice, i32)>, PlayError> {
        let games = share_out([entrant], (self.threads, self.openings.len()), |players, job| {
            let (mut game, mut choices) = (self.openings[job].clone(), Vec::new());
            let keep = |side, choice| choices.push((choice, side));
            let score = play_out(&mut game, players, |_| 0, &mut job_rng(self.seed, job), keep)?;
            Ok(choices.into_iter().map(|(choice, side)| (choice, margin(score, side))).collect::<Vec<_>>())
        })?;
        Ok(games.into_iter().flatten().collect())
    }
}

fn margin(score: [u8; 2], side: Side) -> i32 {
    i32::from(score[side as usize]) - i32::from(score[side.opponent() as usize])
}

/// Plays a game to its end, and returns South's and North's seeds.
fn play_out(
    game: &mut Game,
    players: &mut [Box<dyn Player + '_>],
    seat: impl Fn(Side) -> usize,
    rng: &mut SmallRng,
    mut on_choice: impl FnMut(Side, Choice),
) -> Result<[u8; 2], PlayError> {
    for player in &mut *players {
        player.forget();
    }
    loop {
        let position = game.position();
        if let Some(score) = position.final_score() {
            return Ok(score);
        }
        let choice = players[seat(position.mover())].choose(game, rng)?;
        game.try_play(choice.mv)
            .map_err(|error| PlayError::Forfeit(format!("its move is illegal ({error})")))?;
        on_choice(position.mover(), choice);
    }
}
