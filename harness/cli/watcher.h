/* A thread beside a long job. It draws progress on a terminal, and ends the process on Ctrl-C or SIGTERM. */
#ifndef CLI_WATCHER_H
#define CLI_WATCHER_H

#include "sweep/schedule.h"

typedef struct {
    const sweep_progress *progress; /* NULL when there is nothing to show, or no terminal */
    size_t passes;
    double cost;
    double forecast, forecast_weight; /* in seconds, and as a share of the work */
    gint64 started;
    double share, share_seconds; /* as last seen, and when it got there */
} progress_bar;

progress_bar progress_bar_begin(const sweep_progress *progress, sweep_budget budget, const workload *load);

/* Such as "30 ms", "0.4 s", "12 s", "3 min 20 s" or "2 h 5 min". */
char *format_duration(double seconds);

/* On a signal, `on_interrupt` runs on the watcher's thread while the job still runs, and the process then dies of
 * the signal. It does so within two seconds whatever that does. There is one watcher at a time. */
void watcher_start(progress_bar bar, void (*on_interrupt)(void *context), void *context);
/* Never returns if a signal has come. */
void watcher_stop(void);

#endif
