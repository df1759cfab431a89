//! `mancala._native`. The package beside it gives the types, the checks of arrays and the documentation.

mod batch;
mod call;
mod game;

use std::{ffi::OsString, fmt::Display};

use mancala_engine::Rules;
use pyo3::{exceptions::PyValueError, prelude::*};

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        batch::{encode, legal, step},
        call::call,
        game::Game,
        main,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // SAFETY: this is what `os.putenv` does, under the same lock.
        unsafe { mancala_cli::set_up_process() };
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}

#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| mancala_cli::run(words))
}

fn refuse(cause: impl Display) -> PyErr {
    PyValueError::new_err(format!("{cause}"))
}

fn rules(name: &str) -> PyResult<Rules> {
    name.parse().map_err(refuse)
}
