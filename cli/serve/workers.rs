//! The threads that search. Each has an analyst of its own, and no request ever queues for one.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Sender},
    },
    thread,
    time::Duration,
};

use anyhow::Result;
use axum::http::StatusCode;
use mancala_models::{Analyst, Device};
use mancala_search::{Budget, SearchError};
use rand::{SeedableRng, rngs::SmallRng};
use tokio::sync::oneshot;

use super::error::Refusal;
use crate::{exact::Coming, note, options::Common, thinking::Thinking};

/// No search outlasts this, whatever its simulations cost on this network.
const DEADLINE: Duration = Duration::from_secs(30);

type Work = Box<dyn FnOnce(&mut Analyst, &mut SmallRng) + Send>;
type Idle = Arc<Mutex<Vec<Sender<(Budget, Work)>>>>;

pub struct Workers {
    pub count: usize,
    idle: Idle,
}

/// Stops a search when its request is dropped, as it is on a hang-up.
struct Cancel(Arc<AtomicBool>);

impl Drop for Cancel {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Workers {
    pub fn start(thinking: &Thinking, count: usize, common: &Common) -> Result<Self> {
        let (network, threads) = (Arc::new(common.network()?), common.threads());
        let device = Device::select_for(&network, common.device, &note)?;
        let (table, idle, mut rng) =
            (Coming::start(thinking.table(), threads)?, Idle::default(), common.rng());
        for _ in 0..count {
            let ((sender, jobs), (started, start)) = (mpsc::channel::<(Budget, Work)>(), mpsc::channel());
            let (thinking, network, device) = (thinking.clone(), network.clone(), device.clone());
            let (mut table, mut rng) = (Some(table.clone()), SmallRng::from_rng(&mut rng));
            thread::spawn(move || {
                let mut analyst = match thinking.analyst_of(&network, &device, threads) {
                    Ok(analyst) => analyst,
                    Err(error) => return drop(started.send(error)),
                };
                drop(started);
                for (budget, work) in jobs {
                    // Only an answer that must be repeatable waits for the table.
                    let waits = matches!(budget, Budget::Simulations(1..));
                    if let Some(table) = table.take_if(|table| waits || table.is_ready()) {
                        let given = thinking.give_table(&mut analyst, table.wait(), threads);
                        given.unwrap_or_else(|error| {
                            note(&format!("searching without exact values: {error}"))
                        });
                    }
                    analyst.set_budget(budget);
                    work(&mut analyst, &mut rng);
                }
            });
            // One at a time, because a GPU captures an analyst's graphs only while nothing else runs on it.
            if let Ok(error) = start.recv() {
                return Err(error);
            }
            lock(&idle).push(sender);
        }
        Ok(Self { count, idle })
    }

    pub async fn ask<T: Send + 'static>(
        &self,
        budget: Budget,
        work: impl FnOnce(&mut Analyst, &mut SmallRng) -> Result<T, SearchError> + Send + 'static,
    ) -> Result<T, Refusal> {
        let unavailable = |cause: String| Refusal(StatusCode::SERVICE_UNAVAILABLE, cause);
        let worker = lock(&self.idle).pop();
        let worker = worker
            .ok_or_else(|| unavailable(format!("all {} searches are in use; try again", self.count)))?;
        let (cancel, (reply, answer)) = (Cancel(Arc::default()), oneshot::channel());
        let (stop, idle, itself) = (cancel.0.clone(), self.idle.clone(), worker.clone());
        let job: Work = Box::new(move |analyst, rng| {
            analyst.stop_on(stop);
            let result = work(analyst, rng);
            analyst.forget();
            // Free before it answers, so that a client's next request finds it.
            lock(&idle).push(itself);
            let _ = reply.send(result);
        });
        worker.send((budget, job)).map_err(Refusal::failed)?;
        let answer = tokio::time::timeout(DEADLINE, answer).await;
        let answer = answer
            .map_err(|_| unavailable(format!("the search took more than {DEADLINE:?}; ask for less")))?;
        answer.map_err(Refusal::failed)?.map_err(Refusal::failed)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
