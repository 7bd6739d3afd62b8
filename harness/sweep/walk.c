#include "sweep/walk.h"

#include "common/parallel.h"

#include <stdint.h>

static const size_t NO_STAGE = SIZE_MAX;

typedef struct {
    stage_pool *pool;
    stage_walk walk;
    GMutex lock;
    GQueue open;       /* the latest task of each stage that may have more; these stages are held */
    size_t next_stage; /* to open */
    size_t closed;     /* still held, since the next to open may share its split; or NO_STAGE */
    GError *error;
    size_t failed_stage;
} walk_state;

static void set_closed(walk_state *state, size_t stage)
{
    if (state->closed != NO_STAGE)
        stage_pool_release(state->pool, state->closed, state->walk.is_first_visit);
    state->closed = stage;
}

static bool open_stage(walk_state *state, stage_task *task)
{
    while (state->next_stage < state->walk.end_stage) {
        *task = (stage_task){state->next_stage++};
        if (!state->walk.next(state->walk.context, task))
            continue;
        stage_pool_hold(state->pool, task->stage);
        g_queue_push_tail(&state->open, g_memdup2(task, sizeof *task));
        set_closed(state, NO_STAGE);
        return true;
    }
    set_closed(state, NO_STAGE);
    return false;
}

static void close_oldest(walk_state *state)
{
    g_autofree stage_task *last = g_queue_pop_head(&state->open);
    set_closed(state, last->stage);
}

static bool find_task(walk_state *state, stage_task *task)
{
    while (state->open.length > state->walk.lookahead || !open_stage(state, task)) {
        stage_task *oldest = g_queue_peek_head(&state->open);
        if (!oldest)
            return false;
        if (state->walk.next(state->walk.context, oldest)) {
            *task = *oldest;
            break;
        }
        close_oldest(state);
    }
    return true;
}

static bool claim_task(walk_state *state, stage_task *task)
{
    g_mutex_lock(&state->lock);
    bool found = !state->error && find_task(state, task);
    if (found)
        stage_pool_hold(state->pool, task->stage);
    g_mutex_unlock(&state->lock);
    return found;
}

static void work(void *context)
{
    walk_state *state = context;
    stage_task task;
    while (claim_task(state, &task)) {
        g_autoptr(GError) error = NULL;
        const sweep_stage *stage = stage_pool_get(state->pool, task.stage, &error);
        bool done = stage && state->walk.run(state->walk.context, stage, &task, &error);
        stage_pool_release(state->pool, task.stage, state->walk.is_first_visit);
        if (done)
            continue;
        g_mutex_lock(&state->lock);
        if (!state->error || task.stage < state->failed_stage) {
            g_clear_error(&state->error);
            state->error = g_steal_pointer(&error);
            state->failed_stage = task.stage;
        }
        g_mutex_unlock(&state->lock);
    }
}

bool stage_pool_walk(stage_pool *pool, stage_walk walk, GError **error)
{
    walk_state state = {.pool = pool, .walk = walk, .next_stage = walk.first_stage, .closed = NO_STAGE};
    g_mutex_init(&state.lock);
    parallel_team(walk.threads, walk.workers, work, &state);
    while (state.open.length > 0)
        close_oldest(&state);
    set_closed(&state, NO_STAGE);
    g_mutex_clear(&state.lock);
    if (!state.error)
        return true;
    g_propagate_error(error, state.error);
    return false;
}
