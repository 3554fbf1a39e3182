"""Reads settings and samples as JSON, and prints librosa's MFCCs with deltas, frame by frame."""

import json
import sys

import librosa
import numpy as np

RATE = 16_000

job = json.load(sys.stdin)
length, hop, size = job["length"], job["hop"], 512
samples = np.pad(job["samples"], (length - hop) // 2, mode="symmetric")

# librosa leaves each frame's mean in, so it is given the frames end to end, less their means.
frames = librosa.util.frame(samples, frame_length=length, hop_length=hop, axis=0)
frames = librosa.util.pad_center(frames - frames.mean(axis=1, keepdims=True), size=size, axis=1)
powers = librosa.feature.melspectrogram(
    y=frames.ravel(),
    sr=RATE,
    n_fft=size,
    hop_length=size,
    win_length=length,
    window=job["window"],
    center=False,
    n_mels=job["bands"],
    fmin=job["lowHz"],
    fmax=job["highHz"],
    htk=True,
    norm=None,
)
cepstra = librosa.feature.mfcc(S=np.log(np.maximum(powers, 1e-10)), n_mfcc=job["coefficients"])
deltas = librosa.feature.delta(cepstra, width=5, mode="nearest")
json.dump(np.vstack([cepstra, deltas]).T.ravel().tolist(), sys.stdout)
