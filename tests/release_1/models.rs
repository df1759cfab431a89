use std::{
    error::Error,
    fmt::{Debug, Display},
    path::{Path, PathBuf},
    str::FromStr,
    sync::{Arc, atomic::AtomicBool},
};

use mancala_engine::{Game, Move, Position, Rules};
use mancala_models::{
    Analysis, Analyst, AnalystSettings, Architecture, ArchitectureError, Device, DeviceChoice, MoveAnalysis,
    Network, NetworkError, NetworkEvaluator, OrderingNetwork, RuntimeError, Solved, Trunk, cache_folder,
};
use mancala_search::{Budget, Evaluator, SearchError, Settings};
use mancala_solver::{MoveOrder, Solver, Table};
use rand::rngs::SmallRng;
use serde::{Serialize, de::DeserializeOwned};

pub type Note<'a> = &'a dyn Fn(&str);

functions! {
    cache_folder: fn() -> PathBuf;
    Analysis::best_move: fn(&Analysis) -> Option<&MoveAnalysis>;
    Analyst::use_exact_values: fn(&mut Analyst, Arc<Table>, Option<Solver>);
    Analyst::stop_on: fn(&mut Analyst, Arc<AtomicBool>);
    Analyst::budget: fn(&Analyst) -> Budget;
    Analyst::set_budget: fn(&mut Analyst, Budget);
    Analyst::forget: fn(&mut Analyst);
    Analyst::analyse_game: fn(&mut Analyst, &Game) -> Result<Analysis, SearchError>;
    Architecture::new: fn(Trunk, usize, usize) -> Result<Architecture, ArchitectureError>;
    Architecture::trunk: fn(Architecture) -> Trunk;
    Architecture::blocks: fn(Architecture) -> usize;
    Architecture::width: fn(Architecture) -> usize;
    Architecture::weights: fn(Architecture) -> usize;
    NetworkEvaluator::new: fn(&Network, &Device, usize, usize) -> Result<NetworkEvaluator, RuntimeError>;
    NetworkEvaluator::warm_up: fn(&mut NetworkEvaluator) -> Result<(), RuntimeError>;
    Network::random: fn(Rules, Architecture, &mut SmallRng) -> Network;
    Network::rules: fn(&Network) -> Rules;
    Network::architecture: fn(&Network) -> Architecture;
    Network::find: fn(&Path, Option<Rules>) -> Result<Network, NetworkError>;
    Network::load: fn(&Path) -> Result<Network, NetworkError>;
    Network::from_bytes: fn(&[u8]) -> Result<Network, NetworkError>;
    Network::to_bytes: fn(&Network) -> Vec<u8>;
    Network::to_half_bytes: fn(&Network) -> Vec<u8>;
    Network::to_onnx: fn(&Network) -> Vec<u8>;
    OrderingNetwork::shipped: fn() -> OrderingNetwork;
    OrderingNetwork::new: fn(&Network) -> Option<OrderingNetwork>;
    Device::select: fn(DeviceChoice, Note) -> Result<Device, RuntimeError>;
    Device::select_for: fn(&Network, DeviceChoice, Note) -> Result<Device, RuntimeError>;
    Device::is_native: fn(&Device) -> bool;
    Device::is_cuda: fn(&Device) -> bool;
    Solved::held_out_set: fn(Rules) -> Vec<Solved>;
    Solved::under: fn(Solved, Rules) -> Solved;
    Solved::position: fn(&Solved) -> Position;
    Solved::margin: fn(&Solved) -> i32;
}

traits! {
    [Analysis, MoveAnalysis, Network, Device, Solved]: (Clone + Debug + Send + Sync);
    [Trunk, Architecture, DeviceChoice]: (Copy + Debug + Eq + Send + Sync);
    [Analysis, MoveAnalysis, Trunk]: (Serialize);
    [Trunk, Architecture, Device]: (Display);
    [DeviceChoice, Solved]: (FromStr);
    [MoveAnalysis]: (Copy);
    [Trunk]: (DeserializeOwned);
    [DeviceChoice]: (Default);
    [Network]: (PartialEq);
    [NetworkEvaluator]: (Evaluator);
    [OrderingNetwork]: (Clone + MoveOrder);
    [ArchitectureError, NetworkError, RuntimeError]: (Error + Send + Sync);
}

fields! {
    Analysis { position: Position, best: Option<Move>, best_proven: bool, pv: Vec<Move>, turn: Vec<Move> }
    Analysis { simulations: u32, nodes: usize, out_of_memory: bool, moves: Vec<MoveAnalysis> }
    MoveAnalysis { mv: Move, visits: u32, prior: f32, margin: Option<f32>, proven: bool }
    MoveAnalysis { win: Option<f32>, draw: Option<f32>, loss: Option<f32> }
    AnalystSettings { budget: Budget, search: Settings, threads: usize, solver: Option<Solver> }
}

variants! {
    Trunk: [Trunk::Dense, Trunk::Conv];
    DeviceChoice: [DeviceChoice::Auto, DeviceChoice::Cpu, DeviceChoice::Cuda];
    ArchitectureError: [ArchitectureError::Blocks(0_usize), ArchitectureError::Width(0_usize)];
    NetworkError: [NetworkError::Io(_), NetworkError::Foreign(""), NetworkError::CutOff,
        NetworkError::Newer("", 0_u32), NetworkError::Damaged(_), NetworkError::OtherRules(Rules::Kalah, _)];
    RuntimeError: [RuntimeError::NoCuda(_), RuntimeError::NoRuntime(_), RuntimeError::OutOfMemory,
        RuntimeError::Failed(_)];
}

#[test]
fn the_built_in_network_finds_the_best_first_move() {
    let device = Device::native();
    let settings = AnalystSettings::new(&device, Budget::Simulations(50));
    let mut analyst = Analyst::new(&Network::shipped(Rules::Kalah), &device, settings).unwrap();
    assert_eq!(analyst.analyse(Position::start(4).unwrap()).unwrap().best, Some(Move::ALL[2]));
}
