// @ts-nocheck
// dz MODE SETS [spec...]
import { open, files, audio, score, report, withSettings, X, NETWORK, SUPERVECTOR } from './lab.js';
const [mode, sets, ...specs] = process.argv.slice(2);
const r = await open(mode);
const F = files(sets);
for (const spec of specs.length ? specs : ['-']) {
  const undo = withSettings(spec, [mode === 'n' ? NETWORK : SUPERVECTOR, X]);
  const rs = [];
  const t = process.cpuUsage().user;
  let d = 0;
  for (const f of F) {
    const tl = await r.diarize(await audio(f), { live: !!process.env.LIVE });
    d += tl.duration;
    rs.push({ ...f, ...score(f.ref, tl.turns) });
  }
  report(
    spec + ` ${((process.cpuUsage().user - t) / 1000 / d).toFixed(1)}ms`,
    rs,
    !!process.env.EACH,
  );
  undo();
}
