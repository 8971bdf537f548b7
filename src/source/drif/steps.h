/* Turns the episode steps of a segment into a demonstration, for --steps. DRIF records the state
 * after each action, so one step's state is the observation for the next step's action. A segment's
 * first action has no recorded observation before it, and is left out. */
#ifndef SOURCE_DRIF_STEPS_H
#define SOURCE_DRIF_STEPS_H

#include "codec/pickle.h"
#include "source/sample.h"

enum { STEP_STATE, STEP_ACTION, STEP_REF_ACTION, STEP_REWARD, STEP_DONE, STEP_KEYS };

extern const char *const drif_step_keys[STEP_KEYS];

/* One step of a rollout. `members` holds the values of `drif_step_keys`, or NULL for those that it
 * lacks. */
typedef struct logged_step {
    const value *members[STEP_KEYS];
    size_t number;  /* the step's number in the rollout, from 1 */
    size_t segment; /* its segment's number, from 1 */
    size_t part;    /* which of the rollout's inner lists holds it */
} logged_step;

/* Makes the step arrays of one segment. `log` holds the segment's steps in order, at least one.
 * With `frames`, the camera images are included. */
MUST_USE navpack_status drif_steps(const pickle *file, arena *memory, const logged_step *log,
                                   size_t count, bool frames, step_set *out, navpack_error *error);

#endif
