import { unsupported, type AudioError } from '../errors.js';

const RARE_CODECS = new Map([
  ['ima4', 'Apple IMA4 ADPCM'],
  ['MAC3', 'MACE'],
  ['MAC6', 'MACE'],
  ['GSM ', 'GSM 6.10'],
  ['agsm', 'GSM 6.10'],
  ['QDM2', 'QDesign'],
  ['ilbc', 'iLBC'],
  ['samr', 'AMR'],
  ['sawb', 'AMR-WB'],
  ['ac-3', 'AC-3'],
  ['ec-3', 'E-AC-3'],
]);

/** AIFF, CAF and MP4 name codecs by the same four-character codes. */
export function unsupportedCode(code: string): AudioError {
  return unsupported(RARE_CODECS.get(code) ?? `"${code.trim()}"`);
}
