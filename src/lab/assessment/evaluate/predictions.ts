// Reads patches in SWE-bench's form: JSON Lines, a list, or an object by id. A bad row spoils no other.
import { basename } from 'node:path';
import { z } from 'zod';
import { InputError, LIMITS, messageOf, plural, readLimited, someOf, validated } from '../../core/index.ts';
import { isObject, jsonRows, type JsonRow } from './json-rows.ts';
import type { ImportedAttempt } from './records.ts';

const MOST_ROWS = 100_000;

/** SWE-bench's own key comes first. Its older harness and other tools write the others. */
const MODEL_KEYS = ['model_name_or_path', 'model', 'model_name'];
const name = z.string().trim().min(1).max(500);
// Null is how harnesses write an attempt that changed nothing.
const Prediction = z.object({ instance_id: name, model_patch: z.string().nullable() });

export async function readPredictions(
  path: string,
  warn?: (text: string) => void,
): Promise<ImportedAttempt[]> {
  const isRow = (data: unknown) => isObject(data) && ('instance_id' in data || 'model_patch' in data);
  const { rows, isCut } = jsonRows(await readLimited(path, LIMITS.fileBytes), isRow, MOST_ROWS);
  if (rows.length > MOST_ROWS) throw new InputError(`${path} holds over ${MOST_ROWS} predictions.`);
  const read = rows.map((row, at) => predictionOf(row, isCut && at === rows.length - 1));
  const faults = read.flatMap(({ fault }) => fault ?? []);
  if (faults.length === read.length)
    throw new InputError(faults[0] ? `${path}, ${faults[0]}` : `${path} holds no prediction.`);
  if (isCut)
    warn?.(`${path} is cut short. Its whole rows are graded, and a case that it lacks counts in no rate.`);
  if (faults.length)
    warn?.(`${path} has ${plural(faults.length, 'row')} with no patch to grade: ${someOf(faults)}`);

  const unnamed = basename(path).replace(/\.jsonl?$/i, '');
  const solvers = [...new Set(read.flatMap(({ fault, solver }) => (fault ? [] : (solver ?? unnamed))))];
  // A bad row adds no solver of its own, which would then lack every other case.
  const solverOf = ({ fault, solver }: Read) =>
    !fault
      ? (solver ?? unnamed)
      : solvers.find((each) => each === solver || (!solver && solvers.length === 1));
  return read.flatMap((each): ImportedAttempt[] => {
    const { task, place, patch, fault, isMissing } = each;
    const solver = solverOf(each);
    const from = `${basename(path)}, ${place}`;
    return task && solver
      ? [
          {
            task,
            solver,
            from,
            patch,
            isMissing,
            isFileCut: isCut,
            message: fault && `${basename(path)}, ${fault}`,
          },
        ]
      : [];
  });
}

type Read = Partial<Pick<ImportedAttempt, 'task' | 'solver' | 'patch' | 'isMissing'>> & {
  place: string;
  fault?: string;
};

/** A whole row with no patch is a case left out, as in SWE-bench. A damaged one says nothing about its solver. */
function predictionOf({ place, key, data, damaged }: JsonRow, isCut: boolean): Read {
  const row = isObject(data) && key !== undefined ? { instance_id: key, ...data } : data;
  const field = (wanted: string) =>
    name.safeParse(
      isObject(row) ? row[wanted] : new RegExp(`"${wanted}"\\s*:\\s*"([^"\\\\]*)"`).exec(damaged ?? '')?.[1],
    ).data;
  const about = { place, task: field('instance_id') ?? key, solver: MODEL_KEYS.map(field).find(Boolean) };
  if (damaged !== undefined)
    return { ...about, fault: `${place}, is not JSON${isCut ? ': it is cut short' : ''}.` };
  try {
    return { ...about, patch: bytesOf(validated(row, `${place},`, Prediction).model_patch ?? '') };
  } catch (error) {
    return { ...about, isMissing: true, fault: messageOf(error) };
  }
}

/** Python writes a byte that is no UTF-8 as a lone surrogate. */
const bytesOf = (patch: string): Buffer =>
  Buffer.concat(
    patch
      .split(/([\udc80-\udcff])/u)
      .map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) & 0xff) : Buffer.from(part))),
  );
