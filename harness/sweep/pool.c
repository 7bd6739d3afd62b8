#include "sweep/pool.h"

#include "common/error.h"
#include "sweep/grid.h"
#include "sweep/key.h"

enum { MEBIBYTE = 1 << 20, KEPT_DATA_BYTES = 256 * MEBIBYTE, EXTRA_BYTES = 16 * MEBIBYTE, EXTRA_STAGES = 64 };
/* Splits in use at once may take this much, or else be two. */
enum { BUSY_SPLIT_BYTES = 256 * MEBIBYTE };

typedef enum { LEVEL_DATASET, LEVEL_SPLIT, LEVEL_STAGE, LEVEL_COUNT } slot_level;

typedef struct slot {
    struct slot *parent;
    size_t index; /* in its list in the config */
    size_t users;
    slot_level level;
    bool kept;
    GMutex making;
    void *object;
} slot;

typedef struct {
    slot *first_split, *first_stage;
    char *digest;
    journal_key key;
    size_t largest_width;
} dataset_notes;

struct stage_pool {
    const sweep_config *config;
    size_t memory_limit;
    run_notes *distances;
    journal_key maker;
    slot *slots[LEVEL_COUNT];
    size_t counts[LEVEL_COUNT];
    dataset_notes *notes;
    pool_footprint footprint;
    size_t extra_bytes, extra_stages; /* kept beyond each data set's first stage */

    GMutex lock; /* for `users` and `busy_splits` */
    GCond split_freed;
    size_t busy_splits;
};

static slot *add_slot(stage_pool *pool, slot_level level, slot *parent, size_t index)
{
    slot *added = &pool->slots[level][pool->counts[level]++];
    *added = (slot){.parent = parent, .index = index, .level = level};
    g_mutex_init(&added->making);
    return added;
}

stage_pool *stage_pool_new(const sweep_config *config, size_t memory_limit, run_notes *distances, journal_key maker)
{
    stage_pool *pool = g_new0(stage_pool, 1);
    *pool = (stage_pool){config, memory_limit, distances, maker, .notes = g_new0(dataset_notes, config->dataset_count)};
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->split_freed);
    size_t splits = 0;
    for (size_t i = 0; i < config->dataset_count; i++)
        splits += config->datasets[i].split_count;
    pool->slots[LEVEL_DATASET] = g_new(slot, config->dataset_count);
    pool->slots[LEVEL_SPLIT] = g_new(slot, splits);
    pool->slots[LEVEL_STAGE] = g_new(slot, splits * config->kernel_count);

    for (size_t i = 0; i < config->dataset_count; i++) {
        slot *data = add_slot(pool, LEVEL_DATASET, NULL, i);
        pool->notes[i].first_split = &pool->slots[LEVEL_SPLIT][pool->counts[LEVEL_SPLIT]];
        pool->notes[i].first_stage = &pool->slots[LEVEL_STAGE][pool->counts[LEVEL_STAGE]];
        for (size_t j = 0; j < config->datasets[i].split_count; j++) {
            slot *split = add_slot(pool, LEVEL_SPLIT, data, j);
            for (size_t k = 0; k < config->kernel_count; k++)
                add_slot(pool, LEVEL_STAGE, split, k);
        }
    }
    return pool;
}

static void empty_slot(slot *place)
{
    static const GDestroyNotify FREE[LEVEL_COUNT] = {(GDestroyNotify)dataset_free, (GDestroyNotify)data_split_free,
                                                     (GDestroyNotify)stage_free};
    g_clear_pointer(&place->object, FREE[place->level]);
}

void stage_pool_free(stage_pool *pool)
{
    for (size_t level = LEVEL_COUNT; level-- > 0;) {
        for (size_t i = 0; i < pool->counts[level]; i++) {
            empty_slot(&pool->slots[level][i]);
            g_mutex_clear(&pool->slots[level][i].making);
        }
        g_free(pool->slots[level]);
    }
    for (size_t i = 0; i < pool->config->dataset_count; i++)
        g_free(pool->notes[i].digest);
    g_free(pool->notes);
    g_mutex_clear(&pool->lock);
    g_cond_clear(&pool->split_freed);
    g_free(pool);
}

static dataset *load_dataset(stage_pool *pool, size_t index, GError **error)
{
    const dataset_choice *choice = &pool->config->datasets[index];
    g_autoptr(dataset) data = dataset_load(choice->spec, pool->memory_limit, error);
    const char *earlier = pool->notes[index].digest;
    if (data && earlier && !g_str_equal(earlier, data->digest)) {
        input_error(error, "%s: the data of \"%s\" changed during the run; run again", choice->position, choice->name);
        return NULL;
    }
    return g_steal_pointer(&data);
}

static sweep_stage *make_stage(stage_pool *pool, const slot *place, const data_split *split, GError **error)
{
    size_t data = place->parent->parent->index, width = pool->notes[data].largest_width;
    const dataset_choice *choice = &pool->config->datasets[data];
    const kernel_choice *kernel = &pool->config->kernels[place->index];
    double distance = 0;
    if (kernel->rule == SIGMA_NEIGHBOUR) {
        journal_key key =
            key_of_neighbour_distance(pool->notes[data].key, choice->splits[place->parent->index], kernel);
        /* The split's other stages wait, since they may want the same search. */
        G_GNUC_UNUSED g_autoptr(GMutexLocker) searching = g_mutex_locker_new(&place->parent->making);
        if (!run_notes_find(pool->distances, &key, &distance, sizeof distance)) {
            sweep_stage *stage = stage_new(pool->config, choice, split, kernel, 0, width, error);
            if (stage)
                run_notes_add(pool->distances, &key, &stage->neighbour_distance, sizeof distance);
            return stage;
        }
    }
    return stage_new(pool->config, choice, split, kernel, distance, width, error);
}

static void *make_object(stage_pool *pool, const slot *place, void *parent, GError **error)
{
    const sweep_config *config = pool->config;
    if (place->level == LEVEL_DATASET)
        return load_dataset(pool, place->index, error);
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
    return make_stage(pool, place, parent, error);
}

static void *fill_slot(stage_pool *pool, slot *place, GError **error)
{
    void *parent = place->parent ? fill_slot(pool, place->parent, error) : NULL;
    if (place->parent && !parent)
        return NULL;
    g_mutex_lock(&place->making);
    if (!place->object)
        place->object = make_object(pool, place, parent, error);
    void *object = place->object;
    g_mutex_unlock(&place->making);
    return object;
}

/* Keeps a data set's first split and stage, and more while they are small. */
static void choose_kept(stage_pool *pool, size_t index, const dataset *data, size_t split_bytes)
{
    const sweep_config *config = pool->config;
    size_t stage_bytes = data->train_rows * MAX(data->class_count, 1) * sizeof(double);
    pool->slots[LEVEL_DATASET][index].kept = true;
    pool->footprint.kept_bytes += data->bytes;
    for (size_t i = 0; i < config->datasets[index].split_count * config->kernel_count; i++) {
        slot *stage = &pool->notes[index].first_stage[i];
        size_t bytes = stage_bytes + (stage->parent->kept ? 0 : split_bytes);
        if (i > 0 && (pool->extra_bytes + bytes > EXTRA_BYTES || pool->extra_stages == EXTRA_STAGES))
            break;
        stage->kept = stage->parent->kept = true;
        pool->footprint.kept_bytes += bytes;
        pool->extra_bytes += i > 0 ? bytes : 0;
        pool->extra_stages += i > 0;
    }
}

const dataset *stage_pool_load(stage_pool *pool, size_t index, GError **error)
{
    const sweep_config *config = pool->config;
    const dataset_choice *choice = &config->datasets[index];
    const dataset *data = fill_slot(pool, &pool->slots[LEVEL_DATASET][index], error);
    if (!data)
        return NULL;
    g_auto(width_grid) widths = width_grid_resolve(config, data->dim);
    dataset_notes *notes = &pool->notes[index];
    notes->digest = g_strdup(data->digest);
    notes->key = key_of_dataset(pool->maker, choice->spec, data);
    notes->largest_width = widths.largest;

    size_t rows = data->train_rows + data->test_rows + MIN(config->eval_points, data->test_rows);
    size_t split_bytes = rows * (data->dim + 1) * sizeof(double);
    pool_footprint *footprint = &pool->footprint;
    bool kept = footprint->kept_bytes < MIN(KEPT_DATA_BYTES, pool->memory_limit / 8) || index == 0;
    if (kept)
        choose_kept(pool, index, data, split_bytes);
    if (!notes->first_split[choice->split_count - 1].kept)
        footprint->split_bytes = MAX(footprint->split_bytes, split_bytes + (kept ? 0 : data->bytes));
    footprint->most_splits = MAX(2, BUSY_SPLIT_BYTES / MAX(footprint->split_bytes, 1));
    return data;
}

pool_footprint stage_pool_footprint(const stage_pool *pool)
{
    return pool->footprint;
}

const sweep_stage *stage_pool_get(stage_pool *pool, size_t index, GError **error)
{
    return fill_slot(pool, &pool->slots[LEVEL_STAGE][index], error);
}

void stage_pool_hold(stage_pool *pool, size_t index)
{
    slot *stage = &pool->slots[LEVEL_STAGE][index];
    g_mutex_lock(&pool->lock);
    if (stage->parent->users == 0 && !stage->parent->kept) {
        while (pool->busy_splits >= pool->footprint.most_splits)
            g_cond_wait(&pool->split_freed, &pool->lock);
        pool->busy_splits++;
    }
    for (slot *place = stage; place; place = place->parent)
        place->users++;
    g_mutex_unlock(&pool->lock);
}

/* A stage that has served passes is never kept, since it has filled its caches. */
void stage_pool_release(stage_pool *pool, size_t index, bool is_first_visit)
{
    slot *stage = &pool->slots[LEVEL_STAGE][index];
    g_mutex_lock(&pool->lock);
    for (slot *place = stage; place; place = place->parent) {
        if (--place->users > 0 || (place->kept && (is_first_visit || place != stage)))
            continue;
        empty_slot(place);
        if (place->level == LEVEL_SPLIT) {
            pool->busy_splits--;
            g_cond_signal(&pool->split_freed);
        }
    }
    g_mutex_unlock(&pool->lock);
}
