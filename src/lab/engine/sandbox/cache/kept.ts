/** One thing in the cache that can go by itself. */
export interface CacheItem {
  kind: 'layer' | 'image' | 'build cache' | 'copy' | 'downloads' | 'stray files';
  name: string;
  /** What removing it frees, once all that is older has gone. */
  bytes: number;
  usedAt: number;
  inUse: boolean;
  /** Answers no if it has come into use since, and so stays. */
  remove(): Promise<boolean>;
}

export const bytesOf = (kept: Pick<CacheItem, 'bytes'>[]): number =>
  kept.reduce((sum, { bytes }) => sum + bytes, 0);
