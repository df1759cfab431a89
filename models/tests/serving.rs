//! The evaluators against each other, and the search's promises with a real network.

use mancala_engine::{Board, Position, Rules};
use mancala_gpu::{Buffer, Stream};
use mancala_models::{
    Architecture, BuiltIn, Device, DeviceChoice, Need, Network, NetworkEvaluator, OrderingNetwork, Precision,
    Prepared, Solved, SolvedSet, Trunk, Weights, without_wgmma,
};
use mancala_search::{Batching, Budget, Evaluation, Evaluator, Recorder, Search, Settings};
use mancala_solver::MoveOrder;
use rand::{RngExt, SeedableRng, rngs::SmallRng};

fn device(choice: DeviceChoice) -> Device {
    Device::select(choice, Need::Runtime, &|_| {}).unwrap()
}

/// A random network whose outputs are well away from zero.
fn network(trunk: Trunk, width: usize, rng: &mut SmallRng) -> Network {
    let architecture = Architecture::new(Rules::Kalah, trunk, 2, width).unwrap();
    let weights = Network::random(architecture, rng).weights().iter().map(|weight| 1.8 * weight).collect();
    Network::from_weights(architecture, weights).unwrap()
}

fn boards(count: usize, rng: &mut SmallRng) -> Vec<Board> {
    (0..count).map(|_| Board::random(Rules::Kalah, rng.random_range(2..=96), rng)).collect()
}

/// Unfinished boards of any size that the rules allow.
fn boards_with_leads(rules: Rules, count: usize, rng: &mut SmallRng) -> Vec<Board> {
    let board = |_| {
        Board::random(rules, rng.random_range(2..=rules.max_seeds()), rng).with_lead(rng.random_range(-9..9))
    };
    (0..count).map(board).filter(|board| !board.is_over()).collect()
}

fn answers(evaluator: &mut dyn Evaluator, boards: &[Board]) -> Vec<Evaluation> {
    let mut answers = vec![Evaluation::default(); boards.len()];
    evaluator.evaluate(boards, &mut answers).unwrap();
    answers
}

/// The largest differences from the exact priors, and from the exact margins.
fn differences(ours: &[Evaluation], exact: &[Evaluation]) -> (f32, f32) {
    ours.iter().zip(exact).fold((0.0, 0.0), |(priors, margins), (ours, exact)| {
        assert!(ours.margin.is_finite() && (ours.priors.iter().sum::<f32>() - 1.0).abs() < 1e-4, "{ours:?}");
        let apart = ours.priors.iter().zip(exact.priors).map(|(a, b)| (a - b).abs());
        (apart.fold(priors, f32::max), (ours.margin - exact.margin).abs().max(margins))
    })
}

/// Takes one evaluator through batches of many sizes and several networks, and compares it with a fresh one on the CPU.
fn check_batches_and_swaps(device: &Device, tolerance: f32) {
    let mut rng = SmallRng::seed_from_u64(1);
    for (trunk, width) in [(Trunk::Dense, 32), (Trunk::Dense, 256), (Trunk::Conv, 32)] {
        let mut evaluator =
            NetworkEvaluator::new(&network(trunk, width, &mut rng), device, 100, 2, Precision::Full).unwrap();
        for _ in 0..3 {
            let network = network(trunk, width, &mut rng);
            evaluator.swap(&Prepared::new(&network.clone().into(), device, 100).unwrap()).unwrap();
            let mut reference =
                NetworkEvaluator::stock(&network, &self::device(DeviceChoice::Cpu), 1, Precision::Full)
                    .unwrap();
            for size in [1, 250, 33, 2, 1, 100, 7] {
                let boards = boards(size, &mut rng);
                let distributions = evaluator.distributions(&boards).unwrap();
                for (at, (ours, exact)) in
                    answers(&mut evaluator, &boards).iter().zip(answers(&mut reference, &boards)).enumerate()
                {
                    assert!(
                        (ours.margin - exact.margin).abs() < 20.0 * tolerance,
                        "{trunk} {size}: {ours:?} {exact:?}"
                    );
                    assert!(ours.priors.iter().zip(exact.priors).all(|(a, b)| (a - b).abs() < tolerance));
                    let distribution =
                        distributions.chunks(network.architecture().encoding().bins()).nth(at).unwrap();
                    let possible = distribution.iter().filter(|&&chance| chance > 0.0).count();
                    assert!(possible <= usize::from(boards[at].seeds()) + 1);
                    assert!((distribution.iter().sum::<f32>() - 1.0).abs() < tolerance);
                }
            }
        }
    }
}

fn check_exact_batching(device: &Device) {
    let mut evaluator = NetworkEvaluator::new(
        &BuiltIn::of(Rules::Kalah).network().unwrap(),
        device,
        1024,
        1,
        Precision::Full,
    )
    .unwrap();
    for (text, simulations) in [
        ("4,4,4,4,4,4/0/4,4,4,4,4,4/0 s", 600),
        ("6,6,6,6,6,6/0/6,6,6,6,6,6/0 s", 20),
        ("0,1,0,2,0,1/20/1,0,0,2,1,0/20 n", 600),
    ] {
        for width in [1, 8, 32, 128, 256, 512, 1024] {
            let mut recorder = Recorder::new(&mut evaluator);
            let [wide, plain] = [Batching::Exact, Batching::Sequential].map(|batching| {
                let mut settings = Settings::default();
                (settings.batching, settings.width) = (batching, width);
                let mut search = Search::new(text.parse::<Position>().unwrap().board(), settings);
                search.run(&mut recorder, Budget::Simulations(simulations)).unwrap();
                search
            });
            assert!(wide.tree().nodes() > 1 && wide.tree().is_same_as(plain.tree()), "{text}, width {width}");
        }
    }
}

#[test]
fn batches_and_swaps_give_each_board_its_own_answer() {
    check_batches_and_swaps(&device(DeviceChoice::Cpu), 1e-4);
}

#[test]
#[ignore = "needs a GPU"]
fn batches_and_swaps_give_each_board_its_own_answer_on_cuda() {
    check_batches_and_swaps(&device(DeviceChoice::Cuda), 1e-2);
}

#[test]
#[ignore = "needs a GPU"]
fn the_fused_kernel_is_the_plain_network_on_cuda() {
    let mut rng = SmallRng::seed_from_u64(2);
    let untrained = Rules::ALL.iter().map(|&rules| {
        let shape = Architecture::new(rules, Trunk::Dense, 3, 256).unwrap();
        let weights = Network::random(shape, &mut rng).weights().iter().map(|weight| 1.6 * weight).collect();
        Network::from_weights(shape, weights).unwrap()
    });
    let networks: Vec<Network> = untrained.chain([BuiltIn::of(Rules::Kalah).network().unwrap()]).collect();
    for network in networks {
        let boards = boards_with_leads(network.rules(), 9001, &mut rng);
        let mut native = NetworkEvaluator::new(&network, &Device::native(), 256, 2, Precision::Full).unwrap();
        let (exact, exact_bins) =
            (answers(&mut native, &boards), native.distributions(&boards[..70]).unwrap());
        for device in [device(DeviceChoice::Cuda), without_wgmma(device(DeviceChoice::Cuda))] {
            for batch in [1, 37, 65, 1000, boards.len()] {
                let mut evaluator =
                    NetworkEvaluator::new(&network, &device, batch, 1, Precision::Full).unwrap();
                let (priors, margins) = differences(&answers(&mut evaluator, &boards), &exact);
                assert!(priors < 0.03 && margins < 0.3, "{} at {batch}: {priors} {margins}", network.rules());
                let bins = evaluator.distributions(&boards[..70]).unwrap();
                assert!(
                    bins.iter().zip(&exact_bins).all(|(a, b)| (a - b).abs() < 0.03),
                    "{}",
                    network.rules()
                );
            }
        }
    }
}

/// The batches reach every size of tile, tiles that are partly filled, and more tiles than the card runs at once.
/// Each network arrives as training's do, from the card's memory, in an evaluator that has already served another.
#[test]
#[ignore = "needs a GPU"]
fn the_fused_convolution_is_the_plain_network_on_cuda() {
    let (mut rng, cuda, cpu) =
        (SmallRng::seed_from_u64(5), device(DeviceChoice::Cuda), device(DeviceChoice::Cpu));
    let stream = Stream::new(cuda.gpu().unwrap()).unwrap();
    for (rules, blocks, count) in [(Rules::Kalah, 15, 600), (Rules::Oware, 1, 4500)] {
        let shape = Architecture::new(rules, Trunk::Conv, blocks, 256).unwrap();
        let mut weights = Network::random(shape, &mut rng).weights().to_vec();
        // A new network's head is nearly zero, which would hide a fault in the trunk.
        weights[shape.head().range()].iter_mut().for_each(|weight| *weight *= 15.0);
        let (old, new) = (Network::random(shape, &mut rng), Network::from_weights(shape, weights).unwrap());
        let board =
            |_| Board::random(rules, rng.random_range(2..=48), &mut rng).with_lead(rng.random_range(-9..9));
        let can_sow_any_pit = |board: &Board| board.row_seeds()[1] > 0 && !board.is_over();
        let boards: Vec<Board> = (0..count).map(board).filter(can_sow_any_pit).collect();
        let mut reference = NetworkEvaluator::stock(&new, &cpu, 8, Precision::Full).unwrap();
        let (exact, exact_bins) =
            (answers(&mut reference, &boards), reference.distributions(&boards[..40]).unwrap());

        let on_card = Buffer::of(&stream, new.weights()).unwrap();
        // SAFETY: the buffer holds the weights, and outlives the copy.
        let from_training = unsafe { Weights::copied(shape, on_card.address, &stream) }.unwrap();
        for batch in [1, 37, 256, 300, 1000, count] {
            let mut evaluator = NetworkEvaluator::new(&old, &cuda, batch, 1, Precision::Full).unwrap();
            assert!(differences(&answers(&mut evaluator, &boards[..40]), &exact).1 > 1.0);
            evaluator.swap(&Prepared::new(&from_training, &cuda, batch).unwrap()).unwrap();
            let ours = answers(&mut evaluator, &boards);
            let (priors, margins) = differences(&ours, &exact);
            assert!(priors < 0.01 && margins < 0.1, "{rules} at {batch}: {priors} {margins}");
            assert_eq!(answers(&mut evaluator, &boards), ours, "{rules} at {batch}: a race");
            let bins = evaluator.distributions(&boards[..40]).unwrap();
            assert!(bins.iter().zip(&exact_bins).all(|(a, b)| (a - b).abs() < 0.01));
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_batch_that_is_run_in_halves_keeps_its_order_on_cuda() {
    let (mut rng, cuda) = (SmallRng::seed_from_u64(6), device(DeviceChoice::Cuda));
    let network = BuiltIn::of(Rules::Toguz).network().unwrap();
    let boards = boards_with_leads(Rules::Toguz, 20_000, &mut rng);
    let [whole, halved] = [1000, 10_001].map(|batch| {
        answers(&mut NetworkEvaluator::new(&network, &cuda, batch, 1, Precision::Full).unwrap(), &boards)
    });
    assert!(boards.len() > 19_000);
    assert_eq!(differences(&halved, &whole), (0.0, 0.0));
}

/// Each thread sets up, captures and tears down while the others do.
#[test]
#[ignore = "needs a GPU"]
fn lanes_and_prefetches_keep_their_own_boards_on_cuda() {
    let device = device(DeviceChoice::Cuda);
    for (trunk, width) in [(Trunk::Dense, 256), (Trunk::Conv, 32), (Trunk::Conv, 256)] {
        let network = network(trunk, width, &mut SmallRng::seed_from_u64(1));
        let shared = NetworkEvaluator::new(&network, &device, 256, 1, Precision::Full).unwrap();
        std::thread::scope(|scope| {
            for seed in 0..4 {
                let (mut lane, network, device) = (shared.lane().unwrap().unwrap(), &network, &device);
                scope.spawn(move || {
                    for size in [200, 3, 64] {
                        let boards = boards(2 * size, &mut SmallRng::seed_from_u64(seed));
                        let mut own =
                            NetworkEvaluator::new(network, device, 256, 1, Precision::Full).unwrap();
                        for asked in boards.chunks(size) {
                            assert!(lane.prefetch(&boards[..size]).unwrap());
                            let pairs = answers(&mut lane, asked).into_iter().zip(answers(&mut own, asked));
                            assert!(pairs.into_iter().all(|(a, b)| (a.margin - b.margin).abs() < 0.1));
                        }
                    }
                });
            }
        });
    }
}

#[test]
fn exact_batching_builds_the_sequential_tree() {
    check_exact_batching(&device(DeviceChoice::Cpu));
}

#[test]
#[ignore = "needs a GPU"]
fn exact_batching_builds_the_sequential_tree_on_cuda() {
    check_exact_batching(&device(DeviceChoice::Cuda));
}

#[test]
fn the_native_pass_agrees_with_onnx_runtime() {
    Rules::ALL.iter().copied().for_each(check_native_pass);
}

fn check_native_pass(rules: Rules) {
    let (mut rng, shipped) = (SmallRng::seed_from_u64(3), BuiltIn::of(rules).network().unwrap());
    let boards = boards_with_leads(rules, 200, &mut rng);
    let [(ours, our_bins), (theirs, their_bins)] =
        [Device::native(), device(DeviceChoice::Cpu)].map(|device| {
            let mut evaluator = NetworkEvaluator::new(&shipped, &device, 33, 1, Precision::Full).unwrap();
            (answers(&mut evaluator, &boards), evaluator.distributions(&boards).unwrap())
        });
    let close = |ours: &[f32], theirs: &[f32]| ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-3);
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!(close(&ours.priors, &theirs.priors) && (ours.margin - theirs.margin).abs() < 1e-2);
    }
    assert!(close(&our_bins, &their_bins));
    assert!(
        NetworkEvaluator::new(&network(Trunk::Conv, 8, &mut rng), &Device::native(), 1, 1, Precision::Full)
            .is_err()
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn int8_answers_a_board_alike_in_any_batch_and_on_any_threads_and_nearly_as_floats_do() {
    let mut rng = SmallRng::seed_from_u64(4);
    // The mean shift of the margin is the same on every processor, so each limit is under 10% above the true figure.
    // Truncating the weights, or losing a bit of the weights or of the inputs, takes every built-in network past it.
    let limit = |rules| match rules {
        Rules::Kalah => 0.091,
        Rules::KalahEmptyCapture => 0.108,
        Rules::Avalanche => 0.19,
        Rules::Oware => 0.15,
        Rules::Toguz => 0.198,
        Rules::Mangala => 0.095,
        Rules::Bestemshe => 0.135,
    };
    let own = [(8, 0.0067), (72, 0.0156), (136, 0.0207)]
        .map(|(width, limit)| (network(Trunk::Dense, width, &mut rng), limit));
    for (network, limit) in
        Rules::ALL.iter().map(|&rules| (BuiltIn::of(rules).network().unwrap(), limit(rules))).chain(own)
    {
        let board = |_| Board::random(network.rules(), rng.random_range(2..=48), &mut rng).with_lead(3);
        let boards: Vec<Board> = (0..203).map(board).filter(|board| !board.is_over()).collect();
        let in_int8 = |batch, threads| {
            let made = NetworkEvaluator::new(&network, &Device::native(), batch, threads, Precision::Int8);
            let mut evaluator = made.unwrap();
            assert_eq!(evaluator.rounding(), Some("int8"));
            answers(&mut evaluator, &boards)
        };
        let alone = in_int8(1, 1);
        assert_eq!([in_int8(7, 1), in_int8(64, 3)], [alone.clone(), alone.clone()]);
        let exact = answers(
            &mut NetworkEvaluator::new(&network, &device(DeviceChoice::Cpu), 256, 1, Precision::Full)
                .unwrap(),
            &boards,
        );
        let shift = alone.iter().zip(&exact).map(|(a, b)| (a.margin - b.margin).abs()).sum::<f32>()
            / boards.len() as f32;
        assert!(shift > 0.0 && shift < limit, "{} {}: {shift}", network.rules(), network.architecture());
    }
}

#[test]
fn int8_costs_the_kalah_network_under_a_hundredth_of_a_seed_a_move() {
    let solved = BuiltIn::of(Rules::Kalah).solved(SolvedSet::HeldOut).unwrap();
    let boards: Vec<Board> = solved.iter().map(|solved| solved.position().board()).collect();
    let [int8, full] = [Precision::Int8, Precision::Full].map(|precision| {
        let (network, cpu) = (BuiltIn::of(Rules::Kalah).network().unwrap(), device(DeviceChoice::Cpu));
        let mut evaluator = NetworkEvaluator::new(&network, &cpu, 256, 1, precision).unwrap();
        let favourite = |(board, answer): (&Board, Evaluation)| {
            board
                .moves()
                .max_by(|a, b| answer.priors[a.index()].total_cmp(&answer.priors[b.index()]))
                .unwrap()
        };
        let moves: Vec<_> = boards.iter().zip(answers(&mut evaluator, &boards)).map(favourite).collect();
        Solved::quality(&solved, &moves).seeds_lost
    });
    assert!(int8 < full + 0.01, "{int8} against {full}");
}

#[test]
fn the_ordering_pass_agrees_with_onnx_runtime() {
    let mut rng = SmallRng::seed_from_u64(2);
    let (network, boards) = (network(Trunk::Dense, 32, &mut rng), boards(300, &mut rng));
    let native = OrderingNetwork::new(&network).unwrap();
    let mut evaluator =
        NetworkEvaluator::new(&network, &device(DeviceChoice::Cpu), 300, 1, Precision::Full).unwrap();
    for (&board, answer) in boards.iter().zip(answers(&mut evaluator, &boards)) {
        let guess = native.guess(board);
        let total: f32 = board.moves().map(|mv| guess.scores[mv.index()].exp()).sum();
        assert!(
            board
                .moves()
                .all(|mv| (guess.scores[mv.index()].exp() / total - answer.priors[mv.index()]).abs() < 1e-4)
        );
        assert!((guess.margin - answer.margin).abs() < 1e-2);
    }
    assert!(OrderingNetwork::new(&self::network(Trunk::Dense, 24, &mut rng)).is_none());
}
