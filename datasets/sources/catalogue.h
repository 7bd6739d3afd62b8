/* Data sets known by name: where they come from, and where they are kept. */
#ifndef DATASETS_SOURCES_CATALOGUE_H
#define DATASETS_SOURCES_CATALOGUE_H

#include "datasets/sources/spec.h"

/* The variable that names a mirror: a URL, or a folder of files. */
#define MIRROR_VARIABLE "RFFBENCH_MIRROR"

typedef struct {
    const char *name; /* in a mirror or the cache; NULL for no file */
    const char *url;
    const char *sha256; /* of the bytes after unpacking; NULL where none is published */
} catalogue_file;

typedef struct catalogue_entry {
    dataset_listing listing; /* rows and dim count both files, and the columns before one-hot coding */
    size_t test_rows;        /* those of the rows that come in a test file */
    const char *target;
    const char *scaling;                  /* NULL for the usual default */
    catalogue_file files[FILE_COUNT];     /* in the order of the path keys */
    const char *package, *package_folder; /* where Debian has the files */
    const unsigned char *bundled;         /* the data itself, if it is built in */
    const unsigned *bundled_size;
} catalogue_entry;

const catalogue_entry *catalogue_find(const char *name, GError **error);
/* Gives the spec the entry of its name, and the entry's settings where it has none. */
bool catalogue_apply(dataset_spec *spec, GError **error);
/* Fills the source as source_read_files does, and checks the shape. */
bool catalogue_read(const dataset_spec *spec, size_t memory_limit, dataset *data, GError **error);

/* The names that a file may have in a mirror: its own, then with no compression or another. */
char **catalogue_file_names(const catalogue_file *file);
/* The path of the file in a folder, or NULL. */
char *catalogue_file_in(const catalogue_file *file, const char *folder);
/* Whether the folder holds all of the entry's files. */
bool catalogue_is_in(const catalogue_entry *entry, const char *folder);
/* Whether the file at `path` has the checksum, if there is one. A mirror may have added a header line. */
bool catalogue_check_sum(const catalogue_file *file, const char *path, GError **error);
/* Whether the entry's files in the folder can be read, and have the right shape and checksums. */
bool catalogue_check(const catalogue_entry *entry, const char *folder, GError **error);
/* The entry's own folder in the user's cache. */
char *catalogue_cache_folder(const catalogue_entry *entry);

#endif
