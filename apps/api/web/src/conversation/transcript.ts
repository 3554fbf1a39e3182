import type { Span, VoiceTurn } from '@whospoke/pipeline';

type Segment = Span & { readonly text: string; readonly voice: string | null };

/** The turn, of some in order of their starts, that is nearest to a time. */
function nearest(turns: readonly VoiceTurn[], time: number): VoiceTurn | undefined {
  let [low, high] = [0, turns.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (turns[middle].start <= time) low = middle + 1;
    else high = middle;
  }
  const [before, after] = [turns[low - 1], turns[low]];
  if (!before || !after) return before ?? after;
  return time - before.end <= after.start - time ? before : after;
}

/** The words of each turn, by its id. Every segment goes to the nearest turn of its voice. */
export function wordsByTurn(
  turns: readonly VoiceTurn[],
  segments: readonly Segment[],
): Map<string, string> {
  const byVoice = new Map<string | null, VoiceTurn[]>(turns.map(({ voice }) => [voice, []]));
  for (const turn of turns) byVoice.get(turn.voice)!.push(turn);
  const words = new Map<string, string>();
  for (const { start, end, voice, text } of segments) {
    const turn = nearest(byVoice.get(voice) ?? turns, (start + end) / 2);
    if (turn) words.set(turn.id, `${words.get(turn.id) ?? ''} ${text.trim()}`.trimStart());
  }
  return words;
}
