// A user's own embedder: the cepstrum of the speech's all-pole spectrum, by Levinson's recursion.
const ORDER = 20;

export default {
  id: 'lpc-1',
  embed(samples) {
    const r = Array.from({ length: ORDER + 1 }, (_, lag) => {
      let sum = 0;
      for (let i = lag; i < samples.length; i++) sum += samples[i] * samples[i - lag];
      return sum;
    });
    let [a, error] = [[], r[0] * 1.0001];
    for (let m = 0; m < ORDER; m++) {
      const k = a.reduce((sum, ai, i) => sum - ai * r[m - i], r[m + 1]) / error;
      a = [...a.map((ai, i) => ai - k * a[m - 1 - i]), k];
      error *= 1 - k * k;
    }
    const c = [];
    a.forEach((an, n) =>
      c.push(c.reduce((sum, ck, k) => sum + ((k + 1) / (n + 1)) * ck * a[n - 1 - k], an)),
    );
    return c.map((value, n) => value * (n + 1));
  },
};
