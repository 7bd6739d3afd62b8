#include "plugins/remote_pass.h"

#include "common/error.h"
#include "measure/description.h"
#include "measure/spare_memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The split's id, the task, the sizes, eval_in_sample, the noise and the cube; three texts; the class names; the
 * arrays. */
#define LAYOUT "(tutttttbddd^&ay^&ay^&ay^a&ay@aad)"

enum { X_TRAIN, X_TEST, X_EVAL, Y_TRAIN, Y_TEST, OFFSET, DIVISOR, TRUTH, ARRAYS };

/* One copy of a split lies in shared memory, and every worker maps it, so memory does not grow with their number. A
 * worker sees the public fields of the split and of its data set, with read-only arrays. */
typedef struct {
    data_split split;
    dataset data;
    GVariant *contents;
} shared_split;

static void withdraw(void *descriptor)
{
    close(*(int *)descriptor);
    g_free(descriptor);
}

/* Refers to the values without copying them. */
static GVariant *borrow(const void *values, size_t count)
{
    return g_variant_new_from_data(G_VARIANT_TYPE("ad"), values ? values : "", values ? count * sizeof(double) : 0,
                                   true, NULL, NULL);
}

static GVariant *pack(const data_split *split)
{
    const dataset *data = split->data;
    size_t train = split->x_train.rows, test = split->x_test.rows, eval = split->x_eval.rows;
    GVariant *arrays[ARRAYS] = {
        [X_TRAIN] = borrow(split->x_train.data, train * data->dim),
        [X_TEST] = borrow(split->x_test.data, test * data->dim),
        [X_EVAL] = borrow(split->x_eval.data, eval * data->dim),
        [Y_TRAIN] = borrow(split->y_train, train),
        [Y_TEST] = borrow(split->y_test, test),
        [OFFSET] = borrow(split->offset, data->dim),
        [DIVISOR] = borrow(split->divisor, data->dim),
        [TRUTH] = borrow(split->truth_train, train),
    };
    g_autofree const char **classes = g_new0(const char *, data->class_count + 1);
    for (size_t i = 0; data->class_names && i < data->class_count; i++)
        classes[i] = data->class_names[i];
    return g_variant_new(LAYOUT, split->id, data->task, (guint64)data->dim, (guint64)train, (guint64)test,
                         (guint64)eval, (guint64)data->class_count, split->eval_in_sample, split->noise_deviation,
                         data->cube_low, data->cube_high, data->target ? data->target : "", data->digest, data->summary,
                         classes, g_variant_new_array(NULL, arrays, ARRAYS));
}

GBytes *shared_split_publish(const data_split *split, GError **error)
{
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(pack(split)));
    size_t size = g_variant_get_size(boxed);
    int descriptor = memfd_create("rffbench-split", MFD_CLOEXEC);
    void *memory = descriptor >= 0 && ftruncate(descriptor, (off_t)size) == 0
                       ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
        input_error(error, "cannot share the data with the plugin's process: %s", g_strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    g_variant_store(boxed, memory);
    munmap(memory, size);
    int *kept = g_memdup2(&descriptor, sizeof descriptor);
    return g_bytes_new_with_free_func(kept, sizeof *kept, withdraw, kept);
}

/* Points into the mapping, so it stays valid after `array` is released. */
static const double *array_at(GVariant *arrays, size_t index)
{
    g_autoptr(GVariant) array = g_variant_get_child_value(arrays, index);
    size_t count;
    return g_variant_get_fixed_array(array, &count, sizeof(double));
}

static shared_split *shared_split_open(int descriptor, GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getppid(), descriptor);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARIANT, bytes, true));
    shared_split *shared = g_new0(shared_split, 1);
    shared->contents = g_variant_get_variant(boxed);

    dataset *data = &shared->data;
    data_split *split = &shared->split;
    guint32 task;
    guint64 dim, train, test, eval, class_count;
    gboolean in_sample;
    g_autoptr(GVariant) arrays = NULL;
    g_variant_get(shared->contents, LAYOUT, &split->id, &task, &dim, &train, &test, &eval, &class_count, &in_sample,
                  &split->noise_deviation, &data->cube_low, &data->cube_high, &data->target, &data->digest,
                  &data->summary, &data->class_names, &arrays);
    data->task = (dataset_task)task;
    data->dim = dim;
    data->train_rows = train;
    data->test_rows = test;
    data->class_count = class_count;
    split->data = data;
    split->eval_in_sample = in_sample;
    split->x_train = rfb_view_of(array_at(arrays, X_TRAIN), train, dim, RFB_FLOAT64);
    split->x_test = rfb_view_of(array_at(arrays, X_TEST), test, dim, RFB_FLOAT64);
    split->x_eval = rfb_view_of(array_at(arrays, X_EVAL), eval, dim, RFB_FLOAT64);
    split->y_train = array_at(arrays, Y_TRAIN);
    split->y_test = array_at(arrays, Y_TEST);
    split->offset = array_at(arrays, OFFSET);
    split->divisor = array_at(arrays, DIVISOR);
    split->truth_train = array_at(arrays, TRUTH);
    return shared;
}

static void shared_split_free(shared_split *shared)
{
    g_free(shared->data.class_names);
    g_variant_unref(shared->contents);
    g_free(shared);
}

/* The job's description, the seed, `is_first`, the stage's rule_distance, the split's descriptor in the program, and
 * the spare bytes. */
#define REQUEST "(*tbdit)"

/* What a worker keeps from one pass to the next. */
static struct {
    GVariant *split_description;
    shared_split *shared;
    sweep_stage *stage;
} held;

static bool hold_stage(GVariant *job, int descriptor, double rule_distance, GError **error)
{
    g_autoptr(GVariant) description = description_of_stage(job), split = description_of_split(description);
    if (held.stage && g_variant_equal(held.stage->description, description))
        return true;
    g_clear_pointer(&held.stage, stage_free);
    if (!held.shared || !g_variant_equal(held.split_description, split)) {
        g_clear_pointer(&held.shared, shared_split_free);
        g_clear_pointer(&held.split_description, g_variant_unref);
        held.split_description = g_variant_ref(split);
        held.shared = shared_split_open(descriptor, error);
    }
    if (held.shared)
        held.stage = stage_new(description, &held.shared->split, rule_distance,
                               (stage_labels){"the data", "a worker", "a worker"}, error);
    return held.stage != NULL;
}

static GVariant *measure_in_worker(const variant_entry *entry, GVariant *request, GError **error)
{
    g_autoptr(GVariant) description = NULL;
    guint64 seed, spare_bytes;
    gboolean is_first;
    double rule_distance;
    int descriptor;
    g_variant_get(request, REQUEST, &description, &seed, &is_first, &rule_distance, &descriptor, &spare_bytes);
    pass_set_spare_bytes(spare_bytes);
    if (!hold_stage(description, descriptor, rule_distance, error))
        return NULL;
    g_auto(sweep_pass) pass = description_read_pass(description, held.stage, entry->variant);
    pass.seed = seed;
    pass.is_first = is_first;
    python_binding python = {entry->python};
    if (entry->python) {
        python.arguments = description_code(description) + strlen(python_class_digest(entry->python));
        pass.host_data = &python;
    }

    size_t count = pass.width_count;
    g_autofree row_record *records = g_new(row_record, count);
    pass_measure(&pass, records);
    g_autoptr(GByteArray) encoded = g_byte_array_new();
    records_encode(records, count, encoded);
    for (size_t i = 0; i < count; i++)
        record_clear(&records[i]);
    return python_class_check(entry->python, error) ? channel_pack(encoded->data, encoded->len) : NULL;
}

const worker_job pass_job = {"pass", measure_in_worker};

bool remote_pass_measure(worker_pool *workers, const variant_entry *entry, const sweep_pass *pass, GBytes *split_file,
                         row_record *records, GError **error)
{
    GVariant *request = g_variant_new(REQUEST, pass->description, (guint64)pass->seed, (gboolean)pass->is_first,
                                      pass->stage->rule_distance, *(const int *)g_bytes_get_data(split_file, NULL),
                                      (guint64)pass_spare_bytes());
    g_autoptr(GVariant) reply = worker_pool_call(workers, entry, &pass_job, request, error);
    if (!reply)
        return false;
    return records_decode(g_variant_get_data(reply), g_variant_get_size(reply), records, pass->width_count) ||
           input_error(error, "the plugin damaged its process's memory");
}
