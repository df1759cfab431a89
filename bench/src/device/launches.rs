//! What it costs to start kernels that do next to nothing.

use mancala_train::cuda::capture;
use serde_json::json;

use super::{
    Sheet,
    rig::{Checked, Result, Rig},
};
use crate::BenchError;

pub fn run(rig: &Rig, sheet: &mut Sheet) -> std::result::Result<(), BenchError> {
    for (in_graph, mode) in [(false, "one by one"), (true, "in a graph")] {
        for kernels in [1, 4, 16, 64, 256] {
            sheet.add("launches", json!({ "mode": mode, "kernels": kernels }), || {
                let checked = measure(rig, kernels, in_graph)?;
                let mut fields = checked.fields("kernels_per_second", kernels as f64);
                fields["microseconds_a_kernel"] = json!(1e6 * checked.seconds.median / kernels as f64);
                Ok(fields)
            })?;
        }
    }
    Ok(())
}

/// Starting so many kernels, and waiting for the last.
pub fn measure(rig: &Rig, kernels: usize, in_graph: bool) -> Result<Checked> {
    // SAFETY: the kernel adds to one word.
    let launch = || (0..kernels).try_for_each(|_| unsafe { rig.launch("tick", 1, &[rig.total.address]) });
    let graph = in_graph.then(|| capture(&rig.stream, launch)).transpose()?;
    let work = || {
        graph.as_ref().map_or_else(launch, |graph| Ok(graph.launch()?))?;
        Ok(rig.stream.synchronize()?)
    };
    Ok(Checked { correct: rig.added_by(work)? as usize == kernels, seconds: rig.time(work)? })
}
