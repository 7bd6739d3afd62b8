#include "results/results.h"
#include "common/csv.h"
#include "common/error.h"

#include <math.h>

enum {
    FIELD_SEED = KEY_FIELD_COUNT,
    FIELD_STATUS,
    REQUIRED_FIELDS,
    FIELD_REASON = REQUIRED_FIELDS,
    FIELD_TASK,
    FIELD_TARGET,
    FIELD_SIGMA,
    FIELD_TRAIN,
    FIELD_TEST,
    FIELD_EVAL,
    FIELD_DIM,
    FIELD_IN_SAMPLE,
    FIELD_VALUES
};

/* Neighbouring rows mostly repeat their texts, and comparing costs less than interning. */
static const char *intern_field(const char *field, const char *previous)
{
    const char *text = csv_original_text(field);
    return previous && g_str_equal(text, previous) ? previous : g_intern_string(text);
}

bool cell_key_read(const csv_row *row, cell_key *key, uint64_t *split, GError **error)
{
    for (size_t i = 0; i < KEY_COUNT; i++)
        key->text[i] = intern_field(row->fields[i], key->text[i]);
    return csv_row_whole(row, KEY_FIELD_WIDTH, &key->width, error) &&
           (key->width > 0 || csv_row_refuse(row, KEY_FIELD_WIDTH, "at least 1", error)) &&
           csv_row_whole(row, KEY_FIELD_SPLIT, split, error);
}

static bool read_status(const csv_row *row, cell_status *status, GError **error)
{
    static const char *const names[] = {[CELL_OK] = "ok", [CELL_SKIPPED] = "skipped", [CELL_FAILED] = "failed"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(row->fields[FIELD_STATUS], names[i])) {
            *status = (cell_status)i;
            return true;
        }
    }
    return csv_row_refuse(row, FIELD_STATUS, "ok, skipped or failed", error);
}

static bool read_values(const csv_row *row, result_row *result, GError **error)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        bool is_flag = column_table[i].kind == KIND_FLAG;
        if (!(is_flag ? csv_row_flag : csv_row_number)(row, FIELD_VALUES + i, &result->values[i], error))
            return false;
        if (result->status == CELL_SKIPPED)
            result->values[i] = NAN;
    }
    return true;
}

static bool read_row(const csv_row *row, void *context, GError **error)
{
    GArray *rows = context;
    result_row result = rows->len ? g_array_index(rows, result_row, rows->len - 1) : (result_row){0};
    result.line = row->line;
    result.reason = intern_field(row->fields[FIELD_REASON], result.reason);
    result.task = intern_field(row->fields[FIELD_TASK], result.task);
    result.target = intern_field(row->fields[FIELD_TARGET], result.target);
    double in_sample = NAN;
    if (!cell_key_read(row, &result.key, &result.split, error) ||
        !csv_row_whole(row, FIELD_SEED, &result.seed, error) || !read_status(row, &result.status, error) ||
        !csv_row_number(row, FIELD_SIGMA, &result.sigma, error) ||
        !csv_row_number(row, FIELD_TRAIN, &result.n_train, error) ||
        !csv_row_number(row, FIELD_TEST, &result.n_test, error) ||
        !csv_row_number(row, FIELD_EVAL, &result.n_eval, error) ||
        !csv_row_number(row, FIELD_DIM, &result.dim, error) || !csv_row_flag(row, FIELD_IN_SAMPLE, &in_sample, error) ||
        !read_values(row, &result, error))
        return false;
    result.eval_in_sample = in_sample == 1;
    g_array_append_val(rows, result);
    return true;
}

run_results *results_parse(const char *bytes, size_t length, const char *file, GError **error)
{
    const char *names[FIELD_VALUES + COLUMN_COUNT] = {KEY_COLUMN_NAMES, "seed",   "status", "reason",
                                                      "task",           "target", "sigma",  "n_train",
                                                      "n_test",         "n_eval", "d",      "eval_in_sample"};
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        names[FIELD_VALUES + i] = column_table[i].name;

    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(result_row));
    if (!csv_scan(bytes, length, file, names, G_N_ELEMENTS(names), REQUIRED_FIELDS, read_row, rows, error))
        return NULL;
    gsize count = 0;
    result_row *taken = g_array_steal(rows, &count);
    return results_from_rows(taken, count, file, error);
}

static bool load_record(const char *folder, json_t **record, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "run.json", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    json_error_t cause;
    *record = json_load_file(path, 0, &cause);
    return json_is_object(*record) ||
           input_error(error, "%s:%d: %s; run the sweep again to rewrite the file", path, MAX(cause.line, 1),
                       *record ? "this is not a JSON object" : cause.text);
}

run_results *results_load(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "results.csv", NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        input_error(error, "%s: %s; give the folder that `rffbench run` wrote", folder,
                    g_file_test(folder, G_FILE_TEST_IS_DIR) ? "there is no results.csv here"
                                                            : "there is no such folder");
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return NULL;
    g_autoptr(run_results) results =
        results_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), path, error);
    return results && load_record(folder, &results->record, error) ? g_steal_pointer(&results) : NULL;
}

bool results_are_unfinished(const run_results *results)
{
    return json_is_false(json_object_get(results->record, "complete"));
}
