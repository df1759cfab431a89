//! The card's own limits, from classic tests whose results are all checked on the host.

mod arithmetic;
pub mod ceilings;
mod data;
mod launches;
mod layout;
mod memory;
mod products;
mod rig;
mod torch;

use ceilings::Ceilings;
use mancala_models::Device;
use mancala_train::{
    Config, TrainError,
    cuda::{Element, check_headers},
};
use memory::Direction;
use rig::Rig;
use serde_json::{Value, json};

use crate::{
    BenchError, Context, OnRow, Report,
    report::{merge, number},
};

/// Runs every test, with the products of these configs' `towers`, and `PyTorch` beside them if asked.
pub fn bench_device(
    device: &Device,
    towers: &[Config],
    against_torch: bool,
    context: &Context,
    on_row: OnRow,
) -> Result<Report, BenchError> {
    let gpu = device.gpu().ok_or_else(|| BenchError::from_cause("this benchmark needs a GPU"))?;
    let (rig, mut sheet) = (Rig::new(gpu)?, Sheet { report: Report::new(&layout::LAYOUT, context), on_row });
    arithmetic::run(&rig, &mut sheet)?;
    memory::run(&rig, &mut sheet)?;
    launches::run(&rig, &mut sheet)?;
    products::cublas(&rig, &mut sheet)?;

    let element = if gpu.has_bf16() { Element::Bf16 } else { Element::Fp16 };
    let copy = sheet.last_with("mode", Direction::Within.name());
    let (sum, product) =
        (sheet.last_with("mode", "power of two"), sheet.last_with("precision", &element.name()));
    if against_torch {
        rig.stream.synchronize().map_err(TrainError::from)?;
        torch::run(&mut sheet, [&copy, &product], element)?;
    }
    let roof = Ceilings::measure(gpu, Element::for_training(gpu))?.roof();
    towers.iter().try_for_each(|config| products::tower(&rig, &mut sheet, config, device, &roof))?;
    match check_headers() {
        Ok(()) => products::burn(&rig, &mut sheet)?,
        Err(error) => sheet.report.conclusions.push(format!("Burn is left out: {error}.")),
    }

    let [copy, sum] = [copy, sum].map(|row| number(&row, "gigabytes_per_second"));
    sheet.report.conclusions.extend([
        format!("The large {} product: {:.0} TFLOP/s.", element.name(), number(&product, "teraflops")),
        format!(
            "The large copy: {copy:.0} GB/s, read and written. The large sum reaches {:.0}% of that.",
            100.0 * sum / copy
        ),
    ]);
    Ok(sheet.report)
}

/// A report in the making.
struct Sheet<'a> {
    report: Report,
    on_row: OnRow<'a>,
}

impl Sheet<'_> {
    /// Records a setting with what `measure` finds. One that cannot run is a row that says why.
    fn add(
        &mut self,
        test: &str,
        setting: Value,
        measure: impl FnOnce() -> Result<Value, TrainError>,
    ) -> Result<Value, BenchError> {
        let mut row = json!({ "test": test });
        merge(&mut row, setting);
        let name = row.to_string();
        let row = self.report.record(self.on_row, || {
            let fields = measure().unwrap_or_else(|error| match error {
                TrainError::OutOfMemory => json!({ "note": "does not fit in the GPU's memory" }),
                _ => json!({ "correct": false, "note": error.to_string() }),
            });
            merge(&mut row, fields);
            Ok(row)
        });
        let row = row?.clone();
        if row["correct"] == false {
            let cause = row["note"].as_str().unwrap_or("its result is wrong");
            self.report.failures.push(format!("{name}: {cause}"));
        }
        Ok(row)
    }

    fn last_with(&self, field: &str, value: &str) -> Value {
        let is_measured = |row: &&Value| row[field] == value && row["correct"] == true;
        self.report.rows.iter().rfind(is_measured).cloned().unwrap_or_default()
    }
}
