#!/usr/bin/env bash
# Runs threaded sweeps under ThreadSanitizer, and fails at the first race. Its argument is the folder of the two programs.
set -euo pipefail
programs=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
# GLib's own allocator passes blocks between threads where ThreadSanitizer cannot see it.
export G_SLICE=always-malloc OPENBLAS_NUM_THREADS=1 TSAN_OPTIONS='halt_on_error=1 exitcode=66'

# Takes a title, the exit status to expect, and a command.
expect() {
  local title=$1 wanted=$2 status=0
  shift 2
  "$@" >log 2>&1 || status=$?
  if ((status != wanted)); then
    cat log
    echo "FAILED: $title: the exit status is $status, not $wanted"
    exit 1
  fi
  echo "ok: $title"
}

expect 'a planted race is caught' 66 "$programs/control" unlocked
expect 'the same code passes with its lock' 0 "$programs/control" locked

# There are more stages than the cache keeps, so threads make and free them while others are at work.
cat >stages.yaml <<'END'
datasets:
  - {name: friedman, generator: friedman1, n: 60, d: 5, splits: 30}
  - {name: mixture, generator: mixture, n: 60, splits: 2}
  - {name: wiggly, generator: wiggly, n: 20}
kernels: [gaussian, {name: gaussian, sigma: knn, neighbour: 5, sigma_factor: [1, 2]}]
variants: [rff-paired, nystrom]
D: [4, 8]
seeds: 2
eval_points: 12
metrics: [kernel_mse, uniform_error, ridge_test_error, theory, frobenius_error, spectral_error, spectral_delta,
          exact_ridge, gp, risk, mmd, profile]
END
expect 'a shard of many stages' 0 "$programs/rffbench" run stages.yaml -j 4 --shard 0/2
expect 'the rest of them, from the journal onwards' 0 "$programs/rffbench" run stages.yaml -j 4

cat >variants.yaml <<'END'
datasets: [{name: friedman, generator: friedman1, n: 200, d: 5}]
variants: [rff-offset, orf, {name: sorf, transform: [hadamard, fft]}, fastfood, circulant, qmc, leverage, positive,
           {name: nystrom, landmarks: [kmeans, rls, rpcholesky]}, {name: adaptive, steps: 4}]
D: 16
seeds: 3
END
expect 'passes of every variant side by side' 0 "$programs/rffbench" run variants.yaml -j 4

cat >kernels.yaml <<'END'
datasets: [{name: friedman, generator: friedman1, n: 200, d: 5}]
kernels: [arccos, {name: polynomial, degree: 3}, laplacian]
variants: [iid, maclaurin, tensorsketch, binning]
D: [16, 23]
seeds: 3
END
expect 'the variants of other kernels' 0 "$programs/rffbench" run kernels.yaml -j 4

cat >tuning.yaml <<'END'
datasets: [{name: friedman, generator: friedman1, n: 60, d: 5, splits: 2}]
kernels: [{name: gaussian, sigma: [tuned, tuned-each]}]
variants: [rff-paired, nystrom]
D: [4, 16, 64]
seeds: 3
ridge: {folds: 3}
END
expect 'searches for sigma, and passes at several sigmas' 0 "$programs/rffbench" run tuning.yaml -j 4

# With fewer passes than threads, the others help with their loops. The two widths take ridge's primal and dual forms.
cat >team.yaml <<'END'
datasets: [{name: friedman, generator: friedman1, n: 1500, d: 5}]
variants: [orf]
D: [600, 1400]
seeds: 1
eval_points: 300
metrics: [kernel_mse, ridge_test_error, spectral_error, spectral_delta, exact_ridge]
END
expect 'a team on one pass' 0 "$programs/rffbench" run team.yaml -j 4

# The rows make two chunks, and each class has a preconditioner of its own.
cat >logistic.yaml <<'END'
datasets: [digits]
variants: [nystrom]
D: [16]
seeds: 1
metrics: [logistic]
logistic: {lambda: 1e-3}
END
expect 'a team on logistic regression' 0 "$programs/rffbench" run logistic.yaml -j 4

# The interruption writes the rows so far while the other threads still add to the journal and the ledger.
cat >long.yaml <<'END'
datasets: [{name: friedman, generator: friedman1, n: 200, d: 5}]
variants: [rff-paired]
D: 32
seeds: 100000
END
interrupt() {
  "$programs/rffbench" run long.yaml -j 4 &
  local run=$!
  until [[ -n $(find . -path '*/long/*/main.journal' -size +8k) ]]; do
    kill -0 "$run" || break
    sleep 0.1
  done
  kill -TERM "$run"
  wait "$run"
}
expect 'an interrupted run' 143 interrupt
