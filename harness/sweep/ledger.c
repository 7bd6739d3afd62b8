#include "sweep/ledger.h"

#include "sweep/key.h"
#include "sweep/migration.h"

#include <stdatomic.h>
#include <string.h>

enum { ARENA_BLOCK = 1 << 20 };
/* Most copied records are kept as this byte, which is no status, and their numbers. Their phase's model has the rest.
 */
static const guint8 ABRIDGED = 0xff;

/* Where a pass came from. A row has a bit for each of its passes' origins. */
typedef enum { FROM_JOURNAL = 1, FROM_THIS_RUN = 2, FROM_OTHER_BUILD = 4 } pass_origin;

struct sweep_ledger {
    const sweep_plan *plan;
    const journal_index *journal;
    const guint8 *_Atomic *records[PHASE_COUNT]; /* by row; NULL for a phase that is not needed */
    atomic_uchar *origins;                       /* by row */
    atomic_bool *borrows;                        /* by maker */
    const guint8 *models[PHASE_COUNT];           /* the first record that could be abridged */
    GStringChunk *arena;
    GByteArray *abridged; /* scratch space */
    GMutex arena_lock;    /* for writing to the three above */
};

static const guint8 *keep_copy(sweep_ledger *ledger, metric_phase phase, const guint8 *record, size_t length)
{
    g_mutex_lock(&ledger->arena_lock);
    const guint8 *model = ledger->models[phase];
    GByteArray *abridged = g_byte_array_append(g_byte_array_set_size(ledger->abridged, 0), &ABRIDGED, 1);
    bool is_alike = record_abridge(record, model ? model : record, abridged);
    if (is_alike && model) {
        record = abridged->data;
        length = abridged->len;
    }
    const guint8 *copy = (guint8 *)g_string_chunk_insert_len(ledger->arena, (const char *)record, (gssize)length);
    if (is_alike && !model)
        ledger->models[phase] = copy;
    g_mutex_unlock(&ledger->arena_lock);
    return copy;
}

static size_t row_of(const sweep_ledger *ledger, pass_place place, size_t width)
{
    size_t index = place.stage->entrants[place.job->entrant].indices[place.job->first + width];
    return plan_row(ledger->plan, place.stage, place.job->entrant, index, place.seed);
}

static bool enter_records(sweep_ledger *ledger, pass_place place, const guint8 *bytes, size_t length,
                          pass_origin origin, bool copies)
{
    if (!records_are_whole(bytes, length, place.job->width_count))
        return false;
    for (size_t width = 0, at = 0; width < place.job->width_count; width++) {
        size_t row = row_of(ledger, place, width), size = record_length(bytes + at, length - at);
        const guint8 *record = copies ? keep_copy(ledger, place.job->phase, bytes + at, size) : bytes + at;
        atomic_fetch_or_explicit(&ledger->origins[row], origin, memory_order_relaxed);
        atomic_store_explicit(&ledger->records[place.job->phase][row], record, memory_order_release);
        at += size;
    }
    return true;
}

void ledger_enter(sweep_ledger *ledger, pass_place place, const GByteArray *records)
{
    enter_records(ledger, place, records->data, records->len, FROM_THIS_RUN, true);
}

static bool recall_key(sweep_ledger *ledger, pass_place place, journal_key key, pass_origin origin)
{
    size_t length;
    const guint8 *bytes = journal_index_find(ledger->journal, &key, &length);
    if (!bytes || origin != FROM_OTHER_BUILD || memcmp(&key.maker, &place.job->key_0_1.maker, sizeof key.maker) != 0)
        return bytes && enter_records(ledger, place, bytes, length, origin, false);
    g_autoptr(GByteArray) records = g_byte_array_new();
    return migration_convert_records(bytes, length, records) &&
           enter_records(ledger, place, records->data, records->len, origin, true);
}

static bool recall_as(sweep_ledger *ledger, pass_place place, journal_key job, const char *drawn_digest,
                      pass_origin origin)
{
    uint64_t seed = ledger->plan->config->seeds[place.seed];
    bool may_be_first = place.stage->has_first_only[place.job->phase];
    bool is_first = may_be_first && plan_is_first(place.stage, place.seed);
    /* A seed that was the first in an earlier config has kept more than is needed now. */
    return (!is_first && recall_key(ledger, place, key_of_pass(job, seed, false, drawn_digest), origin)) ||
           (may_be_first && recall_key(ledger, place, key_of_pass(job, seed, true, drawn_digest), origin));
}

bool ledger_recall(sweep_ledger *ledger, pass_place place, const char *drawn_digest)
{
    const planned_job *job = place.job;
    if (recall_as(ledger, place, job->key, drawn_digest, FROM_JOURNAL))
        return true;
    size_t count;
    const journal_maker *makers = journal_index_makers(ledger->journal, &count);
    /* Later makers come first. */
    for (size_t i = count; ledger->plan->reuses_other_builds && i-- > 0;) {
        bool is_0_1 = memcmp(&makers[i], &job->key_0_1.maker, sizeof *makers) == 0;
        journal_key key = is_0_1 ? job->key_0_1 : job->key;
        key.maker = makers[i];
        if (recall_as(ledger, place, key, drawn_digest, FROM_OTHER_BUILD)) {
            ledger->borrows[i] = true;
            return true;
        }
    }
    return false;
}

void ledger_recall_stage(sweep_ledger *ledger, const planned_stage *stage)
{
    for (size_t i = 0; i < stage->job_count; i++)
        for (size_t seed = 0; seed < ledger->plan->config->seed_count; seed++)
            ledger_recall(ledger, (pass_place){stage, &stage->jobs[i], seed}, NULL);
}

bool ledger_borrows_from(const sweep_ledger *ledger, size_t maker)
{
    return ledger->borrows[maker];
}

static void enter_skips(sweep_ledger *ledger, const planned_stage *stage, size_t entrant)
{
    for (size_t width = 0; width < stage->dataset->widths.count; width++) {
        if (!stage->entrants[entrant].declined[width])
            continue;
        row_record record = {ROW_SKIPPED, stage->entrants[entrant].declined[width]};
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        records_encode(&record, 1, bytes);
        const guint8 *kept = keep_copy(ledger, PHASE_MEASURE, bytes->data, bytes->len);
        for (metric_phase phase = 0; phase < PHASE_COUNT; phase++)
            for (size_t seed = 0; ledger->records[phase] && seed < ledger->plan->config->seed_count; seed++)
                atomic_init(&ledger->records[phase][plan_row(ledger->plan, stage, entrant, width, seed)], kept);
    }
}

sweep_ledger *ledger_new(const sweep_plan *plan, const journal_index *journal)
{
    size_t makers;
    journal_index_makers(journal, &makers);
    sweep_ledger *ledger = g_new(sweep_ledger, 1);
    *ledger = (sweep_ledger){plan, journal, .origins = g_new0(atomic_uchar, plan->row_count),
                             .borrows = g_new0(atomic_bool, makers), .arena = g_string_chunk_new(ARENA_BLOCK)};
    ledger->abridged = g_byte_array_new();
    g_mutex_init(&ledger->arena_lock);
    for (metric_phase phase = 0; phase < PHASE_COUNT; phase++)
        if (plan_has_phase(plan->config, phase))
            ledger->records[phase] = g_malloc0_n(plan->row_count, sizeof *ledger->records[phase]);

    for (const planned_stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++) {
        for (size_t entrant = 0; entrant < plan->entrant_count; entrant++)
            enter_skips(ledger, stage, entrant);
        ledger_recall_stage(ledger, stage);
    }
    return ledger;
}

void ledger_free(sweep_ledger *ledger)
{
    for (metric_phase phase = 0; phase < PHASE_COUNT; phase++)
        g_free(ledger->records[phase]);
    g_free(ledger->origins);
    g_free(ledger->borrows);
    g_string_chunk_free(ledger->arena);
    g_byte_array_unref(ledger->abridged);
    g_mutex_clear(&ledger->arena_lock);
    g_free(ledger);
}

/* NULL if there is none yet. For an abridged record it gives the model, which differs only in its numbers. */
static const guint8 *record_at(const sweep_ledger *ledger, metric_phase phase, size_t row)
{
    const guint8 *kept = ledger->records[phase] ? ledger->records[phase][row] : NULL;
    return kept && *kept == ABRIDGED ? ledger->models[phase] : kept;
}

static void read_record(const sweep_ledger *ledger, metric_phase phase, size_t row, row_record *record)
{
    const guint8 *kept = ledger->records[phase][row];
    record_read(*kept == ABRIDGED ? ledger->models[phase] : kept, record);
    for (size_t i = 0; *kept == ABRIDGED && i < record->value_count; i++)
        memcpy(&record->values[i].number, kept + 1 + i * sizeof(double), sizeof(double));
}

/* A row that was skipped, or that failed with no value at all, is not timed. */
static bool ends_row(const guint8 *record)
{
    return record_status(record) != ROW_OK && !record_has_values(record);
}

/* The record that decides a row's status: the first that is not ok, or else the last. NULL if one is missing. */
static const guint8 *deciding_record(const sweep_ledger *ledger, size_t row)
{
    const guint8 *deciding = NULL;
    for (metric_phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (!ledger->records[phase])
            continue;
        const guint8 *record = record_at(ledger, phase, row);
        if (!record)
            return NULL;
        if (!deciding || record_status(deciding) == ROW_OK)
            deciding = record;
        if (ends_row(record))
            break;
    }
    return deciding;
}

bool ledger_has_pass(const sweep_ledger *ledger, pass_place place)
{
    size_t row = row_of(ledger, place, 0);
    return record_at(ledger, place.job->phase, row) || (place.job->phase == PHASE_TIME && deciding_record(ledger, row));
}

bool ledger_status(const sweep_ledger *ledger, size_t row, row_status *status)
{
    const guint8 *record = deciding_record(ledger, row);
    if (record)
        *status = record_status(record);
    return record != NULL;
}

bool ledger_read(const sweep_ledger *ledger, size_t row, row_record *record)
{
    if (!deciding_record(ledger, row))
        return false;
    const guint8 *measured = record_at(ledger, PHASE_MEASURE, row), *timed = record_at(ledger, PHASE_TIME, row);
    read_record(ledger, measured ? PHASE_MEASURE : PHASE_TIME, row, record);
    if (measured && timed && !ends_row(measured)) {
        row_record times;
        read_record(ledger, PHASE_TIME, row, &times);
        record_merge(record, &times);
    }
    return true;
}

row_tally ledger_tally(const sweep_ledger *ledger)
{
    row_tally tally = {.total = ledger->plan->row_count};
    for (size_t row = 0; row < tally.total; row++) {
        row_status status;
        if (!ledger_status(ledger, row, &status)) {
            tally.missing++;
            continue;
        }
        tally.ok += status == ROW_OK;
        tally.skipped += status == ROW_SKIPPED;
        tally.failed += status == ROW_FAILED;
        unsigned origins = status == ROW_OK ? atomic_load_explicit(&ledger->origins[row], memory_order_relaxed) : 0;
        tally.computed += (origins & FROM_THIS_RUN) != 0;
        tally.from_other_builds += (origins & FROM_OTHER_BUILD) != 0;
    }
    tally.reused = tally.ok - tally.computed;
    return tally;
}
