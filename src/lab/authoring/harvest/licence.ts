import { z } from 'zod';
import { decodeText } from '../../core/index.ts';
import { tryParseJson } from '../../source/index.ts';
import type { GitHistory } from '../../source/index.ts';

const FILES = ['LICENSE', 'LICENCE', 'COPYING', 'License', 'license'].flatMap((name) =>
  ['', '.md', '.txt'].map((ending) => name + ending),
);

/** Recognises each licence by its opening words, or by words that only it has. */
const TEXTS: [RegExp, string][] = [
  [/^.{0,300}GNU AFFERO GENERAL PUBLIC LICENSE Version 3/i, 'AGPL-3.0'],
  [/^.{0,300}GNU LESSER GENERAL PUBLIC LICENSE Version 3/i, 'LGPL-3.0'],
  [/^.{0,300}GNU LESSER GENERAL PUBLIC LICENSE Version 2\.1/i, 'LGPL-2.1'],
  [/^.{0,300}GNU GENERAL PUBLIC LICENSE Version 3/i, 'GPL-3.0'],
  [/^.{0,300}GNU GENERAL PUBLIC LICENSE Version 2/i, 'GPL-2.0'],
  [/^.{0,200}Apache License,? Version 2\.0/i, 'Apache-2.0'],
  [/^.{0,200}Mozilla Public License,? Version 2\.0/i, 'MPL-2.0'],
  [/^.{0,300}Permission is hereby granted, free of charge, to any person obtaining a copy/i, 'MIT'],
  [/^.{0,300}Permission to use, copy, modify, and\/or distribute .* provided that/i, 'ISC'],
  [/^.{0,300}Redistribution and use in source and binary forms.*endorse or promote/i, 'BSD-3-Clause'],
  [/^.{0,300}Redistribution and use in source and binary forms/i, 'BSD-2-Clause'],
  [/^This is free and unencumbered software/i, 'Unlicense'],
];

/** Returns the licence at this commit, since projects change theirs. Reads the licence file, or else package.json. */
export async function licenceAt(history: GitHistory, commit: string): Promise<string> {
  const [manifest, ...files] = await history.read(
    ['package.json', ...FILES].map((path) => `${commit}:${path}`),
  );
  const at = files.findIndex(Boolean);
  const text = decodeText(files[at] ?? Buffer.alloc(0))
    .replace(/\s+/g, ' ')
    .trim();
  if (text) return TEXTS.find(([pattern]) => pattern.test(text))?.[1] ?? `see ${FILES[at]}`;
  const declared = z.object({ license: z.string().trim().min(1).max(100) });
  return declared.safeParse(tryParseJson(decodeText(manifest ?? Buffer.alloc(0)))).data?.license ?? 'unknown';
}
