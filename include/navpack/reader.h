/** @file
 * Streams batches from a pack. Part of libnavpack-reader. */
#ifndef NAVPACK_READER_H
#define NAVPACK_READER_H

#include <navpack/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Only one thread may use a reader at a time. After fork(), the child continues after the last
 * batch that was returned. */
typedef struct navpack_reader navpack_reader;

/** The caller owns a batch until it releases it. It may do that on any thread, and even after the
 * reader is closed. */
typedef struct navpack_batch navpack_batch;

/** A dense array in C order, owned by its batch. The caller may write to `data`. */
typedef struct navpack_tensor {
    const char *name;                /**< its key in the batch */
    void *data;                      /**< the elements */
    navpack_dtype dtype;             /**< their type */
    int32_t ndim;                    /**< the number of dimensions */
    int64_t shape[NAVPACK_MAX_DIMS]; /**< the size of each */
} navpack_tensor;

/** How far token ids are padded. */
typedef enum navpack_pad {
    NAVPACK_PAD_DEFAULT = 0, /**< as the pack was built */
    NAVPACK_PAD_LONGEST = 1, /**< to the batch's longest instruction */
    NAVPACK_PAD_MAX = 2      /**< to the pack's max_len */
} navpack_pad;

/** Whether a mask has lines between a path's points. */
typedef enum navpack_connect {
    NAVPACK_CONNECT_DEFAULT = 0, /**< as the pack was built */
    NAVPACK_CONNECT_ON = 1,      /**< lines join the points */
    NAVPACK_CONNECT_OFF = 2      /**< only the points are drawn */
} navpack_connect;

#define NAVPACK_AUGMENT_ROTATE 1U /**< a bit of `augment`, for quarter turns */
#define NAVPACK_AUGMENT_FLIP 2U   /**< a bit of `augment`, for mirrorings */

/** With a window, each row of a batch is a run of episode steps, and not a whole episode. The
 * windows are those of robomimic's SequenceDataset. */
typedef struct navpack_window {
    int32_t seq_length;   /**< the current step and those after it; 0 gives whole episodes */
    int32_t frame_stack;  /**< the current step and those before it */
    bool pad_seq_length;  /**< windows may run past an episode's end, repeating its last step */
    bool pad_frame_stack; /**< windows may start before an episode, repeating its first step */
    bool next_obs;        /**< also give the "next_obs" fields */
    bool goal;            /**< also give "goal_obs": the next_obs of the episode's last window */
    int32_t reserved;     /**< leave 0 */
} navpack_window;

/** Where a crop puts the agent. */
typedef enum navpack_center {
    NAVPACK_CENTER_START = 0, /**< the path's first point */
    NAVPACK_CENTER_ROUTE = 1  /**< a random point of the path, which changes each epoch */
} navpack_center;

/** Crops each map around its agent. Masks, points, headings and "transform" are then in the pixels
 * of that view. */
typedef struct navpack_crop {
    double extent;    /**< the view's side in the corpus's units; 0 for no crop */
    double anchor[2]; /**< where the agent is in the view, as fractions of its rows and columns */
    double shift;     /**< the largest random shift along each axis, in the corpus's units */
    double spin;      /**< the largest random turn, in degrees */
    navpack_center center; /**< where the agent is */
    bool heading_up;       /**< turn the view so that the agent faces its top */
    union {
        bool reserved[3]; /**< leave false; `antialias` has taken the first */
        bool antialias;   /**< smooth the map at any shrink above 1, and not only from 2 */
    };
} navpack_crop;

/** `count` is 0 for no value, 1 for one value for all of a map's channels, or the number of
 * channels. */
typedef struct navpack_per_channel {
    int64_t count;    /**< how many of `values` are set */
    double values[4]; /**< in the order of the channels */
} navpack_per_channel;

/** A list of sample indices. The first sample of a split has the index 0. */
typedef struct navpack_indices {
    const int64_t *places; /**< the indices, or NULL for all samples */
    size_t count;          /**< the number of indices */
} navpack_indices;

/** Lets the caller supply the memory, such as pinned memory, for a batch's large tensors: maps,
 * layers, masks, patches and steps. The reader's threads write straight into it. The reader never
 * reuses this memory, so any pooling is up to the allocator.
 *
 * Both functions run on the caller's thread, within a call on the reader or within
 * navpack_batch_release. They must not use the reader; asking it for a batch fails with
 * NAVPACK_ERROR_USAGE. */
typedef struct navpack_allocator {
    /** Returns memory that is aligned to at least 8 bytes; 64 is faster. Returning NULL makes that
     * batch fail. */
    void *(*allocate)(void *context, size_t bytes);
    /** Called once for each allocation, perhaps after the reader has closed. */
    void (*release)(void *context, void *data, size_t bytes);
    void *context; /**< passed to both functions */
} navpack_allocator;

/** Initialise this with NAVPACK_READER_OPTIONS_INIT. Later releases add members at the end. */
typedef struct navpack_reader_options {
    uint64_t struct_size;      /**< set by the initial value; leave it */
    int64_t batch_size;        /**< for each rank; 0 takes the pack's */
    uint64_t seed;             /**< with the epoch, decides the shuffled order */
    int64_t limit;             /**< the most batches in an epoch; negative for no limit */
    const char *const *fields; /**< tensor names, ending in NULL; NULL for the default ones */
    const char *const *tags;   /**< only samples with any of these, ending in NULL; NULL for all */
    navpack_pad pad;           /**< how far token ids are padded */
    navpack_dtype image_dtype; /**< NAVPACK_UINT8, or a float type for values from 0 to 1 */
    int32_t patch_size;        /**< adds "path_patches"; must divide the image size; 0 for none */
    int32_t rank;              /**< this process's number, from 0 */
    int32_t world_size;        /**< the number of processes that share each epoch */
    int32_t threads;           /**< 0 takes the CPUs that the process may use, up to 8 */
    int32_t prefetch;          /**< batches prepared ahead; 0 takes 2 */
    bool shuffle;              /**< give each epoch another order */
    bool drop_last;            /**< leave out an epoch's last training step if it is not full */
    bool channels_first;       /**< (B, C, H, W) rather than (B, H, W, C) */
    bool reserved;             /**< leave false */

    /** This option and the next three give the same batches as a build with that option would. 0
     * takes the pack's value. */
    int32_t path_width;
    navpack_connect connect; /**< join a path's points by lines */
    int32_t max_len;         /**< at most the pack's */
    int32_t image_size;      /**< a divisor of the pack's; with a crop, any size */

    /** The pairs of words that a flip swaps, ending in NULL. NULL takes the default pairs, such as
     * left and right. */
    const char *const *mirror_words;
    /** NAVPACK_AUGMENT_ bits; the seed, the epoch and the index decide each change */
    uint64_t augment;

    navpack_window window; /**< read runs of steps in place of whole episodes */
    /** Pairs of strings, ending in NULL: a step field, or a group such as "obs", and then its rule.
     * The rules are "standard", "min_max" and "gaussian". The statistics come from the train
     * split. */
    const char *const *normalize;
    /** if not NULL, only from its samples with any of these tags */
    const char *const *normalize_tags;

    /** The most decoded maps and layers to keep in the reader's own memory. 0 keeps none.
     *
     * Negative is the default: raw maps are shared through the page cache, and for anything else
     * all such readers in the process share a quarter of the memory that it may use, divided among
     * the machine's ranks. */
    int64_t cache_bytes;
    navpack_allocator allocator; /**< both functions or neither */

    navpack_crop crop; /**< read a view around the agent in place of the whole map */
    /** With a float type, maps are (v / 255 - mean) / std. */
    navpack_per_channel image_mean;
    navpack_per_channel image_std; /**< see `image_mean` */

    navpack_indices indices; /**< only these samples, in this order unless shuffled */
    bool turn_words;         /**< an augmentation rewrites compass words */
    /** Give all ranks batches of equal size, as all_gather requires. The last batch is padded with
     * repeated samples whose "valid" is false. */
    bool even_batches;
    bool reserved_later[6]; /**< leave false */

    /** Pairs of strings, ending in NULL: a name, and then the folder of a feature table. Batches
     * gain "features/NAME", with the table's row for each of "path_nodes", and zeros for the
     * padding. */
    const char *const *features;

    /** Give every batch the same shapes, as a compiled model needs. Tokens are padded to `max_len`,
     * and paths and episodes to the longest that the reader has. The last batch is padded with
     * repeated samples whose "valid" is false. */
    bool static_shapes;
    bool reserved_last[7]; /**< leave false */
} navpack_reader_options;

/* clang-format off */
/** The initial value of a navpack_reader_options, with every default. */
#define NAVPACK_READER_OPTIONS_INIT                                                                \
    {                                                                                              \
        sizeof(navpack_reader_options), 0, 0, -1, NULL, NULL, NAVPACK_PAD_DEFAULT, NAVPACK_UINT8,  \
        0, 0, 1, 0, 0, false, false, false, false, 0, NAVPACK_CONNECT_DEFAULT, 0, 0, NULL, 0,      \
        {0, 1, true, true, false, false, 0}, NULL, NULL, -1, {NULL, NULL, NULL},                   \
        {0, {0.5, 0.5}, 0, 0, NAVPACK_CENTER_START, false, {{false, false, false}}},               \
        {0, {0, 0, 0, 0}}, {0, {0, 0, 0, 0}}, {NULL, 0}, true, false,                              \
        {false, false, false, false, false, false}, NULL, false,                                   \
        {false, false, false, false, false, false, false}                                          \
    }
/* clang-format on */

/** Opens one split of the pack in the folder `pack`. `options` may be NULL. The reader keeps no
 * pointer from the options, except the allocator's context. Its threads start when the first batch
 * is asked for. On failure `*reader` is NULL. */
NAVPACK_API navpack_status navpack_reader_open(navpack_reader **reader, const char *pack,
                                               const char *split,
                                               const navpack_reader_options *options,
                                               navpack_error *error);

/** Opens a mix of `count` parts, each of which is a split of a pack. An epoch has as many samples
 * as all parts together. If `weights` is NULL, each sample comes once. Otherwise each part fills
 * the epoch in proportion to its weight.
 *
 * Batches gain "source", the number of each sample's part, and "index" counts within that part. The
 * option `indices` and navpack_reader_take number the samples through all parts in turn. */
NAVPACK_API navpack_status navpack_reader_open_mix(navpack_reader **reader,
                                                   const char *const *packs,
                                                   const char *const *splits, const double *weights,
                                                   size_t count,
                                                   const navpack_reader_options *options,
                                                   navpack_error *error);

/** Stops the reader's threads and frees it. Accepts NULL. */
NAVPACK_API void navpack_reader_close(navpack_reader *reader);

/** Waits for the next batch. Returns NAVPACK_END once after an epoch's last batch; the call after
 * that starts the next epoch. Unless the result is NAVPACK_OK, `*batch` is NULL. A failure does
 * not advance the reader, so calling again tries the same batch. */
NAVPACK_API navpack_status navpack_reader_next(navpack_reader *reader, navpack_batch **batch,
                                               navpack_error *error);

/** As navpack_reader_next, but returns NAVPACK_TIMEOUT if the batch is not ready in time. A
 * negative time waits for ever. */
NAVPACK_API navpack_status navpack_reader_next_within(navpack_reader *reader, navpack_batch **batch,
                                                      int milliseconds, navpack_error *error);

/** Makes a batch of `count` samples, chosen by their "index", or of windows, chosen by their
 * number. They are augmented as in the present epoch. The reader's position does not change.
 *
 * With a crop, `positions` (two numbers for each sample, in the corpus's units) and `headings`
 * (degrees clockwise from the image's top) set where the agents are and face, and then nothing is
 * random. Either may be NULL. On failure `*batch` is NULL. */
NAVPACK_API navpack_status navpack_reader_take(navpack_reader *reader, const int64_t *indices,
                                               size_t count, const double *positions,
                                               const double *headings, navpack_batch **batch,
                                               navpack_error *error);

/** The number of batches in a whole epoch, the same on every rank. */
NAVPACK_API int64_t navpack_reader_length(const navpack_reader *reader);

/** How many samples are left out because they have too few steps for one window. */
NAVPACK_API int64_t navpack_reader_too_short(const navpack_reader *reader);

/** Warning number `index`, or NULL past the last. They are those from opening the reader, such as a
 * tag that no sample has, and then any from the last restore. The reader owns the text. */
NAVPACK_API const char *navpack_reader_warning(const navpack_reader *reader, size_t index);

/** Moves to the start of `epoch`. A position just restored within that epoch is kept. */
NAVPACK_API void navpack_reader_set_epoch(navpack_reader *reader, uint64_t epoch);

/** Returns the position after the last batch that was returned, as JSON text. It is the same on
 * every rank. The text is valid until the next call of this function. Returns NULL if memory runs
 * out. */
NAVPACK_API const char *navpack_reader_state(navpack_reader *reader);

/** Moves to a saved state. The batch size, ranks and threads may differ from those that saved it;
 * another split, seed or selection is refused with NAVPACK_ERROR_USAGE. So is another pack, unless
 * it has the same samples in the same order: that resumes, and adds a warning. */
NAVPACK_API navpack_status navpack_reader_restore(navpack_reader *reader, const char *state,
                                                  navpack_error *error);

/** The number of samples in the batch. */
NAVPACK_API int64_t navpack_batch_size(const navpack_batch *batch);

/** The tensor of that name, or NULL if the batch has none. */
NAVPACK_API const navpack_tensor *navpack_batch_tensor(const navpack_batch *batch,
                                                       const char *name);

/** Tensor number `index`, or NULL past the last. */
NAVPACK_API const navpack_tensor *navpack_batch_tensor_at(const navpack_batch *batch, size_t index);

/** Converts `count` points from pixels (row, column) to the corpus's units, overwriting them. The
 * pixels are those of the batch's sample number `sample`. The batch must have "transform". */
NAVPACK_API navpack_status navpack_batch_to_world(const navpack_batch *batch, int64_t sample,
                                                  double *points, size_t count,
                                                  navpack_error *error);

/** Frees the batch, so that its memory can be reused. Accepts NULL. */
NAVPACK_API void navpack_batch_release(navpack_batch *batch);

#ifdef __cplusplus
}
#endif

#endif
