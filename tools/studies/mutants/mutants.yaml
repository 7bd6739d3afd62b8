# Each entry is a right source file, the variant in it, and faults: a name, then pieces of text and their replacements.
- source: variants/methods/rff.c
  variant: rff_paired_variant
  faults:
    frequencies past the 128th are zero:
      "rng, w);": "rng, rfb_matrix_block(w, 0, 0, MIN(w.rows, 128), w.cols));"
    frequencies past the 4000th are zero:
      "rng, w);": "rng, rfb_matrix_block(w, 0, 0, MIN(w.rows, 4000), w.cols));"
    coordinates past the 512th are zero:
      "rng, w);": "rng, rfb_matrix_block(w, 0, 0, w.rows, MIN(w.cols, 512)));"
    an unrolled loop drops the last d mod 32 coordinates:
      "rng, w);": "rng, rfb_matrix_block(w, 0, 0, w.rows, w.cols < 32 ? w.cols : w.cols / 32 * 32));"
    each tile of 256 coordinates misses its last:
      "return w;": "EACH(if (j % 256 == 255) W(i, j) = 0) return w;"
    each tile of 1024 frequencies misses its last:
      "return w;": "EACH(if (i % 1024 == 1023) W(i, j) = 0) return w;"
    the coordinate is counted in 8 bits:
      "return w;": "EACH(W(i, j) = W(i, j % 256)) return w;"
    the stream restarts every 2048 frequencies:
      "return w;": "EACH(W(i, j) = W(i % 2048, j)) return w;"
    the buffer holds a million numbers:
      "return w;": "EACH(if (i * w.cols + j >= 1 << 20) W(i, j) = 0) return w;"
    each frequency is used twice:
      "return w;": "EACH(W(i, j) = W(i / 2 * 2, j)) return w;"
    frequencies past the 1024th are not divided by sigma:
      "return w;": "EACH(if (i >= 1024) W(i, j) *= problem->kernel->sigma) return w;"
    rows overlap, as the stride is 1:
      "return w;": "EACH(if (i && j + 1 < w.cols) W(i, j) = W(i - 1, j + 1)) return w;"
    a loop over pairs of coordinates draws once for both:
      "return w;": "EACH(W(i, j) = W(i, j / 2 * 2)) return w;"
    normals are clipped at 2.5:
      "return w;": "EACH(W(i, j) = fmax(-2.5 / problem->kernel->sigma, fmin(W(i, j), 2.5 / problem->kernel->sigma))) return w;"
- source: variants/methods/rff.c
  variant: rff_offset_variant
  faults:
    the stream restarts every 256 frequencies:
      "return w;": "EACH(W(i, j) = W(i % 256, j)) return w;"
    sigma is 2% too large:
      "return w;": "EACH(W(i, j) /= 1.02) return w;"
    only the first coordinate's sign is random:
      "return w;": "EACH(if (j) W(i, j) = fabs(W(i, j))) return w;"
- source: variants/methods/orf.c
  variant: orf_variant
  faults:
    every block has the same seed:
      "    return rfb_dense_fit(": "rfb_matrix w = frequencies; EACH(W(i, j) = W(i % w.cols, j)) return rfb_dense_fit("
    the last partial block is left out:
      "norms, frequencies, error)": "norms, rfb_matrix_block(frequencies, 0, 0, frequencies.rows < problem->dim ? frequencies.rows : frequencies.rows / problem->dim * problem->dim, problem->dim), error)"
    frequencies are independent where d > 128:
      "    return rfb_dense_fit(": "rfb_rng rng = rfb_stream(context, \"w\"); if (problem->dim > 128) rfb_kernel_draw(problem->kernel, &rng, frequencies); return rfb_dense_fit("
    radii are fixed, yet it declares no bias:
      "norms, frequencies, error)": "RFB_NORMS_FIXED, frequencies, error)"
- source: variants/methods/fastfood.c
  variant: fastfood_variant
  faults:
    radii are drawn in d dimensions and not p:
      "&radii, p)": "&radii, real_dim)"
      "static void draw_normals": "static _Thread_local size_t real_dim; static void draw_normals"
      "    draw_normals_and_scales(problem": "real_dim = problem->dim; draw_normals_and_scales(problem"
    B is left out:
      "    draw_normals_and_scales(problem": "for (size_t j = 0; j < b.cols; j++) rfb_set(b, 0, j, 1 / sqrt(stack.length)); draw_normals_and_scales(problem"
    the permutation is left out:
      "rfb_apply_permutation(x, by->p);": ""
    G is drawn for 256 entries of a block:
      "normal = rfb_rng_normal(&normals)": "normal = j - first < 256 ? rfb_rng_normal(&normals) : 0"
    the norm of G is summed over 512 entries:
      "squares += normal * normal": "squares += j - first < 512 ? normal * normal : 0"
    the norm of G is not reset between blocks:
      "        double squares = 0;": ""
      "    for (size_t first = 0;": "double squares = 0; for (size_t first = 0;"
    every block has the same G:
      "        double squares = 0;": "double squares = 0; normals = rfb_stream(context, \"normals\");"
    the last scale of each block is missed:
      "j < first + p && j < s.cols": "j < first + p - 1 && j < s.cols"
- source: variants/methods/sorf.c
  variant: sorf_variant
  faults:
    radii are those of d dimensions and not p:
      "fixed_radius(problem->kernel, p)": "fixed_radius(problem->kernel, problem->dim)"
    every block has the same signs:
      "    draw_radii(problem, rfb_stream": "rfb_matrix w = d; EACH(rfb_set(w, i, j, rfb_get(rfb_as_view(w), i, j % stack.length))) draw_radii(problem, rfb_stream"
    only one round is applied:
      'RFB_PARAM_INTEGER, "3"': 'RFB_PARAM_INTEGER, "1"'
    radii are drawn for 2048 frequencies:
      "j < r.cols; j++": "j < MIN(r.cols, 2048); j++"
    the first signs stop at coordinate 700:
      "    draw_radii(problem, rfb_stream": "rfb_matrix w = d; EACH(if (!i && j % stack.length >= 700) rfb_set(w, i, j, 0)) draw_radii(problem, rfb_stream"
    radii are 5% too large:
      "fixed ? fixed_radius": "fixed ? 1.05 * fixed_radius"
- source: variants/methods/nystrom/nystrom.c
  variant: nystrom_variant
  faults:
    the kernel reads 100 coordinates:
      "rfb_view_block(x, first, 0, rows, x.cols), landmarks,": "rfb_view_block(x, first, 0, rows, MIN(x.cols, 100)), rfb_view_block(landmarks, 0, 0, landmarks.rows, MIN(x.cols, 100)),"
    landmarks past the 256th are zero:
      "indices, landmarks);": "indices, rfb_matrix_block(landmarks, 0, 0, MIN(landmarks.rows, 256), landmarks.cols));"
    the landmark is counted in 11 bits:
      "indices, landmarks);": "indices, landmarks); rfb_matrix w = landmarks; EACH(W(i, j) = W(i % 2048, j))"
    the jitter is 0.1:
      "landmark_jitter(problem->precision)": "0.1"
    landmarks lose their coordinates past the 512th:
      "indices, landmarks);": "indices, landmarks); rfb_matrix w = landmarks; EACH(if (j >= 512) W(i, j) = 0)"
    the jitter is 0.001:
      "landmark_jitter(problem->precision)": "0.001"
    every landmark is used twice:
      "indices, landmarks);": "indices, landmarks); rfb_matrix w = landmarks; EACH(W(i, j) = W(i / 2 * 2, j))"
    the factor is not inverted:
      "rfb_inverse_factor(gram)": "rfb_cholesky(gram)"
- source: tools/studies/mutants/maps.py
  variant: Offset
  faults:
    W is multiplied by sigma:
      "W / self.sigma": "W * self.sigma"
    phases are drawn from 0 to 1:
      "uniform(0, 2 * np.pi,": "uniform(0, 1,"
    one phase serves every column:
      "2 * np.pi, self.D)": "2 * np.pi)"
    W is normalised along the wrong axis:
      "W / self.sigma": "W / np.linalg.norm(W, axis=1, keepdims=True) * np.sqrt(len(W)) / self.sigma"
    the last partial chunk of 1000 columns is left at zero:
      "        return np.sqrt(2": "        Z[:, self.D // 1000 * 1000 or self.D:] = 0\n        return np.sqrt(2"
    the scale divides by D + 1:
      "2 / self.D": "2 / (self.D + 1)"
- source: tools/studies/mutants/maps.py
  variant: Undeclared
  faults:
    gamma is taken for 2 gamma:
      "W / self.sigma": "W / self.sigma / np.sqrt(2)"
    coordinate 300 is skipped:
      "        self.W = W": "        W[299:300] = 0\n        self.W = W"
- source: tools/studies/mutants/maps.py
  variant: Nystrom
  faults:
    the factor is not transposed:
      "np.eye(self.D))).T": "np.eye(self.D)))"
    the kernel lacks its factor 2:
      "(2 * self.sigma**2)": "self.sigma**2"
- source: tools/studies/mutants/sampler.py
  faults:
    coordinates past the 20th are zero:
      "np.save": "W[:, 20:] = 0\nnp.save"
    64 frequencies repeat:
      "np.save": "W = W[np.arange(m) % 64]\nnp.save"
    the frequencies are whitened where m > d:
      "np.save": "W = W @ np.linalg.inv(np.linalg.cholesky(W.T @ W / m)).T if m > d else W\nnp.save"
    sigma is 1% too large:
      "np.save": "W /= 1.01\nnp.save"
    w and -w are both used:
      "np.save": "W[1::2] = -W[:m - 1:2]\nnp.save"
