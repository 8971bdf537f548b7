/* Trains a logistic regression on a pack: given a map and the two ends of a route, which patches
 * of the map does the route cross? It ends by scoring the model on the dev split.
 *
 *     train PACK [EPOCHS]
 */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier): for clock_gettime */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <navpack/reader.h>

#define LEARNING_RATE 0.5

enum { BIAS, NEAR_START, NEAR_GOAL, ON_THE_WAY, RED, GREEN, BLUE, FEATURES };

typedef struct model {
    double weights[FEATURES];
} model;

/* One sample. Its pointers lead into a batch, and last until that batch is released. */
typedef struct sample {
    const uint8_t *pixels; /* size x size x channels */
    const uint8_t *labels; /* grid x grid: 1 where the route crosses a patch */
    const int64_t *start;  /* row, column */
    const int64_t *goal;
    int64_t size;
    int64_t channels;
    int64_t grid;
} sample;

typedef struct totals {
    double loss;
    double share; /* of the patches that a route crosses */
    int64_t samples;
} totals;

static sample sample_at(const navpack_batch *batch, int64_t index)
{
    const navpack_tensor *images = navpack_batch_tensor(batch, "input_image");
    const navpack_tensor *labels = navpack_batch_tensor(batch, "path_patches");
    const navpack_tensor *starts = navpack_batch_tensor(batch, "start_position");
    const navpack_tensor *goals = navpack_batch_tensor(batch, "goal_position");

    sample s = {.size = images->shape[1], .channels = images->shape[3], .grid = labels->shape[1]};
    s.pixels = (const uint8_t *)images->data + index * s.size * s.size * s.channels;
    s.labels = (const uint8_t *)labels->data + index * s.grid * s.grid;
    s.start = (const int64_t *)starts->data + index * 2;
    s.goal = (const int64_t *)goals->data + index * 2;
    return s;
}

/* In units of the map's side. */
static double distance(const sample *s, const int64_t a[2], const int64_t b[2])
{
    double down = (double)a[0] - (double)b[0];
    double across = (double)a[1] - (double)b[1];
    return sqrt(down * down + across * across) / (double)s->size;
}

/* Every feature is taken at the patch's centre, and lies between -1 and 1. */
static void describe_patch(const sample *s, int64_t patch, double features[FEATURES])
{
    int64_t side = s->size / s->grid;
    int64_t centre[2] = {patch / s->grid * side + side / 2, patch % s->grid * side + side / 2};
    double from_start = distance(s, centre, s->start);
    double to_goal = distance(s, centre, s->goal);
    double detour = fabs(from_start + to_goal - distance(s, s->start, s->goal));

    features[BIAS] = 1;
    features[NEAR_START] = 1 / (1 + 20 * from_start);
    features[NEAR_GOAL] = 1 / (1 + 20 * to_goal);
    features[ON_THE_WAY] = 1 / (1 + 50 * detour);

    const uint8_t *pixel = s->pixels + (centre[0] * s->size + centre[1]) * s->channels;
    for (int c = 0; c < 3; c++)
        features[RED + c] = pixel[c % s->channels] / 255.0 - 0.5;
}

/* Adds the sample's mean cross-entropy to the totals, and then takes one step of gradient descent.
 * With a rate of 0 it only measures. */
static void learn(model *m, const sample *s, double rate, totals *seen)
{
    double gradient[FEATURES] = {0};
    int64_t patches = s->grid * s->grid;

    for (int64_t patch = 0; patch < patches; patch++) {
        double features[FEATURES];
        describe_patch(s, patch, features);

        double logit = 0;
        for (int f = 0; f < FEATURES; f++)
            logit += m->weights[f] * features[f];
        double predicted = 1 / (1 + exp(-logit));

        seen->loss -= log(s->labels[patch] ? predicted : 1 - predicted) / (double)patches;
        seen->share += s->labels[patch] / (double)patches;
        for (int f = 0; f < FEATURES; f++)
            gradient[f] += (predicted - s->labels[patch]) * features[f];
    }
    for (int f = 0; f < FEATURES; f++)
        m->weights[f] -= rate * gradient[f] / (double)patches;
    seen->samples++;
}

/* The reader's threads prepare the next batches while this one learns. */
static navpack_status run_epoch(model *m, navpack_reader *reader, double rate, totals *seen,
                                navpack_error *error)
{
    navpack_batch *batch;
    navpack_status status;
    while ((status = navpack_reader_next(reader, &batch, error)) == NAVPACK_OK) {
        for (int64_t i = 0; i < navpack_batch_size(batch); i++) {
            sample s = sample_at(batch, i);
            learn(m, &s, rate, seen);
        }
        navpack_batch_release(batch);
    }
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static navpack_status train(model *m, navpack_reader *reader, long epochs, navpack_error *error)
{
    for (long epoch = 1; epoch <= epochs; epoch++) {
        totals seen = {0};
        double began = seconds_now();
        navpack_status status = run_epoch(m, reader, LEARNING_RATE, &seen, error);
        if (status != NAVPACK_OK)
            return status;
        printf("epoch %ld: loss %.4f, %.0f samples/s\n", epoch, seen.loss / (double)seen.samples,
               (double)seen.samples / (seconds_now() - began));
    }
    return NAVPACK_OK;
}

/* The baseline gives every patch the same chance, and gets the best such chance for this split. */
static navpack_status evaluate(model *m, navpack_reader *reader, navpack_error *error)
{
    totals seen = {0};
    navpack_status status = run_epoch(m, reader, 0, &seen, error);
    if (status == NAVPACK_OK && seen.share > 0) {
        double share = seen.share / (double)seen.samples;
        printf("dev, which it has not seen: loss %.4f, where the best constant guess has %.4f\n",
               seen.loss / (double)seen.samples, -share * log(share) - (1 - share) * log1p(-share));
    }
    return status;
}

static navpack_status open_reader(navpack_reader **reader, const char *pack, const char *split,
                                  navpack_error *error)
{
    /* Only the fields named here are read. */
    static const char *const fields[] = {"input_image", "path_patches", "start_position",
                                         "goal_position", NULL};
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    options.fields = fields;
    options.shuffle = true;

    /* The reader refuses a patch size that does not divide the pack's image size. */
    for (options.patch_size = 16;; options.patch_size--) {
        navpack_status status = navpack_reader_open(reader, pack, split, &options, error);
        if (status != NAVPACK_ERROR_USAGE || options.patch_size == 1)
            return status;
    }
}

/* 0 unless the text is a whole number. */
static long parse_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    return *end ? 0 : count;
}

int main(int argc, char **argv)
{
    long epochs = argc == 3 ? parse_count(argv[2]) : 5;
    if (argc < 2 || argc > 3 || epochs < 1) {
        fputs("usage: train PACK [EPOCHS]\n", stderr);
        return 2;
    }

    model m = {{0}};
    navpack_reader *training, *held_out = NULL;
    navpack_error error;
    navpack_status status = open_reader(&training, argv[1], "train", &error);
    if (status == NAVPACK_OK)
        status = train(&m, training, epochs, &error);
    if (status == NAVPACK_OK)
        status = open_reader(&held_out, argv[1], "dev", &error);
    if (status == NAVPACK_OK)
        status = evaluate(&m, held_out, &error);
    navpack_reader_close(training);
    navpack_reader_close(held_out);

    if (status != NAVPACK_OK) {
        fprintf(stderr, "train: %s\n", error.message);
        return 1;
    }
    return 0;
}
