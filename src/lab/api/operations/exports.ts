import type { Format } from '../../../contract/formats.ts';
import {
  exportCase,
  exportSet,
  holdsMany,
  type Exported,
  type ExportedSet,
  type StoreWithSpend,
  type TaskOptions,
} from '../../proof/index.ts';

/** One case in Bugwalk's own format is exported straight into `out`. Anything else is a set, with a folder a case. */
export async function exportCases(
  store: StoreWithSpend,
  references: string[],
  out: string,
  options: TaskOptions & { format: Format; replace?: boolean; signal?: AbortSignal },
): Promise<Exported | ExportedSet> {
  const [only, ...more] = references;
  const isSingle =
    options.format === 'bugwalk' && only !== undefined && !more.length && !(await holdsMany(only));
  return isSingle ? exportCase(store, only, out, options) : exportSet(store, references, out, options);
}
