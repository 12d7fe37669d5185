/* The portable part of simd.h, for the 16-byte vectors of SSE2 and NEON. */
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Each byte lands on the units of a large power of two, which is then taken away. */
HELPER f64v widen_f64(const uint8_t *bytes) {
    uint16_t two;
    memcpy(&two, bytes, sizeof two);
    u64v wide = splat_u64(two) & (u64v){0xFF, 0xFF00};
    return (f64v)(wide | (u64v)(f64v){0x1p52, 0x1p44}) - (f64v){0x1p52, 0x1p44};
}

HELPER f32v widen_f32(const uint8_t *bytes) {
    VECTOR(int32_t, i32v, VECTOR_BYTES);
    uint32_t four;
    memcpy(&four, bytes, sizeof four);
    u32v wide = (u32v){four, four, four >> 16, four >> 16} & (u32v){0xFF, 0xFF00, 0xFF, 0xFF00};
    return __builtin_convertvector((i32v)wide, f32v) * (f32v){1, 0x1p-8, 1, 0x1p-8};
}

/* Two masks as one, with lanes of half the width. */
HELPER lane_mask narrow(lane_mask a, lane_mask b) {
#ifdef __SSE2__
    return (lane_mask)_mm_packs_epi16((__m128i)a, (__m128i)b);
#else
    return (lane_mask)__builtin_shufflevector((u8v)a, (u8v)b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
#endif
}

HELPER void store_pulses_f32(uint8_t *out, const lane_mask *m) {
    for (int half = 0; half < 2; half++, m += 4) store_u64(out + 16 * half, narrow(narrow(m[0], m[1]), narrow(m[2], m[3])));
}

HELPER void store_pulses_f64(uint8_t *out, const lane_mask *m) {
    lane_mask pairs[8];
    for (int k = 0; k < 8; k++) pairs[k] = narrow(m[2 * k], m[2 * k + 1]);
    store_pulses_f32(out, pairs);
}

HELPER uint32_t pack_block(const uint8_t *bytes) {
#ifdef __SSE2__
    return _mm_movemask_epi8((__m128i)load_u64(bytes)) | (uint32_t)_mm_movemask_epi8((__m128i)load_u64(bytes + 16)) << 16;
#else
    uint32_t bits = 0;
    for (int k = 0; k < 4; k++) {
        uint64_t eight;
        memcpy(&eight, bytes + 8 * k, sizeof eight);
        bits |= (uint32_t)((eight & 0x8040201008040201) * 0x0101010101010101 >> 56) << 8 * k;
    }
    return bits;
#endif
}

HELPER u64v bit_counts(u64v x) {
    x -= x >> 1 & 0x5555555555555555;
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
    x = (x + (x >> 4)) & 0x0F0F0F0F0F0F0F0F;
    x += x >> 8;
    x += x >> 16;
    return (x + (x >> 32)) & 0x7F;
}

HELPER f32v multiply_add(f32v a, f32v b, f32v c) { return a * b + c; }

HELPER u32v lesser_u32(u32v a, u32v b) {
    u32v less = (u32v)(a < b);
    return (a & less) | (b & ~less);
}

HELPER int any_below(u32v x, uint32_t limit) {
    u64v below = (u64v)(x < limit);
    return (below[0] | below[1]) != 0;
}
