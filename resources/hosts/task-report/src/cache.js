/** Keeps computed values by key, and drops the least recently used when it is full. */
export function createCache(capacity = 100) {
  const entries = new Map();

  return {
    remember(key, compute) {
      const value = entries.has(key) ? entries.get(key) : compute();
      entries.delete(key);
      entries.set(key, value);
      if (entries.size > capacity) entries.delete(entries.keys().next().value);
      return value;
    },

    clear() {
      entries.clear();
    },
  };
}
