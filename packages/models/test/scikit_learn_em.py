"""Runs scikit-learn's EM from the start given as JSON on stdin, and prints the result as JSON."""
import json
import sys

import numpy as np
from sklearn.mixture import GaussianMixture

job = json.load(sys.stdin)
frames, covariances = np.array(job["frames"]), np.array(job["covariances"])
is_full = job["covariance"] == "full"
model = GaussianMixture(
    len(job["weights"]),
    covariance_type="full" if is_full else "diag",
    weights_init=np.array(job["weights"]) / np.sum(job["weights"]),
    means_init=job["means"],
    precisions_init=np.linalg.inv(covariances) if is_full else 1 / covariances.diagonal(0, 1, 2),
    reg_covar=0,
    tol=0,
    max_iter=job["iterations"],
).fit(frames)
fitted = model.covariances_ if is_full else np.array([np.diag(row) for row in model.covariances_])
result = {
    "weights": model.weights_,
    "means": model.means_,
    "covariances": fitted,
    "history": model.lower_bounds_,
    "logLikelihoods": model.score_samples(frames),
}
json.dump({key: np.ravel(value).tolist() for key, value in result.items()}, sys.stdout)
