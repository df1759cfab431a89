//! The UCI dialect of Oware programs: `mancala uci`, and other programs as players. docs/uci.md defines it.

mod limits;
mod listener;
mod notation;
mod program;
mod thought;

use std::{io, sync::atomic::Ordering};

use anyhow::{Context, Error, Result, bail};
use listener::{Command, Go};
use mancala_engine::{Game, Move, Rules};
use mancala_player::{Analyst, Level};
pub use program::Program;
use rand::rngs::SmallRng;
use thought::Thought;

use crate::{
    exact::PendingTable,
    options::{self, Common},
    show,
    thinking::Thinking,
};

const MOST_MEGABYTES: usize = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The engine's strength, from 1 to 8
    #[arg(long, default_value = "8")]
    level: Level,
    #[command(flatten)]
    thinking: Thinking,
}

struct Engine {
    args: Args,
    common: Common,
    /// `None` after a `position` that was refused, so that no move is given for another one.
    game: Option<Game>,
    analyst: Analyst,
    table: Option<PendingTable>,
    rng: SmallRng,
}

pub fn run(args: Args, common: Common) -> Result<()> {
    let mut engine = Engine::new(args, common)?;
    for command in listener::listen() {
        match command? {
            Command::Go(go) => {
                let line = go.and_then(|go| {
                    let line = engine.go(&go);
                    go.answered.store(true, Ordering::SeqCst);
                    line
                });
                let line = line.or_else(|error| complain(error).map(|()| Vec::new()))?;
                show(best_move(engine.game.as_ref(), &line))?;
            }
            Command::Other(name, arguments) => {
                engine.obey(&name, &arguments.split_whitespace().collect::<Vec<_>>()).or_else(complain)?;
            }
        }
    }
    Ok(())
}

/// An interface cannot be told of an error in any other way, and goes on afterwards.
fn complain(error: Error) -> Result<()> {
    if error.is::<io::Error>() { Err(error) } else { Ok(show(format_args!("info string error: {error:#}"))?) }
}

fn best_move(game: Option<&Game>, line: &[Move]) -> String {
    let letters = game.map_or(String::new(), |game| notation::letters(game.position(), line));
    match letters.chars().collect::<Vec<_>>()[..] {
        [] => "bestmove 0000".into(),
        [best, reply, ..] if best.is_uppercase() != reply.is_uppercase() => {
            format!("bestmove {best} ponder {reply}")
        }
        [best, ..] => format!("bestmove {best}"),
    }
}

impl Engine {
    fn new(args: Args, common: Common) -> Result<Self> {
        let (game, analyst) = (Game::new(common.start(None)?), args.thinking.analyst(&common)?);
        let table = Some(PendingTable::start(args.thinking.table(), common.clone())?);
        Ok(Self { game: Some(game), analyst, table, rng: common.rng(), args, common })
    }

    fn obey(&mut self, name: &str, words: &[&str]) -> Result<()> {
        match name {
            "uci" => show(self.introduction())?,
            "isready" => show("readyok")?,
            "setoption" => self.set_option(words)?,
            "ucinewgame" => {
                self.analyst.forget();
                self.game = Some(Game::new(self.common.start(None)?));
            }
            "position" => {
                self.game = None;
                self.game = Some(notation::read_game(words, self.common.start(None)?)?);
            }
            "debug" | "register" => {}
            _ => bail!("unknown command {name:?}"),
        }
        Ok(())
    }

    fn introduction(&self) -> String {
        let variants = Rules::ALL.iter().map(|rules| format!("var {rules}")).collect::<Vec<_>>().join(" ");
        let megabytes = (self.args.thinking.search.memory >> 20).max(1);
        let (rules, threads, level) = (self.common.rules(), self.common.threads(), self.args.level.number());
        format!(
            "id name mancala {}\nid author the mancala project\n\
             option name UCI_Variant type combo default {rules} {variants}\n\
             option name Hash type spin default {megabytes} min 1 max {MOST_MEGABYTES}\n\
             option name Threads type spin default {threads} min 1 max 1024\n\
             option name Level type spin default {level} min 1 max {}\n\
             option name Ponder type check default true\nuciok",
            env!("CARGO_PKG_VERSION"),
            Level::FULL.number()
        )
    }

    /// A value that is refused changes nothing.
    fn set_option(&mut self, words: &[&str]) -> Result<()> {
        let (name, value) = match words {
            [_, name] => (*name, String::new()),
            [_, name, _, value @ ..] => (*name, value.join(" ")),
            _ => bail!("setoption takes: name NAME value VALUE"),
        };
        let whole = |most| options::whole(&value, 1, most).map_err(Error::msg).context(name.to_owned());
        let (mut thinking, mut common) = (self.args.thinking.clone(), self.common.clone());
        match name.to_lowercase().as_str() {
            "level" => return value.parse().map(|level| self.args.level = level).map_err(Error::msg),
            // Pondering is the interface's choice, and Aualé sets a book whether there is one or not.
            "ponder" | "ownbook" => return Ok(()),
            "uci_variant" => common.rules = Some(value.parse()?),
            "hash" => thinking.search.memory = whole(MOST_MEGABYTES)? << 20,
            "threads" => common.threads = Some(whole(1024)?),
            _ => bail!("unknown option {name:?}"),
        }
        let mut new = Self::new(Args { level: self.args.level, thinking }, common)?;
        if new.common.rules() == self.common.rules() {
            new.game = self.game.take();
        }
        *self = new;
        Ok(())
    }

    fn go(&mut self, go: &Go) -> Result<Vec<Move>> {
        let game = self.game.as_ref().context("the last position was refused")?;
        if game.position().final_score().is_some() {
            return Ok(Vec::new());
        }
        // Only an answer that must be repeatable waits for the table.
        let waits = go.limits.or(self.args.thinking.budget()).simulations.is_some();
        if let Some(table) = self.table.take_if(|table| waits || table.is_ready()) {
            self.args.thinking.give_table(&mut self.analyst, table.wait(), self.common.threads())?;
        }
        if self.args.level == Level::FULL || go.limits.infinite || go.limits.ponder {
            return Thought::think(&mut self.analyst, game, go, self.args.thinking.budget());
        }
        self.analyst.stop_on(std::sync::Arc::default());
        Ok(Vec::from_iter(self.args.level.choose(&mut self.analyst, game, &mut self.rng)?))
    }
}
