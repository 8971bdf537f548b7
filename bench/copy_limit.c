/* The least that any loader must do for a sample: bring its map and clear its mask, into batch
 * buffers that are already mapped. The ways to bring a map:
 *
 *   pread   straight into the batch
 *   mapped  from the page cache, which is how processes can share the maps
 *   memory  from a copy of all the maps in this process's own huge pages
 *
 * Threads never wait for each other.
 *
 * MAPS holds raw maps end to end. ORDER holds an int64 for each sample: the number of its map. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "measure.h"
#include "stores.h"

#define MASK_BYTES ((size_t)512 * 512)
#define MAP_BYTES (MASK_BYTES * 3)
#define HUGE_PAGE ((size_t)2 << 20)
#define MAX_THREADS 64
/* One batch in the trainer's hands and two ahead. With fewer, the cache would flatter the limit. */
#define BUFFERS ((size_t)3)
#define SLOTS (BUFFERS * BATCH_SIZE)

typedef struct job {
    stores stores;
    size_t threads;
    int file;
    const uint8_t *maps; /* all maps in memory, or NULL to read them from `file` */
    const int64_t *order;
    size_t epoch_samples;
    uint8_t *images;
    uint8_t *masks;

    size_t samples; /* in the current run */
    atomic_size_t next;
} job;

static void read_exactly(int file, uint8_t *out, size_t size, size_t offset)
{
    if (pread(file, out, size, (off_t)offset) != (ssize_t)size)
        errx(1, "cannot read %zu bytes of maps at %zu", size, offset);
}

static void copy_sample(const job *work, size_t position)
{
    const size_t slot = position % SLOTS;
    const size_t offset = (size_t)work->order[position % work->epoch_samples] * MAP_BYTES;
    uint8_t *image = work->images + slot * MAP_BYTES;
    if (work->maps)
        work->stores.copy(image, work->maps + offset, MAP_BYTES);
    else
        read_exactly(work->file, image, MAP_BYTES, offset);
    work->stores.clear(work->masks + slot * MASK_BYTES, MASK_BYTES);
}

static void *produce(void *argument)
{
    job *work = argument;
    for (size_t position; (position = atomic_fetch_add(&work->next, 1)) < work->samples;)
        copy_sample(work, position);
    return NULL;
}

/* Copies `samples`, going round the order, and returns how many that is a second. */
static double run(job *work, size_t samples)
{
    pthread_t threads[MAX_THREADS];
    const size_t count = work->threads;
    work->samples = samples;
    atomic_store(&work->next, 0);
    const double start = seconds_now();
    for (size_t i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, produce, work) != 0)
            errx(1, "cannot start a thread");
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return (double)samples / (seconds_now() - start);
}

static void print_checksums(const job *work)
{
    for (size_t position = 0; position < work->epoch_samples; position++) {
        copy_sample(work, position);
        const size_t slot = position % SLOTS;
        printf("sample %lu %lu\n", crc32_z(0, work->images + slot * MAP_BYTES, MAP_BYTES),
               crc32_z(0, work->masks + slot * MASK_BYTES, MASK_BYTES));
    }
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
    memset(work->images, 1, SLOTS * MAP_BYTES);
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

static const uint8_t *map_shared(int file, size_t size)
{
    /* A pack's map files are each smaller than a huge page, so they cannot be mapped with those. */
    uint8_t *maps = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    if (maps == MAP_FAILED)
        err(1, "mmap");
    madvise(maps, size, MADV_NOHUGEPAGE);
    return maps;
}

static const uint8_t *copy_privately(int file, size_t size)
{
    uint8_t *maps = huge_pages(size);
    for (size_t offset = 0; offset < size; offset += MAP_BYTES)
        read_exactly(file, maps + offset, MAP_BYTES, offset);
    return maps;
}

static void open_maps(job *work, const char *path, const char *way)
{
    size_t size;
    work->file = open_sized(path, &size);
    if (strcmp(way, "mapped") == 0)
        work->maps = map_shared(work->file, size);
    else if (strcmp(way, "memory") == 0)
        work->maps = copy_privately(work->file, size);
    else if (strcmp(way, "pread") != 0)
        errx(2, "expected pread, mapped or memory, found \"%s\"", way);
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

/* Tells which of two words an argument is. */
static bool is_second(const char *argument, const char *first, const char *second)
{
    if (strcmp(argument, first) != 0 && strcmp(argument, second) != 0)
        errx(2, "expected %s or %s, found \"%s\"", first, second, argument);
    return strcmp(argument, second) == 0;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        errx(2, "usage: copy_limit MAPS ORDER pread|mapped|memory plain|streaming THREADS");
    job work = {.stores = stores_choose(is_second(argv[4], "plain", "streaming"))};
    const double threads = number_argument(argv[5]);
    if (threads < 1 || threads > MAX_THREADS)
        errx(2, "THREADS must be from 1 to %d", MAX_THREADS);
    work.threads = (size_t)threads;
    open_maps(&work, argv[1], argv[3]);
    load_order(&work, argv[2]);
    work.images = huge_pages(SLOTS * MAP_BYTES);
    work.masks = huge_pages(SLOTS * MASK_BYTES);
    fill_buffers(&work);

    double rate = run(&work, work.epoch_samples);
    printf("{\"first_rate\": %f}\n", rate);
    for (request next; next_request(&next);) {
        if (next.check) {
            fill_buffers(&work);
            print_checksums(&work);
            printf("{}\n");
        } else {
            /* As many samples as the last rate gives in that time. */
            rate = run(&work, (size_t)(rate * next.seconds) + SLOTS);
            printf("{\"rate\": %f}\n", rate);
        }
    }
    return 0;
}
