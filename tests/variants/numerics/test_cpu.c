/* Which code does the work. A wrong choice here changes no result, and costs several times the speed. */
#include "numerics/loops.h"

#include <criterion/criterion.h>
#include <dlfcn.h>
#include <string.h>

Test(cpu, blas_comes_from_openblas_and_not_from_gsl)
{
    static const char *const names[] = {"cblas_dgemm", "cblas_sgemm", "cblas_dsyrk", "cblas_dtrmm"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        Dl_info owner;
        cr_assert(dladdr(dlsym(RTLD_DEFAULT, names[i]), &owner), "%s", names[i]);
        cr_expect(strstr(owner.dli_fname, "openblas"), "%s comes from %s", names[i], owner.dli_fname);
    }
}

Test(cpu, better_blas_kernels_are_asked_for_only_where_the_cpu_has_more)
{
    cr_expect_str_eq(blas_kernel_for("Prescott", "avx512"), "SkylakeX");
    cr_expect_str_eq(blas_kernel_for("Haswell", "avx512"), "SkylakeX");
    cr_expect_str_eq(blas_kernel_for("Prescott", "avx2"), "Haswell");
    cr_expect_null(blas_kernel_for("Prescott", "portable"));
    cr_expect_null(blas_kernel_for("Zen", "avx2"));
    cr_expect_null(blas_kernel_for("Cooperlake", "avx512"));
}

Test(cpu, the_best_instruction_set_under_the_cap_is_chosen)
{
    const instruction_set *set, *best = NULL;
    for (size_t i = 0; (set = instruction_set_at(i)); i++)
        if (set->is_supported()) {
            best = best ? best : set;
            cr_expect_eq(instruction_set_choose(set->name), set);
        }
    cr_expect_eq(instruction_set_choose(NULL), best);
    cr_expect_str_eq(instruction_set_choose("sse9")->name, "portable");
}
