//! `mancala play`: a game in the terminal.

use std::{
    io::{self, Write},
    thread,
};

use anyhow::Result;
use mancala_engine::{Move, Position, Side};
use mancala_models::{Analysis, Analyst};

use crate::{analyse::Thinking, board, input, options::Common, show};

const HELP: &str = "\
Type the number of one of your pits to sow its seeds, one by one, anticlockwise.
A last seed in your store earns another move. A last seed in an empty pit of yours
captures the seeds opposite, if there are any. The game ends when a row is empty.
Other commands: hint, undo, help, quit.";

#[derive(clap::Args)]
pub struct Args {
    /// Your side; South moves first
    #[arg(long, default_value = "south", value_parser = side)]
    side: Side,
    /// Start from this position
    #[arg(long, value_name = "POSITION")]
    from: Option<String>,
    #[command(flatten)]
    thinking: Thinking,
}

fn side(name: &str) -> Result<Side, &'static str> {
    match name.trim().to_lowercase().as_str() {
        "south" | "s" => Ok(Side::South),
        "north" | "n" => Ok(Side::North),
        _ => Err("choose south or north"),
    }
}

struct Game {
    position: Position,
    /// The positions in which the person has moved.
    earlier: Vec<Position>,
    analyst: Analyst,
}

pub fn run(args: &Args, common: &Common) -> Result<()> {
    let position = common.start(args.from.as_deref())?;
    let mut game = Game { position, earlier: Vec::new(), analyst: args.thinking.analyst(common)? };
    let (table, threads) = (args.thinking.table(), common.threads());
    let mut opening = Some(thread::spawn(move || table.open(threads, false)));
    show(format_args!("You are {}. Type a pit's number, or help.", args.side))?;
    while game.position.final_score().is_none() {
        // A timed game does not wait for its table. One with --sims must, to be repeatable.
        if let Some(opened) = opening.take_if(|opening| opening.is_finished() || !args.thinking.is_timed()) {
            let table = opened.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            args.thinking.give_table(&mut game.analyst, table, common)?;
        }
        if game.position.mover() == args.side {
            if !game.persons_turn()? {
                return Ok(());
            }
        } else {
            game.engines_turn()?;
        }
    }
    Ok(show(format_args!("\n{}", board::draw(game.position)))?)
}

impl Game {
    fn engines_turn(&mut self) -> Result<()> {
        let mut legal = self.position.moves();
        let mv = if legal.len() == 1 { legal.next() } else { self.analyst.analyse(self.position)?.best };
        mv.map_or(Ok(()), |mv| self.play(mv))
    }

    /// Asks until the position changes. Returns false if the person leaves.
    fn persons_turn(&mut self) -> Result<bool> {
        show(format_args!("\n{}", board::draw(self.position)))?;
        loop {
            write!(io::stdout(), "Your move ({}): ", self.position.moves())?;
            io::stdout().flush()?;
            let Some(line) = input::read_line(&mut io::stdin().lock())? else {
                return Ok(show("").map(|()| false)?);
            };
            match line.to_lowercase().as_str() {
                "" => {}
                "quit" | "q" | "exit" => return Ok(false),
                "help" | "?" => show(HELP)?,
                "hint" => show(hint(&self.analyst.analyse(self.position)?))?,
                "undo" | "u" => match self.earlier.pop() {
                    Some(position) => {
                        self.position = position;
                        return Ok(true);
                    }
                    None => show("There is no move of yours to take back.")?,
                },
                text => match self.legal(text) {
                    Ok(mv) => {
                        self.earlier.push(self.position);
                        return self.play(mv).map(|()| true);
                    }
                    Err(error) => show(error)?,
                },
            }
        }
    }

    fn legal(&self, text: &str) -> Result<Move> {
        let mv = text.parse()?;
        self.position.try_play(mv)?;
        Ok(mv)
    }

    fn play(&mut self, mv: Move) -> Result<()> {
        show(board::explain(self.position, mv))?;
        self.position = self.position.play(mv);
        self.analyst.advance(mv);
        Ok(())
    }
}

fn hint(analysis: &Analysis) -> String {
    let best = analysis.moves.iter().find(|judged| Some(judged.mv) == analysis.best);
    best.map_or(String::new(), |best| match best.margin {
        Some(margin) if best.proven => {
            format!("Try pit {}: with perfect play your final margin is {margin:+.0}.", best.mv)
        }
        Some(margin) => format!("Try pit {}: your final margin should be about {margin:+.0}.", best.mv),
        None => format!("Try pit {}.", best.mv),
    })
}
