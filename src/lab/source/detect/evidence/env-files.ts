import { parseEnv } from 'node:util';
import type { Tree } from '../../../core/index.ts';
import { fileText, joinPath, pathsIn, unique } from '../files.ts';
import type { Variables } from './types.ts';

export interface EnvFile {
  path: string;
  /** An `example` is for a person to copy. The app loads the other two kinds itself. */
  kind: 'example' | 'loaded' | 'test';
  values: Variables;
}

const ENV_FILE = /^(\.?env([._-][\w.-]+)?|[\w.-]+\.env|\.flaskenv)$/;
const EXAMPLE = /example|sample|template|tmpl|dist|default/;
const NOT_LOCAL = /prod|staging|deploy|vault|\.([cm]?[jt]sx?|py|json|ya?ml|md|sh)$/;

function envFileKind(name: string): EnvFile['kind'] {
  if (/test|(^|[._-])ci($|[._-])/.test(name)) return 'test';
  return EXAMPLE.test(name) ? 'example' : 'loaded';
}

/** The env files in some folders. Within a folder, the shortest name comes first. */
export const envFilesIn = (tree: Tree, dirs: string[]): EnvFile[] =>
  unique(dirs).flatMap((dir) =>
    pathsIn(tree, dir)
      .filter((name) => ENV_FILE.test(name) && !NOT_LOCAL.test(name))
      .sort((a, b) => a.length - b.length)
      .map((name) => ({
        path: joinPath(dir, name),
        kind: envFileKind(name),
        values: Object.fromEntries(
          Object.entries(parseEnv(fileText(tree, joinPath(dir, name))) as Variables).filter(([key]) =>
            /^[A-Za-z_]\w*$/.test(key),
          ),
        ),
      })),
  );
