/* Times the C reader on a pack's train split: a first epoch from opening, then a turn or an epoch
 * of checksums for each request. */
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include <navpack/reader.h>

#include "measure.h"

#define FIELD_COUNT 3
#define PATCH_SIZE 16
#define LEAD_IN_BATCHES 8 /* more than the reader makes ahead */

static const char *const with_masks[] = {"input_image", "path_state", "token_ids", NULL};
static const char *const with_patches[] = {"input_image", "path_patches", "token_ids", NULL};

static navpack_reader_options options_for(const char *mode)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    options.batch_size = BATCH_SIZE;
    options.shuffle = true;
    options.pad = NAVPACK_PAD_MAX;
    options.fields = with_masks;
    if (strcmp(mode, "float32") == 0) {
        options.image_dtype = NAVPACK_FLOAT32;
        options.channels_first = true;
    } else if (strcmp(mode, "patches") == 0) {
        options.fields = with_patches;
        options.patch_size = PATCH_SIZE;
    } else if (strcmp(mode, "uint8") != 0) {
        errx(2, "there is no mode \"%s\"", mode);
    }
    return options;
}

static size_t sample_bytes(const navpack_tensor *tensor)
{
    size_t bytes = tensor->dtype == NAVPACK_INT64 ? 8 : tensor->dtype == NAVPACK_FLOAT32 ? 4 : 1;
    for (int32_t axis = 1; axis < tensor->ndim; axis++)
        bytes *= (size_t)tensor->shape[axis];
    return bytes;
}

static void print_checksums(const navpack_batch *batch, const char *const *fields)
{
    for (size_t row = 0; row < (size_t)navpack_batch_size(batch); row++) {
        printf("sample");
        for (size_t i = 0; i < FIELD_COUNT; i++) {
            const navpack_tensor *tensor = navpack_batch_tensor(batch, fields[i]);
            if (!tensor)
                errx(1, "a batch has no %s", fields[i]);
            const size_t bytes = sample_bytes(tensor);
            printf(" %lu", crc32_z(0, (const Bytef *)tensor->data + row * bytes, bytes));
        }
        printf("\n");
    }
}

typedef struct epoch {
    double samples;
    double first_batch_at;
} epoch;

/* `checked` names the fields whose checksums to print, or is NULL. */
static epoch read_epoch(navpack_reader *reader, const char *const *checked)
{
    epoch done = {0};
    navpack_batch *batch;
    navpack_error error;
    navpack_status status;
    while ((status = navpack_reader_next(reader, &batch, &error)) == NAVPACK_OK) {
        if (done.samples == 0)
            done.first_batch_at = seconds_now();
        done.samples += (double)navpack_batch_size(batch);
        if (checked)
            print_checksums(batch, checked);
        navpack_batch_release(batch);
    }
    if (status != NAVPACK_END)
        errx(1, "%s", error.message);
    return done;
}

/* Takes a batch, from the next epoch if need be, and returns its size. */
static double take_batch(navpack_reader *reader)
{
    navpack_batch *batch;
    navpack_error error;
    navpack_status status = navpack_reader_next(reader, &batch, &error);
    if (status == NAVPACK_END)
        status = navpack_reader_next(reader, &batch, &error);
    if (status != NAVPACK_OK)
        errx(1, "%s", error.message);
    const double samples = (double)navpack_batch_size(batch);
    navpack_batch_release(batch);
    return samples;
}

static double timed_turn(navpack_reader *reader, double seconds)
{
    for (int i = 0; i < LEAD_IN_BATCHES; i++)
        take_batch(reader);
    const double start = seconds_now();
    double samples = 0;
    do
        samples += take_batch(reader);
    while (seconds_now() - start < seconds);
    return samples / (seconds_now() - start);
}

/* Reads up to the next line that starts with `key`, and returns what follows it, or NULL. */
static const char *next_value(FILE *file, const char *key, char *line, int size)
{
    while (fgets(line, size, file))
        if (strncmp(line, key, strlen(key)) == 0)
            return line + strlen(key);
    return NULL;
}

static FILE *open_or_exit(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        err(1, "%s", path);
    return file;
}

static double peak_mib(void)
{
    char line[512];
    FILE *file = open_or_exit("/proc/self/status");
    const char *kib = next_value(file, "VmHWM:", line, sizeof line);
    if (!kib)
        errx(1, "/proc/self/status has no VmHWM");
    fclose(file);
    return strtod(kib, NULL) / 1024;
}

/* The reader asks for huge pages only for batches and cached maps. */
static double buffers_mib(void)
{
    char line[512];
    double total = 0;
    FILE *file = open_or_exit("/proc/self/smaps");
    for (const char *kib; (kib = next_value(file, "Rss:", line, sizeof line));) {
        const double resident = strtod(kib, NULL) / 1024;
        const char *flags = next_value(file, "VmFlags:", line, sizeof line);
        if (flags && strstr(flags, " hg"))
            total += resident;
    }
    fclose(file);
    return total;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: read_pack PACK uint8|float32|patches");
    const navpack_reader_options options = options_for(argv[2]);

    navpack_reader *reader;
    navpack_error error;
    const double opened = seconds_now();
    if (navpack_reader_open(&reader, argv[1], "train", &options, &error) != NAVPACK_OK)
        errx(1, "%s", error.message);
    const epoch first = read_epoch(reader, NULL);
    printf("{\"first_rate\": %f, \"first_batch_ms\": %f}\n",
           first.samples / (seconds_now() - opened), (first.first_batch_at - opened) * 1000);

    for (request next; next_request(&next);) {
        if (next.check) {
            read_epoch(reader, NULL); /* what a turn left of its last epoch */
            read_epoch(reader, options.fields);
            printf("{}\n");
        } else {
            const double rate = timed_turn(reader, next.seconds);
            const double buffers = buffers_mib();
            const double peak = peak_mib();
            printf("{\"rate\": %f, \"peak_mib\": %f, \"other_mib\": %f}\n", rate, peak,
                   peak - buffers);
        }
    }
    navpack_reader_close(reader);
    return 0;
}
