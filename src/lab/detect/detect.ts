import { stringify } from 'yaml';
import type { z } from 'zod';
import type { HostFile } from '../../contract/host.ts';
import type { Tree } from '../tree/tree.ts';

export interface Detected {
  draft: Partial<z.input<typeof HostFile>>;
  missing: { key: 'start' | 'suite' | 'source'; question: string }[];
  notes: string[];
  readyPaths: string[];
  dataPaths: string[];
}

export function detectHost(tree: Tree, folderName: string): Detected {
  const missing = (['start', 'suite', 'source'] as const).map((key) => ({
    key,
    question: `What is ${key}?`,
  }));
  const draft = { version: 1 as const, name: folderName };
  return { draft, missing, notes: [], readyPaths: ['/'], dataPaths: dataPathsOf(tree) };
}

export const hostFileText = (detected: Detected): string => stringify(detected.draft);

export const dataPathsOf = (tree: Tree): string[] => (tree.has('index.html') ? ['/'] : []);
