#include "results/schema.h"
#include "common/params.h"

#include "common/csv.h"
#include "common/number.h"

#include <stddef.h>

/* A size is a double, so that it can be absent. */
typedef enum { TYPE_TEXT, TYPE_WHOLE, TYPE_NUMBER, TYPE_SIZE, TYPE_FLAG, TYPE_STATUS } field_type;

/* In the file's order. */
static const struct {
    const char *name;
    size_t field; /* a key_id or a fixed_field */
    schema_part part;
    field_type type;
    size_t offset;
} FIXED_COLUMNS[FIXED_FIELD_COUNT] = {
    {"dataset", KEY_DATASET, PART_KEY, TYPE_TEXT, offsetof(result_row, key.text[KEY_DATASET])},
    {"dataset_params", KEY_DATASET_PARAMS, PART_KEY, TYPE_TEXT, offsetof(result_row, key.text[KEY_DATASET_PARAMS])},
    {"split", FIELD_SPLIT, PART_KEY, TYPE_WHOLE, offsetof(result_row, split)},
    {"kernel", KEY_KERNEL, PART_KEY, TYPE_TEXT, offsetof(result_row, key.text[KEY_KERNEL])},
    {"kernel_params", KEY_KERNEL_PARAMS, PART_KEY, TYPE_TEXT, offsetof(result_row, key.text[KEY_KERNEL_PARAMS])},
    {"variant", KEY_VARIANT, PART_KEY, TYPE_TEXT, offsetof(result_row, key.text[KEY_VARIANT])},
    {"variant_params", KEY_VARIANT_PARAMS, PART_KEY, TYPE_TEXT, offsetof(result_row, key.text[KEY_VARIANT_PARAMS])},
    {"precision", KEY_PRECISION, PART_KEY, TYPE_TEXT, offsetof(result_row, key.text[KEY_PRECISION])},
    {"D", FIELD_WIDTH, PART_KEY, TYPE_WHOLE, offsetof(result_row, key.width)},
    {"seed", FIELD_SEED, PART_SEED, TYPE_WHOLE, offsetof(result_row, seed)},
    {"sigma", FIELD_SIGMA, PART_STAGE, TYPE_NUMBER, offsetof(result_row, sigma)},
    {"task", FIELD_TASK, PART_STAGE, TYPE_TEXT, offsetof(result_row, task)},
    {"target", FIELD_TARGET, PART_STAGE, TYPE_TEXT, offsetof(result_row, target)},
    {"n_train", FIELD_TRAIN, PART_STAGE, TYPE_SIZE, offsetof(result_row, n_train)},
    {"n_test", FIELD_TEST, PART_STAGE, TYPE_SIZE, offsetof(result_row, n_test)},
    {"n_eval", FIELD_EVAL, PART_STAGE, TYPE_SIZE, offsetof(result_row, n_eval)},
    {"eval_in_sample", FIELD_IN_SAMPLE, PART_STAGE, TYPE_FLAG, offsetof(result_row, eval_in_sample)},
    {"d", FIELD_DIM, PART_STAGE, TYPE_SIZE, offsetof(result_row, dim)},
    {"status", FIELD_STATUS, PART_OUTCOME, TYPE_STATUS, offsetof(result_row, status)},
    {"reason", FIELD_REASON, PART_OUTCOME, TYPE_TEXT, offsetof(result_row, reason)},
};

static const char *const STATUS_NAMES[] = {[ROW_OK] = "ok", [ROW_SKIPPED] = "skipped", [ROW_FAILED] = "failed"};

void schema_append_names(GString *out, schema_part part)
{
    for (size_t i = 0; i < FIXED_FIELD_COUNT; i++)
        if (FIXED_COLUMNS[i].part == part)
            g_string_append_printf(out, "%s,", FIXED_COLUMNS[i].name);
}

static void append_field(GString *out, field_type type, const void *value)
{
    switch (type) {
    case TYPE_TEXT:
        csv_append_text(out, *(const char *const *)value);
        break;
    case TYPE_WHOLE:
        number_append_whole(out, *(const uint64_t *)value);
        break;
    case TYPE_NUMBER:
        csv_append_number(out, *(const double *)value);
        break;
    case TYPE_SIZE:
        number_append_whole(out, (guint64)(*(const double *)value));
        break;
    case TYPE_FLAG:
        g_string_append(out, *(const bool *)value ? "true" : "false");
        break;
    case TYPE_STATUS:
        g_string_append(out, STATUS_NAMES[*(const row_status *)value]);
        break;
    }
    g_string_append_c(out, ',');
}

void schema_append_fields(GString *out, schema_part part, const result_row *row)
{
    for (size_t i = 0; i < FIXED_FIELD_COUNT; i++)
        if (FIXED_COLUMNS[i].part == part)
            append_field(out, FIXED_COLUMNS[i].type, (const char *)row + FIXED_COLUMNS[i].offset);
}

void schema_list_names(const char **names, size_t count)
{
    for (size_t i = 0; i < FIXED_FIELD_COUNT; i++)
        if (FIXED_COLUMNS[i].field < count)
            names[FIXED_COLUMNS[i].field] = FIXED_COLUMNS[i].name;
}

/* Neighbouring rows mostly repeat their texts, and comparing costs less than interning. */
static void read_text(const char *field, const char **text)
{
    const char *original = csv_original_text(field);
    if (!*text || !g_str_equal(original, *text))
        *text = intern_text(original);
}

static bool read_status(const csv_row *row, row_status *status, GError **error)
{
    for (*status = 0; *status < G_N_ELEMENTS(STATUS_NAMES); ++*status)
        if (g_str_equal(row->fields[FIELD_STATUS], STATUS_NAMES[*status]))
            return true;
    return csv_row_refuse(row, FIELD_STATUS, "ok, skipped or failed", error);
}

static bool read_field(const csv_row *row, size_t field, field_type type, void *value, GError **error)
{
    double flag = 0;
    switch (type) {
    case TYPE_TEXT:
        read_text(row->fields[field], value);
        return true;
    case TYPE_WHOLE:
        return csv_row_whole(row, field, value, error);
    case TYPE_FLAG:
        if (!csv_row_flag(row, field, &flag, error))
            return false;
        *(bool *)value = flag == 1;
        return true;
    case TYPE_STATUS:
        return read_status(row, value, error);
    default:
        return csv_row_number(row, field, value, error);
    }
}

bool schema_read_fields(const csv_row *row, size_t count, result_row *result, GError **error)
{
    for (size_t i = 0; i < FIXED_FIELD_COUNT; i++) {
        void *value = (char *)result + FIXED_COLUMNS[i].offset;
        if (FIXED_COLUMNS[i].field < count &&
            !read_field(row, FIXED_COLUMNS[i].field, FIXED_COLUMNS[i].type, value, error))
            return false;
    }
    return result->key.width > 0 || csv_row_refuse(row, FIELD_WIDTH, "at least 1", error);
}
