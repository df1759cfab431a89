//! The tables and plots of `bench device`.

use super::ceilings::OF_ARITHMETIC;
use crate::{
    fields::Show::{Number, Percent, Text},
    plot::{Axes, Plot},
    report::Layout,
};

const BANDWIDTH: Plot = Plot {
    name: "",
    x: ("", ""),
    y: ("gigabytes_per_second", "GB/s"),
    show: Number(0),
    axes: Axes::LogX,
    lines: "mode",
    panels: None,
};

pub static LAYOUT: Layout = Layout {
    name: "device",
    columns: &[
        ("", "case", Text),
        ("words", "words", Number(0)),
        ("", "mode", Text),
        ("MiB allocated", "allocation_mib", Number(0)),
        ("words", "summed_words", Number(0)),
        ("bytes", "copied_bytes", Number(0)),
        ("kernels", "kernels", Number(0)),
        ("N", "n", Number(0)),
        ("of a step's\narithmetic", "share_of_step", Percent),
        ("GFLOP/s", "gigaflops", Number(0)),
        ("TFLOP/s", "teraflops", Number(3)),
        OF_ARITHMETIC,
        ("GB/s", "gigabytes_per_second", Number(1)),
        ("of peak", "share_of_peak", Percent),
        ("µs", "microseconds", Number(1)),
        ("µs a kernel", "microseconds_a_kernel", Number(2)),
        ("ours ÷ this", "ours_is_faster_by", Number(2)),
        ("spread", "spread", Percent),
        ("correct", "correct", Text),
        ("", "note", Text),
    ],
    plots: &[
        Plot {
            name: "arithmetic",
            x: ("words", "words"),
            y: ("gigaflops", "GFLOP/s"),
            axes: Axes::LogLog,
            panels: Some(("case", "")),
            ..BANDWIDTH
        },
        Plot { name: "random-reads", x: ("allocation_mib", "MiB allocated"), lines: "test", ..BANDWIDTH },
        Plot { name: "sum", x: ("summed_words", "words of 4 bytes"), ..BANDWIDTH },
        Plot { name: "copies", x: ("copied_bytes", "bytes"), axes: Axes::LogLog, ..BANDWIDTH },
        Plot {
            name: "launches",
            x: ("kernels", "kernels before a wait"),
            y: ("microseconds_a_kernel", "µs a kernel"),
            ..BANDWIDTH
        },
        Plot { name: "products", x: ("n", "N"), y: ("teraflops", "TFLOP/s"), lines: "case", ..BANDWIDTH },
        Plot { name: "towers", ..Plot::roofline("case") },
    ],
};
