/* Stands in for the compiler's header, so that the AVX-512 source runs on any CPU, through SIMDe. */
#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

typedef uint8_t __mmask8;
typedef uint16_t __mmask16;

/* SIMDe 0.7 lacks these. */
#ifndef _mm512_kunpackb
#define _mm512_kunpackb(a, b) ((uint16_t)(((a) & 0xFF) << 8 | ((b) & 0xFF)))
#define _mm512_kunpackw(a, b) ((uint32_t)((a) & 0xFFFF) << 16 | ((b) & 0xFFFF))
#endif

#define CONVERSION(name, To, to_lane, From, from_lane)                           \
    static inline To name(From x) {                                              \
        union { From vector; from_lane lanes[64 / sizeof(from_lane)]; } in = {x}; \
        union { To vector; to_lane lanes[64 / sizeof(to_lane)]; } out;           \
        for (size_t k = 0; k < 64 / sizeof(to_lane); k++) out.lanes[k] = in.lanes[k]; \
        return out.vector;                                                       \
    }
#ifndef _mm512_cvtepu8_epi64
CONVERSION(_mm512_cvtepu8_epi64, __m512i, int64_t, __m128i, uint8_t)
#endif
#ifndef _mm512_cvtepu8_epi32
CONVERSION(_mm512_cvtepu8_epi32, __m512i, int32_t, __m128i, uint8_t)
#endif
#ifndef _mm512_cvtepu8_epi16
CONVERSION(_mm512_cvtepu8_epi16, __m512i, int16_t, __m256i, uint8_t)
#endif
#ifndef _mm512_cvtepi64_pd
CONVERSION(_mm512_cvtepi64_pd, __m512d, double, __m512i, int64_t)
#endif
#ifndef _mm512_cvtepi32_ps
CONVERSION(_mm512_cvtepi32_ps, __m512, float, __m512i, int32_t)
#endif

#ifndef _mm512_mulhi_epu16
static inline __m512i _mm512_mulhi_epu16(__m512i a, __m512i b) {
    union { __m512i vector; uint16_t lanes[32]; } x = {a}, y = {b};
    for (size_t k = 0; k < 32; k++) x.lanes[k] = (uint32_t)x.lanes[k] * y.lanes[k] >> 16;
    return x.vector;
}
#endif
