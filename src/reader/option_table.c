/* Every option of a reader. options.h explains the columns. */
#include "base/limits.h"
#include "os/resources.h"
#include "reader/options.h"

/* Reading is limited by memory bandwidth, which a few threads use up. */
enum { MAX_DEFAULT_THREADS = 8, DEFAULT_PREFETCH = 2, MAX_PREFETCH = 1024 };

static int64_t pack_batch_size(const pack_settings *pack)
{
    return pack->batch_size;
}

static int64_t pack_pad(const pack_settings *pack)
{
    return pack->pad_to_max ? NAVPACK_PAD_MAX : NAVPACK_PAD_LONGEST;
}

static int64_t pack_path_width(const pack_settings *pack)
{
    return pack->mask.width;
}

static int64_t pack_connect(const pack_settings *pack)
{
    return pack->mask.connect ? NAVPACK_CONNECT_ON : NAVPACK_CONNECT_OFF;
}

static int64_t pack_max_len(const pack_settings *pack)
{
    return pack->max_len;
}

static int64_t pack_image_size(const pack_settings *pack)
{
    return pack->mask.size;
}

static int64_t default_threads(const pack_settings *pack)
{
    (void)pack;
    return MIN(cpu_count(), MAX_DEFAULT_THREADS);
}

static int64_t default_prefetch(const pack_settings *pack)
{
    (void)pack;
    return DEFAULT_PREFETCH;
}

// clang-format off
// NOLINTBEGIN(bugprone-sizeof-expression): some members are pointers
static const reader_choice pads[] = {{"longest", NAVPACK_PAD_LONGEST}, {"max", NAVPACK_PAD_MAX}, {0}};
static const reader_choice connects[] = {{"on", NAVPACK_CONNECT_ON}, {"off", NAVPACK_CONNECT_OFF}, {0}};
static const reader_choice augments[] = {
    {"rotate", NAVPACK_AUGMENT_ROTATE}, {"flip", NAVPACK_AUGMENT_FLIP}, {0}};
static const reader_choice centers[] = {
    {"start", NAVPACK_CENTER_START}, {"route", NAVPACK_CENTER_ROUTE}, {0}};
static const reader_choice image_dtypes[] = {
    {"uint8", NAVPACK_UINT8}, {"float16", NAVPACK_FLOAT16}, {"float32", NAVPACK_FLOAT32},
    {"float64", NAVPACK_FLOAT64}, {0}};

#define AT(path) offsetof(navpack_reader_options, path), sizeof(((navpack_reader_options *)0)->path)
#define MEMBER(name) #name, AT(name)
#define OF_WINDOW(name) #name, AT(window.name)
#define OF_CROP(name) #name, AT(crop.name)

static const reader_option window_members[] = {
    {OF_WINDOW(seq_length), TAKES_INTEGER, .min = 1, .max = LIMIT_ROLLOUT_STEPS},
    {OF_WINDOW(frame_stack), TAKES_INTEGER, .min = 1, .max = LIMIT_ROLLOUT_STEPS},
    {OF_WINDOW(pad_seq_length), .kind = TAKES_FLAG},
    {OF_WINDOW(pad_frame_stack), .kind = TAKES_FLAG},
    {OF_WINDOW(next_obs), .kind = TAKES_FLAG},
    {OF_WINDOW(goal), .kind = TAKES_FLAG},
    {0},
};

static const reader_option crop_members[] = {
    {OF_CROP(extent), TAKES_REALS, .min = 0, .max = INT64_MAX},
    {OF_CROP(center), TAKES_CHOICE, .choices = centers},
    {OF_CROP(anchor), TAKES_REALS, .min = 0, .max = 1},
    {OF_CROP(heading_up), .kind = TAKES_FLAG},
    {OF_CROP(shift), TAKES_REALS, .min = 0, .max = INT64_MAX},
    {OF_CROP(spin), TAKES_REALS, .min = 0, .max = 360},
    {OF_CROP(antialias), .kind = TAKES_FLAG},
    {0},
};

const reader_option reader_option_table[] = {
    {MEMBER(batch_size), TAKES_INTEGER, READER_OPTIONAL | READER_BATCHING,
     .min = 1, .max = LIMIT_BATCH_SIZE, .fallback = pack_batch_size},
    {MEMBER(pad), TAKES_CHOICE, READER_OPTIONAL | READER_SHAPING,
     .choices = pads, .fallback = pack_pad},
    {MEMBER(shuffle), TAKES_FLAG, .traits = READER_IN_STATE | READER_BATCHING | READER_TRAINING},
    {MEMBER(seed), TAKES_UNSIGNED, .traits = READER_IN_STATE},
    {MEMBER(drop_last), TAKES_FLAG, .traits = READER_BATCHING | READER_TRAINING},
    {MEMBER(limit), TAKES_INTEGER, READER_OPTIONAL | READER_BATCHING | READER_TRAINING,
     .min = -1, .max = INT64_MAX},
    {MEMBER(fields), TAKES_NAMES, .traits = READER_SHAPING},
    {MEMBER(tags), .kind = TAKES_NAMES},
    {MEMBER(image_dtype), TAKES_CHOICE, READER_SHAPING, .choices = image_dtypes},
    {MEMBER(channels_first), TAKES_FLAG, .traits = READER_SHAPING},
    {MEMBER(patch_size), TAKES_INTEGER, READER_OPTIONAL | READER_SHAPING,
     .min = 1, .max = LIMIT_CANVAS_SIDE},

    {MEMBER(rank), TAKES_INTEGER, READER_BATCHING, .min = 0, .max = INT32_MAX},
    {MEMBER(world_size), TAKES_INTEGER, READER_BATCHING, .min = 1, .max = INT32_MAX},
    {MEMBER(threads), TAKES_INTEGER, READER_OPTIONAL,
     .min = 1, .max = LIMIT_THREADS, .fallback = default_threads},
    {MEMBER(prefetch), TAKES_INTEGER, READER_OPTIONAL | READER_BATCHING,
     .min = 1, .max = MAX_PREFETCH, .fallback = default_prefetch},

    {MEMBER(path_width), TAKES_INTEGER, READER_OPTIONAL | READER_SHAPING,
     .min = 1, .max = LIMIT_CANVAS_SIDE, .fallback = pack_path_width},
    {MEMBER(connect), TAKES_SWITCH, READER_OPTIONAL | READER_SHAPING,
     .choices = connects, .fallback = pack_connect},
    {MEMBER(max_len), TAKES_INTEGER, READER_OPTIONAL | READER_SHAPING,
     .min = 1, .max = LIMIT_MAX_LEN, .fallback = pack_max_len},
    {MEMBER(image_size), TAKES_INTEGER, READER_OPTIONAL | READER_SHAPING,
     .min = 1, .max = LIMIT_CANVAS_SIDE, .fallback = pack_image_size},

    {MEMBER(augment), TAKES_BITS, READER_TRAINING, .choices = augments},
    {MEMBER(mirror_words), .kind = TAKES_PAIRS},
    {MEMBER(window), TAKES_GROUP, .members = window_members},
    {MEMBER(normalize), .kind = TAKES_PAIRS},
    {MEMBER(normalize_tags), .kind = TAKES_NAMES},

    {MEMBER(cache_bytes), TAKES_INTEGER, READER_OPTIONAL, .min = 0, .max = INT64_MAX},
    {MEMBER(allocator), TAKES_ALLOCATOR, .traits = READER_BATCHING},
    {MEMBER(crop), TAKES_GROUP, READER_SHAPING, .members = crop_members},
    {MEMBER(image_mean), TAKES_CHANNELS, .traits = READER_SHAPING},
    {MEMBER(image_std), TAKES_CHANNELS, .traits = READER_SHAPING},
    {MEMBER(indices), TAKES_INDICES, .traits = READER_TRAINING},
    {MEMBER(turn_words), .kind = TAKES_FLAG},
    {MEMBER(even_batches), TAKES_FLAG, .traits = READER_BATCHING},
    {MEMBER(features), .kind = TAKES_PAIRS},
    {MEMBER(static_shapes), TAKES_FLAG, .traits = READER_BATCHING},
    {0},
};
// NOLINTEND(bugprone-sizeof-expression)
// clang-format on

_Static_assert(offsetof(navpack_reader_options, reserved_last) + 7 ==
                   sizeof(navpack_reader_options),
               "tail padding would be mistaken for the members that a later release adds");
