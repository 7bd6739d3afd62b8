# How well do features carry a Gaussian process's uncertainty? Compare gp_nll with exact_gp_nll, and look for
# gp_variance_ratio well below 1. The one-dimensional data set also gives figures of the predictive bands.
datasets:
  - {name: diabetes, splits: 5}
  - {name: friedman, generator: friedman1, n: 1000, d: 5, splits: 5}
  - {name: wiggly, generator: wiggly, n: 500, noise: 0.3}
kernels:
  - {name: gaussian, sigma: tuned}
variants: [rff-offset, rff-paired, orf, qmc, leverage, nystrom]
D: [16, 32, 64, 128, 256]
seeds: 3
metrics: [ridge_test_error, gp]
