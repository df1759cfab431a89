// Folding, clipping, Muon, AdamW and the weight average. optimizer.rs defines the same arithmetic.

struct Rates {
    float learning_rate;
    float corrections[2];
    float averaging;
};

// Calls `visit(folded, mirrored, scale)` for each place of a weight among the folded ones. A convolution's
// middle row has two: it joins each cell to the cells of its own row. `mirrored` is -1 where there is none.
template <typename Visit> __device__ void for_places(int weight, Visit visit) {
    bool in_trunk = weight < STEM_START;
    int layer = in_trunk ? weight / LAYER_SIZE : LAYERS;
    float scale = layer % 2 == 1 ? BRANCH_SCALE : 1;
    if (TAPS == 1 || weight >= HEAD_START) return visit(weight - HEAD_START + FOLDED_HEAD_START, -1, scale);

    int at = weight - layer * LAYER_SIZE, inputs = in_trunk ? WIDTH : FEATURES;
    int output = at % WIDTH, input = at / WIDTH % inputs, offsets = at / WIDTH / inputs;
    int tap = offsets / 3, start = layer * FOLDED_LAYER_SIZE;
    for (int output_cell = 0; output_cell < 2; output_cell++) {
        int input_cell = output_cell + offsets % 3 - 1;
        if (input_cell < 0 || input_cell > 1) continue;
        int row = input_cell * inputs + input, column = output_cell * WIDTH + output;
        int mirrored = in_trunk ? start + (row * TAPS + TAPS - 1 - tap) * CHANNELS + column : -1;
        visit(start + (tap * 2 * inputs + row) * CHANNELS + column, mirrored, scale);
    }
}

__device__ void store_folded(int weight, Quad values, Narrow* folded, Narrow* mirrored) {
    for_places(weight, [&](int place, int mirrored_place, float scale) {
        store_narrow(folded + place, values, scale);
        if (mirrored_place >= 0) store_narrow(mirrored + mirrored_place, values, scale);
    });
}

__device__ float clipping(const float* squares) { return fminf(1, CLIP / (sqrtf(squares[0]) + EPSILON)); }

extern "C" __global__ void fold(const float* weights, Narrow* folded, Narrow* mirrored) {
    int weight = thread_index() * 4;
    if (weight < WEIGHTS) store_folded(weight, load(weights + weight), folded, mirrored);
}

// Gathers each weight's gradient from its places, and sums the squares for clipping.
extern "C" __global__ void unfold(const float* folded, float* gradient, float* squares) {
    float sum = 0;
    for (int weight = thread_index() * 4; weight < WEIGHTS; weight += gridDim.x * THREADS * 4) {
        Quad total = {};
        for_places(weight, [&](int place, int, float scale) {
            Quad part = load(folded + place);
            for (int i = 0; i < 4; i++) total.at[i] += part.at[i] * scale;
        });
        store(gradient + weight, total);
        for (int i = 0; i < 4; i++) sum += total.at[i] * total.at[i];
    }
    add_to(squares, sum);
}

// Muon's Nesterov momentum for layer blockIdx.y, and the sum of its squares.
extern "C" __global__ void momentum(const float* gradients, float* momenta, Narrow* updates, float* squares) {
    float clip = clipping(squares), sum = 0;
    for (int at = thread_index() * 4; at < LAYER_SIZE; at += gridDim.x * THREADS * 4) {
        int weight = blockIdx.y * LAYER_SIZE + at;
        Quad gradient = load(gradients + weight), moment = load(momenta + weight), ahead;
        for (int i = 0; i < 4; i++) {
            moment.at[i] = moment.at[i] * MUON_MOMENTUM + gradient.at[i] * clip;
            ahead.at[i] = moment.at[i] * MUON_MOMENTUM + gradient.at[i] * clip;
            sum += ahead.at[i] * ahead.at[i];
        }
        store(momenta + weight, moment);
        store_narrow(updates + weight, ahead, 1);
    }
    add_to(squares + 1 + blockIdx.y, sum);
}

extern "C" __global__ void normalise(Narrow* updates, const float* squares) {
    if (thread_index() * 4 >= LAYER_SIZE) return;
    Narrow* update = updates + blockIdx.y * LAYER_SIZE + thread_index() * 4;
    store_narrow(update, load_narrow(update), 1 / (sqrtf(squares[1 + blockIdx.y]) + EPSILON));
}

// Moves the weights and their average, and folds the weights for the next step.
extern "C" __global__ void update(const Rates* rates, const float* gradients, const float* squares,
                                  const Narrow* muon, float* weights, float* averages, float* momenta,
                                  float* variances, Narrow* folded, Narrow* mirrored) {
    int weight = thread_index() * 4;
    if (weight >= WEIGHTS) return;
    Quad change;
    if (weight < MUON_WEIGHTS) {
        change = load_narrow(muon + weight);
        for (int i = 0; i < 4; i++) change.at[i] *= MUON_SCALE;
    } else {
        Quad gradient = load(gradients + weight), moment = load(momenta + weight), variance = load(variances + weight);
        for (int i = 0; i < 4; i++) {
            float clipped = gradient.at[i] * clipping(squares);
            moment.at[i] = moment.at[i] * BETA1 + clipped * (1 - BETA1);
            variance.at[i] = variance.at[i] * BETA2 + clipped * clipped * (1 - BETA2);
            float size = sqrtf(variance.at[i] * rates->corrections[1]) + EPSILON;
            change.at[i] = moment.at[i] * rates->corrections[0] / size;
        }
        store(momenta + weight, moment);
        store(variances + weight, variance);
    }
    Quad value = load(weights + weight), average = load(averages + weight);
    float rate = rates->learning_rate;
    for (int i = 0; i < 4; i++) {
        value.at[i] = value.at[i] * (1 - rate * WEIGHT_DECAY) - change.at[i] * rate;
        average.at[i] += (value.at[i] - average.at[i]) * rates->averaging;
    }
    store(weights + weight, value);
    store(averages + weight, average);
    store_folded(weight, value, folded, mirrored);
}
