#include "common/parallel.h"

#include "common/buffer.h"

#include <cblas.h>
#include <glib.h>
#include <omp.h>
#include <rffbench/pieces.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A sleeping thread takes longer to wake than many pieces take to run, so it first yields this often. */
enum { YIELDS_BEFORE_SLEEP = 400 };

typedef struct open_loop {
    parallel_loop loop;
    atomic_size_t next, merged, helpers;
    struct open_loop *outer; /* one of whose pieces started this one */
    struct open_loop *older; /* in the team's list */
} open_loop;

/* OpenMP's tasks cannot replace this list: a thread that waits for one loop's tasks may start another's, and then
 * wait to merge after a piece that lies under it on its own stack. */
typedef struct {
    GMutex lock;
    GCond changed;
    atomic_uint changes;
    size_t sleepers, working;
    open_loop *newest;
} thread_team;

static _Thread_local thread_team *team; /* NULL outside one */
static _Thread_local open_loop *current;

/* These four need the team's lock. */

static void announce_change(void)
{
    team->changes++;
    if (team->sleepers)
        g_cond_broadcast(&team->changed);
}

static void await_change(void)
{
    unsigned seen = team->changes;
    g_mutex_unlock(&team->lock);
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && team->changes == seen; i++)
        g_thread_yield();
    g_mutex_lock(&team->lock);
    team->sleepers++;
    if (team->changes == seen)
        g_cond_wait(&team->changed, &team->lock);
    team->sleepers--;
}

/* The newest loop with pieces left that `within` encloses. NULL encloses all. */
static open_loop *loop_to_help(const open_loop *within)
{
    for (open_loop *candidate = team->newest; candidate; candidate = candidate->older) {
        const open_loop *outer = candidate;
        while (outer && outer != within)
            outer = outer->outer;
        if (outer == within && candidate->next < candidate->loop.count)
            return candidate;
    }
    return NULL;
}

static void take_pieces(open_loop *state);

/* Until the helpers of `own` are done or, without one, the team's work. */
static void help_meanwhile(const open_loop *own)
{
    while (own ? own->helpers : team->working) {
        open_loop *other = loop_to_help(own);
        if (!other) {
            await_change();
            continue;
        }
        other->helpers++;
        g_mutex_unlock(&team->lock);
        take_pieces(other);
        g_mutex_lock(&team->lock);
        other->helpers--;
        announce_change();
    }
}

static void merge_in_turn(open_loop *state, size_t piece, void *scratch)
{
    if (state->merged != piece) {
        g_mutex_lock(&team->lock);
        while (state->merged != piece)
            await_change();
        g_mutex_unlock(&team->lock);
    }
    state->loop.merge(state->loop.context, piece, scratch);
    state->merged++;
    if (state->helpers) {
        g_mutex_lock(&team->lock);
        announce_change();
        g_mutex_unlock(&team->lock);
    }
}

static void take_pieces(open_loop *state)
{
    open_loop *before = current;
    current = state;
    void *scratch = NULL;
    for (size_t piece; (piece = state->next++) < state->loop.count;) {
        if (!scratch && state->loop.scratch_bytes)
            scratch = buffer_new(state->loop.scratch_bytes);
        state->loop.compute(state->loop.context, piece, scratch);
        if (state->loop.merge)
            merge_in_turn(state, piece, scratch);
    }
    buffer_free(scratch);
    current = before;
}

void parallel_run(parallel_loop loop)
{
    open_loop state = {.loop = loop, .outer = current};
    if (!team || loop.count < 2) {
        take_pieces(&state);
        return;
    }
    g_mutex_lock(&team->lock);
    state.older = team->newest;
    team->newest = &state;
    announce_change();
    g_mutex_unlock(&team->lock);

    take_pieces(&state);

    g_mutex_lock(&team->lock);
    help_meanwhile(&state);
    open_loop **link = &team->newest;
    while (*link != &state)
        link = &(*link)->older;
    *link = state.older;
    g_mutex_unlock(&team->lock);
}

typedef struct {
    rfb_piece *piece;
    void *context;
} library_loop;

static void run_library_piece(void *context, size_t piece, G_GNUC_UNUSED void *scratch)
{
    const library_loop *loop = context;
    loop->piece(loop->context, piece);
}

static void run_library_loop(size_t count, rfb_piece *piece, void *context)
{
    parallel_run((parallel_loop){count, &(library_loop){piece, context}, .compute = run_library_piece});
}

void parallel_team(size_t threads, size_t workers, void (*work)(void *context), void *context)
{
    thread_team shared = {0};
    g_mutex_init(&shared.lock);
    g_cond_init(&shared.changed);
#pragma omp parallel num_threads((int)threads)
    {
        /* OpenMP may give fewer threads than were asked for, so the first to arrive counts them. */
        g_mutex_lock(&shared.lock);
        if (!shared.working)
            shared.working = (size_t)omp_get_num_threads();
        g_mutex_unlock(&shared.lock);
        thread_team *outer_team = team;
        team = &shared;
        rfb_lend_threads(run_library_loop);
        if ((size_t)omp_get_thread_num() < workers)
            work(context);
        g_mutex_lock(&shared.lock);
        shared.working--;
        announce_change();
        help_meanwhile(NULL);
        g_mutex_unlock(&shared.lock);
        team = outer_team;
    }
    g_mutex_clear(&shared.lock);
    g_cond_clear(&shared.changed);
}

piece_range piece_of(size_t total, size_t most, size_t piece)
{
    size_t count = piece_count(total, most), size = (total + count - 1) / count;
    /* Multiples of the BLAS kernels' register tiles leave one ragged edge instead of one per piece. */
    size = MIN(most, (size + 15) / 16 * 16);
    size_t first = MIN(piece * size, total);
    return (piece_range){first, MIN(size, total - first)};
}

/* The pthread build of OpenBLAS has this, as its handler for fork. */
extern int blas_thread_shutdown_(void) __attribute__((weak));

void blas_threads_stop(void)
{
    openblas_set_num_threads(1);
    /* Its idle threads would spin on every core for the first tenth of a second. */
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
}
