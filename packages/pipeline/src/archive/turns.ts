// Keeps a conversation's appearances in line with its turns.
import { groupBy } from '../core/group-by.js';
import { Intervals } from '../core/intervals.js';
import { dropEmbeddings, putValue, touch } from '../store/conversations.js';
import type { AppearanceRow, Tables } from '../store/tables.js';
import type { SavedTurn } from './conversation.js';
import { cleanestSpans } from './embeddings.js';

export type Identity = Omit<AppearanceRow, 'conversation' | 'seconds' | 'spans'>;

/** Stores the turns and who each cluster is. A cluster that is left with no turn goes. */
export async function putTurns(
  tables: Tables,
  conversation: string,
  given: readonly SavedTurn[],
  identities: readonly Identity[],
): Promise<void> {
  const byCluster = groupBy(given, ({ cluster }) => cluster);
  const turns = [...byCluster.values()].flatMap(withoutOverlap).sort((a, b) => a.start - b.start);
  await putValue(tables, conversation, 'turns', turns);
  const spans = cleanestSpans(turns);
  for (const identity of identities.filter(({ cluster }) => byCluster.has(cluster))) {
    const { cluster } = identity;
    const seconds = Intervals.of(byCluster.get(cluster)!).duration;
    const row = { ...identity, conversation, seconds, spans: JSON.stringify(spans.get(cluster)) };
    await tables.appearances.put(row);
  }
  const emptied = identities.map(({ cluster }) => cluster).filter((each) => !byCluster.has(each));
  if (emptied.length > 0) {
    await tables.appearances.delete({ conversation, cluster: emptied });
    await dropEmbeddings(tables, conversation, emptied);
  }
  await touch(tables, [{ conversation }]);
}

/** One voice's turns, joined where a correction has made them overlap. */
function withoutOverlap(turns: readonly SavedTurn[]): SavedTurn[] {
  const joined: SavedTurn[] = [];
  for (const turn of turns.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (!last || turn.start >= last.end) joined.push(turn);
    else joined[joined.length - 1] = { ...last, end: Math.max(last.end, turn.end) };
  }
  return joined;
}
