"""A right sampler, into which ../mutation.py plants faults."""
import sys

import numpy as np

m, d, seed = map(int, sys.argv[1:4])
rng = np.random.default_rng(seed)
W = rng.standard_normal((m, d))
np.save(sys.argv[4], W)
