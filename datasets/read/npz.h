/* Which arrays of NumPy's .npz, a zip archive of .npy files, hold the rows and the targets. */
#ifndef DATASETS_READ_NPZ_H
#define DATASETS_READ_NPZ_H

#include "datasets/sources/spec.h"

/* Members of the archives, as input_open takes them. */
typedef struct {
    char *rows;   /* NULL unless the file is an .npz */
    char *labels; /* NULL unless an .npz holds the targets */
} npz_choice;

/* For the training file (`part` 0) or the test file (1). Without a `labels_path`, the targets are sought in `path`. */
bool npz_choose(const dataset_spec *spec, size_t part, const char *path, const char *labels_path, npz_choice *choice,
                GError **error);
/* The same for a file whose targets are not needed. `spec` may be NULL. */
bool npz_choose_rows(const dataset_spec *spec, const char *path, char **rows, GError **error);

void npz_choice_clear(npz_choice *choice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(npz_choice, npz_choice_clear)

#endif
