/* A map read from a file must be refused unless its arrays are those that its variant reads. */
#include "../trial.h"

#include <stdlib.h>
#include <string.h>

typedef enum { INTACT, FEWER_ROWS, FEWER_COLS, OTHER_PRECISION, ABSENT, DAMAGE_COUNT } damage;

static rfb_status check_copy(const rfb_variant *variant, const rfb_map *map, const char *damaged, damage kind)
{
    rfb_map *copy = rfb_map_blank(variant, rfb_map_problem(map), NULL);
    const char *name;
    rfb_view array;
    for (size_t i = 0; (array = rfb_map_array_at(map, i, &name)).data; i++) {
        damage own = strcmp(name, damaged) == 0 ? kind : INTACT;
        if (own != ABSENT)
            rfb_map_add_array(copy, name, array.rows - (own == FEWER_ROWS), array.cols - (own == FEWER_COLS),
                              own == OTHER_PRECISION ? RFB_FLOAT32 : array.precision);
    }
    rfb_status status = rfb_map_check_arrays(copy, NULL);
    rfb_map_free(copy);
    return status;
}

Test(check_arrays, every_variant_that_uses_data_notices_each_damaged_array)
{
    rfb_matrix train = normal_rows(20, 3, 1, 1, 0);
    const rfb_variant *variant;
    size_t checked = 0;
    for (size_t v = 0; (variant = rfb_variant_at(v)); v++) {
        fitted model =
            trial_fit((trial){variant->name, .kernel = first_kernel_for(variant->name), .width = 9, .train = train});
        bool stored = rfb_map_description(model.map)->traits & RFB_USES_DATA;
        const char *name;
        for (size_t i = 0; stored && rfb_map_array_at(model.map, i, &name).data; i++, checked++) {
            bool optional = strcmp(name, "phases") == 0 || strcmp(name, RFB_MIXING_ARRAY) == 0;
            for (damage kind = INTACT; kind < DAMAGE_COUNT; kind++)
                cr_expect_eq(check_copy(variant, model.map, name, kind),
                             kind == INTACT || (kind == ABSENT && optional) ? RFB_OK : RFB_INVALID, "%s: %s, damage %d",
                             variant->name, name, kind);
        }
        fitted_free(model);
    }
    cr_expect_gt(checked, 0);
    free(train.data);
}

Test(check_arrays, a_variant_without_the_hook_is_not_trusted)
{
    rfb_matrix train = normal_rows(4, 3, 1, 1, 0);
    fitted model = trial_fit((trial){.variant = "nystrom", .width = 4, .train = train});
    rfb_variant unchecked = *rfb_variant_find("nystrom");
    unchecked.check_arrays = NULL;
    cr_expect_eq(check_copy(&unchecked, model.map, "", INTACT), RFB_DECLINED);
    fitted_free(model);
    free(train.data);
}
