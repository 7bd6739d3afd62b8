/* Finds columns that would silently spoil the results, and asks the user what to do with them. */
#include "common/error.h"
#include "common/number.h"
#include "datasets/prepare/load.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <rffbench/random.h>

/* ---- Features that only name their rows, and so give the target away in a file that was ever sorted ---- */

enum { LEAST_NUMBERED = 10 };

/* Whole numbers identify rows if chance would make them all differ less than once in e^7, about 1000, times. */
static const double LEAST_SURPRISE = 7;

/* Minus the logarithm of the chance that `count` uniform draws from `choices` all differ, cut off past the limit. */
static double surprise_of(size_t count, double choices)
{
    double surprise = 0;
    for (size_t i = 1; i < count && surprise <= LEAST_SURPRISE; i++)
        surprise -= log1p(-(double)i / choices);
    return surprise;
}

static double common_divisor(double a, double b)
{
    while (b != 0) {
        double rest = fmod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

/* Most columns leave within a few rows, at a fraction, a repeat, or a range too wide to surprise. Numbers that only
 * rise or only fall may have any gaps, and a common step, as in 1000, 3000, 2000, is no gap. */
static bool numbers_rows(const row_table *table, size_t position, GHashTable *seen)
{
    double low = INFINITY, high = -INFINITY, widest = (double)table->rows * (double)table->rows, last = NAN, step = 0;
    bool rises = true, falls = true;
    size_t count = 0;
    g_hash_table_remove_all(seen);
    for (size_t i = 0; i < table->rows; i++) {
        double value = raw_row_get(row_table_get(table, i), position);
        if (isnan(value))
            continue;
        if (value != floor(value) || fabs(value) >= 0x1p63 || !g_hash_table_add(seen, GSIZE_TO_POINTER((gint64)value)))
            return false;
        rises &= value > high;
        falls &= value < low;
        low = fmin(low, value);
        high = fmax(high, value);
        step = count++ ? common_divisor(fabs(value - last), step) : 0;
        last = value;
        if (!rises && !falls && high - low > widest * step)
            return false;
    }
    return count >= LEAST_NUMBERED && (rises || falls || surprise_of(count, (high - low) / step + 1) > LEAST_SURPRISE);
}

/* Each trip through pandas or readr can add one more index, and gives the earlier one such a name. */
static size_t count_unnamed(const column_layout *layout)
{
    size_t count = 0;
    for (const char *name; count < layout->count && (name = layout->columns[count].name); count++)
        if (*name && !g_str_has_prefix(name, "Unnamed: 0") && !g_str_equal(name, "...1"))
            break;
    return count;
}

static char *key_value_for(const column_layout *layout, size_t column)
{
    const char *name = layout->columns[column].name;
    if (name && g_regex_match_simple("^[A-Za-z_]\\w{0,39}$", name, G_REGEX_DOLLAR_ENDONLY, 0))
        return g_strdup(name);
    size_t number = column + !layout->is_sparse;
    return number == 1 ? g_strdup("first") : g_strdup_printf("%zu", number);
}

static void ask_about_identifiers(const part_load *load, dataset_source *source)
{
    const column_layout *layout = &source->layout;
    size_t unnamed = count_unnamed(layout), features = layout_feature_columns(layout);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (size_t j = 0; j < layout->count; j++) {
        if (!layout_is_feature(layout, j) || layout->columns[j].is_kept)
            continue;
        if (j >= unnamed && (features == 1 || layout->columns[j].kind != COLUMN_NUMBER ||
                             !numbers_rows(&load->part->table, load->sources[j].position, seen)))
            continue;
        const char *why = j < unnamed ? "has no name, like the row index that pandas and R write" : "numbers the rows";
        g_ptr_array_add(findings, g_strjoin(" ", columns_title(layout, load->file, j).text, why, NULL));
        g_ptr_array_add(values, key_value_for(layout, j));
    }
    if (!findings->len)
        return;
    g_autofree char *columns = join_some(findings), *joined = join_some(values);
    g_autofree char *list = g_strdup_printf(values->len > 1 ? "[%s]" : "%s", joined);
    source_ask(source,
               "%s: %s, which can give the target away; set `drop: %s` to leave %s out, or `keep: %s` to use %s anyway",
               load->file->in->name, columns, list, values->len > 1 ? "them" : "it", list,
               values->len > 1 ? "them" : "it");
}

/* ---- Columns whose deviation comes from a few wild values, so that standard scaling would flatten the others ---- */

enum { MOST_CODES = 3 };

/* Running sums for each of `count` columns. NaN is left out. All the arrays lie in one block, which starts at `low`. */
typedef struct {
    size_t count, rows;
    bool has_gaps; /* false if no value is NaN */
    double *low, *high, *origin, *gaps, *sums, *squares;
} column_moments;

typedef struct {
    double values[MOST_CODES]; /* the farthest first; several only if they repeat */
    size_t count;
    bool repeats; /* as a code for missing values does */
} wild_fields;

enum { LEAST_FIELDS = 20, LEAST_TAIL = 2, FIELDS_PER_TAIL_FIELD = 200, LEAST_REPEATS = 3 };

/* In units of the central 99% range: the largest deviation, which real heavy tails keep below 0.5; the largest beside a
 * repeated value; and how far out that value must then be, so that a design's top level is not taken for a code. */
static const double MOST_DEVIATION = 2, MOST_WITH_CODE = 1, LEAST_CODE_DISTANCE = 5;

static column_moments column_moments_new(size_t count, bool has_gaps, const double *first_row)
{
    double *all = g_new0(double, 6 * count + 1);
    column_moments self = {
        count, 0, has_gaps, all, all + count, all + 2 * count, all + 3 * count, all + 4 * count, all + 5 * count};
    for (size_t j = 0; j < count; j++) {
        self.low[j] = INFINITY;
        self.high[j] = -INFINITY;
        self.origin[j] = isnan(first_row[j]) ? 0 : first_row[j];
    }
    return self;
}

/* The sums are arguments so that the compiler may rely on `restrict`. */
static inline void add_values(rfb_view x, bool has_gaps, const double *origin, double *restrict low,
                              double *restrict high, double *restrict gaps, double *restrict sums,
                              double *restrict squares)
{
    for (size_t i = 0; i < x.rows; i++) {
        const double *row = (const double *)x.data + i * x.stride;
        for (size_t j = 0; j < x.cols; j++) {
            double offset = row[j] - origin[j], known = has_gaps && isnan(offset) ? 0 : offset;
            low[j] = MIN(row[j], low[j]);
            high[j] = MAX(row[j], high[j]);
            sums[j] += known;
            squares[j] += known * known;
            if (has_gaps)
                gaps[j] += isnan(offset) ? 1.0 : 0.0;
        }
    }
}

/* Adds the first `count` values of each of `rows` neighbouring rows of doubles. */
static void column_moments_add(column_moments *self, raw_row first, size_t rows)
{
    rfb_view x = rfb_view_block(rfb_view_of(first.fields, rows, first.width, RFB_FLOAT64), 0, 0, rows, self->count);
    if (self->has_gaps)
        add_values(x, true, self->origin, self->low, self->high, self->gaps, self->sums, self->squares);
    else
        add_values(x, false, self->origin, self->low, self->high, self->gaps, self->sums, self->squares);
    self->rows += rows;
}

/* Where the squares overflow or vanish, the least deviation that the range allows stands in. */
static double deviation_of(const column_moments *self, size_t j)
{
    double known = (double)self->rows - self->gaps[j];
    double variance = self->squares[j] / known - pow(self->sums[j] / known, 2);
    return isnormal(variance) && variance > 0 ? sqrt(variance)
                                              : (self->high[j] / 2 - self->low[j] / 2) * sqrt(2 / known);
}

static size_t tail_of(size_t count)
{
    return MAX(LEAST_TAIL, count / FIELDS_PER_TAIL_FIELD + 1);
}

/* Clears most columns without ordering them: more pairs lie far apart than the two tails could explain. */
static bool is_spread_out(const double *values, size_t count, double deviation)
{
    size_t far_pairs = 0;
    for (size_t i = 0; i < count / 2; i++)
        far_pairs += fabs(values[i] - values[i + count / 2]) > deviation;
    return far_pairs > 2 * tail_of(count);
}

/* The tails are shares of the fields that differ from the median, so that a rare pixel's ink is no spike. */
static double central_range(double *values, size_t count)
{
    double median = gsl_stats_select(values, 1, count, count / 2);
    size_t others = 0;
    for (size_t i = 0; i < count; i++)
        others += values[i] != median;
    if (others < LEAST_FIELDS)
        return INFINITY;
    double low = gsl_stats_select(values, 1, count, tail_of(others));
    return gsl_stats_select(values, 1, count, count - 1 - tail_of(others)) - low;
}

/* Judges a column by its moments over all rows, and by a sample of its fields, which it overwrites. Surveys have
 * several codes, such as 97, 98 and 99, which hide each other; so repeated ends are taken off in turn. */
static bool column_is_flattened(const column_moments *moments, size_t column, double *sample, size_t count,
                                wild_fields *wild)
{
    /* Adding zero turns -0 into 0. */
    double low = moments->low[column] + 0.0, high = moments->high[column] + 0.0,
           deviation = deviation_of(moments, column);
    for (wild->count = 0; wild->count < MOST_CODES;) {
        size_t inner = 0, lows = 0, highs = 0;
        for (size_t i = 0; i < count; i++) {
            lows += sample[i] == low;
            highs += sample[i] == high;
            if (sample[i] > low && sample[i] < high)
                sample[inner++] = sample[i];
        }
        if (inner < LEAST_FIELDS || (MAX(lows, highs) < LEAST_REPEATS && is_spread_out(sample, inner, deviation)))
            return false;

        /* However often the farther end occurs, it stays out of the central range. */
        double median = gsl_stats_select(sample, 1, inner, inner / 2);
        bool is_high = median < low / 2 + high / 2;
        size_t repeats = is_high ? highs : lows, rest = inner;
        double end = wild->values[wild->count++] = is_high ? high : low;
        wild->repeats = repeats >= LEAST_REPEATS;
        if (end == 0 && 2 * repeats > count)
            return false;
        while (rest < inner + (is_high ? lows : highs))
            sample[rest++] = is_high ? low : high;
        double range = central_range(sample, rest);
        bool is_code = wild->repeats && fabs(end - median) > LEAST_CODE_DISTANCE * range;
        if (is_code ? deviation > MOST_WITH_CODE * range : wild->count == 1 && deviation > MOST_DEVIATION * range)
            return true;
        if (!wild->repeats)
            return false;
        count = rest;
        gsl_stats_minmax(&low, &high, sample, 1, count);
    }
    return false;
}

/* ---- The default scaling, and the questions where it would ruin a column ---- */

enum { FIELDS_PER_NONZERO = 20, SAMPLE_ROWS = 2048 };

/* A text field counts as one nonzero, however many features it becomes. */
static bool is_mostly_zeros(const part_load *load, const column_layout *layout)
{
    const row_table *table = &load->part->table;
    size_t width = load->sources[layout->count - 1].position + 1, features = 0, nonzeros = 0;
    g_autofree bool *is_number = g_new0(bool, MAX(width, load->file->width));
    for (size_t j = 0; j < layout->count; j++) {
        if (!layout_is_feature(layout, j))
            continue;
        features++;
        is_number[load->sources[j].position] = layout->columns[j].kind == COLUMN_NUMBER;
        nonzeros += layout->columns[j].kind == COLUMN_TEXT ? table->rows : 0;
    }
    for (size_t i = 0; i < table->rows && nonzeros * FIELDS_PER_NONZERO < features * table->rows; i++) {
        raw_row row = row_table_get(table, i);
        const raw_pair *pairs = row.fields;
        for (size_t k = 0; k < row.width; k++)
            nonzeros +=
                row.is_pairs ? is_number[pairs[k].at] && pairs[k].value != 0 : is_number[k] && raw_row_get(row, k) != 0;
    }
    return nonzeros * FIELDS_PER_NONZERO < features * table->rows;
}

/* One random row from each of `count` equal stretches, so that neither an order nor a period misleads. */
static size_t *sample_stretches(size_t rows, size_t count)
{
    size_t *sample = g_new(size_t, count);
    rfb_rng rng = rfb_rng_stream(0, 0, "dataset", "flattening");
    for (size_t i = 0; i < count; i++)
        sample[i] = i * rows / count + rfb_rng_below(&rng, (i + 1) * rows / count - i * rows / count);
    return sample;
}

/* By position in the file, so that rows of doubles are read where they lie. Any other row is first made into one. */
static column_moments moments_of_numbers(const part_load *load, const column_layout *layout)
{
    size_t width = 1;
    for (size_t j = 0; j < layout->count; j++)
        if (layout_is_feature(layout, j) && layout->columns[j].kind == COLUMN_NUMBER)
            width = MAX(width, load->sources[j].position + 1);
    column_layout every_position = layout_new(width);
    row_plan *plan = row_plan_new(&every_position, NULL);
    const row_table *table = &load->part->table;
    g_autofree double *dense = g_new(double, width);
    row_plan_apply(plan, row_table_get(table, 0), dense);
    column_moments moments = column_moments_new(width, load->filled_rows > 0, dense);
    while (moments.rows < table->rows) {
        raw_row row = row_table_get(table, moments.rows);
        if (row.is_bytes || row.is_pairs || row.width < width) {
            row_plan_apply(plan, row, dense);
            column_moments_add(&moments, (raw_row){dense, width}, 1);
        } else {
            column_moments_add(&moments, row, row_table_run_length(table, moments.rows));
        }
    }
    row_plan_free(plan);
    layout_clear(&every_position);
    return moments;
}

/* For rising positions. A row of pairs sheds those that are passed, so that none is searched twice. */
static double next_field(raw_row *row, size_t position)
{
    for (const raw_pair *pair = row->fields; row->is_pairs && row->width && pair->at < position; row->width--)
        row->fields = ++pair;
    return raw_row_get(*row, position);
}

static char *format_wild(const wild_fields *wild)
{
    g_auto(GStrv) values = g_new0(char *, wild->count + 1);
    for (size_t i = 0; i < wild->count; i++)
        values[i] = number_format(wild->values[i]);
    return g_strjoinv(", ", values);
}

static void ask_about_features(const part_load *load, dataset_source *source, const size_t *sample, size_t count)
{
    const column_layout *layout = &source->layout;
    g_autofree raw_row *rows = g_new(raw_row, count);
    g_autofree double *fields = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = row_table_get(&load->part->table, sample[i]);
    column_moments moments = moments_of_numbers(load, layout);
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) codes = g_ptr_array_new_with_free_func(g_free);
    for (size_t j = 0; j < layout->count; j++) {
        if (!layout_is_feature(layout, j) || layout->columns[j].kind != COLUMN_NUMBER)
            continue;
        for (size_t i = 0; i < count; i++)
            fields[i] = next_field(&rows[i], load->sources[j].position);
        wild_fields wild;
        if (!column_is_flattened(&moments, load->sources[j].position, fields, count, &wild))
            continue;
        g_autofree char *value = format_wild(&wild);
        g_ptr_array_add(titles, g_strdup_printf("%s %s %s", columns_title(layout, load->file, j).text,
                                                wild.repeats ? "repeats" : "reaches", value));
        if (wild.repeats && !g_ptr_array_find_with_equal_func(codes, value, g_str_equal, NULL))
            g_ptr_array_add(codes, g_steal_pointer(&value));
    }
    g_free(moments.low);
    if (!titles->len)
        return;
    g_autofree char *columns = join_some(titles), *values = codes->len ? join_some(codes) : g_strdup("...");
    g_autofree char *cure =
        g_strdup_printf("`missing_values: [%s]` with `missing: drop` or `mean` if such values stand "
                        "for missing ones, ",
                        values);
    source_ask(
        source,
        "%s: %s, so far from the column's other values that standard scaling would flatten them; set %s`scaling: "
        "robust` to scale by the ordinary values, or `scaling: standard` to insist",
        load->file->in->name, columns, layout->is_sparse ? "" : cure);
}

static void ask_about_targets(const part_load *load, const dataset *data, const size_t *sample, size_t count)
{
    const GArray *targets = load->part->targets;
    const double *values = &g_array_index(targets, double, 0);
    column_moments moments = column_moments_new(1, false, values);
    column_moments_add(&moments, (raw_row){values, 1}, targets->len);
    g_autofree double *fields = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        fields[i] = values[sample[i]];
    wild_fields wild;
    if (column_is_flattened(&moments, 0, fields, count, &wild) && wild.repeats) {
        g_autofree char *value = format_wild(&wild);
        source_ask(
            data->source,
            "%s: the target (%s) repeats %s, far from its other values; set `missing_values: [%s]` with `missing: "
            "drop` if it stands for a missing one, or `task: regression` to insist",
            load->file->in->name, data->target, value, value);
    }
    g_free(moments.low);
}

void load_ask_about_columns(const part_load *load, dataset *data)
{
    dataset_source *source = data->source;
    ask_about_identifiers(load, source);
    size_t rows = load->part->table.rows, count = MIN(rows, SAMPLE_ROWS);
    g_autofree size_t *sample = sample_stretches(rows, count);
    if (data->task == TASK_REGRESSION && !load->spec->values[KEY_TASK])
        ask_about_targets(load, data, sample, count);
    if (load->spec->values[KEY_SCALING])
        return;
    /* Standard scaling would give a rare word the weight of a common one, and make an outlier of its row. */
    if (is_mostly_zeros(load, &source->layout)) {
        source->scaling = SCALING_NONE;
        g_string_append(source->notes, "; mostly zeros");
    } else {
        ask_about_features(load, source, sample, count);
    }
}
