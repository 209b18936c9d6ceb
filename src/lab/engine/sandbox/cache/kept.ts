/** An item of the cache that can be evicted separately. */
export interface CacheItem {
  kind: 'layer' | 'image' | 'build cache' | 'copy' | 'downloads' | 'stray files';
  name: string;
  /** The space that removing it frees, once all older items have been removed. */
  bytes: number;
  usedAt: number;
  inUse: boolean;
  /** Returns false, and keeps the item, if it has come into use since it was listed. */
  remove(): Promise<boolean>;
}

export const totalBytes = (kept: Pick<CacheItem, 'bytes'>[]): number =>
  kept.reduce((sum, { bytes }) => sum + bytes, 0);
