import type { Served } from '../../runner/protocol.cts';

export const readTraffic = (_path: string): Promise<Served[]> => Promise.resolve([]);
