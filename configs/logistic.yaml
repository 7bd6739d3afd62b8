# Do the variants rank alike under logistic regression and under ridge? Each learner selects its own bandwidth.
# Add data sets from `rffbench list datasets`, such as letter or ijcnn1, to get a main table.
datasets:
  - {name: digits, splits: 3}
kernels: [{name: gaussian, sigma: median, sigma_factor: [0.5, 1, 2, 4]}]
variants: [rff-paired, orf, nystrom]
D: [16, 32, 64, 128]
seeds: 2
metrics: [ridge_test_error, logistic]
logistic: {lambda: [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2]}
report: {select: sigma_factor}
