//! The widths that suit each host. docs/search.md has the measurements.

use mancala_search::{Budget, MAX_WIDTH};

use super::Host;

/// The size of batch beyond which a board gets little cheaper.
pub fn full_batch(host: Host) -> usize {
    match host {
        Host::Cpu | Host::Browser => 64,
        Host::Function => 256,
        Host::Cuda => 1024,
    }
}

/// The width of each thread's batches in a pool. Each place in them takes the memory of two searches, and fewer
/// searches stay in the processor's cache. So on a card the threads together hold about one full batch.
pub fn pooled(host: Host, threads: usize) -> usize {
    (full_batch(host) / threads).clamp(64, 256)
}

/// The most visits in a round of a timed `parallel` search. A smaller round is nearer to the sequential search, so
/// it is no larger than keeps the threads busy.
pub fn round(host: Host, threads: usize) -> usize {
    let each = match host {
        Host::Cpu | Host::Browser if threads == 1 => 16,
        Host::Cpu | Host::Browser => 32,
        Host::Function | Host::Cuda => full_batch(host),
    };
    (each * threads).min(MAX_WIDTH)
}

/// The width at which `exact` is quickest.
pub fn width(host: Host, budget: Budget) -> usize {
    const CPU_SIMULATIONS_A_SECOND: f64 = 15_000.0;
    let is_short = match budget {
        Budget::Simulations(0) => return 1,
        Budget::Simulations(simulations) => simulations < 2000,
        Budget::Time(time) => time.as_secs_f64() * CPU_SIMULATIONS_A_SECOND < 2000.0,
    };
    match host {
        Host::Cpu | Host::Browser => {
            if is_short {
                8
            } else {
                16
            }
        }
        Host::Function => 64,
        Host::Cuda => 256,
    }
}
