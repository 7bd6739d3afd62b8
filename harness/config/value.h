/* Checked values from nodes. Each failure names the position, the key and what the key takes. */
#ifndef CONFIG_VALUE_H
#define CONFIG_VALUE_H

#include "common/number.h"
#include "config/node.h"

#include <stdint.h>

/* `KEY takes EXPECTED, not ...`; returns false. */
bool value_refuse(const config_node *node, const char *key, const char *expected, GError **error);
/* `unknown NOUN "..."`, with a suggestion from `names`, which ends with NULL; returns false. */
bool value_refuse_name(const config_node *node, const char *noun, const char *const *names, GError **error);
bool value_refuse_twice(const config_node *node, const char *key, GError **error);

/* Refuses anything but a mapping with only these keys. `owner` completes "unknown key for ...". */
bool value_check_keys(const config_node *node, const char *owner, const char *const *names, GError **error);
/* Refuses an empty list. */
bool value_check_list(const config_node *node, const char *key, GError **error);
/* Refuses a list, a mapping or a null. */
bool value_check_scalar(const config_node *node, const char *key, GError **error);

/* The place of a name in `names`, which ends with NULL. `noun` says what they name. */
bool value_choice(const config_node *node, const char *key, const char *noun, const char *const *names, size_t *index,
                  GError **error);
bool value_positive(const config_node *node, const char *key, double *value, GError **error);
bool value_whole(const config_node *node, const char *key, uint64_t least, uint64_t most, uint64_t *value,
                 GError **error);
bool value_boolean(const config_node *node, const char *key, bool *value, GError **error);

/* For `seeds` and `splits`, where a number is a count and a list names them. The count allocates nothing. */
bool value_count_ids(const config_node *node, const char *key, uint64_t *count, GError **error);
uint64_t *value_ids(config_node *node, const char *key, size_t *count, GError **error);

#endif
