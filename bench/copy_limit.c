/* The least that any loader must do for a sample: pread its map and clear its mask, into batch
 * buffers that are already mapped. The float modes also widen each byte, unscaled and in the file's
 * order. Threads never wait for each other within an epoch.
 *
 * MAPS holds raw maps end to end. ORDER holds an int64 for each sample: the number of its map. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#if HAVE_AVX2
#include <immintrin.h>
#endif

#include "measure.h"

#define MASK_BYTES ((size_t)512 * 512)
#define MAP_BYTES (MASK_BYTES * 3)
#define HUGE_PAGE ((size_t)2 << 20)
#define MOST_THREADS 64
/* One batch in the trainer's hands and two ahead. With fewer, the cache would flatter the limit. */
#define SLOTS ((size_t)3 * BATCH_SIZE)

typedef void widen_function(float *out, const uint8_t *in);

typedef struct job {
    int maps;
    const int64_t *order;
    size_t samples;
    widen_function *widen; /* NULL for uint8 */
    size_t image_bytes;
    uint8_t *images;
    uint8_t *masks;
    size_t threads;
    bool check;
    size_t earlier; /* the samples of earlier epochs */
    atomic_size_t next;
} job;

static void widen_portable(float *out, const uint8_t *in)
{
    for (size_t i = 0; i < MAP_BYTES; i++)
        out[i] = in[i];
}

#if HAVE_AVX2
#define AVX2 __attribute__((target("avx2")))

AVX2 static inline __m256 eight_floats(const uint8_t *in)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)in)));
}

AVX2 static void widen_plain(float *out, const uint8_t *in)
{
    for (size_t i = 0; i < MAP_BYTES; i += 8)
        _mm256_store_ps(out + i, eight_floats(in + i));
}

AVX2 static void widen_streaming(float *out, const uint8_t *in)
{
    for (size_t i = 0; i < MAP_BYTES; i += 8)
        _mm256_stream_ps(out + i, eight_floats(in + i));
    _mm_sfence();
}
#endif

/* Without AVX2, both float modes use plain stores. */
static widen_function *widen_for(const char *mode)
{
    if (strcmp(mode, "uint8") == 0)
        return NULL;
    if (strcmp(mode, "plain") != 0 && strcmp(mode, "streaming") != 0)
        errx(2, "there is no mode \"%s\"", mode);
#if HAVE_AVX2
    if (__builtin_cpu_supports("avx2"))
        return strcmp(mode, "plain") == 0 ? widen_plain : widen_streaming;
#endif
    return widen_portable;
}

/* Filled with ones, so that a mask that was not cleared fails the check. */
static uint8_t *warm_buffer(size_t size)
{
    uint8_t *mapping =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        err(1, "mmap");
    uint8_t *data = mapping + -(uintptr_t)mapping % HUGE_PAGE;
    madvise(data, size, MADV_HUGEPAGE);
    return memset(data, 1, size);
}

static void *copy_samples(void *argument)
{
    job *work = argument;
    _Alignas(64) uint8_t scratch[MAP_BYTES];
    for (size_t i; (i = atomic_fetch_add(&work->next, 1)) < work->samples;) {
        const size_t slot = (work->earlier + i) % SLOTS;
        uint8_t *image = work->images + slot * work->image_bytes;
        uint8_t *mask = work->masks + slot * MASK_BYTES;
        const off_t offset = work->order[i] * (off_t)MAP_BYTES;
        if (pread(work->maps, work->widen ? scratch : image, MAP_BYTES, offset) != MAP_BYTES)
            errx(1, "cannot read the map of sample %zu", i);
        if (work->widen)
            work->widen((float *)image, scratch);
        memset(mask, 0, MASK_BYTES);
        if (work->check)
            printf("sample %lu %lu\n", crc32_z(0, image, work->image_bytes),
                   crc32_z(0, mask, MASK_BYTES));
    }
    return NULL;
}

static double copy_epoch(job *work)
{
    pthread_t threads[MOST_THREADS];
    const size_t count = work->threads;
    atomic_store(&work->next, 0);
    for (size_t i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, copy_samples, work) != 0)
            errx(1, "cannot start a thread");
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    work->earlier += work->samples;
    return (double)work->samples;
}

static void load_order(job *work, const char *path)
{
    struct stat about;
    const int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &about) != 0)
        err(1, "%s", path);
    work->samples = (size_t)about.st_size / sizeof *work->order;
    work->order = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (work->order == MAP_FAILED)
        err(1, "%s", path);
    close(file);
}

int main(int argc, char **argv)
{
    const bool check = argc == 7 && strcmp(argv[6], "--check") == 0;
    if (argc != 6 && !check)
        errx(2, "usage: copy_limit MAPS ORDER uint8|plain|streaming THREADS SECONDS [--check]");
    job work = {.maps = open(argv[1], O_RDONLY)};
    if (work.maps < 0)
        err(1, "%s", argv[1]);
    load_order(&work, argv[2]);
    work.widen = widen_for(argv[3]);
    const double threads = number_argument(argv[4]);
    if (threads < 1 || threads > MOST_THREADS)
        errx(2, "THREADS must be from 1 to %d", MOST_THREADS);
    work.threads = (size_t)threads;
    const double seconds = number_argument(argv[5]);
    work.image_bytes = MAP_BYTES * (work.widen ? sizeof(float) : 1);
    work.images = warm_buffer(SLOTS * work.image_bytes);
    work.masks = warm_buffer(SLOTS * MASK_BYTES);

    const double opened = seconds_now();
    const double first = copy_epoch(&work);
    const double start = seconds_now();
    double samples = 0;
    do
        samples += copy_epoch(&work);
    while (seconds_now() - start < seconds);
    const double rate = samples / (seconds_now() - start);

    work.check = check;
    if (check)
        copy_epoch(&work);
    printf("{\"rate\": %f, \"first_rate\": %f}\n", rate, first / (start - opened));
    return 0;
}
