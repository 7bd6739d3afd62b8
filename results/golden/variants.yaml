# Every variant, as the tests expect it. After an intended change of results, run `./task golden`.
datasets: [{name: digits, max_train: 300}]
kernels: [gaussian, matern, laplacian, arccos, polynomial]
variants:
  - rff-offset
  - rff-paired
  - {name: orf, norms: [independent, coupled]}
  - {name: sorf, transform: [hadamard, fft]}
  - fastfood
  - circulant
  - {name: qmc, sequence: [sobol, halton]}
  - {name: leverage, scores: [ridge, surrogate]}
  - {name: nystrom, landmarks: [uniform, kmeans, rls, rpcholesky]}
  - positive
  - adaptive
  - iid
  - maclaurin
  - tensorsketch
  - binning
  - quadrature
  - {name: learned, steps: 0}
D: [96]
seeds: 2
eval_points: 100
ridge: {lambda: [1e-5, 1e-3]}
