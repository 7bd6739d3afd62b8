/* YAML text to a tree and back. The limits apply to each of libyaml's events, so nothing large is ever built. */
#include "config/node.h"

#include <string.h>
#include <yaml.h>

/* What a node amounts to once its aliases are expanded. */
typedef struct {
    size_t nodes, bytes, depth;
} extent;

typedef struct {
    config_node *node;
    extent size;
} anchored_node;

typedef struct {
    yaml_parser_t yaml;
    yaml_event_t event;
    GPtrArray *pool;
    GHashTable *anchors;
    extent total; /* its depth is the greatest within the node being read */
    const char *file, *text;
    size_t length;
    GError **error;
} parser;

static node_position position_of(const parser *self, yaml_mark_t mark)
{
    return (node_position){self->file, mark.line + 1, mark.column + 1};
}

/* Whether a line, counted from 1, matches a pattern of bytes. */
static bool line_matches(const parser *self, size_t line, const char *pattern)
{
    size_t start = 0;
    for (; start < self->length && line > 1; start++)
        line -= self->text[start] == '\n';
    g_autofree char *rest = g_strndup(self->text + start, self->length - start);
    rest[strcspn(rest, "\n")] = '\0';
    return g_regex_match_simple(pattern, rest, G_REGEX_RAW, 0);
}

static bool refuse_syntax(const parser *self)
{
    const yaml_parser_t *yaml = &self->yaml;
    node_position at = position_of(self, yaml->problem_mark);
    if (yaml->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < MIN(yaml->problem_offset, self->length); i++) {
            at.line += self->text[i] == '\n';
            at.column = self->text[i] == '\n' ? 1 : at.column + 1;
        }
        return error_at_position(self->error, at, "%s; a config is YAML text, saved as UTF-8", yaml->problem);
    }
    if (line_matches(self, at.line, "^[ -]*\\t"))
        return error_at_position(self->error, at, "this line is indented with a tab; YAML needs spaces");
    /* A no-break space, as pasted from a page, joins two lines into one value, so libyaml notices a line late. */
    for (size_t line = MAX(at.line - 1, 1); line <= at.line; line++)
        if (line_matches(self, line, "(^[ -]*|:)\\xC2\\xA0"))
            return error_at_position(self->error, at, "line %zu has a no-break space; YAML needs plain spaces", line);
    if (yaml->context)
        return error_at_position(self->error, at, "not valid YAML: %s %s that starts on line %zu", yaml->problem,
                                 yaml->context, yaml->context_mark.line + 1);
    return error_at_position(self->error, at, "not valid YAML: %s; check the indentation, brackets and quotes",
                             yaml->problem ? yaml->problem : "out of memory");
}

static bool advance(parser *self)
{
    yaml_event_delete(&self->event);
    return yaml_parser_parse(&self->yaml, &self->event) || refuse_syntax(self);
}

/* Counts a node that lies inside `depth` lists and mappings. */
static bool count(parser *self, extent size, size_t depth, node_position at)
{
    self->total.nodes += size.nodes;
    self->total.bytes += size.bytes;
    self->total.depth = MAX(self->total.depth, depth + size.depth);
    if (self->total.depth > CONFIG_MOST_DEPTH)
        return error_at_position(self->error, at, "nesting is past the limit of %d levels", CONFIG_MOST_DEPTH);
    if (self->total.nodes > CONFIG_MOST_NODES)
        return error_at_position(self->error, at,
                                 "the config is past the limit of 100,000 nodes after alias expansion");
    if (self->total.bytes > CONFIG_MOST_BYTES)
        return error_at_position(self->error, at, "the config is past the limit of 1 MiB after alias expansion");
    return true;
}

static config_node *read_node(parser *self, size_t depth);

static bool read_list(parser *self, config_node *list, size_t depth)
{
    while (advance(self)) {
        if (self->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        config_node *item = read_node(self, depth);
        if (!item)
            return false;
        node_append(list, NULL, item);
    }
    return false;
}

/* Under `<<`, a mapping's own keys win, and then the earlier source's. */
static bool merge(parser *self, config_node *mapping, config_node *sources, GHashTable *seen)
{
    for (size_t i = 0; sources && i < node_length(sources); i++) {
        const config_node *source = node_item(sources, i);
        if (source->kind != NODE_MAPPING)
            return error_at_position(self->error, sources->at, "<< takes a mapping or a list of them, as in <<: *name");
        for (size_t j = 0; j < source->keys->len; j++) {
            config_node *key = source->keys->pdata[j];
            if (g_hash_table_insert(seen, key->text, key))
                node_append(mapping, key, source->items->pdata[j]);
        }
    }
    return true;
}

static bool read_mapping(parser *self, config_node *mapping, size_t depth)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    config_node *sources = NULL;
    while (advance(self)) {
        if (self->event.type == YAML_MAPPING_END_EVENT)
            return merge(self, mapping, sources, seen);
        config_node *key = read_node(self, depth);
        if (!key)
            return false;
        if (key->kind != NODE_SCALAR)
            return error_at_position(self->error, key->at, "a key must be a name, not a list or a mapping");
        const config_node *earlier = g_hash_table_lookup(seen, key->text);
        if (earlier)
            return error_at_position(self->error, key->at,
                                     "repeated key \"%s\", first given on line %zu; keep one, or give a list",
                                     key->text, earlier->at.line);
        g_hash_table_insert(seen, key->text, key);

        config_node *value = advance(self) ? read_node(self, depth) : NULL;
        if (!value)
            return false;
        if (g_str_equal(key->text, "<<"))
            sources = value;
        else
            node_append(mapping, key, value);
    }
    return false;
}

static bool check_tag(const parser *self, const yaml_char_t *tag, node_position at)
{
    static const char *const plain[] = {"!",           YAML_STR_TAG, YAML_INT_TAG, YAML_FLOAT_TAG,
                                        YAML_BOOL_TAG, YAML_SEQ_TAG, YAML_MAP_TAG, NULL};
    return !tag || g_strv_contains(plain, (const char *)tag) ||
           error_at_position(self->error, at, "a config has no use for YAML tags; remove it, or quote the value");
}

static config_node *read_scalar(parser *self, size_t depth, node_position at)
{
    const yaml_event_t *event = &self->event;
    config_node *node = node_new_scalar(self->pool, (const char *)event->data.scalar.value, at);
    node->quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (strlen(node->text) != event->data.scalar.length) {
        error_at_position(self->error, at, "this text holds a NUL character; for a backslash, use single quotes");
        return NULL;
    }
    extent size = {.nodes = 1, .bytes = event->data.scalar.length};
    return check_tag(self, event->data.scalar.tag, at) && count(self, size, depth, at) ? node : NULL;
}

static config_node *read_collection(parser *self, size_t depth, node_position at)
{
    bool is_list = self->event.type == YAML_SEQUENCE_START_EVENT;
    const yaml_char_t *tag = is_list ? self->event.data.sequence_start.tag : self->event.data.mapping_start.tag;
    if (!check_tag(self, tag, at) || !count(self, (extent){.nodes = 1, .depth = 1}, depth, at))
        return NULL;
    config_node *node = node_new(self->pool, is_list ? NODE_LIST : NODE_MAPPING, at);
    return (is_list ? read_list : read_mapping)(self, node, depth + 1) ? node : NULL;
}

static config_node *read_alias(parser *self, size_t depth, node_position at)
{
    const char *name = (const char *)self->event.data.alias.anchor;
    const anchored_node *target = g_hash_table_lookup(self->anchors, name);
    if (!target) {
        error_at_position(self->error, at, "the alias *%s needs a finished anchor &%s before it", name, name);
        return NULL;
    }
    return count(self, target->size, depth, at) ? target->node : NULL;
}

static const char *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
    return (const char *)(is_list ? event->data.sequence_start.anchor : event->data.mapping_start.anchor);
}

static config_node *read_node(parser *self, size_t depth)
{
    node_position at = position_of(self, self->event.start_mark);
    if (self->event.type == YAML_ALIAS_EVENT)
        return read_alias(self, depth, at);

    g_autofree char *anchor = g_strdup(anchor_of(&self->event));
    extent before = self->total;
    self->total.depth = depth;
    config_node *node = (self->event.type == YAML_SCALAR_EVENT ? read_scalar : read_collection)(self, depth, at);
    if (node && anchor) {
        extent size = {self->total.nodes - before.nodes, self->total.bytes - before.bytes, self->total.depth - depth};
        g_hash_table_insert(self->anchors, g_strdup(anchor),
                            g_memdup2(&(anchored_node){node, size}, sizeof(anchored_node)));
    }
    self->total.depth = MAX(self->total.depth, before.depth);
    return node;
}

/* Empty documents, as a stray `---` makes, are passed over. */
static config_node *read_stream(parser *self)
{
    config_node *root = NULL;
    while (advance(self)) {
        if (self->event.type == YAML_STREAM_END_EVENT)
            return root ? root : node_new(self->pool, NODE_MAPPING, (node_position){self->file, 1, 1});
        if (self->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        node_position start = position_of(self, self->event.start_mark);
        config_node *node = advance(self) ? read_node(self, 0) : NULL;
        if (!node)
            return NULL;
        if (node->kind == NODE_SCALAR && !*node->text)
            continue;
        if (root) {
            error_at_position(self->error, start, "a second YAML document starts here; a config holds one");
            return NULL;
        }
        root = node;
    }
    return NULL;
}

config_node *node_parse(GPtrArray *pool, const char *text, size_t length, const char *file, GError **error)
{
    if (length > CONFIG_MOST_BYTES) {
        error_at_position(error, (node_position){file, 1, 1}, "the config is past the size limit of 1 MiB");
        return NULL;
    }
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    parser self = {.pool = pool, .anchors = anchors, .file = file, .text = text, .length = length, .error = error};
    yaml_parser_initialize(&self.yaml);
    yaml_parser_set_input_string(&self.yaml, (const unsigned char *)text, length);
    config_node *root = read_stream(&self);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.yaml);
    return root;
}

static int append_output(void *out, unsigned char *bytes, size_t length)
{
    g_string_append_len(out, (const char *)bytes, (gssize)length);
    return 1;
}

static bool holds_mappings(const config_node *list)
{
    for (size_t i = 0; i < list->items->len; i++)
        if (((const config_node *)list->items->pdata[i])->kind == NODE_MAPPING)
            return true;
    return false;
}

/* Returns the node's number in the document, or 0. */
static int add_node(yaml_document_t *document, const config_node *node, size_t depth)
{
    if (node->kind == NODE_SCALAR)
        return yaml_document_add_scalar(document, NULL, (yaml_char_t *)node->text, -1,
                                        node->quoted ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);

    int id =
        node->kind == NODE_LIST
            ? yaml_document_add_sequence(document, NULL,
                                         holds_mappings(node) ? YAML_BLOCK_SEQUENCE_STYLE : YAML_FLOW_SEQUENCE_STYLE)
            : yaml_document_add_mapping(document, NULL, depth ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    for (size_t i = 0; id && i < node->items->len; i++) {
        int key = node->keys ? add_node(document, node->keys->pdata[i], depth + 1) : id;
        int item = add_node(document, node->items->pdata[i], depth + 1);
        if (!key || !item)
            return 0;
        if (!(node->keys ? yaml_document_append_mapping_pair(document, id, key, item)
                         : yaml_document_append_sequence_item(document, id, item)))
            return 0;
    }
    return id;
}

char *node_emit(const config_node *root, GError **error)
{
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, true, true);
    if (!add_node(&document, root, 0)) {
        yaml_document_delete(&document);
        error_at_position(error, root->at,
                          "a data file's full path is not UTF-8, so it cannot be recorded; rename its folder");
        return NULL;
    }
    GString *out = g_string_new(NULL);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    /* Dumping deletes the document, whether or not it succeeds. */
    bool written = yaml_emitter_dump(&emitter, &document) && yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    if (!written)
        error_at_position(error, root->at, "out of memory");
    return g_string_free(out, !written);
}
