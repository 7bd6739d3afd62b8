/* Each kernel's gradient against central differences of its values. The bound on the supremum rests on it. */
#include "../trial.h"

Test(gradients, agree_with_differences)
{
    static const char *const kernels[][2] = {
        {"gaussian"},
        {"laplacian"},
        {"cauchy"},
        {"softmax"},
        {"polynomial", "degree=3"},
        {"matern", "nu=0.3"},
        {"matern", "nu=0.5"},
        {"matern", "nu=1"},
        {"matern", "nu=1.2"},
        {"matern", "nu=1.5"},
        {"matern", "nu=2.5"},
        {"matern", "nu=30.5"},
        {"matern", "nu=200"},
        {"arccos", "order=0"},
        {"arccos", "order=1"},
        {"arccos", "order=2"},
    };
    const double step = 1e-5, y[] = {0.2, 0.7, 0.4};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        rfb_kernel *kernel = rfb_kernel_by_name(kernels[i][0], 1.3, kernels[i][1], NULL);
        double x[] = {0.6, -0.3, 0.5}, gradient[] = {1, 1, 1};
        rfb_kernel_add_gradient(kernel, x, y, 3, -2, gradient);
        for (size_t k = 0; k < 3; k++) {
            x[k] += step;
            double above = rfb_kernel_value(kernel, x, y, 3);
            x[k] -= 2 * step;
            double slope = (above - rfb_kernel_value(kernel, x, y, 3)) / (2 * step);
            x[k] += step;
            cr_expect_float_eq(gradient[k], 1 - 2 * slope, 1e-8, "kernel %zu, coordinate %zu", i, k);
        }
        rfb_kernel_free(kernel);
    }
}
