/* Bounds on input, well above real use. docs/inputs.md lists them for users. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include "base/common.h"

#define LIMIT_FILE_BYTES GIB                  /* of a file that is read whole */
#define LIMIT_ENTRY_BYTES (64 * MIB)          /* of one record or annotation entry */
#define LIMIT_ENTRY_VALUES ((size_t)1 << 22)  /* each takes some 150 bytes to parse */
#define LIMIT_FILE_VALUES ((size_t)1 << 24)   /* of a JSON file that is read whole */
#define LIMIT_JSON_DEPTH 256                  /* arrays and objects within one another */
#define LIMIT_PICKLE_VALUES ((size_t)1 << 24) /* values and memo slots */
#define LIMIT_IMAGE_SIDE 32768
#define LIMIT_IMAGE_PIXELS ((size_t)1 << 27)
#define LIMIT_CANVAS_SIDE 8192
#define LIMIT_LAYERS 64
#define LIMIT_LAYER_NAME 64
#define LIMIT_LAYER_DEPTH 1024
#define LIMIT_STEP_FIELDS 238 /* with a sample's own arrays */
#define LIMIT_MIX_PARTS 256
#define LIMIT_PATH_POINTS ((size_t)1000000)
#define LIMIT_ALIGNED_PAIRS ((size_t)1000000000) /* steps of a prediction times its reference's */
#define LIMIT_ROLLOUT_STEPS ((size_t)1000000)
#define LIMIT_ROLLOUT_BYTES (4 * GIB) /* of text and points, counted again at every step */
#define LIMIT_TEXT_BYTES MIB
#define LIMIT_MAX_LEN 65536
#define LIMIT_BATCH_SIZE (1 << 20)
#define LIMIT_THREADS 1024
#define LIMIT_SHARDS 100000
#define LIMIT_SPLITS 256
#define LIMIT_SPLIT_NAME 64

#endif
