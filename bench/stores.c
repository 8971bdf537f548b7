#include "stores.h"

#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

static void copy_plain(uint8_t *out, const uint8_t *in, size_t size)
{
    memcpy(out, in, size);
}

static void clear_plain(uint8_t *out, size_t size)
{
    memset(out, 0, size);
}

#ifdef __SSE2__
static void copy_streaming_sse2(uint8_t *out, const uint8_t *in, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(out + i), _mm_load_si128((const __m128i *)(in + i)));
    _mm_sfence();
}

static void clear_streaming_sse2(uint8_t *out, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(out + i), _mm_setzero_si128());
    _mm_sfence();
}
#endif

#if HAVE_AVX2
#define AVX2 __attribute__((target("avx2")))

enum { PAGE_BYTES = 4096 };

AVX2 static void copy_streaming_avx2(uint8_t *out, const uint8_t *in, size_t size)
{
    for (size_t i = 0; i < size; i += CACHE_LINE) {
        if (i + PAGE_BYTES < size)
            __builtin_prefetch(in + i + PAGE_BYTES, 0, 2);
        const __m256i low = _mm256_load_si256((const __m256i *)(in + i));
        const __m256i high = _mm256_load_si256((const __m256i *)(in + i) + 1);
        _mm256_stream_si256((__m256i *)(out + i), low);
        _mm256_stream_si256((__m256i *)(out + i) + 1, high);
    }
    _mm_sfence();
}

AVX2 static void clear_streaming_avx2(uint8_t *out, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof(__m256i))
        _mm256_stream_si256((__m256i *)(out + i), _mm256_setzero_si256());
    _mm_sfence();
}
#endif

stores stores_choose(bool streaming)
{
#if HAVE_AVX2
    if (streaming && __builtin_cpu_supports("avx2"))
        return (stores){copy_streaming_avx2, clear_streaming_avx2};
#endif
#ifdef __SSE2__
    if (streaming)
        return (stores){copy_streaming_sse2, clear_streaming_sse2};
#endif
    (void)streaming;
    return (stores){copy_plain, clear_plain};
}
