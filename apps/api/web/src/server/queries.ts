// What the page knows of the server. Every action reads it anew, and so does a timer.
import {
  MutationCache,
  QueryCache,
  QueryClient,
  queryOptions,
  useMutation,
  useQuery,
  type UseQueryOptions,
} from '@tanstack/preact-query';
import { useRef } from 'preact/hooks';
import { announce } from '../ui/announcements.js';
import { useIsShown } from '../ui/guards.js';
import {
  connect,
  conversations,
  speakers,
  type ConversationDetails,
  type Speaker,
  type SpeakerSummary,
} from './api.js';
import { hasCode } from './http.js';

/** Others may change the store at any time. */
const IDLE_POLL_MS = 4000;
const BUSY_POLL_MS = 700;

export const queryClient: QueryClient = new QueryClient({
  // The server is often on this machine, so the browser's being offline means nothing.
  defaultOptions: {
    queries: { retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
  queryCache: new QueryCache({
    onError(error, { queryKey }): void {
      const isConnected = queryClient.getQueryState(connectionQuery.queryKey)?.status === 'success';
      if (!isConnected || queryKey[0] === 'connection' || !hasCode(error, 'unauthorized')) return;
      void queryClient.invalidateQueries(connectionQuery, { cancelRefetch: false });
    },
  }),
  mutationCache: new MutationCache({ onSettled: () => void queryClient.invalidateQueries() }),
});

/** Polling pauses while the server wants a key. */
function pollInterval(isBusy: unknown = false): number | false {
  const { error } = queryClient.getQueryState(['connection']) ?? {};
  return !hasCode(error, 'unauthorized') && (isBusy ? BUSY_POLL_MS : IDLE_POLL_MS);
}

export const connectionQuery = queryOptions({
  queryKey: ['connection'],
  queryFn: connect,
  refetchInterval: ({ state }) => state.status === 'error' && pollInterval(),
});

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;

export const speakersQuery = queryOptions({
  queryKey: ['speakers'],
  queryFn: async () => (await speakers.list()).sort((a, b) => byName(a.speaker, b.speaker)),
  refetchInterval: () => pollInterval(),
});

export const useSpeakers = (): readonly SpeakerSummary[] => useQuery(speakersQuery).data ?? [];

/** A reading that gives null for what the server does not have. */
const orNull = <Value>(code: string, reading: Promise<Value>): Promise<Value | null> =>
  reading.catch((error: unknown) => (hasCode(error, code) ? null : Promise.reject(error)));

export const speakerQuery = (name: string): UseQueryOptions<Speaker | null> => ({
  queryKey: ['speakers', name],
  queryFn: () => orNull('speaker-not-found', speakers.show(name)),
  refetchInterval: () => pollInterval(),
  gcTime: 0,
});

export const conversationsQuery = queryOptions({
  queryKey: ['conversations'],
  queryFn: () => conversations.list(),
  refetchInterval: ({ state }) => pollInterval(state.data?.some(({ job }) => job)),
});

export const conversationQuery = (id: string): UseQueryOptions<ConversationDetails | null> => ({
  queryKey: ['conversations', id],
  queryFn: () => orNull('conversation-not-found', conversations.show(id)),
  refetchInterval: ({ state }) => pollInterval(state.data?.job),
  gcTime: 0,
});

export interface Action<Input extends unknown[]> {
  /** Does nothing while an earlier run is under way. */
  run(...input: Input): void;
  readonly isBusy: boolean;
  readonly error: Error | null;
}

/** Changes something. If it fails after its dialog has closed, the page says so under `title`. */
export function useAction<Input extends unknown[]>(
  title: string,
  work: (...input: Input) => Promise<unknown>,
): Action<Input> {
  const isShown = useIsShown();
  const isRunning = useRef(false);
  const { mutate, isPending, error } = useMutation({
    mutationFn: (task: () => Promise<unknown>) => task().finally(() => (isRunning.current = false)),
    onError: ({ message }) => isShown.current || announce('error', `${title} failed. ${message}`),
  });
  return {
    isBusy: isPending,
    error,
    run(...input): void {
      if (isRunning.current) return;
      isRunning.current = true;
      mutate(() => work(...input));
    },
  };
}
