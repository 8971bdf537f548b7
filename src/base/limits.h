/* Limits on the size of input, set well above real use. docs/reference/inputs.md lists them for
 * users. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include "base/common.h"

#define LIMIT_FILE_BYTES GIB                  /* a file that is read into memory whole */
#define LIMIT_ENTRY_BYTES (64 * MIB)          /* one record or annotation entry */
#define LIMIT_ENTRY_VALUES ((size_t)1 << 22)  /* in one entry; each takes ~150 bytes to parse */
#define LIMIT_FILE_VALUES ((size_t)1 << 24)   /* in a JSON file that is parsed whole */
#define LIMIT_JSON_DEPTH 256                  /* nesting of arrays and objects */
#define LIMIT_PICKLE_VALUES ((size_t)1 << 24) /* in one pickle; also limits its memo indices */
#define LIMIT_IMAGE_SIDE 32768
#define LIMIT_IMAGE_PIXELS ((size_t)1 << 27)
#define LIMIT_CANVAS_SIDE 8192
#define LIMIT_LAYERS 64
#define LIMIT_LAYER_NAME 64
#define LIMIT_LAYER_DEPTH 1024
#define LIMIT_STEP_FIELDS 238 /* per-step fields plus a sample's own array fields */
#define LIMIT_FEATURE_ROWS ((size_t)100000000)
#define LIMIT_FEATURE_KEY 1024  /* bytes */
#define LIMIT_FEATURE_TABLES 64 /* in one reader */
#define LIMIT_MIX_PARTS 256
#define LIMIT_PATH_POINTS ((size_t)1000000)
#define LIMIT_ALIGNED_PAIRS ((size_t)1000000000) /* predicted steps x reference steps */
#define LIMIT_ROLLOUT_STEPS ((size_t)1000000)
/* Instruction text and path points in one rollout. Shared data counts again at each episode
 * step. */
#define LIMIT_ROLLOUT_BYTES (4 * GIB)
#define LIMIT_TEXT_BYTES MIB
#define LIMIT_TOKEN_ID (INT32_MAX - 1)
#define LIMIT_MAX_LEN 65536
#define LIMIT_BATCH_SIZE (1 << 20)
#define LIMIT_THREADS 1024
#define LIMIT_SHARDS 100000
#define LIMIT_SPLITS 256
#define LIMIT_SPLIT_NAME 64

#endif
