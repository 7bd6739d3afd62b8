#include "common/error.h"
#include "model/contents.h"
#include "plugins/sampler.h"

saved_model *model_parse(const void *bytes, size_t length, const variant_registry *registry, size_t memory_limit,
                         GError **error)
{
    g_autoptr(saved_model) model = g_new0(saved_model, 1);
    model_header header;
    model->archive = model_archive_decode(bytes, length, error);
    if (!model->archive || !model_read_contents(model, &header, error) ||
        !model_rebuild_map(model, &header, registry, memory_limit, error))
        return NULL;
    return g_steal_pointer(&model);
}

saved_model *model_load(const char *path, const variant_registry *registry, size_t memory_limit, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        input_error(error, "%s: %s; `rffbench fit` makes a model", path,
                    g_file_test(path, G_FILE_TEST_EXISTS) ? "this is not a plain file" : "there is no such file");
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return NULL;
    saved_model *model =
        model_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), registry, memory_limit, error);
    if (!model)
        g_prefix_error(error, "%s: ", path);
    return model;
}

void model_free(saved_model *model)
{
    g_clear_pointer(&model->map, rfb_map_free);
    g_clear_pointer(&model->kernel, rfb_kernel_free);
    g_clear_pointer(&model->sampler, sampler_variant_free);
    g_clear_pointer(&model->archive, model_archive_free);
    g_free((void *)model->class_names);
    g_free(model);
}
