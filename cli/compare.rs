//! `mancala compare`, and a run's own report.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mancala_bench::commands::{RunRecord, differences, page};
use mancala_models::internal::write_whole;
use serde_json::{Map, Value};

use crate::{error::bad, note, options::Common, show};

#[derive(clap::Args)]
pub struct Args {
    /// The runs' folders
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The page with their curves
    #[arg(long, value_name = "FILE", default_value = "compare.html")]
    out: PathBuf,
}

pub fn run(args: &Args, common: &Common) -> Result<()> {
    let runs: Result<Vec<RunRecord>, _> = args.runs.iter().map(|folder| RunRecord::read(folder)).collect();
    let runs = runs.map_err(|error| bad(error.to_string()))?;
    write_page(&runs, &args.out)?;
    let differences = differences(&runs);
    for (index, run) in runs.iter().enumerate() {
        let (mut line, keys) = (run.summary(), differences.iter().map(|(key, values)| (*key, values[index])));
        if common.json {
            line["config"] =
                keys.map(|(key, value)| (key.to_owned(), value.into())).collect::<Map<_, _>>().into();
            show(line)?;
        } else {
            show(format_args!("{}: {}", run.name, describe(&line)))?;
            keys.into_iter().try_for_each(|(key, value)| show(format_args!("    {key} = {value}")))?;
        }
    }
    note(&format!("wrote the curves to {}", args.out.display()));
    Ok(())
}

fn describe(summary: &Value) -> String {
    let field = |name: &str| summary[name].as_f64();
    let totals =
        format!("{:.0} s, {:.0} samples", field("seconds").unwrap_or(0.0), field("samples").unwrap_or(0.0));
    match field("outcome_kept").zip(field("margin_error")) {
        Some((kept, error)) => {
            format!("{totals}, best outcome kept {:.1}%, margin error {error:.2}", 100.0 * kept)
        }
        None => totals,
    }
}

pub fn write_page(runs: &[RunRecord], path: &Path) -> Result<()> {
    write_whole(path, page(runs)?.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}
