# Avron et al. 2017: plain features have the lower entrywise error on a wiggly function, and eight times the risk.
# The paper has 200 complex exponentials. Real features of the same rank, 200 offset cosines, stand in for them.
datasets:
  - {name: wiggly, generator: wiggly, n: 400, noise: 0.3, test_fraction: 0}
kernels: {name: gaussian, sigma: 0.0280443}
variants:
  - rff-offset
  - {name: leverage, scores: ball, radius: 4, form: offset}
D: 200
seeds: 400
metrics: [kernel_mse, risk, spectral_delta]
spectral_lambda: 1.54734e-5 # n lambda = 0.00618936
