//! Every form of the network and of the training step against Burn's stock operators on the CPU.
//!
//! The ignored tests need a GPU: `cargo test --release --workspace on_cuda -- --ignored --test-threads=1`.

use mancala_engine::Board;
use mancala_models::{
    Device, DeviceChoice, Network, NetworkEvaluator,
    internal::encoding::{self, OUTPUTS},
};
use mancala_search::{Evaluation, Evaluator};
use mancala_train::{
    Config,
    internal::{Engine, Learner, Probe, Sample, State},
    select_device,
};
use rand::{SeedableRng, rngs::SmallRng};

const PLAIN: Engine = Engine { tuned: false, bf16: false };

struct Case {
    config: Config,
    network: Network,
    samples: Vec<Sample>,
}

impl Case {
    fn new(trunk: &str, blocks: usize, width: usize, batch: usize, more: &[&str]) -> Self {
        let text = format!(
            "[network]\ntrunk = '{trunk}'\nblocks = {blocks}\nwidth = {width}\n[learner]\nbatch = {batch}\nwarmup_steps = 2"
        );
        let config = Config::parse(&text, &more.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap();
        let (architecture, mut rng) = (config.architecture(), SmallRng::seed_from_u64(7));
        // A new head gives outputs near zero, on which any two programs would agree.
        let mut weights = Network::random(config.rules(), architecture, &mut rng).weights().to_vec();
        weights[architecture.head().range()].iter_mut().for_each(|weight| *weight *= 8.0);
        let network = Network::from_weights(architecture, weights).unwrap();
        let samples = (0..config.settings().learner.samples_per_step())
            .map(|_| Sample::random(config.rules(), &mut rng))
            .collect();
        Self { config, network, samples }
    }

    fn stepped(&self, device: &Device, threads: usize, engine: Engine) -> Learner {
        let mut learner =
            Learner::new(&self.config, (State::new(&self.network), 0), device, threads, engine).unwrap();
        learner.step(&self.samples, 0.0).unwrap();
        learner
    }

    /// The worst distance over the network's matrices.
    fn worst(&self, values: &[f32], reference: &[f32]) -> f64 {
        let architecture = self.config.architecture();
        let parts = [architecture.layers(), architecture.stem(), architecture.head()];
        let matrices =
            parts.into_iter().flat_map(|part| (0..part.count).map(move |index| part.matrix(index)));
        matrices
            .map(|matrix| Probe::distance(&values[matrix.clone()], &reference[matrix]))
            .fold(0.0, f64::max)
    }

    /// How far a form of the step is from the reference in its outputs, losses and gradients, and then in
    /// how it has moved the weights and their average after three steps.
    fn distances(&self, device: &Device, threads: usize, engine: Engine) -> [f64; 5] {
        let [ours, reference] =
            [self.stepped(device, threads, engine), self.stepped(&cpu(), 1, PLAIN)].map(|mut learner| {
                let (probe, losses) = (learner.probe().unwrap(), learner.take_losses().unwrap().unwrap());
                (0..2).for_each(|_| learner.step(&self.samples, 0.0).unwrap());
                let state = learner.state().unwrap();
                let moved = |now: Vec<f32>| {
                    now.iter().zip(self.network.weights()).map(|(now, was)| now - was).collect()
                };
                let losses = vec![losses.policy_loss, losses.margin_loss, losses.mean_loss / 100.0];
                [probe.logits, losses, probe.gradient, moved(state.weights), moved(state.average)]
            });
        let distances = std::array::from_fn(|at| {
            if at < 2 {
                Probe::distance(&ours[at], &reference[at])
            } else {
                self.worst(&ours[at], &reference[at])
            }
        });
        println!(
            "{}, {engine:?}: {:?}",
            self.config.architecture(),
            distances.map(|distance| format!("{distance:.1e}"))
        );
        distances
    }

    /// The largest differences of prior and margin between Burn's logits and an evaluator's answers.
    fn against(&self, logits: &[f32], evaluator: &mut dyn Evaluator) -> (f32, f32) {
        let boards: Vec<Board> =
            self.samples.iter().map(|sample| sample.board.under(self.config.rules())).collect();
        let mut answers = vec![Evaluation::default(); boards.len()];
        evaluator.evaluate(&boards, &mut answers).unwrap();
        assert_eq!(logits.len(), boards.len() * OUTPUTS);
        let (mut priors, mut margins) = (0.0_f32, 0.0_f32);
        for ((board, answer), logits) in boards.iter().zip(answers).zip(logits.chunks(OUTPUTS)) {
            assert!(answer.margin.is_finite() && answer.priors.iter().all(|prior| prior.is_finite()));
            let total: f32 = board.moves().map(|mv| logits[mv.index()].exp()).sum();
            priors = board
                .moves()
                .map(|mv| (logits[mv.index()].exp() / total - answer.priors[mv.index()]).abs())
                .fold(priors, f32::max);
            let seeds = i32::from(board.seeds());
            let bins = logits[6..]
                .iter()
                .enumerate()
                .map(|(bin, logit)| (encoding::bin_margin(bin, board.seeds()), logit.exp()));
            let (sum, total) = bins
                .filter(|bin| bin.0.abs() <= seeds)
                .fold((0.0, 0.0), |(sum, total), (margin, odds)| (sum + margin as f32 * odds, total + odds));
            margins = margins.max((sum / total - answer.margin).abs());
        }
        println!("{}: priors within {priors:.1e}, margins within {margins:.1e}", self.config.architecture());
        (priors, margins)
    }
}

fn cpu() -> Device {
    select_device(DeviceChoice::Cpu, &|_| {}).unwrap()
}

fn cuda() -> Device {
    select_device(DeviceChoice::Cuda, &|_| {}).unwrap()
}

fn within(distances: [f64; 5], limits: [f64; 5]) -> bool {
    distances.iter().zip(limits).all(|(&distance, limit)| distance < limit)
}

#[test]
fn burn_and_onnx_runtime_agree_on_the_cpu() {
    for case in [
        Case::new("dense", 15, 256, 64, &[]),
        Case::new("conv", 3, 24, 64, &[]),
        Case::new("dense", 2, 24, 64, &["rules=oware"]),
        Case::new("conv", 2, 24, 64, &["rules=oware"]),
        Case::new("conv", 15, 256, 4, &["learner.optimizer=adamw"]),
    ] {
        let logits = case.stepped(&cpu(), 2, PLAIN).probe().unwrap().logits;
        let (priors, margins) =
            case.against(&logits, &mut NetworkEvaluator::new(&case.network, &cpu(), 48, 1).unwrap());
        assert!(priors < 1e-4 && margins < 1e-3);
    }
}

#[test]
fn threads_and_accumulation_do_not_change_the_step() {
    let whole = Case::new("dense", 2, 16, 256, &[]);
    assert!(within(whole.distances(&cpu(), 3, PLAIN), [1e-5, 1e-5, 1e-5, 1e-2, 1e-2]));
    let parts = Case::new("dense", 2, 16, 64, &["learner.accumulation=4"]);
    let [parts, together] =
        [&parts, &whole].map(|case| case.stepped(&cpu(), 1, PLAIN).probe().unwrap().gradient);
    assert!(whole.worst(&parts, &together) < 1e-5);
}

#[test]
fn both_optimizers_fit_a_fixed_batch_on_both_trunks() {
    for (trunk, optimizer) in [("dense", "muon"), ("dense", "adamw"), ("conv", "muon"), ("conv", "adamw")] {
        let case = Case::new(trunk, 2, 16, 32, &[&format!("learner.optimizer={optimizer}")]);
        let mut learner = case.stepped(&cpu(), 1, PLAIN);
        let first = learner.take_losses().unwrap().unwrap();
        let last = (0..100)
            .map(|_| learner.step(&case.samples, 0.0).and_then(|()| learner.take_losses()).unwrap().unwrap())
            .last()
            .unwrap();
        assert!(
            last.policy_loss < first.policy_loss
                && last.margin_loss < 0.7 * first.margin_loss
                && last.mean_loss < 0.1 * first.mean_loss,
            "{trunk} {optimizer}: {first:?} {last:?}"
        );
    }
}

#[test]
fn regret_alone_teaches_the_best_moves() {
    let case = Case::new("dense", 2, 16, 32, &["learner.policy_weight=0", "learner.regret_weight=1"]);
    let mut learner = case.stepped(&cpu(), 1, PLAIN);
    let first = learner.take_losses().unwrap().unwrap().policy_loss;
    (0..100).for_each(|_| learner.step(&case.samples, 0.0).unwrap());
    learner.take_losses().unwrap();
    learner.step(&case.samples, 0.0).unwrap();
    let last = learner.take_losses().unwrap().unwrap().policy_loss;
    assert!((0.0..0.3 * first).contains(&last), "{first} {last}");
}

#[test]
#[ignore = "needs a GPU"]
fn the_tuned_step_is_the_plain_one_in_fp32_on_cuda() {
    let device = cuda();
    let cases = [
        Case::new("dense", 2, 24, 37, &["learner.accumulation=3"]),
        Case::new("conv", 2, 24, 37, &["learner.accumulation=3"]),
        Case::new("dense", 3, 64, 256, &["learner.optimizer=adamw"]),
        Case::new("dense", 2, 24, 37, &["learner.policy_weight=0.1", "learner.regret_weight=0.5"]),
        Case::new("dense", 2, 24, 64, &["rules=oware"]),
        Case::new("conv", 2, 24, 64, &["rules=oware"]),
        Case::new("conv", 1, 8, 64, &["learner.optimizer=adamw", "learner.clip=1000"]),
    ];
    let all = cases.map(|case| case.distances(&device, 1, Engine { tuned: true, bf16: false }));
    assert!(all.into_iter().all(|distances| within(distances, [1e-5, 1e-5, 1e-4, 2e-2, 2e-2])));
}

/// bf16 keeps 8 bits, so one rounding is up to 0.4%. Where it flips a `ReLU`, a gradient moves by more.
#[test]
#[ignore = "needs a GPU"]
fn the_tuned_step_is_the_plain_one_within_bf16_rounding_on_cuda() {
    let device = cuda();
    let cases = [
        Case::new("dense", 15, 256, 512, &[]),
        Case::new("conv", 2, 24, 37, &["learner.accumulation=3"]),
        Case::new("conv", 15, 256, 24, &[]),
    ];
    let all = cases.map(|case| case.distances(&device, 1, Engine::FASTEST));
    assert!(all.into_iter().all(|distances| within(distances, [2e-2, 1e-2, 0.12, 0.6, 0.6])));
}

#[test]
#[ignore = "needs a GPU"]
fn burn_and_onnx_runtime_agree_on_cuda() {
    let device = cuda();
    for trunk in ["dense", "conv"] {
        let case = Case::new(trunk, 15, 256, 200, &[]);
        let logits = case.stepped(&device, 1, Engine { tuned: true, bf16: false }).probe().unwrap().logits;
        for max_batch in [1, 64, 8192] {
            let (priors, margins) = case
                .against(&logits, &mut NetworkEvaluator::new(&case.network, &device, max_batch, 1).unwrap());
            assert!(priors < 0.01 && margins < 0.3);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn burns_stock_operators_agree_with_the_cpu_and_onnx_runtime_on_cuda() {
    let device = cuda();
    for trunk in ["dense", "conv"] {
        let case = Case::new(trunk, 2, 32, 64, &[]);
        assert!(within(case.distances(&device, 1, PLAIN), [2e-3, 2e-3, 5e-2, 0.3, 0.3]));
        let logits = case.stepped(&device, 1, PLAIN).probe().unwrap().logits;
        let (priors, margins) =
            case.against(&logits, &mut NetworkEvaluator::new(&case.network, &device, 64, 1).unwrap());
        assert!(priors < 0.01 && margins < 0.3);
    }
}
