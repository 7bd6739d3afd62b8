/* What this machine and this build offer. */
#ifndef COMMON_MACHINE_H
#define COMMON_MACHINE_H

#include <glib.h>

/* The cores that this process may run on, or fewer if its cgroup has a smaller share of processor time. */
size_t machine_cores(void);
/* The bytes that this process may use: the least of its cgroup's limit, its Slurm job's, the address space that is
 * left, and either the memory that is free now or, if `requested` is not 0, that and the machine's whole memory. */
size_t machine_memory(size_t requested);
/* The processor's model, or "unknown". */
char *machine_cpu_name(void);
/* Floating-point operations a second in a float64 matrix product on one thread, measured in a few milliseconds. */
double machine_flop_rate(void);
/* SHA-256 of the running program's file, or NULL. */
char *machine_program_digest(GError **error);

#endif
