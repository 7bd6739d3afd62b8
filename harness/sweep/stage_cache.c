#include "sweep/stage_cache.h"

#include "common/error.h"
#include "common/parallel.h"
#include "sweep/grid.h"
#include "sweep/key.h"

#include <stdint.h>

enum { MEBIBYTE = 1 << 20, KEPT_DATA_BYTES = 256 * MEBIBYTE, EXTRA_BYTES = 16 * MEBIBYTE, EXTRA_STAGES = 64 };
/* Splits in use at once may take this much, or else be two. */
enum { BUSY_SPLIT_BYTES = 256 * MEBIBYTE };

typedef enum { LEVEL_DATASET, LEVEL_SPLIT, LEVEL_STAGE, LEVEL_COUNT } entry_level;

/* A reference-counted box. */
typedef struct {
    double factor;
    sweep_stage *stage;
} rescaled_stage;

typedef struct cache_entry {
    struct cache_entry *parent;
    size_t index; /* in its list in the config */
    size_t users;
    entry_level level;
    bool kept;
    GMutex making;
    void *object;
    rescaled_stage *rescaled; /* for a stage, the latest that a task asked for */
} cache_entry;

typedef struct {
    cache_entry *first_stage;
    char *digest;
} dataset_notes;

struct stage_cache {
    const sweep_config *config;
    size_t memory_limit;
    run_notes *distances;
    journal_maker maker;
    cache_entry *entries[LEVEL_COUNT];
    size_t counts[LEVEL_COUNT];
    dataset_notes *notes;
    cache_footprint footprint;
    size_t extra_bytes, extra_stages; /* kept beyond each data set's first stage */

    GMutex lock; /* for `users` and `busy_splits` */
    GCond split_freed;
    size_t busy_splits;
};

static cache_entry *add_entry(stage_cache *cache, entry_level level, cache_entry *parent, size_t index)
{
    cache_entry *added = &cache->entries[level][cache->counts[level]++];
    *added = (cache_entry){.parent = parent, .index = index, .level = level};
    g_mutex_init(&added->making);
    return added;
}

stage_cache *stage_cache_new(const sweep_config *config, size_t memory_limit, run_notes *distances, journal_maker maker)
{
    stage_cache *cache = g_new0(stage_cache, 1);
    *cache =
        (stage_cache){config, memory_limit, distances, maker, .notes = g_new0(dataset_notes, config->dataset_count)};
    g_mutex_init(&cache->lock);
    g_cond_init(&cache->split_freed);
    size_t splits = 0;
    for (size_t i = 0; i < config->dataset_count; i++)
        splits += config->datasets[i].split_count;
    cache->entries[LEVEL_DATASET] = g_new(cache_entry, config->dataset_count);
    cache->entries[LEVEL_SPLIT] = g_new(cache_entry, splits);
    cache->entries[LEVEL_STAGE] = g_new(cache_entry, splits * config->kernel_count);

    for (size_t i = 0; i < config->dataset_count; i++) {
        cache_entry *data = add_entry(cache, LEVEL_DATASET, NULL, i);
        cache->notes[i].first_stage = &cache->entries[LEVEL_STAGE][cache->counts[LEVEL_STAGE]];
        for (size_t j = 0; j < config->datasets[i].split_count; j++) {
            cache_entry *split = add_entry(cache, LEVEL_SPLIT, data, j);
            for (size_t k = 0; k < config->kernel_count; k++)
                add_entry(cache, LEVEL_STAGE, split, k);
        }
    }
    return cache;
}

static void clear_rescaled(void *rescaled)
{
    stage_free(((rescaled_stage *)rescaled)->stage);
}

static void release_rescaled(rescaled_stage *rescaled)
{
    g_atomic_rc_box_release_full(rescaled, clear_rescaled);
}

static void empty_entry(cache_entry *place)
{
    static const GDestroyNotify FREE[LEVEL_COUNT] = {(GDestroyNotify)dataset_free, (GDestroyNotify)data_split_free,
                                                     (GDestroyNotify)stage_free};
    g_clear_pointer(&place->rescaled, release_rescaled);
    g_clear_pointer(&place->object, FREE[place->level]);
}

void stage_cache_free(stage_cache *cache)
{
    for (size_t level = LEVEL_COUNT; level-- > 0;) {
        for (size_t i = 0; i < cache->counts[level]; i++) {
            empty_entry(&cache->entries[level][i]);
            g_mutex_clear(&cache->entries[level][i].making);
        }
        g_free(cache->entries[level]);
    }
    for (size_t i = 0; i < cache->config->dataset_count; i++)
        g_free(cache->notes[i].digest);
    g_free(cache->notes);
    g_mutex_clear(&cache->lock);
    g_cond_clear(&cache->split_freed);
    g_free(cache);
}

static dataset *load_dataset(stage_cache *cache, size_t index, GError **error)
{
    const dataset_choice *choice = &cache->config->datasets[index];
    g_autoptr(dataset) data = dataset_load(choice->spec, cache->memory_limit, error);
    const char *earlier = cache->notes[index].digest;
    if (data && earlier && !g_str_equal(earlier, data->digest)) {
        input_error(error, "%s: the data of \"%s\" changed during the run; run again", choice->position, choice->name);
        return NULL;
    }
    return g_steal_pointer(&data);
}

static sweep_stage *make_stage(stage_cache *cache, const cache_entry *place, const data_split *split, GError **error)
{
    size_t data = place->parent->parent->index;
    const dataset_choice *choice = &cache->config->datasets[data];
    const kernel_choice *kernel = &cache->config->kernels[place->index];
    double distance = 0;
    if (kernel->rule == SIGMA_NEIGHBOUR) {
        journal_key key = key_of_neighbour_distance(cache->maker, choice->spec, split, kernel);
        /* The split's other stages wait, since they may want the same search. */
        G_GNUC_UNUSED g_autoptr(GMutexLocker) searching = g_mutex_locker_new(&place->parent->making);
        if (!run_notes_find(cache->distances, &key, &distance, sizeof distance)) {
            sweep_stage *stage = grid_stage_new(cache->config, choice, split, kernel, 0, error);
            if (stage)
                run_notes_add(cache->distances, &key, &stage->rule_distance, sizeof distance);
            return stage;
        }
    }
    return grid_stage_new(cache->config, choice, split, kernel, distance, error);
}

static void *make_object(stage_cache *cache, const cache_entry *place, void *parent, GError **error)
{
    const sweep_config *config = cache->config;
    if (place->level == LEVEL_DATASET)
        return load_dataset(cache, place->index, error);
    if (place->level == LEVEL_SPLIT) {
        const dataset_choice *choice = &config->datasets[place->parent->index];
        uint64_t id = choice->splits[place->index];
        /* A data set and its only split are kept or freed together, so it needs its rows no more. */
        data_split *split = choice->split_count == 1 ? data_split_last(parent, id, config->eval_points, error)
                                                     : data_split_new(parent, id, config->eval_points, error);
        if (!split)
            g_prefix_error(error, "%s: ", choice->position);
        return split;
    }
    return make_stage(cache, place, parent, error);
}

/* Makes an entry that is held, unless it is made already. Threads may ask at once. */
static void *fill_entry(stage_cache *cache, cache_entry *place, GError **error)
{
    void *parent = place->parent ? fill_entry(cache, place->parent, error) : NULL;
    if (place->parent && !parent)
        return NULL;
    g_mutex_lock(&place->making);
    if (!place->object)
        place->object = make_object(cache, place, parent, error);
    void *object = place->object;
    g_mutex_unlock(&place->making);
    return object;
}

/* Returns a reference, or NULL. The stage's entry must be filled. */
static rescaled_stage *hold_rescaled(stage_cache *cache, cache_entry *place, double factor, GError **error)
{
    const sweep_config *config = cache->config;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) making = g_mutex_locker_new(&place->making);
    if (!place->rescaled || place->rescaled->factor != factor) {
        g_clear_pointer(&place->rescaled, release_rescaled);
        sweep_stage *stage = grid_stage_rescale(config, &config->datasets[place->parent->parent->index],
                                                &config->kernels[place->index], place->object, factor, error);
        if (!stage)
            return NULL;
        place->rescaled = g_atomic_rc_box_new(rescaled_stage);
        *place->rescaled = (rescaled_stage){factor, stage};
    }
    return g_atomic_rc_box_acquire(place->rescaled);
}

/* Keeps a data set's first split and stage, and more while they are small. */
static void choose_kept(stage_cache *cache, size_t index, const dataset *data, size_t split_bytes)
{
    const sweep_config *config = cache->config;
    size_t stage_bytes = data->train_rows * MAX(data->class_count, 1) * sizeof(double);
    cache->entries[LEVEL_DATASET][index].kept = true;
    cache->footprint.kept_bytes += data->bytes;
    if (config->datasets[index].split_count == 1)
        cache->footprint.early_bytes += data->bytes;
    for (size_t i = 0; i < config->datasets[index].split_count * config->kernel_count; i++) {
        cache_entry *stage = &cache->notes[index].first_stage[i];
        size_t bytes = stage_bytes + (stage->parent->kept ? 0 : split_bytes);
        if (i > 0 && (cache->extra_bytes + bytes > EXTRA_BYTES || cache->extra_stages == EXTRA_STAGES))
            break;
        stage->kept = stage->parent->kept = true;
        cache->footprint.kept_bytes += bytes;
        cache->extra_bytes += i > 0 ? bytes : 0;
        cache->extra_stages += i > 0;
    }
}

const dataset *stage_cache_load(stage_cache *cache, size_t index, GError **error)
{
    const sweep_config *config = cache->config;
    const dataset_choice *choice = &config->datasets[index];
    const dataset *data = fill_entry(cache, &cache->entries[LEVEL_DATASET][index], error);
    if (!data)
        return NULL;
    dataset_notes *notes = &cache->notes[index];
    notes->digest = g_strdup(data->digest);

    size_t rows = data->train_rows + data->test_rows + MIN(config->eval_points, data->test_rows);
    size_t split_bytes = rows * (data->dim + 1) * sizeof(double);
    cache_footprint *footprint = &cache->footprint;
    bool kept = footprint->kept_bytes < MIN(KEPT_DATA_BYTES, cache->memory_limit / 8) || index == 0;
    if (kept)
        choose_kept(cache, index, data, split_bytes);
    const cache_entry *last_stage = &notes->first_stage[choice->split_count * config->kernel_count - 1];
    if (!last_stage->parent->kept)
        footprint->split_bytes = MAX(footprint->split_bytes, split_bytes + (kept ? 0 : data->bytes));
    footprint->most_splits = MAX(2, BUSY_SPLIT_BYTES / MAX(footprint->split_bytes, 1));
    return data;
}

cache_footprint stage_cache_footprint(const stage_cache *cache)
{
    return cache->footprint;
}

/* Waits while too many splits are in use. */
static void stage_cache_hold(stage_cache *cache, size_t index)
{
    cache_entry *stage = &cache->entries[LEVEL_STAGE][index];
    g_mutex_lock(&cache->lock);
    if (stage->parent->users == 0 && !stage->parent->kept) {
        while (cache->busy_splits >= cache->footprint.most_splits)
            g_cond_wait(&cache->split_freed, &cache->lock);
        cache->busy_splits++;
    }
    for (cache_entry *place = stage; place; place = place->parent)
        place->users++;
    g_mutex_unlock(&cache->lock);
}

/* A stage that has served passes is never kept, since it has filled its caches. */
static void stage_cache_release(stage_cache *cache, size_t index, bool is_first_visit)
{
    cache_entry *stage = &cache->entries[LEVEL_STAGE][index];
    g_mutex_lock(&cache->lock);
    for (cache_entry *place = stage; place; place = place->parent) {
        if (--place->users > 0 || (place->kept && (is_first_visit || place != stage)))
            continue;
        empty_entry(place);
        if (place->level == LEVEL_SPLIT) {
            cache->busy_splits--;
            g_cond_signal(&cache->split_freed);
        }
    }
    g_mutex_unlock(&cache->lock);
}

static const size_t NO_STAGE = SIZE_MAX;

typedef struct {
    stage_cache *cache;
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
        stage_cache_release(state->cache, state->closed, state->walk.is_first_visit);
    state->closed = stage;
}

static bool open_stage(walk_state *state, stage_task *task)
{
    while (state->next_stage < state->walk.end_stage) {
        *task = (stage_task){state->next_stage++};
        if (!state->walk.next(state->walk.context, task))
            continue;
        stage_cache_hold(state->cache, task->stage);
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
        stage_cache_hold(state->cache, task->stage);
    g_mutex_unlock(&state->lock);
    return found;
}

static bool run_task(walk_state *state, const stage_task *task, GError **error)
{
    cache_entry *place = &state->cache->entries[LEVEL_STAGE][task->stage];
    const sweep_stage *stage = fill_entry(state->cache, place, error);
    if (!stage || task->factor == 0)
        return stage && state->walk.run(state->walk.context, stage, task, error);
    rescaled_stage *rescaled = hold_rescaled(state->cache, place, task->factor, error);
    bool done = rescaled && state->walk.run(state->walk.context, rescaled->stage, task, error);
    g_clear_pointer(&rescaled, release_rescaled);
    return done;
}

static void work(void *context)
{
    walk_state *state = context;
    stage_task task;
    while (claim_task(state, &task)) {
        g_autoptr(GError) error = NULL;
        bool done = run_task(state, &task, &error);
        stage_cache_release(state->cache, task.stage, state->walk.is_first_visit);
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

bool stage_cache_walk(stage_cache *cache, stage_walk walk, GError **error)
{
    walk_state state = {.cache = cache, .walk = walk, .next_stage = walk.first_stage, .closed = NO_STAGE};
    g_mutex_init(&state.lock);
    parallel_team(walk.threads, walk.slots, work, &state);
    while (state.open.length > 0)
        close_oldest(&state);
    set_closed(&state, NO_STAGE);
    g_mutex_clear(&state.lock);
    if (state.error)
        g_propagate_error(error, state.error);
    return !state.error;
}
