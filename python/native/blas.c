/* Sets up the package's own copy of OpenBLAS, which is linked in and hidden. The interpreter's BLAS is not touched.
 *
 * A shared OpenBLAS would not do: NumPy may have loaded it already, with slow kernels that can no longer be changed,
 * and MKL's functions of the same names may take the place of its own. */
#include <rffbench/linalg.h>
#include <string.h>

/* OpenBLAS has these if it is built for many processors. They forget its choice of kernels, and make it again. */
extern void gotoblas_dynamic_quit(void) __attribute__((weak));
extern void gotoblas_dynamic_init(void) __attribute__((weak));

/* With --wrap=getenv, the linker sends this library's calls of getenv to the second of these. */
char *real_getenv(const char *name) __asm__("__real_getenv");
const char *wrapped_getenv(const char *name) __asm__("__wrap_getenv");

static const char *better_kernel;

/* The environment is OpenBLAS's only input as it loads, and changing the real one would affect the whole process. */
const char *wrapped_getenv(const char *name)
{
    if (strcmp(name, "OPENBLAS_NUM_THREADS") == 0)
        return "1";
    if (better_kernel && strcmp(name, "OPENBLAS_CORETYPE") == 0)
        return better_kernel;
    return real_getenv(name);
}

/* Call this once, before anything else. */
void package_choose_blas_kernels(void)
{
    const char *chosen = real_getenv("OPENBLAS_CORETYPE");
    better_kernel = chosen && *chosen ? NULL : rfb_better_blas_kernel();
    if (better_kernel && gotoblas_dynamic_init) {
        gotoblas_dynamic_quit();
        gotoblas_dynamic_init();
    }
}
