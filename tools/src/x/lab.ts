// @ts-nocheck
import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import crypto from 'node:crypto';
import { readChannels } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import { openRecognizer } from '@whospoke/pipeline/node';
// @ts-ignore
import { turns, voices, matched, namingErrors } from '/work/shared/bench/turns.mjs';
export { X } from '../../../packages/pipeline/src/diarization/x.js';
export { NETWORK, SUPERVECTOR } from '../../../packages/pipeline/src/diarization/tuning.js';
export const S = '/tmp/scratch/timelines';
const cf = S + '/cache.bin';
const cache: Map<string, any> = fs.existsSync(cf) ? v8.deserialize(fs.readFileSync(cf)) : new Map();
let dirty = false;
process.on('exit', () => {
  if (dirty) fs.writeFileSync(cf, v8.serialize(cache));
});
const key = (x: any) => {
  const d = x.data ?? x;
  return crypto
    .createHash('md5')
    .update(new Uint8Array(d.buffer, d.byteOffset, d.byteLength))
    .digest('base64');
};
function memo(o: any, name: string) {
  const f = o[name].bind(o);
  o[name] = async (xs: any[]) => {
    const ks = xs.map((x) => name + key(x));
    const miss = [...ks.keys()].filter((i) => !cache.has(ks[i]));
    if (miss.length) {
      dirty = true;
      const r = await f(miss.map((i) => xs[i]));
      miss.forEach((i, j) => cache.set(ks[i], r[j]));
    }
    return ks.map((k) => cache.get(k));
  };
}
export async function open(mode: string, db?: string) {
  const r: any = await openRecognizer({
    db,
    create: true,
    method: mode === 'n' ? 'neural' : 'ubm',
    models: mode === '0' ? 'none' : process.env.WHOSPOKE_TEST_MODELS,
    networkThreads: 1,
  } as any);
  const n = await r.context.networks();
  if (n?.segmentation) memo(await n.segmentation.load(), 'segment');
  if (mode === 'n') memo(await n.embedding.load(), 'embed');
  return r;
}
export function files(sets: string) {
  return sets.split(',').flatMap((set) => {
    const name = set.replace('-mono', '');
    const dir =
      name === 'books'
        ? process.env.SETS + '/books/talks'
        : name === 'mobile'
          ? process.env.SETS + '/mobile/talks'
          : ['meetings', 'calls'].includes(name)
            ? '/work/shared/corpus/' + name
            : S + '/talks/' + name;
    return fs
      .readdirSync(dir)
      .filter((f) => /\.(wav|opus|flac)$/.test(f))
      .map((f) => ({
        set,
        id: path.parse(f).name,
        file: path.join(dir, f),
        ref: turns(fs.readFileSync(path.join(dir, path.parse(f).name + '.rttm'), 'utf8')),
      }));
  });
}
export async function audio(f: any) {
  if (f.audio) return f.audio;
  const parts: any[] = [];
  for await (const c of readChannels(audioFile(f.file)))
    parts.push(c.channels.map((x) => x.slice()));
  let ch = parts[0].map((_: any, i: number) => {
    const o = new Float32Array(parts.reduce((n, p) => n + p[i].length, 0));
    let a = 0;
    for (const p of parts) {
      o.set(p[i], a);
      a += p[i].length;
    }
    return o;
  });
  if (f.set.endsWith('-mono')) ch = [ch[0].map((x: number, i: number) => (x + ch[1][i]) / 2)];
  return (f.audio = { samples: ch, sampleRate: 16000 });
}
/** fast scorer */
export function score(ref: any[], sys: any[], match = true) {
  sys = sys.map((t) => ({ ...t, speaker: t.speaker ?? 'unknown' }));
  if (match && sys.length) sys = matched(ref, sys);
  const n = Math.ceil(100 * Math.max(...[...ref, ...sys].map((t) => t.end))) + 1;
  const ids = new Map<string, number>();
  const mask = (l: any[]) => {
    const m = new Array(n).fill(0n);
    for (const t of l) {
      if (!ids.has(t.speaker)) ids.set(t.speaker, ids.size);
      const b = 1n << BigInt(ids.get(t.speaker)!);
      for (let i = Math.max(0, Math.round(t.start * 100)); i < Math.round(t.end * 100); i++)
        m[i] |= b;
    }
    return m;
  };
  const R = mask(ref),
    H = mask(sys),
    skip = new Uint8Array(n);
  for (const t of ref)
    for (const e of [t.start, t.end])
      skip.fill(1, Math.max(0, Math.round(e * 100 - 25)), Math.round(e * 100 + 25));
  const pc = (x: bigint) => {
    let c = 0;
    for (; x; x &= x - 1n) c++;
    return c;
  };
  const s = { spoken: 0, missed: 0, invented: 0, confused: 0 };
  for (let i = 0; i < n; i++) {
    if (skip[i]) continue;
    const a = pc(R[i]),
      b = pc(H[i]);
    s.spoken += a;
    s.missed += Math.max(0, a - b);
    s.invented += Math.max(0, b - a);
    s.confused += Math.min(a, b) - pc(R[i] & H[i]);
  }
  return { ...s, people: voices(ref).length, found: voices(sys).length };
}
export function report(label: string, rs: any[], each = false) {
  const by = new Map<string, any[]>();
  for (const r of rs) by.set(r.set, [...(by.get(r.set) ?? []), r]);
  const fig = (l: any[]) => {
    const t = (k: string) => l.reduce((a, r) => a + r[k], 0),
      p = (x: number) => ((100 * x) / t('spoken')).toFixed(1);
    return `${p(t('missed') + t('invented') + t('confused'))}(${p(t('missed'))}/${p(t('invented'))}/${p(t('confused'))} +${l.reduce((a, r) => a + Math.max(0, r.found - r.people), 0)}-${l.reduce((a, r) => a + Math.max(0, r.people - r.found), 0)})`;
  };
  if (each) for (const r of rs) console.log(' ', r.id, `${r.found}/${r.people}`, fig([r]));
  console.log(
    label.padEnd(22),
    'ALL',
    fig(rs),
    [...by].map(([k, l]) => `${k.slice(0, 4)} ${fig(l)}`).join(' '),
  );
}
export function withSettings(spec: string, objs: any[]) {
  const undo: any[] = [];
  for (const kv of spec.split(',').filter((x) => x.includes('='))) {
    const [k, v] = kv.split('=');
    const o = objs.find((o) => k in o);
    if (!o) throw new Error(k);
    undo.push([o, k, o[k]]);
    o[k] = +v;
  }
  return () => undo.reverse().forEach(([o, k, v]) => (o[k] = v));
}
