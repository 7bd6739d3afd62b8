#include "cli/command.h"
#include "common/address_space.h"
#include "common/error.h"
#include "common/launch.h"
#include "common/parallel.h"
#include "plugins/proxy.h"
#include "plugins/remote_pass.h"
#include "verify/verify.h"

#include <cblas.h>
#include <locale.h>
#include <rffbench/linalg.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int worker_main(G_GNUC_UNUSED const command *self, G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv,
                       GError **error)
{
    static const worker_job *const jobs[] = {&proxy_job, &pass_job, &command_job, &verify_job, NULL};
    if (address_space_reserve_first(error)) {
        worker_serve(jobs);
        input_error(error, "`rffbench worker` is for the program's own use; see `rffbench --help`");
    }
    return STATUS_BAD_INPUT;
}

static const command commands[] = {
    {"run", "[CONFIG]", "Run a sweep, or the quick start; run it again to resume", run_main},
    {"report", "DIR", "Make statistics, figures, tables and a page from a run's results", report_main},
    {"export", "CONFIG --row R -o DIR", "Write the arrays behind one row of results.csv, as .npy", export_main},
    {"verify", "VARIANT [KEY=VALUE...]", "Checks one variant against the contract and against theory", verify_main},
    {"compare", "OLD_DIR NEW_DIR | DIR --variants A,B", "Says whether any error got worse, beyond sampling noise",
     compare_main},
    {"fit", "CONFIG --row R -o MODEL", "Keep one row's model in a file", fit_main},
    {"predict", "MODEL [DATA]", "Print a model's predictions for a file or standard input, as CSV", predict_main},
    {"submit", "CONFIG --shards N [-- SBATCH_OPTIONS]",
     "Run a sweep as a Slurm job array; submit again for what is missing", submit_main},
    {"fetch", "NAME...", "Download data sets of the catalogue to your cache", fetch_main},
    {"list", "[variants|kernels|metrics|datasets]", "Show what exists, with parameters, defaults and citations",
     list_main},
    {"worker", "", NULL, worker_main},
};

/* OpenBLAS starts a thread for each core as it loads, and each waits for ever for address space that it cannot get. */
static void start_without_blas_threads(char **environment)
{
    bool uses_openmp = openblas_get_parallel() == OPENBLAS_OPENMP;
    const char *name = uses_openmp ? "OMP_NUM_THREADS" : "OPENBLAS_NUM_THREADS";
    bool is_set = false;
    for (char **entry = environment; *entry; entry++)
        is_set |= strncmp(*entry, name, strlen(name)) == 0 && strcmp(*entry + strlen(name), "=1") == 0;
    if (!is_set)
        launch_again(environment, name, "1");
    /* The OpenMP build maps one buffer even so. */
    if (!is_set || (uses_openmp && !address_space_has_blas_room())) {
        fputs("OpenBLAS cannot start within the limit on address space (ulimit -v or -d); raise it\n", stderr);
        _exit(STATUS_BAD_INPUT);
    }
}

/* With room for 8192 cores, which is Linux's limit. */
static cpu_set_t cores_at_start[8192 / CPU_SETSIZE];

static void before_libraries(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv, char **environment)
{
    sched_getaffinity(0, sizeof cores_at_start, cores_at_start);
    if (address_space_is_limited())
        start_without_blas_threads(environment);
}

/* The loader calls what is in this section before any library's constructor. */
__attribute__((section(".preinit_array"), used)) static void (*const preinit)(int, char **, char **) = before_libraries;

/* Under OMP_PROC_BIND or OMP_PLACES, OpenMP binds this thread to one core as it loads. Every program that it starts
 * would inherit that, this one included. */
static void unbind_main_thread(void)
{
    sched_setaffinity(0, sizeof cores_at_start, cores_at_start);
}

/* OpenBLAS reads its choice of kernels as it loads, so a better one takes a fresh start. */
static void choose_blas_kernels(void)
{
    const char *chosen = getenv("OPENBLAS_CORETYPE");
    const char *better = chosen && *chosen ? NULL : rfb_better_blas_kernel();
    /* The variable tells `submit` not to hand this choice on to machines with other CPUs. */
    if (better && setenv("RFFBENCH_CHOSE_CORETYPE", "1", true) == 0)
        launch_again(environ, "OPENBLAS_CORETYPE", better);
}

static void print_usage(FILE *out)
{
    fputs("Usage: rffbench COMMAND [ARGUMENTS]\n\nBenchmarks kernel approximations. Start with `rffbench run`.\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].summary)
            fprintf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\n`rffbench COMMAND --help` lists a command's options, and `rffbench --version` gives the version.\n", out);
}

static int dispatch(int argc, char **argv, GError **error)
{
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    if (argc == 3 && g_str_equal(argv[1], "help")) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
        return STATUS_OK;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("rffbench " RFFBENCH_VERSION);
        return STATUS_OK;
    }
    const char *names[G_N_ELEMENTS(commands) + 1] = {NULL};
    for (size_t i = 0, listed = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(argv[1], commands[i].name))
            return commands[i].run(&commands[i], argc - 1, argv + 1, error);
        if (commands[i].summary)
            names[listed++] = commands[i].name;
    }
    g_autofree char *suggestion = suggest_name(argv[1], names);
    input_error(error, "unknown command \"%s\"%s", argv[1], suggestion);
    return STATUS_BAD_INPUT;
}

int main(int argc, char **argv)
{
    unbind_main_thread();
    choose_blas_kernels();
    blas_threads_stop();
    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");

    g_autoptr(GError) error = NULL;
    int status = dispatch(argc, argv, &error);
    if (error)
        fprintf(stderr, "%s\n", error->message);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("cannot write to standard output\n", stderr);
        return STATUS_BAD_INPUT;
    }
    return status;
}
