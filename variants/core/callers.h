/* Keeps the threads inside the library to as many as OpenBLAS can serve. Calls must not nest. */
#ifndef CORE_CALLERS_H
#define CORE_CALLERS_H

void callers_enter(void);
void callers_leave(void);

#endif
