/* Reads the training and test files side by side, and joins what was found in them. */
#include "datasets/prepare/load.h"
#include "common/digest.h"
#include "common/error.h"
#include "common/number.h"

#include <math.h>
#include <string.h>

/* ---- The rows of one part ---- */

enum { MOST_NAMED = 8 };

/* Reads the row's target from the labels' file, or checks that it has ended too. */
static bool next_label(part_load *load, read_result of_file, raw_row *label)
{
    read_result result = reader_next(load->labels, label, &load->error);
    if (result == READ_FAILED || result == of_file)
        return result != READ_FAILED;
    const reader *shorter = result == READ_END ? load->labels : load->file;
    const reader *longer = result == READ_END ? load->file : load->labels;
    return input_error(
        &load->error, "%s: the file ends after %zu rows, but %s has more; each row needs one label%s",
        shorter->in->name, shorter->rows, longer->in->name,
        longer->has_names || longer->format->is_binary ? "" : ", and a header of numbers needs `header: true`");
}

/* Counts a split's copy too, where it will hold every row. Widths only grow, so this never overstates the need. */
static bool check_memory(part_load *load, size_t width, bool copies_all)
{
    const row_table *table = &load->part->table;
    size_t needed = table->bytes + (copies_all ? table->rows * width * sizeof(double) : 0);
    if (table->rows >= G_MAXINT / sizeof(double))
        return reader_error(load->file, NO_COLUMN, &load->error, "there are more rows than the limit of %zu",
                            table->rows);
    return needed <= load->memory_limit ||
           refuse_too_large(load->file->in->name, (double)needed, load->memory_limit, &load->error);
}

static bool keep_row(part_load *load, raw_row row, raw_row label)
{
    source_part *part = load->part;
    if (load->target_file) {
        double target = raw_row_get(label, load->target_position) + 0.0;
        g_array_append_val(part->targets, target);
        if (load->target_file->large_target)
            large_classes_note(load, target);
        if (load->lines)
            g_array_append_val(load->lines, load->target_file->line);
        /* The table does not need the target, which could keep it from narrowing the row. */
        if (!load->labels)
            load->file->fields[load->target_position] = 0;
        row.width -= !load->labels && load->target_position + 1 == row.width;
    }
    return row_table_add(&part->table, row) ||
           reader_error(load->file, NO_COLUMN, &load->error, "there is no memory for more rows");
}

static void count_gaps(const reader *file, raw_row row, size_t *gaps)
{
    for (size_t j = 0; j < file->width; j++)
        gaps[j] += file->columns[j].kind != COLUMN_UNUSED && isnan(raw_row_get(row, j));
}

/* Names the columns with most gaps, and zeroes their counts on the way. */
static void refuse_all_dropped(part_load *load, size_t *gaps)
{
    const reader *file = load->file;
    g_autoptr(GPtrArray) worst = g_ptr_array_new_with_free_func(g_free);
    while (gaps && worst->len < MOST_NAMED) {
        size_t most = 0;
        for (size_t j = 1; j < file->width; j++)
            most = gaps[j] > gaps[most] ? j : most;
        if (!gaps[most])
            break;
        g_ptr_array_add(worst, g_strdup_printf("%s lacks %zu", reader_column_title(file, most).text, gaps[most]));
        gaps[most] = 0;
    }
    g_autofree char *columns = join_some(worst);
    if (worst->len)
        input_error(&load->error,
                    "%s: every row has a missing value; of %zu, %s; list such columns under `drop`, or set `missing: "
                    "mean`",
                    file->in->name, load->dropped_rows, columns);
    else
        input_error(&load->error, "%s: every label is missing", (load->labels ? load->labels : file)->in->name);
}

/* Reads every row. On failure it sets the load's error. */
static void read_rows(part_load *load)
{
    reader *file = load->file;
    bool drops_missing = spec_is(load->spec, KEY_MISSING, "drop");
    bool copies_all = !load->spec->values[KEY_MAX_TRAIN] && !load->spec->values[KEY_DROP];
    if (load->target_file)
        load->part->targets = g_array_new(false, false, sizeof(double));
    file->faults = g_ptr_array_new_null_terminated(0, g_free, true);
    g_autofree size_t *gaps = drops_missing && file->columns ? g_new0(size_t, file->width) : NULL;
    for (;;) {
        raw_row row = {0};
        read_result result = reader_next(file, &row, &load->error);
        raw_row label = row;
        if (result == READ_FAILED || (load->labels && !next_label(load, result, &label)))
            return;
        if (result == READ_END)
            break;
        bool has_missing = file->has_missing || (load->labels && load->labels->has_missing);
        load->dropped_rows += has_missing && drops_missing;
        load->filled_rows += has_missing && !drops_missing;
        if (gaps && file->has_missing && !load->part->table.rows)
            count_gaps(file, row, gaps);
        if (has_missing && drops_missing)
            continue;
        if (!keep_row(load, row, label) || !check_memory(load, file->width - MIN(file->width, 2), copies_all))
            return;
    }
    if (!load->part->table.rows && load->dropped_rows)
        refuse_all_dropped(load, gaps);
    else if (!load->part->table.rows)
        input_error(&load->error, "%s: no rows of data were found", file->in->name);
}

/* ---- One-hot coding, with the levels of all parts ---- */

/* With fewer levels than this, a column may well be a small table's real category. */
enum { LEAST_IDENTIFIERS = 10 };

/* A level that is only declared, or only in rows that were dropped, makes no feature. */
static void add_used_levels(const part_load *load, size_t position, level_set *all)
{
    const level_set *levels = &load->file->columns[position].levels;
    const row_table *table = &load->part->table;
    size_t unseen = levels_count(levels);
    g_autofree bool *seen = g_new0(bool, unseen);
    for (size_t i = 0; i < table->rows && unseen; i++) {
        double code = raw_row_get(row_table_get(table, i), position);
        if (isnan(code) || seen[(size_t)code])
            continue;
        seen[(size_t)code] = true;
        unseen--;
        levels_add(all, levels_name(levels, (size_t)code));
    }
}

/* As in 1.5lbs and 20lbs, which one field alone cannot tell from labels. */
static bool share_a_unit(const level_set *all)
{
    const char *unit = NULL;
    bool has_fraction = false;
    for (size_t code = 0; code < levels_count(all); code++) {
        const char *name = levels_name(all, code);
        double value;
        const char *rest = number_scan(name, strchr(name, ',') ? ',' : '.', &value);
        if (!rest || (unit && !g_str_equal(unit, rest)))
            return false;
        unit = rest;
        has_fraction |= value != floor(value);
    }
    return has_fraction;
}

static bool check_levels(const part_load *loads, size_t count, const level_set *all, size_t column, bool is_declared,
                         GError **error)
{
    const reader *file = loads[0].file;
    shown_text title = reader_column_title(file, column);
    size_t levels = levels_count(all), own = levels_count(&file->columns[column].levels);
    if (!levels)
        return input_error(error, "%s: %s has no values; list it under `drop`", file->in->name, title.text);
    if (is_declared)
        return true;
    if (share_a_unit(all))
        return input_error(error,
                           "%s: %s holds numbers with units, such as \"%s\"; save plain numbers, or list the column "
                           "under `drop` or `categorical`",
                           file->in->name, title.text, text_shown(levels_name(all, 0)).text);
    if (own >= LEAST_IDENTIFIERS && 2 * own > loads[0].part->table.rows)
        return input_error(error,
                           "%s: %s has %zu different texts in %zu rows, as an identifier does; list it under `drop`, "
                           "or under `categorical` to code them all",
                           file->in->name, title.text, own, loads[0].part->table.rows);
    for (size_t code = 0; code < levels; code++)
        if (levels_near_twin(all, levels_name(all, code)))
            return input_error(
                error,
                "%s: %s: \"%s\" is spelt a little differently in the training file; spell them alike, or "
                "list the column under `categorical` to keep both",
                loads[count - 1].file->in->name, title.text, text_shown(levels_name(all, code)).text);
    return true;
}

/* False if the column raises a question, and is left out for now. */
static bool code_column(part_load *loads, size_t count, dataset_source *source, size_t column)
{
    column_layout *layout = &source->layout;
    g_auto(level_set) all = {0};
    g_auto(level_set) sorted = {0};
    for (part_load *load = loads; load < loads + count; load++)
        add_used_levels(load, load->sources[column].position, &all);
    g_autoptr(GError) fault = NULL;
    if (!check_levels(loads, count, &all, column, layout->columns[column].is_declared, &fault)) {
        source_ask(source, "%s", fault->message);
        layout->columns[column].kind = COLUMN_UNUSED;
        return false;
    }
    g_assert(all.names);
    sort_labels(all.names);
    layout->columns[column].levels = g_strdupv((char **)all.names->pdata);
    for (char **name = layout->columns[column].levels; *name; name++)
        levels_add(&sorted, *name);
    for (part_load *load = loads; load < loads + count; load++) {
        column_source *fields = &load->sources[column];
        const level_set *levels = &load->file->columns[fields->position].levels;
        fields->ranks = g_new(size_t, levels_count(levels) + 1);
        for (size_t code = 0; code < levels_count(levels); code++)
            fields->ranks[code] = levels_find(&sorted, levels_name(levels, code));
    }
    return true;
}

/* C4.5's rows may end in a period, which UCI's Adult has in its test file alone. */
static void forgive_final_periods(const level_set *training, level_set *test)
{
    for (size_t code = 0; code < levels_count(test); code++) {
        char *name = test->names->pdata[code];
        g_autofree char *stem = g_str_has_suffix(name, ".") ? g_strndup(name, strlen(name) - 1) : NULL;
        if (stem && levels_find(training, name) == NO_LEVEL && levels_find(training, stem) != NO_LEVEL)
            name[strlen(stem)] = '\0';
    }
}

/* Asks about the faults that reading set aside, and leaves their columns out of the later checks. */
static void ask_about_faults(const part_load *load, dataset_source *source)
{
    const reader *file = load->file;
    for (size_t i = 0; i < file->faults->len; i++)
        source_ask(source, "%s", (const char *)file->faults->pdata[i]);
    for (size_t j = 0; file->faults->len && j < source->layout.count; j++)
        if (layout_is_feature(&source->layout, j) && file->columns[load->sources[j].position].kind == COLUMN_UNUSED)
            source->layout.columns[j].kind = COLUMN_UNUSED;
}

static void code_text_columns(part_load *loads, size_t count, dataset_source *source)
{
    column_layout *layout = &source->layout;
    for (const part_load *load = loads; load < loads + count; load++)
        ask_about_faults(load, source);
    const part_load *test = &loads[count - 1];
    if (test != loads && loads->target_file && loads->target_file->columns && test->target_file->columns)
        forgive_final_periods(&loads->target_file->columns[loads->target_position].levels,
                              &test->target_file->columns[test->target_position].levels);
    size_t coded = 0, features = 0, last = 0;
    for (size_t j = 0; j < layout->count; j++) {
        if (!layout_is_feature(layout, j) || layout->columns[j].kind != COLUMN_TEXT ||
            !code_column(loads, count, source, j))
            continue;
        coded++;
        features += g_strv_length(layout->columns[j].levels);
        last = j;
    }
    if (!coded)
        return;
    g_autofree char *title = coded == 1 ? g_strdup(reader_column_title(loads[0].file, last).text)
                                        : g_strdup_printf("%zu text columns", coded);
    g_string_append_printf(source->notes, "; %s one-hot coded as %zu", title, features);
}

/* ---- The steps, in order ---- */

static const char MISSING_FEATURE[] =
    "fill it in, or set `missing: drop` to leave out such rows or `missing: mean` to use the column's mean";
static const char MISSING_TARGET[] = "a target has no stand-in, so fill it in or set `missing: drop`";

typedef struct {
    part_load parts[PART_COUNT];
    size_t count;
    column_layout *layout;
} loading;

static void loading_clear(loading *self)
{
    for (part_load *load = self->parts; load < self->parts + self->count; load++) {
        for (size_t j = 0; load->sources && j < self->layout->count; j++)
            g_free(load->sources[j].ranks);
        g_free(load->sources);
        reader_free(load->file);
        reader_free(load->labels);
        g_clear_pointer(&load->lines, g_array_unref);
        g_clear_pointer(&load->large_rows, g_array_unref);
        levels_clear(&load->target_digits);
        g_clear_error(&load->error);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(loading, loading_clear)

static void set_missing_rule(const dataset_spec *spec, reader *file)
{
    for (size_t j = 0; file && file->columns && j < file->width; j++) {
        reader_column *column = &file->columns[j];
        if (column->is_target)
            column->missing_cure = spec_is(spec, KEY_MISSING, "drop") ? NULL : MISSING_TARGET;
        else
            column->missing_cure = spec->values[KEY_MISSING] ? NULL : MISSING_FEATURE;
    }
}

/* Chooses the columns in the training file, and finds them in every file. */
static bool match_columns(loading *self, size_t width, size_t index_base, GError **error)
{
    if (!columns_choose(self->parts->spec, self->parts->file, width, self->parts->labels != NULL, self->layout, error))
        return false;
    self->layout->index_base = index_base;
    const reader *file = self->parts->file;
    if (file->format == &delimited_format)
        self->layout->dialect =
            (text_dialect){file->options.separator, file->options.decimal_mark, file->options.header == HEADER_ABSENT};
    for (part_load *load = self->parts; load < self->parts + self->count; load++)
        if (!(load->sources = columns_match(self->layout, load->file, true, error)))
            return false;
    return true;
}

/* The base and the width of LIBSVM files are decided once, from all of them. */
static bool match_sparse_columns(loading *self, dataset_source *source, GError **error)
{
    size_t base = 1, width = 0;
    for (const part_load *load = self->parts; load < self->parts + self->count; load++) {
        base = load->file->zero_index_line ? 0 : base;
        width = MAX(width, load->file->width);
    }
    g_string_append_printf(source->notes, " with indices from %zu", base);
    return match_columns(self, MAX(width - base, 1), base, error);
}

static bool prepare(loading *self, GError **error)
{
    const part_load *train = self->parts;
    bool is_sparse = reader_is_sparse(train->file);
    if (is_sparse != reader_is_sparse(self->parts[self->count - 1].file))
        return input_error(error, "%s: only one of the training and test files is LIBSVM; use one format for both",
                           self->parts[PART_TEST].file->in->name);
    if (!train->labels != !self->parts[self->count - 1].labels)
        return input_error(error,
                           "%s: only one of the training and test files has an array of targets; save them alike",
                           self->parts[PART_TEST].file->in->name);
    if (!is_sparse && !match_columns(self, train->file->width, 1, error))
        return false;
    for (part_load *load = self->parts; load < self->parts + self->count; load++) {
        if (load->labels) {
            column_kind kind = train->labels->columns->kind;
            if (kind == COLUMN_TEXT && load->labels->format->is_binary && load->labels->columns->kind != kind)
                return input_error(error, "%s: these labels are numbers, and the training labels are text",
                                   load->labels->in->name);
            load->labels->columns->kind = kind;
            load->labels->columns->is_declared |= train->labels->columns->is_declared;
            load->target_file = load->labels;
        } else if (is_sparse ? !spec_is(load->spec, KEY_TARGET, "none") : self->layout->target != NO_COLUMN) {
            load->target_file = load->file;
            load->target_position = is_sparse ? 0 : load->sources[self->layout->target].position;
            load->file->needs_labels = true;
        }
        load->lines = load != train ? g_array_new(false, false, sizeof(size_t)) : NULL;
        set_missing_rule(load->spec, load->file);
        set_missing_rule(load->spec, load->labels);
    }
    return true;
}

static void *run_part(void *load)
{
    read_rows(load);
    return NULL;
}

static bool read_parts(loading *self, GError **error)
{
    part_load *test = self->count > 1 ? &self->parts[PART_TEST] : NULL;
    GThread *thread = test ? g_thread_try_new("test rows", run_part, test, NULL) : NULL;
    read_rows(self->parts);
    if (thread)
        g_thread_join(thread);
    else if (test)
        read_rows(test);
    for (part_load *load = self->parts; load < self->parts + self->count; load++) {
        if (load->error) {
            g_propagate_error(error, g_steal_pointer(&load->error));
            return false;
        }
    }
    return true;
}

/* Gives the parts their plans, and the data set its digest and last notes. */
static void conclude(part_load *loads, size_t count, dataset *data)
{
    const column_layout *layout = &data->source->layout;
    g_autoptr(GString) digests = g_string_new(NULL);
    size_t dropped = 0, filled = 0;
    for (part_load *load = loads; load < loads + count; load++) {
        data->source->plans[load - loads] = row_plan_new(layout, load->sources);
        dropped += load->dropped_rows;
        filled += load->filled_rows;
        for (reader *const *file = (reader *const[]){load->file, load->labels, NULL}; *file; file++) {
            g_autofree char *digest = input_digest((*file)->in);
            g_string_append(digests, digest);
        }
    }
    /* One file has the digest that sha256sum gives; several have the digest of theirs. */
    data->digest = digests->len == 2 * SHA256_DIGEST_SIZE ? g_strdup(digests->str) : digest_text(digests->str);
    if (dropped || filled)
        g_string_append_printf(data->source->notes, "; %zu row%s with missing values %s", dropped + filled,
                               dropped + filled == 1 ? "" : "s", dropped ? "dropped" : "filled with training means");
}

bool source_read_files(const dataset_spec *spec, const char *const paths[FILE_COUNT], GBytes *bundled,
                       size_t memory_limit, dataset *data, GError **error)
{
    dataset_source *source = data->source;
    g_auto(loading) self = {.count = paths[KEY_TEST_PATH] ? 2 : 1, .layout = &source->layout};
    g_autoptr(GPtrArray) names = columns_expected_names(spec);
    for (size_t i = 0; i < self.count; i++) {
        self.parts[i] = (part_load){spec, &source->parts[i], memory_limit};
        if (!files_open_part(spec, i, paths, i ? NULL : bundled, names, memory_limit, &self.parts[i].file,
                             &self.parts[i].labels, error))
            return false;
    }
    g_string_append_printf(source->notes, "; read as %s", self.parts->file->notes->str);
    if (!prepare(&self, error) || !read_parts(&self, error) || !large_classes_settle(self.parts, self.count, error))
        return false;
    if (reader_is_sparse(self.parts->file) && !match_sparse_columns(&self, source, error))
        return false;
    code_text_columns(self.parts, self.count, source);
    if (!load_targets(self.parts, self.count, data, error))
        return false;
    if (!spec->entry)
        load_ask_about_columns(self.parts, data);
    conclude(self.parts, self.count, data);
    return true;
}
