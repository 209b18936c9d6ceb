// Small trees for the tests of detection.
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { detectHost } from '../../src/lab/source/detect/detect.ts';

export type Files = Record<string, string | object>;
export const treeWith = (files: Files) =>
  treeOf(
    Object.fromEntries(
      Object.entries(files).map(([path, it]) => [path, typeof it === 'string' ? it : JSON.stringify(it)]),
    ),
  );
export const detect = (files: Files, folder = 'shop') => detectHost(treeWith(files), folder);
export const app = (manifest: object = {}, files: Files = {}) =>
  detect({
    'package.json': {
      scripts: { start: 'node src/a.js', test: 'jest' },
      dependencies: { express: '5' },
      ...manifest,
    },
    'src/a.js': 'app.listen(process.env.PORT)',
    ...files,
  });
