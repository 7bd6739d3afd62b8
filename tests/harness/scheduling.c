#include "sweep/budget.h"

#include <criterion/criterion.h>
#include <math.h>

Test(sweep_grid, rows_and_cells_match_and_coinciding_widths_count_once)
{
    width_choice listed[] = {{64}, {2, true}, {8}, {1, true}};
    sweep_config config = {.widths = listed,
                           .width_count = 4,
                           .kernel_count = 2,
                           .variant_count = 3,
                           .precision_count = 2,
                           .seed_count = 5};
    g_auto(width_grid) widths = width_grid_resolve(&config, 32);
    cr_assert(widths.count == 3 && widths.largest == 64);
    cr_expect(widths.values[0] == 64 && widths.values[1] == 8 && widths.values[2] == 32);

    size_t rows = grid_row_count(&config, &(dataset_choice){.split_count = 4}, &widths);
    cr_assert_eq(rows, 4 * 2 * 3 * 2 * 3 * 5);
    for (size_t row = 0; row < rows; row++)
        cr_assert_eq(grid_row(&config, &widths, grid_index_of(&config, &widths, row)), row);
    cr_expect(grid_index_of(&config, &widths, 1).seed == 1 && grid_index_of(&config, &widths, 5).width == 1);
    cr_expect_eq(grid_index_of(&config, &widths, rows - 1).split, 3);
}

Test(sweep_shards, differ_by_no_more_than_the_costliest_unit)
{
    enum { COSTS = 12, COPIES = 5, MOST = 9 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t shards = 1; shards <= MOST; shards++) {
        double costs[COSTS], costliest = 0, loads[MOST] = {0};
        for (size_t i = 0; i < COSTS; i++)
            costliest = fmax(costliest, costs[i] = exp(g_rand_double_range(random, 0, 6)));
        g_autofree guint32 *dealt = shard_deal(costs, COSTS, COPIES, shards);
        for (size_t i = 0; i < COSTS * COPIES; i++) {
            cr_assert_lt(dealt[i], shards);
            loads[dealt[i]] += costs[i / COPIES];
        }
        for (size_t a = 0; a < shards; a++)
            for (size_t b = 0; b < shards; b++)
                cr_assert_leq(loads[a] - loads[b], costliest);
    }
}

Test(sweep_budget, gives_up_slots_before_threads_and_stays_in_the_limit)
{
    const size_t unit = BUDGET_THREAD_BYTES;
    workload load = {.passes = 100,
                     .stages = 1,
                     .splits = 1,
                     .most_passes_in_split = 100,
                     .memory = {50 * unit, 1000 * unit, 10 * unit}};
    cache_footprint data = {.kept_bytes = 200 * unit, .most_splits = 2};
    static const struct {
        size_t limit, threads, slots;
        bool fits;
    } CASES[] = {{9000, 8, 8, true}, {3500, 8, 3, true}, {1328, 8, 1, true}, {1273, 3, 1, true}, {1250, 1, 1, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        sweep_budget budget = budget_choose(&load, data, 8, CASES[i].limit * unit);
        cr_expect(budget.threads == CASES[i].threads && budget.slots == CASES[i].slots, "case %zu", i);
        cr_expect_eq(budget.bytes <= (double)(CASES[i].limit * unit), CASES[i].fits);
    }
}

Test(sweep_budget, small_passes_keep_their_slots_and_give_up_threads)
{
    workload load = {.passes = 100, .stages = 1, .splits = 1, .most_passes_in_split = 100, .memory = {0, 1000, 10}};
    size_t limit = (size_t)11 * BUDGET_THREAD_BYTES;
    sweep_budget budget = budget_choose(&load, (cache_footprint){.most_splits = 2}, 64, limit);
    cr_expect(budget.threads == 10 && budget.slots == 10);
}

Test(sweep_budget, one_pass_a_split_fills_the_cores_without_many_large_splits_at_once)
{
    workload load = {.passes = 100, .stages = 100, .splits = 100, .most_passes_in_split = 1};
    sweep_budget small = budget_choose(&load, (cache_footprint){.split_bytes = 1, .most_splits = 1000}, 8, SIZE_MAX);
    sweep_budget large = budget_choose(&load, (cache_footprint){.split_bytes = 1 << 30, .most_splits = 2}, 8, SIZE_MAX);
    cr_expect(small.slots == 8 && large.slots == 2 && large.threads == 8);
    cr_expect(small.lookahead == 7 && large.lookahead == 0);
}
