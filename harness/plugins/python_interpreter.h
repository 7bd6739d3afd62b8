/* A Python process that runs python_server.py for one class. It ends with the thread that started it. One thread at a
 * time may use it. */
#ifndef PLUGINS_PYTHON_INTERPRETER_H
#define PLUGINS_PYTHON_INTERPRETER_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct python_interpreter python_interpreter;

/* `source` is MODULE:CLASS or FILE.py:CLASS. NULL on failure. */
python_interpreter *python_interpreter_start(const char *source, GError **error);
void python_interpreter_stop(python_interpreter *self);
/* From now on, a call that takes longer fails and ends the interpreter. 0, as at first, is no limit. */
void python_interpreter_limit(python_interpreter *self, double timeout_seconds);
/* False once a call has found that the process ended. */
bool python_interpreter_lives(const python_interpreter *self);

/* At least `bytes` of the memory that both processes share, valid until this is called again; or NULL. */
void *python_interpreter_memory(python_interpreter *self, size_t bytes, GError **error);
/* Consumes the request, and returns the reply; or NULL after an exception or a crash. The first call has no request,
 * and gets the description of the class. */
json_t *python_interpreter_call(python_interpreter *self, json_t *request, GError **error);

#endif
