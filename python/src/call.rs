//! A long call. Its work is done on another thread, so that the caller's own can run the user's functions, with
//! whatever state it has, such as `torch.no_grad()`, and can see Ctrl-C.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use mancala_cli::library::{BadInput, Call, Function};
use mancala_engine::{Board, PITS, Position};
use mancala_search::Evaluation;
use pyo3::{
    exceptions::PyRuntimeError,
    prelude::*,
    pybacked::PyBackedBytes,
    types::{PyByteArray, PyBytes},
};

use crate::{game::Game, refuse};

/// How often it looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(50);
/// Work that has not stopped by then, such as building a table, is left to end by itself.
const GRACE: Duration = Duration::from_secs(1);
/// That of a process's first thread, which the commands are used to.
const STACK_BYTES: usize = 8 << 20;

enum Message {
    /// For the function at this place.
    Evaluate(usize, Vec<Board>, Sender<Vec<Evaluation>>),
    Progress(String),
    Done(anyhow::Result<Vec<u8>>),
}

/// With `progress`, the work is a run, which is always given the time to save.
#[pyfunction]
#[expect(clippy::needless_pass_by_value, reason = "Python's arguments arrive so")]
pub fn call<'py>(
    py: Python<'py>,
    words: Vec<String>,
    games: Vec<Game>,
    functions: Vec<(String, Bound<'py, PyAny>)>,
    progress: Option<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyBytes>> {
    let ((sender, mut messages), stop) = (mpsc::channel(), Arc::<AtomicBool>::default());
    let call = Call {
        words,
        games: games.into_iter().map(|game| game.0).collect(),
        functions: functions
            .iter()
            .enumerate()
            .map(|(place, (name, _))| (name.clone(), relay(place, sender.clone())))
            .collect(),
        stop: stop.clone(),
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let answer = call.answer(&|line| drop(sender.send(Message::Progress(line))));
        let _ = sender.send(Message::Done(answer));
    })?;
    let mut serve = || loop {
        match receive(py, &mut messages)? {
            Some(Message::Evaluate(place, boards, reply)) => {
                drop(reply.send(evaluate(&functions[place].1, &boards)?))
            }
            Some(Message::Progress(line)) => {
                drop(progress.as_ref().map(|progress| progress.call1((line,))).transpose()?)
            }
            Some(Message::Done(answer)) => return Ok::<_, PyErr>(answer),
            None => {}
        }
    };
    match serve() {
        Ok(Ok(answer)) => Ok(PyBytes::new(py, &answer)),
        Ok(Err(error)) if error.is::<BadInput>() => Err(refuse(error)),
        Ok(Err(error)) => Err(PyRuntimeError::new_err(format!("{error:#}"))),
        Err(raised) => {
            stop.store(true, Ordering::Relaxed);
            let (stopped, grace) = (Instant::now(), if progress.is_some() { Duration::MAX } else { GRACE });
            // A second Ctrl-C ends the wait.
            while stopped.elapsed() < grace
                && !matches!(receive(py, &mut messages), Ok(Some(Message::Done(_))) | Err(_))
            {}
            Err(raised)
        }
    }
}

fn receive(py: Python<'_>, messages: &mut Receiver<Message>) -> PyResult<Option<Message>> {
    py.check_signals()?;
    match py.detach(move || messages.recv_timeout(TICK)) {
        Err(RecvTimeoutError::Disconnected) => Err(PyRuntimeError::new_err("the engine's thread has died")),
        message => Ok(message.ok()),
    }
}

/// An evaluator that has the caller's thread do the work.
fn relay(place: usize, sender: Sender<Message>) -> Function {
    Arc::new(move |boards, evaluations| {
        let (reply, answer) = mpsc::channel();
        sender.send(Message::Evaluate(place, boards.to_vec(), reply)).map_err(|_| "its caller has left")?;
        evaluations.copy_from_slice(&answer.recv()?);
        Ok(())
    })
}

/// `function` takes the bytes of the pits and, where it counts, of the leads. It gives seven floats for each row.
fn evaluate(function: &Bound<'_, PyAny>, boards: &[Board]) -> PyResult<Vec<Evaluation>> {
    let array = |bytes: Vec<u8>| PyByteArray::new(function.py(), &bytes);
    let pits = array(boards.iter().flat_map(|board| board.pits()).collect());
    let leads = || array(boards.iter().map(|&board| Position::from(board).lead().to_le_bytes()[0]).collect());
    let has_lead = boards.iter().any(|board| board.rules().ends_on_majority());
    let answer: PyBackedBytes = function.call1((pits, has_lead.then(leads)))?.extract()?;
    let rows: Vec<[f32; PITS + 1]> = bytemuck::pod_collect_to_vec(&answer);
    let check = |(row, (board, [priors @ .., margin])): (usize, (&Board, [f32; PITS + 1]))| {
        let legal = || board.moves().map(|mv| priors[mv.index()]);
        if margin.is_finite() && legal().all(|prior| prior >= 0.0) && legal().sum::<f32>().is_finite() {
            return Ok(Evaluation { priors, margin });
        }
        Err(refuse(format_args!(
            "row {row}: for the pits {:?}, evaluate gave the policy {priors:?} and the margin {margin}; they must be \
             finite, and the policy must be probabilities or weights, not logits",
            board.pits()
        )))
    };
    boards.iter().zip(rows).enumerate().map(check).collect()
}
