#include "cli/watcher.h"

#include <math.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

char *format_duration(double seconds)
{
    if (seconds < 0.0995)
        return g_strdup_printf("%.0f ms", ceil(1000 * seconds));
    if (seconds < 59.5)
        return g_strdup_printf("%.*f s", seconds < 9.95, seconds);
    double whole = round(seconds), minutes = round(seconds / 60);
    if (whole < 3600)
        return g_strdup_printf("%.0f min %.0f s", floor(whole / 60), fmod(whole, 60));
    return g_strdup_printf("%.0f h %.0f min", floor(minutes / 60), fmod(minutes, 60));
}

progress_bar progress_bar_begin(const sweep_progress *progress, sweep_budget budget, const workload *load)
{
    if (load->passes == 0 || !isatty(STDERR_FILENO) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return (progress_bar){0};
    return (progress_bar){
        .progress = progress,
        .passes = load->passes,
        .cost = budget_passes_cost(budget, load),
        .forecast = budget_seconds(budget, load),
        /* It counts for less than a pass, so that the clock soon takes over. */
        .forecast_weight = 0.25 / (double)load->passes,
        .started = g_get_monotonic_time(),
    };
}

/* The pace is taken when a pass ends, so that the time left goes on falling during a long one. */
static double seconds_left(progress_bar *bar)
{
    double share = fmin(bar->progress->cost / bar->cost, 1);
    double elapsed = (double)(g_get_monotonic_time() - bar->started) / G_USEC_PER_SEC;
    if (share > bar->share) {
        bar->share = share;
        bar->share_seconds = elapsed;
    }
    double pace = (bar->share_seconds + bar->forecast_weight * bar->forecast) / (bar->share + bar->forecast_weight);
    return (1 - bar->share) * pace - (elapsed - bar->share_seconds);
}

static void progress_bar_draw(progress_bar *bar)
{
    if (!bar->progress)
        return;
    double left = seconds_left(bar);
    g_autoptr(GString) line = g_string_new("[");
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i < (int)(bar->share * BAR_WIDTH) ? '#' : '.');
    /* Tuning may part the widths of one planned pass. */
    g_string_append_printf(line, "] %3.0f%%  %zu/%zu passes", floor(100 * bar->share),
                           MIN(bar->progress->passes, bar->passes), bar->passes);
    if (left > 0) {
        g_autofree char *time = left < 10 ? g_strdup_printf("%.0f s", ceil(left)) : format_duration(left);
        g_string_append_printf(line, "  %s left", time);
    }
    /* A line that wrapped could not be drawn over, so a narrow window loses its start. */
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 && line->len >= window.ws_col)
        g_string_erase(line, 0, (gssize)line->len - window.ws_col + 1);
    fprintf(stderr, "\r%s\033[K", line->str);
}

enum { REDRAW_NANOSECONDS = 100000000, LAST_MICROSECONDS = 1700000 };
static const int SIGNALS[] = {SIGINT, SIGTERM};

typedef struct {
    progress_bar bar;
    void (*on_interrupt)(void *context);
    void *context;
    GThread *thread;
    atomic_bool finished;
    struct sigaction earlier[G_N_ELEMENTS(SIGNALS)];
} watcher_state;

static watcher_state watcher;
static sem_t wake;
static atomic_int caught;

static void note_signal(int number)
{
    caught = number;
    sem_post(&wake);
}

/* A shell leaves its loop or script only if the program died of the signal. */
static void exit_for_signal(G_GNUC_UNUSED int number)
{
    signal(caught, SIG_DFL);
    raise(caught);
    /* A container's first process outlives that. */
    _exit(128 + caught);
}

static void pause_until_woken(void)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += REDRAW_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    sem_clockwait(&wake, CLOCK_MONOTONIC, &until);
}

static void *watch(G_GNUC_UNUSED void *unused)
{
    while (!watcher.finished && !caught) {
        progress_bar_draw(&watcher.bar);
        pause_until_woken();
    }
    if (watcher.bar.progress)
        fputs("\r\033[K", stderr);
    if (!caught)
        return NULL;

    /* A stalled disk must not keep the user waiting. */
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = exit_for_signal}, NULL);
    struct itimerval last = {.it_value = {LAST_MICROSECONDS / G_USEC_PER_SEC, LAST_MICROSECONDS % G_USEC_PER_SEC}};
    setitimer(ITIMER_REAL, &last, NULL);
    watcher.on_interrupt(watcher.context);
    exit_for_signal(caught);
    return NULL;
}

void watcher_start(progress_bar bar, void (*on_interrupt)(void *context), void *context)
{
    watcher = (watcher_state){bar, on_interrupt, context};
    sem_init(&wake, 0, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++)
        sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
                  &watcher.earlier[i]);
    watcher.thread = g_thread_new("watcher", watch, NULL);
}

void watcher_stop(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++)
        sigaction(SIGNALS[i], &watcher.earlier[i], NULL);
    watcher.finished = true;
    sem_post(&wake);
    g_thread_join(watcher.thread);
}
