# The comparison in the survey of Liu, Huang, Chen and Suykens (2021): kernel error and test error on Gaussian,
# arc-cosine and polynomial kernels. A variant's rows are skipped on the kernels that it does not serve.
# Fetch each data set first, with `rffbench fetch NAME`.
datasets:
  - {name: [ijcnn1, cod-rna, magic04, letter], scaling: minmax, max_train: 20000}
kernels:
  - {name: gaussian, sigma: median}
  - {name: arccos, order: [0, 1], sigma: 1}
  - {name: polynomial, degree: 2, offset: 1, sigma: 1}
variants:
  - rff-paired
  - iid
  - maclaurin
  - tensorsketch
  - orf
  - sorf
  - fastfood
  - circulant
  - qmc
  - quadrature
  - leverage
  - nystrom
D: [2d, 4d, 8d, 16d, 32d]
seeds: 10
eval_points: 1000
metrics: [frobenius_error, kernel_mse, ridge_test_error]
