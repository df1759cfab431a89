//! `mancala match`.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use mancala_player::matches::{Entrant, Match, Score, openings};
use serde_json::json;

use crate::{
    error::bad,
    games,
    input::Start,
    note,
    options::{self, Common},
    players, show,
};

#[derive(clap::Args)]
pub struct Args {
    /// The player whose results are shown
    a: String,
    /// Its opponent
    b: String,
    #[command(flatten)]
    terms: Terms,
    /// Let A move first in every game, instead of playing each opening from both sides
    #[arg(long)]
    first: bool,
    /// Save the games to this new file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Terms {
    /// Games to play, an even number
    #[arg(long, value_name = "N", default_value = "100", value_parser = |text: &str| options::whole(text, 1, 1_000_000))]
    games: usize,
    /// Random moves that begin each game
    #[arg(long, value_name = "N", default_value = "4", value_parser = |text: &str| options::whole(text, 0, 100))]
    opening_moves: usize,
    #[command(flatten)]
    start: Start,
}

impl Terms {
    pub fn read(&self, both_sides: bool, common: &Common) -> Result<Match> {
        let (start, seed) = (self.start.game(common)?, common.random_seed.unwrap_or(1));
        if start.position().final_score().is_some() {
            return Err(bad("the starting position is a finished game"));
        }
        if both_sides && self.games % 2 == 1 {
            return Err(bad("--games must be even, since each opening is played from both sides"));
        }
        let openings = openings(&start, self.opening_moves, self.games / (1 + usize::from(both_sides)), seed);
        Ok(Match { openings, both_sides, threads: common.threads(), seed })
    }
}

pub fn run(args: &Args, common: &Common) -> Result<()> {
    let terms = args.terms.read(!args.first, common)?;
    args.save.as_deref().map_or(Ok(()), |path| games::check_new(path, &terms.openings[0], terms.games()))?;
    let (players, _) = players::ready(&[args.a.clone(), args.b.clone()], common)?;
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} games, {eta} left")?;
    let bar = ProgressBar::new(terms.games() as u64).with_style(style);
    let played = terms.play([&players[0], &players[1]], &|game| {
        if !game.termination.is_empty() {
            bar.suspend(|| note(&game.termination));
        }
        bar.inc(1);
    });
    bar.finish_and_clear();
    let (games, score) = played?;
    let saved = args.save.as_deref().map_or(Ok(()), |path| games::write(path, &games));
    score.warning().inspect(|warning| note(warning));
    let (a, b) = (players[0].name(), players[1].name());
    if common.json {
        let mut line = json!(score);
        line["players"] = json!([a, b]);
        show(line)?;
    } else {
        let Score { games, wins, draws, losses, forfeits, mean_margin, elo, elo_low, elo_high, .. } = score;
        let forfeited = if forfeits > 0 { format!(", {forfeits} forfeited") } else { String::new() };
        let margin =
            if forfeits < games { format!("mean margin {mean_margin:+.2} seeds\n") } else { String::new() };
        show(format_args!(
            "{a} against {b}, {games} games{forfeited}\nwins {wins}, draws {draws}, losses {losses} ({:.1}% of the points)\n\
             {margin}Elo {elo:+.0} (95% interval {elo_low:+.0} to {elo_high:+.0})",
            100.0 * score.score
        ))?;
    }
    saved
}
