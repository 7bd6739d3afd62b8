#include "plugins/sampler_draws.h"

#include "common/digest.h"
#include "plugins/recent.h"
#include "plugins/sampler.h"
#include "plugins/sampler_sources.h"

#include <glib/gstdio.h>
#include <stdatomic.h>
#include <string.h>

enum { BYTES_KEPT = 32 << 20, DRAW_OVERHEAD = 256, BYTES_SAVED = 1 << 30, FILE_OVERHEAD = 4096 };

/* A saved file holds the id of the run that wrote it, and then the sampler_draw. */
#define SAVED_ENDING ".draw"
enum { RUN_ID_SIZE = 36 };

struct sampler_draws {
    sampler_caller *caller;
    char *folder, *run_id;
    _Atomic size_t bytes_saved;
    GMutex lock; /* for the rest */
    recent_items *recent;
    GHashTable *fetching; /* the shared keys of the draws that some thread is getting */
    GCond fetch_ended;
    GHashTable *stamps;   /* from a variant_entry to the stamp of its sources */
    GHashTable *trusted;  /* "RUN_ID SETTING" where a fresh call repeated one of that run's draws */
    GHashTable *outdated; /* "RUN_ID NAME" where a fresh call did not */
};

sampler_draws *sampler_draws_new(sampler_caller *caller)
{
    sampler_draws *draws = g_new(sampler_draws, 1);
    *draws = (sampler_draws){
        .caller = caller,
        .run_id = g_uuid_string_random(),
        .recent = recent_items_new(BYTES_KEPT),
        .fetching = g_hash_table_new(g_str_hash, g_str_equal),
        .stamps = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .trusted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .outdated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_mutex_init(&draws->lock);
    g_cond_init(&draws->fetch_ended);
    return draws;
}

void sampler_draws_free(sampler_draws *draws)
{
    g_free(draws->folder);
    g_free(draws->run_id);
    recent_items_free(draws->recent);
    g_hash_table_unref(draws->fetching);
    g_hash_table_unref(draws->stamps);
    g_hash_table_unref(draws->trusted);
    g_hash_table_unref(draws->outdated);
    g_cond_clear(&draws->fetch_ended);
    g_mutex_clear(&draws->lock);
    g_free(draws);
}

void sampler_draws_save_in(sampler_draws *draws, const char *folder)
{
    draws->folder = g_strdup(folder);
}

void sampler_draws_discard(sampler_draws *draws)
{
    g_autoptr(GDir) listing = g_dir_open(draws->folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(draws->folder, name, NULL);
        if (g_regex_match_simple("^[0-9a-f]{64}\\" SAVED_ENDING, name, 0, 0))
            g_remove(path);
    }
    g_rmdir(draws->folder);
}

/* A setting is all that a command can learn, except its seed. A key adds the seed. */
typedef struct {
    char *setting, *key;
} draw_name;

/* Without opening the rows, a command can still learn their number from the size of their file. */
static draw_name draw_name_of(const sampler_request *request, const char *stamp, bool with_rows)
{
    const rfb_problem *problem = request->problem;
    const rfb_kernel *kernel = problem->kernel;
    g_autoptr(GString) text = g_string_new(stamp);
    g_string_append_printf(text, " %s %zu:%s %zu %zu %zu %s", request->entry->variant->name,
                           strlen(request->entry->source), request->entry->source, sampler_frequency_count(problem),
                           problem->dim, problem->train.raw.rows, kernel->type->name);
    for (size_t i = 0; kernel->type->params && kernel->type->params[i].name; i++)
        g_string_append_printf(text, " %a", kernel->settings.values[i]);
    for (char *const *assignment = request->assignments; assignment && *assignment; assignment++)
        g_string_append_printf(text, " %zu:%s", strlen(*assignment), *assignment);
    if (with_rows)
        g_string_append_printf(text, " rows %s %a", request->rows_key, kernel->sigma);
    char *setting = digest_text(text->str);
    g_string_append_printf(text, " split %ju seed %ju", (uintmax_t)problem->split, (uintmax_t)problem->seed);
    return (draw_name){setting, digest_text(text->str)};
}

static void draw_name_clear(draw_name *name)
{
    g_free(name->setting);
    g_free(name->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(draw_name, draw_name_clear)

static char *saved_path(const sampler_draws *draws, const draw_name *name)
{
    return g_strdup_printf("%s/%s" SAVED_ENDING, draws->folder, name->key);
}

/* A failure costs only another call, so it is ignored. */
static void save(sampler_draws *draws, const draw_name *name, GBytes *draw)
{
    size_t size = g_bytes_get_size(draw), cost = size + FILE_OVERHEAD;
    if (!draws->folder || atomic_fetch_add(&draws->bytes_saved, cost) + cost > BYTES_SAVED)
        return;
    g_autoptr(GString) contents = g_string_new(draws->run_id);
    g_string_append_len(contents, g_bytes_get_data(draw, NULL), (gssize)size);
    g_autofree char *path = saved_path(draws, name);
    g_mkdir(draws->folder, 0700);
    g_file_set_contents_full(path, contents->str, (gssize)contents->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* NULL unless the file is there and whole. */
static GBytes *load(const sampler_draws *draws, const draw_name *name, const rfb_problem *problem, char *run_id)
{
    size_t bytes = sampler_frequency_count(problem) * (problem->dim + 1) * sizeof(double), length;
    g_autofree char *path = draws->folder ? saved_path(draws, name) : NULL, *contents = NULL;
    if (!path || !g_file_get_contents(path, &contents, &length, NULL) ||
        length != RUN_ID_SIZE + sizeof(sampler_draw) + bytes)
        return NULL;
    memcpy(run_id, contents, RUN_ID_SIZE);
    g_autoptr(GBytes) saved = g_bytes_new(contents + RUN_ID_SIZE, length - RUN_ID_SIZE);
    const sampler_draw *draw = g_bytes_get_data(saved, NULL);
    g_autofree char *digest = digest_bytes(draw->values, bytes);
    return memcmp(digest, draw->digest, sizeof draw->digest) == 0 ? g_steal_pointer(&saved) : NULL;
}

/* A draw's two names: the one that every bandwidth shares, and the one it has if the command opens the rows. */
enum { SHARED, WITH_ROWS, NAMES };

/* Gets a draw that is not in memory, and says which name it has. A stamp cannot see everything that a command depends
 * on, so an earlier run's draws serve only once a fresh call has repeated one of them at the same setting. */
static GBytes *fetch(sampler_draws *draws, sampler_request request, const draw_name *names, size_t *name,
                     GError **error)
{
    char run_id[RUN_ID_SIZE + 1] = "";
    g_autoptr(GBytes) saved = NULL;
    size_t saved_name = NAMES;
    while (!saved && saved_name > 0)
        saved = load(draws, &names[--saved_name], request.problem, run_id);
    g_autofree char *setting = g_strjoin(" ", run_id, names[saved_name].setting, NULL);
    g_autofree char *sampler = g_strjoin(" ", run_id, request.entry->variant->name, NULL);
    g_mutex_lock(&draws->lock);
    bool trusted = g_hash_table_contains(draws->trusted, setting) && !g_hash_table_contains(draws->outdated, sampler);
    g_mutex_unlock(&draws->lock);
    if (saved && (trusted || g_str_equal(run_id, draws->run_id))) {
        *name = saved_name;
        return g_steal_pointer(&saved);
    }

    bool opened_rows = true;
    request.opened_rows = &opened_rows;
    GBytes *draw = sampler_call(draws->caller, &request, error);
    *name = opened_rows ? WITH_ROWS : SHARED;
    bool repeated = saved && draw && *name == saved_name && g_bytes_equal(draw, saved);
    if (saved) {
        g_mutex_lock(&draws->lock);
        g_hash_table_add(repeated ? draws->trusted : draws->outdated, g_strdup(repeated ? setting : sampler));
        g_mutex_unlock(&draws->lock);
    }
    if (draw && !repeated)
        save(draws, &names[*name], draw);
    return draw;
}

/* The lock must be held. Sources that have no stamp get one that no other run has. */
static const char *stamp_of(sampler_draws *draws, const variant_entry *entry)
{
    if (!g_hash_table_contains(draws->stamps, entry)) {
        char *stamp = draws->folder ? sampler_sources_stamp(entry->source) : NULL;
        g_hash_table_insert(draws->stamps, (void *)entry, stamp ? stamp : g_strdup(draws->run_id));
    }
    return g_hash_table_lookup(draws->stamps, entry);
}

GBytes *sampler_draws_get(sampler_draws *draws, sampler_request request, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&draws->lock);
    const char *stamp = stamp_of(draws, request.entry);
    g_auto(draw_name) shared = draw_name_of(&request, stamp, false), with_rows = draw_name_of(&request, stamp, true);
    const draw_name names[NAMES] = {[SHARED] = shared, [WITH_ROWS] = with_rows};
    /* Threads that may want the same draw wait for the first one's call. */
    while (g_hash_table_contains(draws->fetching, shared.key))
        g_cond_wait(&draws->fetch_ended, &draws->lock);
    for (size_t name = 0; name < NAMES; name++) {
        GBytes *kept = recent_items_get(draws->recent, names[name].key);
        if (kept)
            return kept;
    }

    g_hash_table_add(draws->fetching, shared.key);
    g_mutex_unlock(&draws->lock);
    size_t name;
    GBytes *draw = fetch(draws, request, names, &name, error);
    g_mutex_lock(&draws->lock);
    if (draw)
        recent_items_put(draws->recent, names[name].key, draw, g_bytes_get_size(draw) + DRAW_OVERHEAD);
    g_hash_table_remove(draws->fetching, shared.key);
    g_cond_broadcast(&draws->fetch_ended);
    return draw;
}
