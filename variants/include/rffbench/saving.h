/* Saving a map. One that ignores the data is saved as its problem, and drawn again from its seed; any other is saved
 * with its arrays. Either way, loading refuses a map whose features are not those that were saved. */
#ifndef RFFBENCH_SAVING_H
#define RFFBENCH_SAVING_H

#include <rffbench/map.h>

RFB_BEGIN_DECLS

/* Returns the number of bytes that the map takes, or 0 on failure. It writes them only if `capacity` is enough, so
 * call it first with NULL and 0. */
size_t rfb_map_save(const rfb_map *map, void *bytes, size_t capacity, rfb_error *error);
/* `variant` is NULL for a built-in one. The map holds no reference to the bytes. Returns NULL on failure. */
rfb_map *rfb_map_load(const void *bytes, size_t length, const rfb_variant *variant, rfb_error *error);

/* The rest are the steps of those two, for a program that keeps a map in a file format of its own. */

enum { RFB_PROBE_POINTS = 4, RFB_PROBE_SUMS = 8 };

/* A few numbers that tell whether two maps are the same: signed sums of the features of fixed points. */
typedef struct {
    double sums[RFB_PROBE_POINTS * RFB_PROBE_SUMS];
    double norms[RFB_PROBE_POINTS]; /* of each point's features */
} rfb_probe;

/* Covers each of the first `width` unmixed features, at points about a sigma from `centre`, or from 0 if it is NULL. */
rfb_status rfb_map_probe(const rfb_map *map, size_t width, const double *centre, rfb_probe *probe, rfb_error *error);
/* Whether `sums` differ from the probe's by no more than another processor's rounding. */
bool rfb_probe_matches(const rfb_probe *probe, const double *sums, rfb_precision precision);

/* Whether the map rests on data, or on the problem's host_data, so that its seed cannot draw it again. */
bool rfb_map_must_store_arrays(const rfb_map *map);
/* Refuses a map that could not be restored from its arrays. */
rfb_status rfb_map_check_storable(const rfb_map *map, rfb_error *error);

typedef struct {
    const char *name;
    rfb_view values;
} rfb_named_array;

typedef struct {
    bool is_stored; /* as rfb_map_must_store_arrays said */
    const rfb_named_array *arrays;
    size_t array_count;
    size_t probe_width; /* these two as rfb_map_probe was given them */
    const double *probe_centre;
    const double *probe_sums;
} rfb_saved_map;

/* Draws the map again or copies its arrays, and checks it. Of the problem's data, only the shapes are read. The kernel
 * must outlive the map. Returns NULL on failure. */
rfb_map *rfb_map_restore(const rfb_variant *variant, const rfb_problem *problem, const rfb_saved_map *saved,
                         rfb_error *error);

RFB_END_DECLS

#endif
