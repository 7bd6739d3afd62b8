/* A learner fits a linear model on a map's features, for every width of a pass at once. A metric gets the models by
 * naming the learner's `work` as what it `needs`; they are then fitted once per pass, and shared. */
#ifndef LEARNERS_LEARNER_H
#define LEARNERS_LEARNER_H

#include "learners/linear_model.h"
#include "learners/tuner.h"
#include "measure/pass.h"

/* What a learner's work yields. The arrays have an entry per width. */
typedef struct {
    const sweep_pass *pass;
    const rfb_map *map;
    linear_model *models;   /* their scores are in the data's own units */
    lambda_choice *choices; /* their losses are for the stage's `targets`, which are in its target_unit */
    void *state;            /* the learner's own, such as ridge's moments. It lasts as long as the models. */
} learner_fit;

typedef struct {
    const char *name;
    pass_work work;       /* yields a learner_fit */
    const char *metric;   /* the one that declares its options and tests its models */
    const char *unsolved; /* what to tell a user when no lambda could be fitted */
    /* From one row's scores; NULL if they have no such meaning. */
    void (*probabilities)(const double *scores, size_t class_count, double *probabilities);
} learner;

extern const learner ridge_learner, logistic_learner;

/* The table, which ends with NULL. */
extern const learner *const learners[];
/* NULL if the table has none. */
const learner *learner_named(const char *name);
/* Fits outside a pass's measurement. Returns NULL on an error; release the result with `work.release`. */
learner_fit *learner_run(const learner *method, const sweep_pass *pass, const rfb_map *map, GError **error);

/* For learners: a fit with no models yet; and its release, apart from its state. */
learner_fit *learner_fit_new(const sweep_pass *pass, const rfb_map *map);
void learner_fit_free(learner_fit *fit);

#endif
