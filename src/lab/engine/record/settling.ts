// An app may go on working after it has answered a write. Checks and records then pause, or right code would fail them by chance.
import { textIn, type Host } from '../../source/index.ts';

/** The waits after a write that are tried in turn, until the app reads back what it wrote every time. */
export const SETTLE_MS = [0, 100, 400];
/** An app that watches files may reload its own data after each write. */
const WATCHES_FILES = /['"]chokidar['"]|\bfs\.watch(File)?\(/;

/** The index in `SETTLE_MS` of the wait to begin with. */
export const firstSettling = ({ tree, scope }: Host): number =>
  WATCHES_FILES.test(textIn(tree, (path) => scope.isSource(path))) ? 1 : 0;
