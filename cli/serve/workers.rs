//! The threads that search. Each has an analyst of its own, and no request ever queues for one.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use anyhow::Result;
use axum::{Json, http::StatusCode};
use mancala_engine::Rules;
use mancala_player::{
    Analyst,
    api::{Advice, Answer, Task},
};
use mancala_solver::Table;
use parking_lot::Mutex;
use rand::{SeedableRng, rngs::SmallRng};
use tokio::sync::oneshot;

use super::error::Refusal;
use crate::{exact::PendingTable, model::Model, note, options::Common, thinking::Thinking};

/// No search outlasts this, whatever its simulations cost on this network.
const DEADLINE: Duration = Duration::from_secs(30);

/// It is also told whether a table is still on its way.
type Work = Box<dyn FnOnce(&mut Analyst, &mut SmallRng, bool) + Send>;
type Idle = Arc<Mutex<Vec<Sender<Job>>>>;

struct Job {
    /// The place of its rules among those that are served.
    rules: usize,
    waits_for_table: bool,
    work: Work,
}

/// What the workers share for one rule set.
struct Served {
    common: Common,
    model: Model,
    /// Begun by the first search that could use it.
    table: OnceLock<Option<PendingTable>>,
}

pub struct Workers {
    pub count: usize,
    /// Those that there is a network for, the usual one first.
    pub rules: Vec<Rules>,
    idle: Idle,
    /// Whichever worker a client's next request reaches keeps to the turn that it was advised.
    advice: Advice,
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
        let others =
            Rules::ALL.iter().copied().filter(|&rules| rules != common.rules() && common.model.is_none());
        let rules: Vec<Rules> = [common.rules()].into_iter().chain(others).collect();
        let serve = |&rules| {
            let common = common.under(rules);
            Ok(Served { model: common.model()?, common, table: OnceLock::new() })
        };
        let served: Arc<[Served]> = rules.iter().map(serve).collect::<Result<_>>()?;
        let device = served[0].model.device(common.device)?;
        let table = PendingTable::start(thinking.table(), common.clone())?;
        served[0].table.get_or_init(|| Some(table));
        let (idle, mut rng) = (Idle::default(), common.rng());
        for _ in 0..count {
            let ((sender, jobs), (started, start)) = (mpsc::channel(), mpsc::channel());
            let (thinking, served, device) = (thinking.clone(), served.clone(), device.clone());
            let rng = SmallRng::from_rng(&mut rng);
            thread::spawn(move || {
                let analyst = |served: &Served| thinking.analyst_of(&served.model, &device, &served.common);
                match served.iter().map(analyst).collect() {
                    Ok(analysts) => {
                        drop(started);
                        work(&thinking, &served, analysts, rng, jobs);
                    }
                    Err(error) => drop(started.send(error)),
                }
            });
            if let Ok(error) = start.recv() {
                return Err(error);
            }
            idle.lock().push(sender);
        }
        Ok(Self { count, rules, idle, advice: Advice::default() })
    }

    pub async fn ask(&self, mut task: Task) -> Result<Json<Answer>, Refusal> {
        let (rules, waits_for_table) = (task.rules(), task.uses_table() && task.is_repeatable());
        let place = self.rules.iter().position(|&served| served == rules);
        let rules =
            place.ok_or_else(|| Refusal::bad(format!("this server's network does not play {rules}")))?;
        let unavailable = |cause: String| Refusal(StatusCode::SERVICE_UNAVAILABLE, cause);
        let worker = self.idle.lock().pop();
        let worker = worker
            .ok_or_else(|| unavailable(format!("all {} searches are in use; try again", self.count)))?;
        let (cancel, (reply, answer)) = (Cancel(Arc::default()), oneshot::channel());
        let (stop, idle, itself) = (cancel.0.clone(), self.idle.clone(), worker.clone());
        let advice = self.advice.clone();
        let job: Work = Box::new(move |analyst, rng, is_building| {
            analyst.stop_on(stop);
            let result = task.answer(analyst, &advice, rng).map(|mut answer| {
                answer.building_table = is_building && task.uses_table();
                answer
            });
            // Free before it answers, so that a client's next request finds it.
            idle.lock().push(itself);
            let _ = reply.send(result);
        });
        worker.send(Job { rules, waits_for_table, work: job }).map_err(Refusal::failed)?;
        let answer = tokio::time::timeout(DEADLINE, answer).await;
        let answer = answer
            .map_err(|_| unavailable(format!("the search took more than {DEADLINE:?}; ask for less")))?;
        answer.map_err(Refusal::failed)?.map(Json).map_err(Refusal::failed)
    }
}

fn work(
    thinking: &Thinking,
    served: &[Served],
    mut analysts: Vec<Analyst>,
    mut rng: SmallRng,
    jobs: Receiver<Job>,
) {
    // Only the analyst of the latest rules has a solver, since `--memory` has room for one.
    let mut solving = None::<(usize, Arc<Table>)>;
    let do_without = |error: &anyhow::Error| note(&format!("searching without exact values: {error}"));
    for Job { rules, waits_for_table: waits, work } in jobs {
        if let Some((earlier, table)) = solving.take_if(|(earlier, _)| *earlier != rules) {
            analysts[earlier].use_exact_values(table, None);
        }
        let (Served { common, table, .. }, analyst) = (&served[rules], &mut analysts[rules]);
        let table = table.get_or_init(|| {
            PendingTable::start(thinking.table(), common.clone()).inspect_err(do_without).ok()
        });
        let is_building = table.as_ref().is_some_and(|table| !waits && !table.is_ready());
        if let Some(table) =
            table.as_ref().filter(|_| solving.is_none() && !is_building).and_then(PendingTable::wait)
        {
            solving = Some((rules, table.clone()));
            thinking
                .give_table(analyst, Some(table), common.threads())
                .unwrap_or_else(|error| do_without(&error));
        }
        work(analyst, &mut rng, is_building);
    }
}
