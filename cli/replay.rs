//! `mancala replay` and `mancala perft`, which need only the rules.

use anyhow::Result;
use mancala_engine::{Move, Position};
use serde_json::json;

use crate::{board, error::bad, input::Start, options::Common, show};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    start: Start,
    /// Pit numbers, separated by spaces or commas; an extra turn is a move of its own
    #[arg(value_name = "MOVE", allow_negative_numbers = true)]
    moves: Vec<String>,
}

#[derive(clap::Args)]
pub struct PerftArgs {
    /// The number of moves, up to 20; each one more takes about five times as long
    #[arg(value_parser = clap::value_parser!(u32).range(..=20))]
    depth: u32,
    #[command(flatten)]
    start: Start,
}

pub fn run(args: &Args, common: &Common) -> Result<()> {
    let mut game = args.start.game(common)?;
    let line = |position: Position, event: &str| {
        let legal: Vec<Move> = position.moves().collect();
        let object = json!({ "position": position, "legal": legal, "final_score": position.final_score() });
        show(if common.json { object.to_string() } else { format!("{position:<40} {event}") })
    };
    line(game.position(), "The start.")?;
    let text = args.moves.join(" ");
    for (index, word) in text
        .split(|c: char| c.is_whitespace() || ",;".contains(c))
        .filter(|word| !word.is_empty())
        .enumerate()
    {
        let refuse = |error: &dyn std::error::Error| bad(format!("move {} of the list: {error}", index + 1));
        let mv: Move = word.parse().map_err(|error| refuse(&error))?;
        let before = game.position();
        game.try_play(mv).map_err(|error| refuse(&error))?;
        line(game.position(), &mancala_player::explain(before, mv, game.position()))?;
    }
    if !common.json {
        show(format_args!("\n{}", board::draw(game.position())))?;
    }
    Ok(())
}

pub fn perft(args: &PerftArgs, common: &Common) -> Result<()> {
    let leaves = mancala_engine::perft(args.start.game(common)?.position().board(), args.depth);
    Ok(show(if common.json { json!({ "depth": args.depth, "leaves": leaves }) } else { json!(leaves) })?)
}
