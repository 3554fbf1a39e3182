import { Graph, MICROSOFT, attributesOf, quantizeRows, transposed } from './graph.js';

/**
 * The segmentation network with its LSTMs, two thirds of its work, in 8 bits. They find their
 * inputs' range in each run. SincNet stays in float32, since a waveform in 8 bits loses quiet speech.
 */
export function quantizeSegmentation(model: Uint8Array, weightLimit: number): Uint8Array {
  const graph = new Graph(model);
  for (const lstm of graph.all('LSTM')) {
    const [x, w, r, bias = '', lengths = '', h = '', c = '', peepholes = ''] = lstm.input;
    const [[weights, ...weightScaling], [recurrence, ...recurrenceScaling]] = [w, r].map((name) => {
      const { data, dims } = graph.weights(name);
      const [directions, gates, inputs] = dims;
      const { integers, scales } = quantizeRows(data, directions * gates, weightLimit);
      return [
        graph.constant(transposed(integers, gates, inputs), [directions, inputs, gates]),
        graph.constant(scales, [directions, gates]),
        graph.constant(new Int8Array(scales.length), [directions, gates]),
      ];
    });
    graph.add(
      'DynamicQuantizeLSTM',
      [
        x,
        weights,
        recurrence,
        bias,
        lengths,
        h,
        c,
        peepholes,
        ...weightScaling,
        ...recurrenceScaling,
      ],
      attributesOf(lstm),
      { domain: MICROSOFT, output: lstm.output[0] },
    );
  }
  return graph.encode();
}
