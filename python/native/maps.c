/* What the Python package adds to the library's maps: threads, and questions that would need its structs. */
#include <pthread.h>
#include <rffbench/linalg.h>
#include <rffbench/pieces.h>
#include <rffbench/rffbench.h>
#include <stdatomic.h>

enum { MOST_THREADS = 64, PIECE_ROWS = 256 };

/* How many threads this thread's next loop may use. */
static _Thread_local size_t threads;

typedef struct {
    size_t count;
    rfb_piece *piece;
    void *context;
    atomic_size_t next;
} shared_loop;

static void *take_pieces(void *context)
{
    shared_loop *loop = context;
    for (size_t index; (index = loop->next++) < loop->count;)
        loop->piece(loop->context, index);
    return NULL;
}

/* The threads end with the loop. OpenMP's would stay, and hang a process that `multiprocessing` forks later. */
static void run_pieces(size_t count, rfb_piece *piece, void *context)
{
    shared_loop loop = {count, piece, context};
    pthread_t helpers[MOST_THREADS];
    size_t allowed = threads, started = 0;
    while (started + 1 < allowed && started + 1 < count &&
           pthread_create(&helpers[started], NULL, take_pieces, &loop) == 0)
        started++;
    threads = started ? 1 : allowed;
    take_pieces(&loop);
    threads = allowed;
    while (started)
        pthread_join(helpers[--started], NULL);
}

/* Lets the calling thread's fits and transforms use this many threads. */
void package_use_threads(size_t count)
{
    size_t most = rfb_most_threads() < MOST_THREADS ? rfb_most_threads() : MOST_THREADS;
    threads = count < most ? count : most;
    rfb_lend_threads(run_pieces);
}

typedef struct {
    const rfb_map *map;
    rfb_view x;
    rfb_matrix z;
    atomic_bool failed;
    rfb_error *error; /* of the first piece to fail */
} transform_job;

static rfb_status transform_finite(const rfb_map *map, rfb_view x, rfb_matrix z, rfb_error *error)
{
    if (!rfb_all_finite(x))
        return rfb_fail(error, RFB_INVALID, "X contains NaN or infinity");
    rfb_status status = rfb_map_transform(map, x, z, error);
    if (status == RFB_OK && !rfb_all_finite(rfb_as_view(z)))
        return rfb_fail(error, RFB_FAILED, "the features overflow %s; scale X down, or raise sigma",
                        rfb_precision_name(z.precision));
    return status;
}

static void transform_piece(void *context, size_t index)
{
    transform_job *job = context;
    size_t first = index * PIECE_ROWS, rows = job->x.rows - first < PIECE_ROWS ? job->x.rows - first : PIECE_ROWS;
    rfb_error error;
    if (!job->failed &&
        transform_finite(job->map, rfb_view_block(job->x, first, 0, rows, job->x.cols),
                         rfb_matrix_block(job->z, first, 0, rows, job->z.cols), &error) != RFB_OK &&
        !atomic_exchange(&job->failed, true))
        *job->error = error;
}

/* rfb_map_transform on several threads. It refuses rows and features that are not finite. z has x's number of rows. */
rfb_status package_transform(const rfb_map *map, rfb_view x, rfb_matrix z, rfb_error *error)
{
    transform_job job = {map, x, z, .error = error};
    run_pieces((x.rows + PIECE_ROWS - 1) / PIECE_ROWS, transform_piece, &job);
    return job.failed ? error->status : RFB_OK;
}

/* The variant's traits on a problem of this shape that has targets. They are 0 if it cannot be fitted, and then the
 * fit says why. */
unsigned package_traits(const char *kernel_name, const char *kernel_params, const char *variant_name,
                        const char *variant_params, size_t width, size_t rows, size_t dim)
{
    const rfb_variant *variant = rfb_variant_find(variant_name);
    rfb_kernel *kernel = rfb_kernel_by_name(kernel_name, 1, kernel_params, NULL);
    rfb_problem problem = {kernel, .dim = dim, .width = width, .train = {rfb_view_of(NULL, rows, dim, RFB_FLOAT64)},
                           .targets = rfb_view_of(NULL, rows, 1, RFB_FLOAT64)};
    bool is_valid = variant && rfb_settings_parse(variant->params, variant_params, &problem.settings, NULL) == RFB_OK;
    unsigned traits = is_valid ? rfb_describe(variant, &problem).traits : 0;
    rfb_kernel_free(kernel);
    return traits;
}

double package_sigma(const rfb_map *map)
{
    return rfb_map_problem(map)->kernel->sigma;
}
