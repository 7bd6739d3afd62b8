#include "sweep/shard.h"

#include "common/error.h"

#include <stdlib.h>

bool shard_parse(const char *text, shard_choice *shard, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 index, count;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, count - 1, &index, NULL))
        return input_error(error, "--shard takes I/N, with I from 0 to N - 1 and N up to %d, such as 0/4; not \"%s\"",
                           MOST_SHARDS, text);
    *shard = (shard_choice){index, count};
    return true;
}

typedef struct {
    double cost;
    size_t index;
} ranked;

/* Ties go by index, so that every machine deals alike. */
static int cheaper_first(const void *a, const void *b)
{
    const ranked *first = a, *second = b;
    if (first->cost != second->cost)
        return first->cost < second->cost ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

static int least_loaded_first(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return cheaper_first(a, b);
}

guint32 *shard_deal(const double *costs, size_t cost_count, size_t copies, size_t shard_count)
{
    g_autofree ranked *order = g_new(ranked, cost_count);
    for (size_t i = 0; i < cost_count; i++)
        order[i] = (ranked){costs[i], i};
    qsort(order, cost_count, sizeof *order, cheaper_first);

    g_autofree ranked *loads = g_new(ranked, shard_count);
    g_autoptr(GSequence) shards = g_sequence_new(NULL);
    for (size_t i = 0; i < shard_count; i++) {
        loads[i] = (ranked){0, i};
        g_sequence_append(shards, &loads[i]);
    }
    guint32 *dealt = g_new(guint32, cost_count * copies);
    for (size_t i = cost_count; i-- > 0;)
        for (size_t copy = 0; copy < copies; copy++) {
            GSequenceIter *least = g_sequence_get_begin_iter(shards);
            ranked *load = g_sequence_get(least);
            dealt[order[i].index * copies + copy] = (guint32)load->index;
            load->cost += order[i].cost;
            g_sequence_sort_changed(least, least_loaded_first, NULL);
        }
    return dealt;
}

guint32 *shard_plan(const sweep_plan *plan, size_t shard_count)
{
    size_t count = plan->stage_count * plan->units_per_stage;
    g_autofree double *costs = g_new0(double, count);
    for (size_t i = 0; i < plan->stage_count; i++)
        for (size_t j = 0; j < plan->stages[i].series_count; j++) {
            const pass_series *series = &plan->stages[i].series[j];
            costs[i * plan->units_per_stage + series->unit] += series->cost;
        }
    return shard_deal(costs, count, plan->config->seed_count, shard_count);
}
