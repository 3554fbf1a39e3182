// @ts-nocheck
import { open, files, audio, X } from './lab.js';
import { dot } from '@whospoke/models';
const [mode, sets] = process.argv.slice(2);
const r = await open(mode);
let ch;
X.spy = (c) => (ch = c);
for (const f of files(sets)) {
  await r.diarize(await audio(f));
  const by = new Map();
  for (const c of ch) {
    const o = f.ref.filter(
      (t) => Math.min(t.end, c.end) - Math.max(t.start, c.start) > 0.7 * (c.end - c.start),
    );
    if (o.length == 1 && c.unshared.duration > 0)
      by.set(o[0].speaker, [...(by.get(o[0].speaker) ?? []), c]);
  }
  const m = (A, B) => {
    let s = 0,
      w = 0;
    for (const a of A)
      for (const b of B)
        if (a !== b) {
          s += a.weight * b.weight * dot(a.vector, b.vector);
          w += a.weight * b.weight;
        }
    return s / w;
  };
  const G = [...by.values()].filter((g) => g.length > 2),
    coh = G.map((g) => m(g, g)),
    x = [];
  G.forEach((a, i) =>
    G.slice(0, i).forEach((b, j) => x.push([m(a, b), m(a, b) / Math.sqrt(coh[i] * coh[j])])),
  );
  x.sort((a, b) => b[1] - a[1]);
  console.log(
    f.id,
    'coh',
    coh.map((c) => c.toFixed(2)).join(' '),
    '| cross',
    x
      .slice(0, 3)
      .map((c) => c.map((v) => v.toFixed(2)).join('/'))
      .join(' '),
  );
}
