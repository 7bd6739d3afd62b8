# The Gaussian kernel's test errors in docs/leaderboard.md, with each variant at its own best sigma.
datasets:
  - {name: [airfoil, kin8nm, letter, digits], max_train: 1200, splits: 3}
kernels:
  - {name: gaussian, sigma: tuned-each}
variants:
  - rff-paired
  - {name: orf, norms: coupled}
  - qmc
  - positive
  - {name: nystrom, landmarks: [uniform, kmeans]}
D: [64, 256]
seeds: 2
metrics: [ridge_test_error]
ridge: {folds: 5}
