"""Reads {models, clips} as JSON, and prints each clip's fbank, embedding and segmentation."""
import json
import os
import sys

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import kaldi_native_fbank as knf
import numpy as np
import onnxruntime

request = json.load(sys.stdin)
embedder, segmenter = (
    onnxruntime.InferenceSession(f"{request['models']}/{name}.onnx") for name in ("embedding", "segmentation")
)


def reference(clip):
    options = knf.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    stream = knf.OnlineFbank(options)
    stream.accept_waveform(16000, clip)
    stream.input_finished()
    fbank = np.array([stream.get_frame(i) for i in range(stream.num_frames_ready)], np.float32)
    [[embedding]] = embedder.run(None, {"x": (fbank - fbank.mean(0))[None]})
    [logits] = segmenter.run(None, {"input_values": np.array([[clip]], np.float32)})
    return {
        "fbank": fbank.ravel().tolist(),
        "embedding": (embedding / np.linalg.norm(embedding)).tolist(),
        "segmentation": logits.ravel().tolist(),
    }


json.dump([reference(clip) for clip in request["clips"]], sys.stdout)
