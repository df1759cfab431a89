//! Where the learner's samples come from.

use std::sync::Arc;

use mancala_models::{Device, Network, NetworkEvaluator};
use rand::{SeedableRng, rngs::SmallRng};

use crate::{
    Config, Run, TrainError,
    cluster::Hub,
    selfplay::{Counts, Rounds, SelfPlay, endgame_table},
    window::Window,
};

pub enum Source<'a> {
    /// Self-play on threads of its own.
    Threads(SelfPlay),
    /// Workers in other processes.
    Workers(&'a Hub),
    /// On one CPU thread, games and steps take turns, so nothing depends on timing.
    InTurn(Box<InTurn<'a>>),
}

pub struct InTurn<'a> {
    rounds: Rounds<'a>,
    evaluator: NetworkEvaluator,
    device: Device,
    games: usize,
    counts: Counts,
}

impl<'a> Source<'a> {
    pub fn start(
        config: &'a Config,
        network: &Network,
        device: &Device,
        run: &'a Run,
        window: &Arc<Window>,
        rng: &mut SmallRng,
    ) -> Result<Self, TrainError> {
        if let Some(hub) = &run.hub {
            return hub.start(config, network, window.clone()).map(|()| Self::Workers(hub));
        }
        let (keys, threads) = (&config.keys, run.threads);
        let table = endgame_table(&keys.selfplay, keys.rules, threads, run.note)?;
        if threads > 1 || device.is_cuda() {
            let window = window.clone();
            let selfplay =
                SelfPlay::start(&keys.selfplay, table, network, device, threads, rng, move |new| {
                    window.offer(new)
                });
            return selfplay.map(Self::Threads);
        }
        let games = keys.selfplay.games;
        Ok(Self::InTurn(Box::new(InTurn {
            rounds: Rounds::new(&keys.selfplay, keys.rules, table, SmallRng::from_rng(rng)),
            evaluator: NetworkEvaluator::new(network, device, games, 1)?,
            device: device.clone(),
            games,
            counts: Counts::default(),
        })))
    }

    /// Plays a round if the window needs one for a step of this size. Returns whether to try a step.
    pub fn supply(&mut self, window: &Window, step: usize) -> Result<bool, TrainError> {
        match self {
            Self::InTurn(own) if !window.can_draw(step) => {
                let round = own.rounds.play(&mut own.evaluator);
                let (samples, counts) = round.map_err(|error| TrainError::selfplay(&error))?;
                own.counts += counts;
                // A window that is short of a step always has room.
                window.offer(samples);
                Ok(false)
            }
            _ => Ok(true),
        }
    }

    /// Has later games use this network.
    pub fn publish(&mut self, network: &Network) -> Result<(), TrainError> {
        match self {
            Self::Threads(selfplay) => selfplay.publish(network.clone()),
            Self::Workers(hub) => hub.publish(network.clone()),
            Self::InTurn(own) => own.evaluator = NetworkEvaluator::new(network, &own.device, own.games, 1)?,
        }
        Ok(())
    }

    pub fn counts(&self) -> Result<Counts, TrainError> {
        match self {
            Self::Threads(selfplay) => selfplay.counts(),
            Self::Workers(hub) => hub.counts(),
            Self::InTurn(own) => Ok(own.counts),
        }
    }
}
