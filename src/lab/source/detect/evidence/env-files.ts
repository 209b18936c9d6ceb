import { parseEnv } from 'node:util';
import type { Tree } from '../../../core/index.ts';
import { at, fileText, pathsIn, unique } from '../files.ts';
import type { Variables } from './types.ts';

export interface EnvFile {
  path: string;
  /** `example` is for a person to copy. The app loads the other two by itself. */
  kind: 'example' | 'loaded' | 'test';
  values: Variables;
}

const ENV_FILE = /^(\.?env([._-][\w.-]+)?|[\w.-]+\.env|\.flaskenv)$/;
const EXAMPLE = /example|sample|template|tmpl|dist|default/;
const NOT_LOCAL = /prod|staging|deploy|vault|\.([cm]?[jt]sx?|py|json|ya?ml|md|sh)$/;

function kindOf(name: string): EnvFile['kind'] {
  if (/test|(^|[._-])ci($|[._-])/.test(name)) return 'test';
  return EXAMPLE.test(name) ? 'example' : 'loaded';
}

/** The env files in some folders. Of one folder's, the plainest name comes first. */
export const envFilesIn = (tree: Tree, dirs: string[]): EnvFile[] =>
  unique(dirs).flatMap((dir) =>
    pathsIn(tree, dir)
      .filter((name) => ENV_FILE.test(name) && !NOT_LOCAL.test(name))
      .sort((a, b) => a.length - b.length)
      .map((name) => ({
        path: at(dir, name),
        kind: kindOf(name),
        values: Object.fromEntries(
          Object.entries(parseEnv(fileText(tree, at(dir, name))) as Variables).filter(([key]) =>
            /^[A-Za-z_]\w*$/.test(key),
          ),
        ),
      })),
  );
