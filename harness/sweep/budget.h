/* How many passes can run side by side in the memory that there is, and how long they will take. */
#ifndef SWEEP_BUDGET_H
#define SWEEP_BUDGET_H

#include "sweep/sweep.h"

/* What a thread takes whatever it computes: its stack, and the least of BLAS's buffers. */
enum { BUDGET_THREAD_BYTES = 3000000 };
/* The program and its libraries. */
enum { BUDGET_PROGRAM_BYTES = 20000000 };

typedef struct {
    size_t passes, stages, splits; /* pending, or with something pending */
    size_t probes;                 /* a forecast of the searches' passes, which `passes` leaves out */
    size_t most_passes_in_split;
    double costs[PHASE_COUNT], stage_cost;
    double fixed_bytes;   /* the program, the plan and the records */
    memory_need memory;   /* the most that any pass needs */
    pass_place hungriest; /* the pass that needs the most */
} workload;

workload sweep_workload(const sweep *self);

typedef struct {
    size_t threads, slots; /* the threads that are not slots help with the slots' passes */
    size_t lookahead;      /* stages begun early; see stage_walk */
    double bytes;          /* an estimate of the memory that they take */
    bool held_back;        /* more memory would allow more slots or threads */
} sweep_budget;

/* The most that fits in the limit; or one thread, which may not. */
sweep_budget budget_choose(const workload *load, cache_footprint data, size_t threads, size_t memory_limit);
/* As budget_choose, with no more threads than there is address space for, which it reserves. It also sets
 * the passes' spare memory. */
sweep_budget budget_reserve(const workload *load, cache_footprint data, size_t threads, size_t memory_limit);
/* Refuses a budget past the limit, naming the pass that needs the most. */
bool budget_check(sweep_budget budget, const workload *load, size_t memory_limit, GError **error);
/* The cost of all passes, each divided by the threads at work in its phase. */
double budget_passes_cost(sweep_budget budget, const workload *load);
/* Roughly how long the work takes on this machine. Finding out takes a few milliseconds. */
double budget_seconds(sweep_budget budget, const workload *load);
/* As g_format_size, for any number of bytes. */
char *budget_format_bytes(double bytes);

#endif
