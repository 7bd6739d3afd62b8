# Every variant on seven real data sets, from d = 5 to d = 784. docs/leaderboard.md is made from this run.
# Fetch each data set first, with `rffbench fetch NAME`. Training rows and seeds are few, so that it takes minutes.
datasets:
  - airfoil
  - {name: [kin8nm, letter, cpu_act, a9a, usps, fashion-mnist], max_train: 4000}
kernels:
  - {name: [gaussian, laplacian, cauchy, matern, arccos, polynomial], sigma: median}
variants:
  - rff-offset
  - rff-paired
  - {name: orf, norms: [independent, fixed, coupled]}
  - sorf
  - fastfood
  - circulant
  - positive
  - {name: qmc, sequence: [sobol, halton]}
  - {name: leverage, scores: [ridge, surrogate]}
  - adaptive
  - iid
  - maclaurin
  - tensorsketch
  - binning
  - quadrature
  - learned
  - {name: nystrom, landmarks: [uniform, kmeans, rls, rpcholesky]}
D: [64, 256, 1024]
seeds: 3
