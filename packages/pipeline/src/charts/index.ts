/**
 * Waveforms, lanes and pie charts of a timeline, as SVG.
 *
 * @module @whospoke/pipeline/charts
 */

export { speakerColors, type SpeakerColors } from './colors.js';
export { pieSvg } from './pie.js';
export { laneSvg, timeAxisSvg, waveformSvg } from './timeline.js';
export { Waveform, type Envelope } from './waveform.js';
