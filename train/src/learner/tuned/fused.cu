// The dense trunk's forward and backward passes as one kernel each, on the tower of the models crate.
//
// Backwards, a block is again `stream += second(mask(first(stream)))`, with its layers transposed and swapped.

// The first LAYERS layers are for the forward pass, and the rest for the backward one.
extern "C" __global__ void pack(const Narrow* folded, uint4* packed) {
    bool backwards = blockIdx.y >= LAYERS;
    const Narrow* layer = folded + (backwards ? 2 * LAYERS - 1 - blockIdx.y : blockIdx.y) * TOWER * TOWER;
    pack_layer(packed, [&](int input, int column) {
        return widen(layer[backwards ? channel_of(column) * TOWER + input : input * TOWER + channel_of(column)]);
    });
}

// Reads the first of `values`, and writes each layer's output `stride` vectors after its input. The weights'
// gradients need them all. `masks` has a bit for each hidden value, set where the ReLU passed it.
template <bool BACKWARDS> __device__ void trunk(uint4* values, const uint4* packed, uint4* masks) {
    constexpr long long VECTORS = TOWER / 8, STRIDE = (BACKWARDS ? -1 : 1) * ROWS * VECTORS;
    Ring ring(packed, SLABS * LAYERS);
    Values stream, hidden{};
    values += row_of_thread(0) * VECTORS + quarter();
    auto place = [&](int i) { return values + i % 2 * 8 * VECTORS + i / 2 * 4; };
    auto keep = [&](const Values& kept, int part) {
#pragma unroll
        for (int i = 4 * part; i < 4 * part + 4; i++)
            if (row_of_thread(i % 2) < BATCH) *place(i) = kept.get(i);
    };
#pragma unroll
    for (int i = 0; i < 16; i++) stream.set(i, row_of_thread(i % 2) < BATCH ? *place(i) : uint4{});
#pragma unroll 1
    for (int block = 0; block < LAYERS / 2; block++) {
        uint4& stored = masks[((BACKWARDS ? LAYERS / 2 - 1 - block : block) * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x];
        uint4 mask = BACKWARDS ? stored : uint4{};
        // A pair's two bits are the signs of its word of the mask, once that is shifted.
        auto activate = [&](int i, float low, float high) {
            unsigned &word = (&mask.x)[i / 16], signs;
            asm("prmt.b32 %0, %1, 0, 0xbb99;" : "=r"(signs) : "r"(word << i % 16));
            if (BACKWARDS) return pair_of(low, high) & signs;
            word |= (relu_of(low, high) + 0x7fff7fff & 0x80008000) >> i % 16;
            return relu_of(low, high);
        };
        apply_layer<false>(stream, hidden, ring, activate, [&](int part) { keep(stream, part); });
        if (!BACKWARDS) stored = mask;
        values += STRIDE;
        apply_layer<true>(hidden, stream, ring, [](int, float low, float high) { return pair_of(low, high); }, [&](int part) { keep(hidden, part); });
        values += STRIDE;
    }
#pragma unroll
    for (int part = 0; part < SLABS; part++) keep(stream, part);
}

extern "C" __global__ void __launch_bounds__(256, 1) trunk_forward(uint4* activations, const uint4* packed, uint4* masks) {
    trunk<false>(activations, packed, masks);
}

extern "C" __global__ void __launch_bounds__(256, 1) trunk_backward(uint4* gradients, const uint4* packed, uint4* masks) {
    trunk<true>(gradients, packed + LAYERS * SLABS * SLAB_VECTORS, masks);
}
