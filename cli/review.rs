//! `mancala review`.

use std::{fmt::Write, path::PathBuf};

use anyhow::Result;
use console::style;
use mancala_engine::{Game, Side};
use mancala_player::{Review, Verdict};

use crate::{board, games, note, options::Common, show, thinking::Thinking};

/// Cells on each side of the graph's middle.
const HALF_BAR: usize = 12;

#[derive(clap::Args)]
#[command(mut_arg("time", |time| time.default_value("0.5")))]
pub struct Args {
    /// A file with one game or more, or - for standard input
    game: PathBuf,
    #[command(flatten)]
    thinking: Thinking,
}

pub fn run(args: &Args, common: &Common) -> Result<()> {
    let games = games::read(&args.game)?;
    let mut kept = None;
    for game in games {
        let common = &common.for_game(&game)?;
        let same = kept.take().filter(|(rules, _)| *rules == game.rules()).map(|(_, analyst)| analyst);
        let (_, analyst) =
            kept.insert((game.rules(), same.map_or_else(|| args.thinking.ready_analyst(common), Ok)?));
        note(&format!("reviewing {} moves", game.moves().len()));
        let review = Review::new(analyst, &game, None)?;
        show(if common.json { serde_json::to_string(&review)? } else { describe(&game, &review) })?;
    }
    Ok(())
}

pub fn describe(game: &Game, review: &Review) -> String {
    let scale = review.margins.iter().fold(6.0_f32, |widest, margin| widest.max(margin.abs()));
    let mut text = format!("   #  side   pit  South's margin  {:>HALF_BAR$}|South ahead\n", "North ahead");
    for (verdict, &margin) in review.moves.iter().zip(&review.margins[1..]) {
        let bar = "#".repeat((margin.abs() / scale * HALF_BAR as f32).round() as usize);
        let (left, right) = if margin < 0.0 { (bar.as_str(), "") } else { ("", bar.as_str()) };
        let Verdict { number, mover, mv, .. } = verdict;
        let remark = if verdict.mistake { style(remark(verdict)).red().to_string() } else { String::new() };
        let line = format!(
            "{number:>4}  {mover}  {mv:>3}  {margin:>+14.1}  {left:>HALF_BAR$}|{right:<HALF_BAR$} {remark}"
        );
        let _ = writeln!(text, "{}", line.trim_end());
    }
    let _ = writeln!(text, "\n{}", board::state(game.position()));
    for side in [Side::South, Side::North] {
        let mistakes = || review.moves.iter().filter(|verdict| verdict.mistake && verdict.mover == side);
        let _ = match (mistakes().max_by(|a, b| a.cost.total_cmp(&b.cost)), mistakes().count()) {
            (None, _) => writeln!(text, "{side} made no mistake."),
            (Some(only), 1) => {
                writeln!(text, "{side} made one mistake, move {}: {}.", only.number, remark(only))
            }
            (Some(worst), count) => {
                writeln!(
                    text,
                    "{side} made {count} mistakes. The worst was move {}: {}.",
                    worst.number,
                    remark(worst)
                )
            }
        };
    }
    text
}

fn remark(&Verdict { best, cost, proven, before, after, .. }: &Verdict) -> String {
    let about = if proven { "" } else { "about " };
    let turn = if before == after { String::new() } else { format!(" and turned a {before} into a {after}") };
    format!("it cost {about}{cost:.0} seeds{turn}; pit {best} was better")
}
