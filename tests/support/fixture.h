/* The committed packs of format version 1, and the values that the NumPy model gave for them. */
#ifndef SUPPORT_FIXTURE_H
#define SUPPORT_FIXTURE_H

#include <cJSON.h>

#include <navpack/reader.h>

#include "support/check.h"

#define RAW_PACK FIXTURES "/pack-v1"
#define PNG_PACK FIXTURES "/pack-v1-png"

enum { SAMPLES = 11, BATCH = 4, STEPS = 3, MAX_LEN = 6, SEED = 12, EPOCHS = 4 };
enum { SIDE = 16, PIXELS = SIDE * SIDE, CHANNELS = 3, IMAGE_VALUES = PIXELS * CHANNELS };

/* A group's set-up and tear-down. */
int fixture_load(void **state);
int fixture_unload(void **state);

const cJSON *expected_vocabulary(void);

/* These take a sample's place in the train split. */
const cJSON *expected_value(int64_t sample, const char *key);
void expected_image(int64_t sample, uint8_t out[IMAGE_VALUES]);
void expected_mask(int64_t sample, uint8_t out[PIXELS]);

/* The sample at a place of a shuffled epoch, with SEED. */
int64_t expected_at(int epoch, int place);

navpack_reader_options default_options(void);
navpack_reader_options shuffled_options(void);

/* These fail the test unless they succeed. */
navpack_reader *open_train(const char *pack, const navpack_reader_options *options);
navpack_batch *next_batch(navpack_reader *reader);
void assert_epoch_ends(navpack_reader *reader);

/* The data of a tensor that has this type, a row for each sample, and rows of this shape. */
const void *tensor_data(const navpack_batch *batch, const char *name, navpack_dtype dtype,
                        const int64_t *row_shape);
#define SHAPE(...) ((const int64_t[]){__VA_ARGS__, -1})
#define SCALAR ((const int64_t[]){-1})

const int64_t *batch_indices(const navpack_batch *batch);

/* Checks a batch's default uint8 images and masks. */
void assert_pictures(const navpack_batch *batch);

#endif
