import type { MethodName } from '@whospoke/pipeline';
import type { MethodConfig } from '@whospoke/pipeline/node';

interface Limits {
  /** Of one upload. */
  readonly maxMegabytes: number;
  /** Of one upload or live stream. */
  readonly maxSeconds: number;
  /** Uploads being received, waiting for a thread or being worked on. */
  readonly maxJobs: number;
  readonly maxStreams: number;
  /** Wrong keys from one address in a minute. */
  readonly maxWrongKeys: number;
  /** How long a client may neither send nor read. */
  readonly stallSeconds: number;
}

export interface Settings extends Limits {
  readonly db: string;
  readonly host: string;
  readonly port: number;
  readonly key?: string;
  /** Can only recognise. */
  readonly recognitionKey?: string;
  /** Where the token is kept, which stands in for a missing `key`. */
  readonly tokenFile?: string;
  /** For requests that name none, and for saved conversations. */
  readonly method?: MethodName;
  readonly models?: string;
  readonly provider?: MethodConfig['provider'];
  readonly background?: Uint8Array;
  readonly threads?: number;
  /** Proxies in front of the server, whose `X-Forwarded-For` tells the client's address. */
  readonly proxies: number;
}
