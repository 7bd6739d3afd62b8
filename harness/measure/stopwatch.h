/* The clock that times variants. It stands still while a variant's rows travel to another process and back. */
#ifndef MEASURE_STOPWATCH_H
#define MEASURE_STOPWATCH_H

double stopwatch_seconds(void);
/* Sets the calling thread's clock back, so that it shows only `seconds` since it showed `start`. */
void stopwatch_charge_only(double start, double seconds);

#endif
