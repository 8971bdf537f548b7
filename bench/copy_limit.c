/* The least that any loader must do for a sample: bring its map and clear its mask, into batch
 * buffers that are already mapped. The ways to bring a map:
 *
 *   pread   straight into the batch
 *   staged  by pread into a piece that stays in the CPU's cache, and from there into the batch
 *   floats  likewise, widening each byte, unscaled and in the file's order
 *   memory  from a copy of all the maps in this process's own huge pages
 *
 * Threads never wait for each other, unless a consumer reads each whole batch before its buffer is
 * used again.
 *
 * MAPS holds raw maps end to end. ORDER holds an int64 for each sample: the number of its map. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "consumer.h"
#include "measure.h"
#include "stores.h"

#define MASK_BYTES ((size_t)512 * 512)
#define MAP_BYTES (MASK_BYTES * 3)
#define PIECE_BYTES (MAP_BYTES / 4)
#define HUGE_PAGE ((size_t)2 << 20)
#define MAX_THREADS 64
/* One batch in the trainer's hands and two ahead. With fewer, the cache would flatter the limit. */
#define BUFFERS ((size_t)3)
#define SLOTS (BUFFERS * BATCH_SIZE)

typedef enum way { PREAD, STAGED, FLOATS, MEMORY } way;

typedef struct job job;
typedef void consume_function(const job *work, size_t slot, size_t count);

struct job {
    way way;
    stores stores;
    size_t threads;
    int file;
    const uint8_t *maps; /* for MEMORY */
    const int64_t *order;
    size_t epoch_samples;
    size_t image_bytes;
    uint8_t *images;
    uint8_t *masks;

    /* One run. */
    size_t samples;
    consume_function *consume; /* or NULL */
    atomic_size_t next;
    atomic_size_t filled[BUFFERS];
    atomic_size_t consumed; /* batches */
    pthread_mutex_t lock;
    pthread_cond_t progress;
};

static void read_exactly(int file, uint8_t *out, size_t size, size_t offset)
{
    if (pread(file, out, size, (off_t)offset) != (ssize_t)size)
        errx(1, "cannot read %zu bytes of maps at %zu", size, offset);
}

static void stage_map(const job *work, uint8_t *image, size_t offset)
{
    _Alignas(CACHE_LINE) uint8_t piece[PIECE_BYTES];
    for (size_t done = 0; done < MAP_BYTES; done += PIECE_BYTES) {
        read_exactly(work->file, piece, PIECE_BYTES, offset + done);
        if (work->way == FLOATS)
            work->stores.widen((float *)image + done, piece, PIECE_BYTES);
        else
            work->stores.copy(image + done, piece, PIECE_BYTES);
    }
}

static void copy_sample(const job *work, size_t position)
{
    const size_t slot = position % SLOTS;
    const size_t offset = (size_t)work->order[position % work->epoch_samples] * MAP_BYTES;
    uint8_t *image = work->images + slot * work->image_bytes;
    if (work->way == MEMORY)
        work->stores.copy(image, work->maps + offset, MAP_BYTES);
    else if (work->way == PREAD)
        read_exactly(work->file, image, MAP_BYTES, offset);
    else
        stage_map(work, image, offset);
    work->stores.clear(work->masks + slot * MASK_BYTES, MASK_BYTES);
}

static void wait_for(job *work, atomic_size_t *counter, size_t least)
{
    if (atomic_load(counter) >= least)
        return;
    pthread_mutex_lock(&work->lock);
    while (atomic_load(counter) < least)
        pthread_cond_wait(&work->progress, &work->lock);
    pthread_mutex_unlock(&work->lock);
}

static void announce(job *work)
{
    pthread_mutex_lock(&work->lock);
    pthread_cond_broadcast(&work->progress);
    pthread_mutex_unlock(&work->lock);
}

static size_t batch_samples(const job *work, size_t batch)
{
    const size_t left = work->samples - batch * BATCH_SIZE;
    return left < BATCH_SIZE ? left : BATCH_SIZE;
}

static void *produce(void *argument)
{
    job *work = argument;
    for (size_t position; (position = atomic_fetch_add(&work->next, 1)) < work->samples;) {
        const size_t batch = position / BATCH_SIZE;
        if (work->consume && batch >= BUFFERS)
            wait_for(work, &work->consumed, batch - BUFFERS + 1);
        copy_sample(work, position);
        if (work->consume &&
            atomic_fetch_add(&work->filled[batch % BUFFERS], 1) + 1 == batch_samples(work, batch))
            announce(work);
    }
    return NULL;
}

static void consume_batches(job *work)
{
    for (size_t batch = 0; batch * BATCH_SIZE < work->samples; batch++) {
        const size_t buffer = batch % BUFFERS, count = batch_samples(work, batch);
        wait_for(work, &work->filled[buffer], count);
        work->consume(work, buffer * BATCH_SIZE, count);
        atomic_store(&work->filled[buffer], 0);
        atomic_store(&work->consumed, batch + 1);
        announce(work);
    }
}

static void read_every_byte(const job *work, size_t slot, size_t count)
{
    const uint64_t *images = (const uint64_t *)(work->images + slot * work->image_bytes);
    const uint64_t *masks = (const uint64_t *)(work->masks + slot * MASK_BYTES);
    /* Volatile, so that not even link-time optimisation can drop the reading. */
    volatile uint64_t sum = consumer_sum(images, count * work->image_bytes / sizeof *images) +
                            consumer_sum(masks, count * MASK_BYTES / sizeof *masks);
    (void)sum;
}

static void print_checksums(const job *work, size_t slot, size_t count)
{
    for (size_t i = slot; i < slot + count; i++)
        printf("sample %lu %lu\n",
               crc32_z(0, work->images + i * work->image_bytes, work->image_bytes),
               crc32_z(0, work->masks + i * MASK_BYTES, MASK_BYTES));
}

/* Copies `samples`, going round the order, and returns how many that is a second. */
static double run(job *work, size_t samples, consume_function *consume)
{
    pthread_t threads[MAX_THREADS];
    const size_t count = work->threads;
    work->samples = samples;
    work->consume = consume;
    atomic_store(&work->next, 0);
    atomic_store(&work->consumed, 0);
    const double start = seconds_now();
    for (size_t i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, produce, work) != 0)
            errx(1, "cannot start a thread");
    if (consume)
        consume_batches(work);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return (double)samples / (seconds_now() - start);
}

static uint8_t *huge_pages(size_t size)
{
    uint8_t *mapping =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        err(1, "mmap");
    uint8_t *data = mapping + -(uintptr_t)mapping % HUGE_PAGE;
    madvise(data, size, MADV_HUGEPAGE);
    return data;
}

/* Maps the buffers' pages, and makes the check fail for any byte that is not written again. */
static void fill_buffers(job *work)
{
    memset(work->images, 1, SLOTS * work->image_bytes);
    memset(work->masks, 1, SLOTS * MASK_BYTES);
}

static int open_sized(const char *path, size_t *size)
{
    struct stat about;
    const int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &about) != 0)
        err(1, "%s", path);
    *size = (size_t)about.st_size;
    return file;
}

static void open_maps(job *work, const char *path)
{
    size_t size;
    work->file = open_sized(path, &size);
    if (work->way != MEMORY)
        return;
    uint8_t *maps = huge_pages(size);
    for (size_t offset = 0; offset < size; offset += MAP_BYTES)
        read_exactly(work->file, maps + offset, MAP_BYTES, offset);
    work->maps = maps;
}

static void load_order(job *work, const char *path)
{
    size_t size;
    const int file = open_sized(path, &size);
    work->epoch_samples = size / sizeof *work->order;
    work->order = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (work->order == MAP_FAILED)
        err(1, "%s", path);
    close(file);
}

/* The place of `word` among `choices`, which end with NULL. */
static int choice(const char *word, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(word, choices[i]) == 0)
            return i;
    errx(2, "there is no choice \"%s\"", word);
}

int main(int argc, char **argv)
{
    if (argc != 7)
        errx(2, "usage: copy_limit MAPS ORDER pread|staged|floats|memory plain|streaming "
                "unread|read THREADS");
    job work = {.lock = PTHREAD_MUTEX_INITIALIZER, .progress = PTHREAD_COND_INITIALIZER};
    work.way = (way)choice(argv[3], (const char *[]){"pread", "staged", "floats", "memory", NULL});
    work.stores = stores_choose(choice(argv[4], (const char *[]){"plain", "streaming", NULL}));
    consume_function *consume =
        choice(argv[5], (const char *[]){"unread", "read", NULL}) ? read_every_byte : NULL;
    const double threads = number_argument(argv[6]);
    if (threads < 1 || threads > MAX_THREADS)
        errx(2, "THREADS must be from 1 to %d", MAX_THREADS);
    work.threads = (size_t)threads;
    open_maps(&work, argv[1]);
    load_order(&work, argv[2]);
    work.image_bytes = MAP_BYTES * (work.way == FLOATS ? sizeof(float) : 1);
    work.images = huge_pages(SLOTS * work.image_bytes);
    work.masks = huge_pages(SLOTS * MASK_BYTES);
    fill_buffers(&work);

    double rate = run(&work, work.epoch_samples, consume);
    printf("{\"first_rate\": %f}\n", rate);
    for (request next; next_request(&next);) {
        if (next.check) {
            fill_buffers(&work);
            run(&work, work.epoch_samples, print_checksums);
            printf("{}\n");
        } else {
            /* As many samples as the last rate gives in that time. */
            rate = run(&work, (size_t)(rate * next.seconds) + SLOTS, consume);
            printf("{\"rate\": %f}\n", rate);
        }
    }
    return 0;
}
