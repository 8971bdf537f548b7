/* Runs a build or a read again and again. In run number n, the n-th allocation fails, until a run
 * makes fewer than n. It prints a line for each run, which test_out_of_memory.py checks.
 *
 *   failing-malloc build SOURCE OUT [OPTION VALUE]...
 *   failing-malloc read PACK graph|augment|crop|window|mix
 *
 * Defining malloc here replaces it for the libraries too. That needs glibc. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <navpack/build.h>
#include <navpack/graph.h>
#include <navpack/reader.h>

#include "base/checksum.h"
#include "base/dtype.h"
#include "base/error.h"
#include "os/folder.h"

/* AddressSanitizer has an allocator of its own, and finds leaks by itself when the program ends. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WITH_ASAN
#endif
#endif
#if defined(WITH_ASAN) || defined(__SANITIZE_ADDRESS__)
#define REAL(name) __asm__("__interceptor_" name)
#define COUNTS_LEAKS false
#else
#define REAL(name) __asm__("__libc_" name)
#define COUNTS_LEAKS true
#endif
/* These functions may run before the sanitizer is ready. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

void *real_malloc(size_t size) REAL("malloc");
void *real_calloc(size_t count, size_t size) REAL("calloc");
void *real_realloc(void *block, size_t size) REAL("realloc");
void *real_memalign(size_t alignment, size_t size) REAL("memalign");
void real_free(void *block) REAL("free");

static atomic_long countdown; /* the allocation that takes it to 0 fails */
static atomic_long live_blocks;
static _Thread_local bool exempt;

UNCHECKED static bool fails(void)
{
    if (exempt || --countdown != 0)
        return false;
    errno = ENOMEM;
    return true;
}

UNCHECKED static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
UNCHECKED void *malloc(size_t size)
{
    return fails() ? NULL : counted(real_malloc(size));
}

UNCHECKED void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : counted(real_calloc(count, size));
}

UNCHECKED void *realloc(void *block, size_t size)
{
    if (fails())
        return NULL;
    return block ? real_realloc(block, size) : counted(real_malloc(size));
}

UNCHECKED void *aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : counted(real_memalign(alignment, size));
}

UNCHECKED int posix_memalign(void **out, size_t alignment, size_t size)
{
    *out = aligned_alloc(alignment, size);
    return *out ? 0 : ENOMEM;
}

UNCHECKED void free(void *block)
{
    live_blocks -= block != NULL;
    real_free(block);
}

/* zimg has a thread_local variable with a destructor. If glibc has no memory to register that, it
 * aborts the process, which no caller can prevent. So that one allocation never fails here. */
int thread_atexit(void (*destroy)(void *), void *object,
                  void *library) __asm__("__cxa_thread_atexit_impl");

int thread_atexit(void (*destroy)(void *), void *object, void *library)
{
    int (*real)(void (*)(void *), void *, void *);
    exempt = true;
    *(void **)&real = dlsym(RTLD_NEXT, "__cxa_thread_atexit_impl");
    const int result = real(destroy, object, library);
    exempt = false;
    return result;
}

/* AddressSanitizer calls this as each thread starts, and aborts if it fails. navpack never calls
 * it. */
UNCHECKED int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    int (*real)(pthread_t, pthread_attr_t *);
    exempt = true;
    *(void **)&real = dlsym(RTLD_NEXT, "pthread_getattr_np");
    const int result = real(thread, attributes);
    exempt = false;
    return result;
}

/* No test cuts the power, so none needs to wait for the disk. */
UNCHECKED int fsync(int descriptor)
{
    (void)descriptor;
    return 0;
}

int sync_file_range(int descriptor, off64_t offset, off64_t size, unsigned flags)
{
    (void)descriptor, (void)offset, (void)size, (void)flags;
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* A run's result is a checksum of everything that it made. */
static void add_bytes(uint64_t *result, const void *data, size_t size)
{
    *result = *result * 31 + checksum_block(data, size);
}

static navpack_status add_text(uint64_t *result, const char *text, navpack_error *error)
{
    if (!text)
        return FAIL_MEMORY(error);
    add_bytes(result, text, strlen(text));
    return NAVPACK_OK;
}

/* The manifest has the checksums of a pack's files. It is not parsed here, because each allocation
 * of the parser would cost one more whole build. The reads cover that code. */
static navpack_status add_manifest(uint64_t *result, const char *pack, navpack_error *error)
{
    file_path path;
    buffer text = {0};
    TRY(file_path_join(&path, pack, "manifest.json", error));
    const navpack_status status = file_read(path.text, &text, error);
    add_text(result, buffer_text(&text), NULL);
    buffer_free(&text);
    return status;
}

static navpack_status build(char **arguments, uint64_t *result, navpack_error *error)
{
    navpack_builder *builder = navpack_builder_new();
    navpack_status status =
        builder ? navpack_builder_set(builder, "threads", "1", error) : FAIL_MEMORY(error);
    for (char **option = arguments + 2; status == NAVPACK_OK && *option; option += 2)
        status = navpack_builder_set(builder, option[0], option[1], error);
    if (status == NAVPACK_OK)
        status = navpack_builder_run(builder, arguments[0], arguments[1], error);
    if (status == NAVPACK_OK)
        status = add_manifest(result, arguments[1], error);
    if (status == NAVPACK_OK) /* The members before the warnings include the time taken. */
        status = add_text(result, strstr(navpack_builder_summary(builder), "\"warnings\""), error);
    navpack_builder_free(builder);
    return status;
}

static void add_batch(uint64_t *result, const navpack_batch *batch)
{
    const navpack_tensor *tensor;
    for (size_t i = 0; (tensor = navpack_batch_tensor_at(batch, i)); i++) {
        size_t count = 1;
        for (int axis = 0; axis < tensor->ndim; axis++)
            count *= (size_t)tensor->shape[axis];
        if (tensor->dtype != NAVPACK_STRING)
            add_bytes(result, tensor->data, count * dtype_size(tensor->dtype));
        for (size_t k = 0; tensor->dtype == NAVPACK_STRING && k < count; k++)
            add_text(result, ((const char **)tensor->data)[k], NULL);
    }
}

static navpack_status open_reader(navpack_reader **reader, const char *pack, const char *kind,
                                  navpack_error *error)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    options.threads = 1;
    options.shuffle = true;
    if (strcmp(kind, "augment") == 0) {
        options.augment = NAVPACK_AUGMENT_ROTATE | NAVPACK_AUGMENT_FLIP;
        options.image_dtype = NAVPACK_FLOAT32;
        options.path_width = 3;
        options.patch_size = 4;
    } else if (strcmp(kind, "crop") == 0) {
        options.crop.extent = 40;
        options.crop.spin = 30;
    } else if (strcmp(kind, "window") == 0) {
        static const char *const tags[] = {"odd", "absent", NULL};
        static const char *const rules[] = {"actions", "min_max", NULL};
        options.window.seq_length = 2;
        options.tags = tags;
        options.normalize = rules;
    } else if (strcmp(kind, "mix") == 0) {
        options.indices = (navpack_indices){(const int64_t[]){0, 12, 3, 20}, 4};
        return navpack_reader_open_mix(reader, (const char *[]){pack, pack},
                                       (const char *[]){"train", "train"}, (double[]){1, 3}, 2,
                                       &options, error);
    }
    return navpack_reader_open(reader, pack, "train", &options, error);
}

static navpack_status read_epoch(navpack_reader *reader, uint64_t *result, navpack_error *error)
{
    navpack_batch *batch;
    navpack_status status;
    while ((status = navpack_reader_next(reader, &batch, error)) == NAVPACK_OK) {
        add_batch(result, batch);
        navpack_batch_release(batch);
    }
    if (status != NAVPACK_END)
        return status;
    char state[1024];
    const char *saved = navpack_reader_state(reader);
    TRY(add_text(result, saved, error));
    snprintf(state, sizeof state, "%s", saved);
    return navpack_reader_restore(reader, state, error);
}

static navpack_status read_graph(const char *folder, uint64_t *result, navpack_error *error)
{
    navpack_pack *pack;
    navpack_graph *graph = NULL;
    double distance = 0;
    TRY(navpack_pack_open(&pack, folder, error));
    navpack_status status = navpack_graph_open(&graph, pack, error);
    if (graph)
        status = navpack_graph_distances(graph, &(int64_t){0}, &(int64_t){1}, 1, &distance, error);
    add_bytes(result, &distance, sizeof distance);
    navpack_graph_close(graph);
    navpack_pack_close(pack);
    return status;
}

static navpack_status read_pack(char **arguments, uint64_t *result, navpack_error *error)
{
    navpack_reader *reader;
    TRY(open_reader(&reader, arguments[0], arguments[1], error));
    const navpack_status status = read_epoch(reader, result, error);
    navpack_reader_close(reader);
    TRY(status);
    return strcmp(arguments[1], "graph") == 0 ? read_graph(arguments[0], result, error)
                                              : NAVPACK_OK;
}

/* Prints the status, the blocks that were leaked, and the result or the error. Returns whether an
 * allocation failed. */
static bool run(char **arguments, long failing)
{
    const bool builds = strcmp(arguments[0], "build") == 0;
    navpack_error error = {0};
    uint64_t result = 0;
    const long before = live_blocks;
    countdown = failing;
    const navpack_status status = (builds ? build : read_pack)(arguments + 1, &result, &error);
    const bool failed = countdown <= 0;
    countdown = 0;
    printf("%d %ld ", status, COUNTS_LEAKS ? live_blocks - before : 0);
    if (status == NAVPACK_OK)
        printf("%016" PRIx64 "\n", result);
    else
        printf("%s\n", error.message);
    if (builds)
        folder_remove_tree(arguments[2], NULL, NULL, NULL);
    return failed;
}

int main(int count, char **arguments)
{
    if (count < 4)
        return 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    /* The first run has no failure. It gives the right result, and fills the C library's caches. */
    run(arguments + 1, 0);
    for (long failing = 1; run(arguments + 1, failing);)
        failing++;
    return 0;
}
