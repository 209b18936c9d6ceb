import { posix } from 'node:path';
import { z } from 'zod';
import { decodeText, type Tree, type TreeFile } from '../../core/index.ts';

const texts = z.record(z.string(), z.string()).catch({});
const Manifest = z.object({
  name: z.string().optional().catch(undefined),
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  optionalDependencies: texts,
});

/** One package.json of an app. `dir` is empty for its root, and `dependencies` holds those of every kind. */
export interface AppPackage {
  dir: string;
  hash: string;
  name?: string;
  scripts: Record<string, string>;
  dependencies: Record<string, string>;
}

export const appPackages = (tree: Tree): AppPackage[] =>
  [...tree].flatMap(([path, file]) => {
    const manifest = posix.basename(path) === 'package.json' && parseJsonFile(Manifest, file);
    if (!manifest) return [];
    const { name, scripts, dependencies, devDependencies, optionalDependencies } = manifest;
    return {
      dir: posix.dirname(`/${path}`).slice(1),
      hash: file.hash,
      name,
      scripts,
      dependencies: { ...dependencies, ...devDependencies, ...optionalDependencies },
    };
  });

/** Returns a JSON file's data, or undefined if the file is absent or does not fit the schema. */
export function parseJsonFile<Schema extends z.ZodType>(
  schema: Schema,
  file?: Pick<TreeFile, 'bytes'>,
): z.infer<Schema> | undefined {
  try {
    return file && schema.parse(JSON.parse(decodeText(file.bytes)));
  } catch {
    return undefined;
  }
}
