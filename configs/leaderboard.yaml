# Every variant on four real data sets, at one tuned sigma per split and kernel. docs/leaderboard.md is made from this run.
# Fetch each data set first, with `rffbench fetch NAME`. Training rows and seeds are few, so that it takes minutes.
datasets:
  - {name: [airfoil, kin8nm, letter, digits], max_train: 1200, splits: 3}
kernels:
  - {name: [gaussian, laplacian, arccos, polynomial], sigma: tuned}
variants:
  - rff-paired
  - rff-offset
  - {name: orf, norms: coupled}
  - sorf
  - fastfood
  - circulant
  - qmc
  - quadrature
  - positive
  - leverage
  - binning
  - iid
  - maclaurin
  - tensorsketch
  - adaptive
  - learned
  - {name: nystrom, landmarks: [uniform, kmeans, rpcholesky]}
D: [64, 256]
seeds: 2
eval_points: 500
ridge: {folds: 5}
