// Tells whether a witness adds anything to those before it.
import { seenIn } from '../probe/rig.ts';
import { keyOfScript } from '../traffic/script.ts';
import { isIdName, look, shown, subjectOf } from '../traffic/views.ts';
import type { Compared } from './compare.ts';

/** Its right and wrong value, unless those say too little to tell one witness from another. */
function valuesOf({ view, right, wrong }: Compared): string | undefined {
  if (!view || view.kind === 'status' || isIdName(subjectOf(view))) return undefined;
  const values = shown([right, wrong].map((answers) => look(answers.at(-1), view) ?? null));
  return values.length > 16 ? values : undefined;
}

/**
 * A witness must show other values than an earlier one, or else lack some value that the site saw in that. The
 * second will do only for a status or the like, or if `isLenient`. `incidental` are values that say nothing, as ids do.
 */
export function isLike(
  given: Compared,
  earlier: Compared,
  incidental: Set<string>,
  isLenient: boolean,
): boolean {
  if (keyOfScript(given.script) === keyOfScript(earlier.script)) return true;
  const values = valuesOf(given);
  if (values && values !== valuesOf(earlier)) return false;
  if (values && !isLenient) return true;
  const seen = seenIn(given.wrong);
  const before = [...seenIn(earlier.wrong)].filter(([code]) => !incidental.has(code));
  return (
    before.length > 0 && before.every(([code, all]) => all.every((value) => seen.get(code)?.includes(value)))
  );
}
