/* A Python class as a variant. `describe` answers from what the class declared, and `fit` and `transform` call an
 * interpreter, which the process that calls them starts and keeps. */
#ifndef PLUGINS_PYTHON_H
#define PLUGINS_PYTHON_H

#include <glib.h>
#include <rffbench/variant.h>

typedef struct python_class python_class;

/* The `host_data` of every problem that such a variant is given. */
typedef struct {
    python_class *class;
    const char *arguments; /* from python_binding_add; NULL or "" is none */
} python_binding;

/* Starts nothing. `source` is MODULE:CLASS or FILE.py:CLASS. */
python_class *python_class_new(const char *source);
void python_class_free(python_class *class);
/* Bounds each `fit` and `transform` that this process calls itself; 0 is no bound. A worker's pool bounds the worker.
 */
void python_class_limit(python_class *class, double timeout_seconds);
/* Free it with g_free. */
rfb_variant *python_variant_new(const char *name);

/* Imports the class in an interpreter of this process, and returns what it declares, as text; or NULL. */
char *python_class_import(python_class *class, GError **error);
/* Takes that text from another process instead. */
bool python_class_declare(python_class *class, const char *declaration, GError **error);
/* Both need one of those two first. The digest covers the class's source and its packages' versions. */
const char *python_class_digest(const python_class *class);
const char *python_class_summary(const python_class *class);

/* The keys that a config's entry may have. The list ends with NULL; free it, but not the keys. */
const char **python_class_keys(const python_class *class);
/* Adds a key of an entry to the arguments, which are interned. A value without quotes gets its YAML type. */
bool python_binding_add(python_binding *binding, const char *key, const char *value, bool is_quoted, GError **error);

/* The `transform` hook cannot fail, so it writes NaN and keeps the reason. This is false, with the first such reason,
 * if there was one since the last call. A NULL class has none. */
bool python_class_check(python_class *class, GError **error);

#endif
