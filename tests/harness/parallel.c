#include "common/parallel.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>

enum { PIECES = 500 };

typedef struct {
    atomic_size_t started;
    size_t merged, out_of_order;
} tally;

static void note_piece(void *context, size_t piece, void *scratch)
{
    tally *seen = context;
    seen->started++;
    *(size_t *)scratch = piece;
    g_thread_yield();
}

static void merge_piece(void *context, size_t piece, void *scratch)
{
    tally *seen = context;
    seen->out_of_order += piece != seen->merged++ || piece != *(size_t *)scratch;
}

static void run_loop(void *context)
{
    parallel_run((parallel_loop){PIECES, context, sizeof(size_t), note_piece, merge_piece});
}

Test(parallel, merges_each_piece_once_and_in_order)
{
    for (size_t threads = 1; threads <= 4; threads++) {
        tally seen = {0};
        parallel_team(threads, 1, run_loop, &seen);
        cr_assert_eq(seen.started, PIECES);
        cr_assert_eq(seen.merged, PIECES);
        cr_assert_eq(seen.out_of_order, 0);
    }
}

static void run_inner_loop(void *context, size_t piece, void *scratch)
{
    tally inner = {0};
    parallel_run((parallel_loop){7, &inner, sizeof(size_t), note_piece, merge_piece});
    note_piece(context, inner.merged == 7 && inner.out_of_order == 0 ? piece : SIZE_MAX, scratch);
}

static void run_nested_loops(void *failures)
{
    tally seen = {0};
    parallel_run((parallel_loop){40, &seen, sizeof(size_t), run_inner_loop, merge_piece});
    *(atomic_size_t *)failures += seen.merged != 40 || seen.out_of_order;
}

Test(parallel, loops_within_pieces_finish_in_order, .timeout = 120)
{
    for (size_t threads = 1; threads <= 5; threads++)
        for (size_t workers = 1; workers <= threads; workers++) {
            atomic_size_t failures = 0;
            parallel_team(threads, workers, run_nested_loops, &failures);
            cr_assert_eq(failures, 0);
        }
}

Test(parallel, pieces_cover_a_range_exactly)
{
    for (size_t most = 1; most < 300; most += 17)
        for (size_t total = 1; total < 3000; total += 37) {
            size_t next = 0, bad = 0;
            for (size_t piece = 0; piece < piece_count(total, most); piece++) {
                piece_range range = piece_of(total, most, piece);
                bad += range.first != next || range.size == 0 || range.size > most;
                next += range.size;
            }
            cr_assert(bad == 0 && next == total, "%zu in pieces of %zu", total, most);
        }
}
