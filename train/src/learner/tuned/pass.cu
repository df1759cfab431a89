// What the forward and backward passes need besides products. model.rs defines the same arithmetic.

struct Sample {
    unsigned char pits[2 * PITS];
    unsigned short policy[PITS];
    float value;
    float outcome;
};

__device__ float from_half(unsigned short bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

// Where the stores count, each row's top bits spell its store's lead.
__device__ int seeds_in(const Sample& sample, int pit) {
    return FILLED_CELLS > 2 * PITS ? sample.pits[pit] & 0x7f : sample.pits[pit];
}

__device__ int count_of(const Sample& sample, int cell) {
    if (FILLED_CELLS == 2 * PITS || cell < 2 * PITS) return seeds_in(sample, PIT_OF_CELL[cell]);
    int lead = 0;
    for (int pit = 0; pit < PITS; pit++) lead |= sample.pits[cell % 2 * PITS + pit] >> 7 << pit;
    return lead;
}

// Looks up each cell's features. As the first kernel of a pass, it also clears the optimizer's sums.
extern "C" __global__ void encode(const Sample* samples, const float* table, Narrow* features, float* squares) {
    if (thread_index() <= LAYERS) squares[thread_index()] = 0;
    int sample = thread_index() * 4 / (FILLED_CELLS * FEATURES), at = thread_index() * 4 % (FILLED_CELLS * FEATURES);
    if (sample >= BATCH) return;
    int cell = at / FEATURES, row = cell * COUNTS + count_of(samples[sample], cell);
    Quad quad = load(table + row * FEATURES + at % FEATURES);
    store_narrow(features + (sample * PITCH + GAP) * FEATURE_CHANNELS + at, quad, 1);
}

// Adds the gradient of the expected regret to a lane's four, and returns the lane's part of that loss.
// The largest of the moves' logits is 0.
__device__ float add_regret(const Sample& sample, int first, Quad logit, Quad& gradient) {
    float best = 0, part = 0, total = 0;
    for (int pit = 0; pit < PITS; pit++) best = fmaxf(best, from_half(sample.policy[pit]));
    Quad weight{}, regret{};
    for (int i = 0; i < 4 && first + i < PITS; i++) {
        weight.at[i] = expf(REGRET_SHARPNESS * logit.at[i]);
        regret.at[i] = fminf(logf(best / from_half(sample.policy[first + i])), MOST_REGRET);
        total += weight.at[i];
        part += weight.at[i] * regret.at[i];
    }
    total = warp_sum(total);
    float expected = warp_sum(part) / total, scale = REGRET_WEIGHT / total;
    for (int i = 0; i < 4; i++) gradient.at[i] += scale * REGRET_SHARPNESS * weight.at[i] * (regret.at[i] - expected);
    return scale * part;
}

// The three losses and their gradient at each logit. A warp takes a sample, and each lane four logits.
extern "C" __global__ void loss(const Sample* samples, const float* logits, Narrow* gradients, float* losses) {
    int index = thread_index() / 32, first = threadIdx.x % 32 * 4;
    bool live = index < BATCH && first < OUTPUTS;
    const Sample& sample = samples[min(index, BATCH - 1)];
    int seeds = 0;
    for (int pit = 0; pit < 2 * PITS; pit++) seeds += seeds_in(sample, pit);

    Quad logit = live ? load(logits + index * OUTPUTS + first) : Quad{}, target, margin;
    float move_peak = MASKED, bin_peak = MASKED;
    for (int i = 0; i < 4; i++) {
        int output = first + i;
        margin.at[i] = 2 * (output - PITS) - MAX_SEEDS + seeds % 2;
        if (output < PITS) {
            if (seeds_in(sample, output) == 0) logit.at[i] += MASKED;
            target.at[i] = from_half(sample.policy[output]);
            move_peak = fmaxf(move_peak, logit.at[i]);
        } else {
            if (fabsf(margin.at[i]) > seeds) logit.at[i] += MASKED;
            target.at[i] = fmaxf(0, 1 - fabsf(margin.at[i] - sample.outcome) / 2);
            bin_peak = fmaxf(bin_peak, logit.at[i]);
        }
    }
    move_peak = warp_max(move_peak);
    bin_peak = warp_max(bin_peak);

    Quad weight;
    float move_total = 0, bin_total = 0, mean = 0, move_mass = 0;
    for (int i = 0; i < 4; i++) {
        bool is_move = first + i < PITS;
        logit.at[i] -= is_move ? move_peak : bin_peak;
        weight.at[i] = expf(logit.at[i]);
        move_total += is_move ? weight.at[i] : 0;
        move_mass += is_move ? target.at[i] : 0;
        bin_total += is_move ? 0 : weight.at[i];
        mean += is_move ? 0 : weight.at[i] * margin.at[i];
    }
    move_total = warp_sum(move_total);
    move_mass = warp_sum(move_mass);
    bin_total = warp_sum(bin_total);
    mean = warp_sum(mean) / bin_total;

    Quad gradient;
    float error = mean - sample.value, move_loss = 0, bin_loss = 0;
    for (int i = 0; i < 4; i++) {
        if (first + i < PITS) {
            gradient.at[i] = POLICY_WEIGHT * (weight.at[i] / move_total * move_mass - target.at[i]);
            move_loss -= POLICY_WEIGHT * target.at[i] * (logit.at[i] - logf(move_total));
        } else {
            float chance = weight.at[i] / bin_total;
            gradient.at[i] = chance - target.at[i] + 2 * MEAN_WEIGHT * error * chance * (margin.at[i] - mean);
            bin_loss -= target.at[i] * (logit.at[i] - logf(bin_total));
        }
    }
    if (REGRET_WEIGHT > 0) move_loss += add_regret(sample, first, logit, gradient);
    float share = live ? 1.0f / STEP_SAMPLES : 0;
    if (live) store_narrow(gradients + index * OUTPUTS + first, gradient, share);
    add_to(losses, move_loss * share);
    add_to(losses + 1, bin_loss * share);
    add_to(losses + 2, first == 0 ? error * error * share : 0);
}

// Clears those of this thread's gradients whose output the ReLU cleared, and returns them all.
__device__ Narrows<8> through_relu(Narrows<8>* gradients, const Narrows<8>* outputs) {
    Narrows<8> gradient = gradients[thread_index()], output = outputs[thread_index()];
    for (int i = 0; i < 8; i++) gradient.at[i] = widen(output.at[i]) > 0 ? gradient.at[i] : 0;
    return gradients[thread_index()] = gradient;
}

extern "C" __global__ void relu_backward(Narrows<8>* gradients, const Narrows<8>* outputs) {
    if (thread_index() < ROWS * (CHANNELS / 8)) through_relu(gradients, outputs);
}
