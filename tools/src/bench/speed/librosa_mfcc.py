"""Prints the median CPU ms that librosa takes for the MFCCs of a WAV file, once it is warm."""

import json
import statistics
import sys
import time
import timeit

import librosa

samples, rate = librosa.load(sys.argv[1], sr=None)
settings = json.loads(sys.argv[2])
times = timeit.repeat(
    lambda: librosa.feature.mfcc(y=samples, sr=rate, **settings),
    timer=time.process_time,
    number=1,
    repeat=9,
)
print(1000 * statistics.median(times))
