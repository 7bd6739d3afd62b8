/* Loads data sets from text. Each test runs in a scratch folder of its own. */
#ifndef TESTS_DATASETS_SUPPORT_H
#define TESTS_DATASETS_SUPPORT_H

#include "datasets/datasets.h"

#include <criterion/criterion.h>
#include <string.h>

void scratch_enter(void);
void scratch_leave(void);
#define SCRATCH_SUITE(name) TestSuite(name, .init = scratch_enter, .fini = scratch_leave)

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/* `keys` reads "key=value key=a,b". */
dataset *try_load(const char *keys, size_t memory_limit, GError **error);
dataset *load(const char *keys);
data_split *split_of(const dataset *data, uint64_t id, size_t eval_points);

/* The unscaled rows in the file's order, as "1 2 | target / 3 4 | target": the test file's if there is one, and else
 * those of the file "data". A class shows as its name. */
char *rows_of(const char *keys);
void expect_rows(const char *text, const char *keys, const char *rows);
/* `words` reads "first*second", and the message must hold them in that order. */
void expect_message(const GError *error, const char *words);
void expect_refusal(const char *text, const char *keys, const char *words);

#endif
