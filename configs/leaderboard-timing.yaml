# Fit, transform and ridge times of the Gaussian kernel's variants. Keep the machine otherwise idle.
datasets:
  - {name: [letter, fashion-mnist], max_train: 4000}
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
  - quadrature
  - learned
  - {name: nystrom, landmarks: [uniform, kmeans, rls, rpcholesky]}
D: 1024
seeds: 1
metrics: [timing]
