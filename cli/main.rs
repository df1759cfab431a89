//! The `mancala` command.

mod analyse;
mod bench;
mod board;
mod exact;
mod export;
mod input;
mod options;
mod play;
mod replay;
mod solve;
#[cfg(feature = "train")]
mod train;

use std::{io, process::ExitCode};

use clap::{Parser, Subcommand};

/// A neural Mancala engine: play it, analyse with it, train it and measure it.
///
/// A position is South's pits in sowing order, South's store, North's pits, North's store and the side to
/// move, as in "4,4,4,4,4,4/0/4,4,4,4,4,4/0 s". A move is one of the mover's pits, 1 to 6.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: options::Common,
}

#[derive(Subcommand)]
enum Command {
    /// Play against the engine in the terminal
    #[command(after_help = "Example: mancala play --side north --time 0.5")]
    Play(play::Args),
    /// Judge each move of a position
    #[command(
        alias = "analyze",
        after_help = "Example: mancala analyse \"4,4,0,5,5,5/1/4,4,4,4,4,4/0 s\" --sims 800"
    )]
    Analyse(analyse::Args),
    /// Find the exact margin of each move
    #[command(after_help = "Example: mancala solve --seeds-per-pit 3 --best")]
    Solve(solve::Args),
    /// Play out a list of moves
    #[command(after_help = "Example: mancala replay 3 6 2")]
    Replay(replay::Args),
    /// Count the move sequences of one length
    #[command(after_help = "Example: mancala perft 8")]
    Perft(replay::PerftArgs),
    /// Train a network by self-play
    #[cfg(feature = "train")]
    #[command(after_help = "Example: mancala train quick --seconds 60 --set learner.batch=512")]
    Train(train::Args),
    /// Write a network as an ONNX model, or as a network file at half the size
    #[command(after_help = "Example: mancala export runs/quick quick.onnx")]
    Export(export::Args),
    /// Measure speed and search quality
    Bench(bench::Args),
}

fn main() -> ExitCode {
    // SAFETY: no other thread has started. ONNX Runtime uploads usage data unless this is set.
    unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
    let Cli { command, common } = Cli::parse();
    let result = match command {
        Command::Play(args) => play::run(&args, &common),
        Command::Analyse(args) => analyse::run(&args, &common),
        Command::Solve(args) => solve::run(&args, &common),
        Command::Replay(args) => replay::run(&args, &common),
        Command::Perft(args) => replay::perft(&args, &common),
        #[cfg(feature = "train")]
        Command::Train(args) => train::run(&args, &common),
        Command::Export(args) => export::run(&args),
        Command::Bench(args) => bench::run(&args, &common),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading has had enough, as `head` does.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            if !error.is::<input::Reported>() {
                note(&format!("error: {error:#}"));
            }
            ExitCode::from(if error.is::<input::BadInput>() || error.is::<input::Reported>() { 2 } else { 1 })
        }
    }
}

/// Tells the user something that is not a result.
fn note(message: &str) {
    let _ = io::Write::write_all(&mut io::stderr(), format!("{message}\n").as_bytes());
}

/// Prints a result. Unlike `println!`, it returns an error when the pipe is closed.
fn show(result: impl std::fmt::Display) -> io::Result<()> {
    io::Write::write_fmt(&mut io::stdout(), format_args!("{result}\n"))
}
