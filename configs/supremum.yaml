# How far the uniform error on 1000 points falls short of the supremum over their cube, as the dimension grows.
datasets:
  - {name: line, generator: uniform, d: 1, half_width: 3}
  - {name: plane, generator: uniform, d: 2, half_width: 3}
  - {name: cube8, generator: uniform, d: 8, half_width: 0.5}
  - {name: cube16, generator: uniform, d: 16, half_width: 0.5}
kernels: {name: gaussian, sigma: 1}
variants: [rff-paired, orf, qmc]
D: [64, 256, 1024]
seeds: 5
metrics: [uniform_error, supremum, theory]
