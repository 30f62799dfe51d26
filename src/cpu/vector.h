/* The widest vector of bytes that this compilation may use, and the operations on it that the
 * compiler's vector types lack. */
#pragma once

#include <stdint.h>
#include <string.h>

#if defined(__AVX512BW__)
#define VECTOR_SIZE 64
#elif defined(__AVX2__)
#define VECTOR_SIZE 32
#else
#define VECTOR_SIZE 16
#endif

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <tmmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef uint8_t vector __attribute__((vector_size(VECTOR_SIZE)));

static inline vector vector_load(const uint8_t *bytes)
{
    vector loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

/* Stores to an aligned place that this core will not read soon. End with vector_finish_streams. */
static inline void vector_stream(uint8_t *to, vector bytes)
{
#if defined(__AVX512BW__)
    _mm512_stream_si512((void *)to, (__m512i)bytes);
#elif defined(__AVX2__)
    _mm256_stream_si256((void *)to, (__m256i)bytes);
#elif defined(__SSE2__)
    _mm_stream_si128((void *)to, (__m128i)bytes);
#else
    memcpy(to, &bytes, sizeof bytes);
#endif
}

static inline void vector_finish_streams(void)
{
#if defined(__SSE2__)
    _mm_sfence();
#endif
}

/* A table for vector_look_up. */
static inline vector vector_table(const uint8_t entries[static 16])
{
#if defined(__AVX512BW__)
    return (vector)_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)entries));
#elif defined(__AVX2__)
    return (vector)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)entries));
#else
    return vector_load(entries);
#endif
}

/* Each index is below 16. */
static inline vector vector_look_up(vector table, vector indexes)
{
#if defined(__AVX512BW__)
    return (vector)_mm512_shuffle_epi8((__m512i)table, (__m512i)indexes);
#elif defined(__AVX2__)
    return (vector)_mm256_shuffle_epi8((__m256i)table, (__m256i)indexes);
#elif defined(__SSSE3__)
    return (vector)_mm_shuffle_epi8((__m128i)table, (__m128i)indexes);
#elif defined(__aarch64__)
    return (vector)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)indexes);
#else
    for (size_t i = 0; i < VECTOR_SIZE; i++)
        indexes[i] = table[indexes[i]];
    return indexes;
#endif
}

/* A bit for each byte that is zero, the first byte's lowest. */
static inline uint64_t vector_zeros(vector bytes)
{
#if defined(__AVX512BW__)
    return _mm512_testn_epi8_mask((__m512i)bytes, (__m512i)bytes);
#elif defined(__AVX2__)
    return (uint32_t)_mm256_movemask_epi8((__m256i)(bytes == 0));
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)(bytes == 0));
#elif defined(__aarch64__)
    const vector weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t bits = (uint8x16_t)((vector)(bytes == 0) & weights);
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
#else
    uint64_t bits = 0;
    for (size_t i = 0; i < VECTOR_SIZE; i++)
        bits |= (uint64_t)(bytes[i] == 0) << i;
    return bits;
#endif
}
