// The whole network, from a board's bytes to its priors and margin. native.rs defines the same arithmetic.
//
// The stem counts as two layers of eight cells, and the head as half of one. Zeros fill what they leave over.

// `layers` is the trunk's, and `stem_inputs` the rows of the stem.
extern "C" __global__ void pack(const float* weights, uint4* packed, long long layers, long long stem_inputs) {
    const float *stem = weights + layers * TOWER * TOWER, *head = stem + stem_inputs * TOWER;
    int layer = (int)blockIdx.y - 2;
    pack_layer(packed, [&](int input, int column) {
        if (layer == layers) return column < OUTPUTS ? head[input * OUTPUTS + column] : 0;
        int row = blockIdx.y * TOWER + input;
        if (layer < 0) return row < stem_inputs ? stem[row * TOWER + channel_of(column)] : 0;
        return weights[(layer * TOWER + input) * TOWER + channel_of(column)] * (layer % 2 ? BRANCH_SCALE : 1);
    });
}

// Each side's six pits and then its store's lead, a byte each.
struct alignas(16) Board {
    unsigned long long own, other;

    __device__ int count(int cell) const {
        int column = cell / 2;
        return (cell % 2 == 0 ? own >> 8 * column : other >> 8 * (column < PITS ? PITS - 1 - column : PITS)) & 0xff;
    }

    __device__ int seeds() const { return (own + other) * 0x010101010101 >> 40 & 0xff; }
};

// Over the four threads that share a row.
template <typename Join> __device__ float across(float value, Join join) {
    value = join(value, __shfl_xor_sync(~0u, value, 1));
    return join(value, __shfl_xor_sync(~0u, value, 2));
}

// An answer is six priors, the margin and a spare, so each of a row's threads writes two.
__device__ void answer(const float* logits, Board board, bool is_real, float2* answer, Pair* distribution) {
    constexpr int HELD = OUTPUTS / 4;
    int lane = quarter(), seeds = board.seeds();
    auto output = [&](int i) { return i / 2 * 8 + 2 * lane + i % 2; };
    auto is_move = [&](int i) { return i < 2 && lane < PITS / 2; };
    auto margin = [&](int i) { return 2 * (output(i) - PITS) - MAX_SEEDS + seeds % 2; };
    auto greater = [](float a, float b) { return fmaxf(a, b); };
    auto plus = [](float a, float b) { return a + b; };

    float odds[HELD], move_peak = MASKED, bin_peak = MASKED, move_total = 0, bin_total = 0, mean = 0;
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        bool is_possible = is_move(i) ? (board.own >> 8 * output(i) & 0xff) > 0 : abs(margin(i)) <= seeds;
        odds[i] = logits[i / 2 * 4 + i % 2] + (is_possible ? 0 : MASKED);
        if (is_move(i)) move_peak = fmaxf(move_peak, odds[i]);
        else bin_peak = fmaxf(bin_peak, odds[i]);
    }
    move_peak = across(move_peak, greater), bin_peak = across(bin_peak, greater);
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        odds[i] = __expf(odds[i] - (is_move(i) ? move_peak : bin_peak));
        if (is_move(i)) move_total += odds[i];
        else bin_total += odds[i], mean += odds[i] * margin(i);
    }
    float per_move = 1 / across(move_total, plus), per_bin = 1 / across(bin_total, plus);
    mean = across(mean, plus) * per_bin;
    if (!is_real) return;
    answer[lane] = is_move(0) ? float2{odds[0] * per_move, odds[1] * per_move} : float2{mean, 0};
#pragma unroll
    for (int i = 0; i < HELD; i += 2)
        if (!is_move(i)) distribution[(output(i) - PITS) / 2] = pair_of(odds[i] * per_bin, odds[i + 1] * per_bin);
}

extern "C" __global__ void __launch_bounds__(256, 1)
    serve(const Board* boards, long long count, const uint4* features, const uint4* packed, long long layers,
          float2* answers, Pair* distributions) {
    Board own[2];
#pragma unroll
    for (int second = 0; second < 2; second++) own[second] = row_of_thread(second) < count ? boards[row_of_thread(second)] : Board{};
    Ring ring(packed, SLABS * (layers + 2) + SLABS / 2);
    Values stream{}, hidden{};
#pragma unroll 1
    for (int block = -2; block < layers / 2; block++) {
        if (block < 0) {
#pragma unroll
            for (int i = 0; i < 16; i++) {
                int cell = 8 * (block + 2) + i / 2;
                hidden.set(i, cell < CELLS ? features[(cell * COUNTS + own[i % 2].count(cell)) * 4 + quarter()] : uint4{});
            }
        } else {
            apply_layer<false>(stream, hidden, ring, [](int, float low, float high) { return relu_of(low, high); }, [](int) {});
        }
        apply_layer<true>(hidden, stream, ring, [](int, float low, float high) { return pair_of(low, high); }, [](int) {});
    }
    Sums logits{};
    logits.add_product(stream, ring, [](int) {});
#pragma unroll
    for (int second = 0; second < 2; second++) {
        int row = row_of_thread(second);
        answer(logits.at + 2 * second, own[second], row < count, answers + 4 * row, distributions + row * ((OUTPUTS - PITS) / 2));
    }
}
