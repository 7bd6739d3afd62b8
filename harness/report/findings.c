#include "report/findings.h"
#include "report/number.h"
#include "report/wording.h"

#include <math.h>

enum { MOST_FINDINGS = 36, MOST_STANDINGS = 16 };

typedef struct {
    const study_series *series;
    const result_cell *cell;
    interval mean;
    double loss;
} entrant;

static int compare_losses(gconstpointer a, gconstpointer b)
{
    double first = ((const entrant *)a)->loss, second = ((const entrant *)b)->loss;
    return (first > second) - (first < second);
}

static GArray *ranking(const study *source, const study_panel *panel, column_id column, uint64_t width)
{
    GArray *entrants = g_array_new(false, false, sizeof(entrant));
    for (guint i = 0; i < panel->series->len; i++) {
        entrant one = {panel->series->pdata[i], study_cell(source, panel->series->pdata[i], width)};
        if (one.cell && cell_is_estimable(one.cell, column)) {
            one.mean = cell_estimate(one.cell, column).mean;
            one.loss = column_loss(column, one.mean.value);
            g_array_append_val(entrants, one);
        }
    }
    g_array_sort(entrants, compare_losses);
    return entrants;
}

static const char *floor_headline(const GArray *entrants, column_id column)
{
    const entrant *best = &g_array_index(entrants, entrant, 0);
    const GPtrArray *all = best->series->panel->series;
    g_autoptr(GPtrArray) tied = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        for (guint j = 0; j < entrants->len; j++) {
            const entrant *one = &g_array_index(entrants, entrant, j);
            if (one->series == all->pdata[i] && cells_tie_at_floor(one->cell, best->cell, column))
                g_ptr_array_add(tied, one->series->label);
        }
    return text_format("%s %s at the rounding floor, under %s.", wording_list(tied), tied->len > 1 ? "tie" : "is",
                       number_text(cell_floor(best->cell, column), 2));
}

static const char *headline(const GArray *entrants, column_id column)
{
    if (entrants->len == 0)
        return NULL;
    const entrant *best = &g_array_index(entrants, entrant, 0);
    if (cell_is_at_floor(best->cell, column))
        return floor_headline(entrants, column);
    g_autoptr(GPtrArray) tied = g_ptr_array_new();
    bool untested = false, equal = true;
    for (guint i = 1; i < entrants->len; i++) {
        const entrant *other = &g_array_index(entrants, entrant, i);
        contrast_order order = order_against_best(other->cell, best->cell, column);
        untested |= order == ORDER_UNKNOWN;
        equal &= order != ORDER_TIED || other->mean.value == best->mean.value;
        if (order == ORDER_TIED)
            g_ptr_array_add(tied, other->series->label);
    }
    const char *name = best->series->label, *lowest = wording_best(column);
    const char *least = column_at(column)->higher_is_better ? "greatest" : "least";
    const char *mean = number_mean(best->mean, number_wants_exponent(best->mean.value)), *ties = wording_list(tied);
    if (entrants->len == 1)
        return text_format("%s gives %s.", name, mean);
    if (untested)
        return text_format("%s has the %s value, %s, but there are too few repeats to tell that from chance.", name,
                           lowest, mean);
    if (tied->len && equal)
        return text_format("%s has the %s mean, %s, equalled by %s.", name, least, mean, ties);
    if (tied->len + 1 == entrants->len && tied->len > 1)
        return text_format("No variant is clearly %s. The %s mean is %s, for %s.", lowest, least, mean, name);
    if (tied->len)
        return text_format("%s has the %s mean, %s, but cannot be told from %s.", name, least, mean, ties);
    return text_format("%s is %s, at %s.", name, lowest, mean);
}

/* The sentence has a space before it, or is empty. */
static void add_to_headline(finding *found, const char *sentence)
{
    if (*sentence)
        found->headline = found->headline ? text_format("%s%s", found->headline, sentence) : sentence + 1;
}

static void name_heavy_tails(finding *found, const study *source, column_id column, uint64_t width)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (guint i = 0; i < found->panel->series->len; i++) {
        const study_series *series = found->panel->series->pdata[i];
        const result_cell *cell = study_cell(source, series, width);
        if (cell && cell_is_heavy_tailed(cell, column))
            g_ptr_array_add(labels, series->label);
    }
    if (labels->len)
        add_to_headline(found, text_format(" %s %s not ranked: " HEAVY_TAIL_REASON ".", wording_list(labels),
                                           labels->len == 1 ? "is" : "are"));
}

static void add_standing(finding *found, const entrant *one, const result_cell *other, column_id column)
{
    if (!other || cell_is_heavy_tailed(other, column))
        return;
    if (found->standings->len == MOST_STANDINGS) {
        found->unlisted++;
        return;
    }
    contrast pair = cell_contrast(one->cell, other, column);
    standing place = {one->series->label,
                      contrast_change(&pair),
                      contrast_verdict(&pair),
                      other == one->cell,
                      cells_tie_at_floor(one->cell, other, column),
                      one->series->variant->place};
    /* Between precisions, the floor is the very thing that is measured. */
    bool one_precision = one->cell->key.text[KEY_PRECISION] == other->key.text[KEY_PRECISION];
    if (place.tied_at_floor ||
        (one_precision && (cell_is_at_floor(one->cell, column) || cell_is_at_floor(other, column))))
        place.change = NO_INTERVAL;
    g_array_append_val(found->standings, place);
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    return ((const standing *)a)->place - ((const standing *)b)->place;
}

static const char *precision_headline(const GArray *standings, bool is_signed)
{
    double least = NAN, greatest = NAN;
    size_t unclear = 0;
    for (guint i = 0; i < standings->len; i++) {
        const standing *place = &g_array_index(standings, standing, i);
        least = fmin(least, place->change.value);
        greatest = fmax(greatest, place->change.value);
        bool differs = is_signed ? fabs(place->change.value) > 0 : fabs(place->change.value - 1) > 0.005;
        unclear += differs && place->order != ORDER_LOWER && place->order != ORDER_HIGHER;
    }
    if (isnan(least))
        return NULL;
    const char *from = number_text(least, 3), *to = number_text(greatest, 3);
    const char *range = g_str_equal(from, to) ? to : text_format("%s to %s", from, to);
    return text_format("float32 gives %s %s what float64 does%s%s.", range, is_signed ? "plus" : "times",
                       unclear ? ", which may be chance for " : "", unclear ? wording_count(unclear, "variant") : "");
}

finding *finding_new(const study *source, const study_panel *panel, column_id column, bool of_precisions)
{
    uint64_t width = panel_main_width(source, panel, column);
    g_autoptr(GArray) entrants = ranking(source, panel, column, width);
    finding *found = g_new(finding, 1);
    *found = (finding){panel,
                       column,
                       text_format("%s at D = %" G_GUINT64_FORMAT, wording_metric(panel, column), width),
                       NULL,
                       of_precisions ? "float64" : "the baseline",
                       g_array_new(false, false, sizeof(standing))};
    if (!of_precisions && panel_is_unranked(panel, column)) {
        add_to_headline(found, wording_caveat(panel, column));
        return found;
    }
    for (guint i = 0; i < entrants->len && (entrants->len > 1 || source->options.block.variants); i++) {
        const entrant *one = &g_array_index(entrants, entrant, i);
        add_standing(found, one,
                     of_precisions ? study_float64_cell(source, one->cell, column)
                                   : study_cell(source, study_baseline(source, &one->cell->key, column), width),
                     column);
    }
    g_array_sort(found->standings, compare_places);
    if (of_precisions) {
        found->headline = precision_headline(found->standings, column_is_signed(column));
    } else {
        found->headline = headline(entrants, column);
        name_heavy_tails(found, source, column, width);
        add_to_headline(found, wording_caveat(panel, column));
    }
    return found;
}

void finding_free(finding *found)
{
    g_array_unref(found->standings);
    g_free(found);
}

static void add_findings(GPtrArray *findings, const study *source, const study_panel *panel, bool of_precisions,
                         size_t *left_out)
{
    for (column_id column = 0; column < column_count(); column++) {
        if (!column_is_ranked(column) || !panel->has_values[column])
            continue;
        finding *found = findings->len < MOST_FINDINGS ? finding_new(source, panel, column, of_precisions) : NULL;
        if (!found)
            ++*left_out;
        else if (found->headline)
            g_ptr_array_add(findings, found);
        else
            finding_free(found);
    }
}

GPtrArray *findings_of(const study *source, size_t *left_out)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    *left_out = 0;
    for (guint i = 0; i < source->panels->len; i++) {
        if (source->several_precisions)
            add_findings(findings, source, source->panels->pdata[i], true, left_out);
        add_findings(findings, source, source->panels->pdata[i], false, left_out);
    }
    return findings;
}
