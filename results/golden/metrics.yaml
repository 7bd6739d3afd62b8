# Every metric, as the tests expect it. After an intended change of results, run `./task golden`.
datasets:
  - {name: friedman, generator: friedman1, n: 120, d: 5}
  - {name: mixture, generator: mixture, n: 80}
  - {name: wiggly, generator: wiggly, n: 12}
kernels: [{name: gaussian, sigma: median, sigma_factor: 0.25}]
variants: [rff-paired, nystrom]
D: [6, 10]
seeds: 2
eval_points: 12
ridge: {lambda: [1e-5, 1e-3]}
logistic: {lambda: [1e-5, 1e-3]}
metrics: [kernel_mse, uniform_error, ridge_test_error, theory, frobenius_error, spectral_error, spectral_delta,
          exact_ridge, gp, risk, mmd, supremum, profile, timing, logistic]
