// Reads patches in SWE-bench's form: JSON Lines, a list, or an object by id. A bad row spoils no other.
import { basename } from 'node:path';
import { z } from 'zod';
import { InputError, LIMITS, messageOf, plural, readLimited, someOf, validated } from '../../core/index.ts';
import { isObject, jsonRows, type JsonRow } from './json-rows.ts';
import type { ImportedAttempt } from './records.ts';

const MAX_ROWS = 100_000;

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
  const { rows, isCut } = jsonRows(await readLimited(path, LIMITS.fileBytes), isRow, MAX_ROWS);
  if (rows.length > MAX_ROWS) throw new InputError(`${path} holds over ${MAX_ROWS} predictions.`);
  const read = rows.map((row, at) => parsePrediction(row, isCut && at === rows.length - 1));
  const faults = read.flatMap(({ fault }) => fault ?? []);
  if (faults.length === read.length)
    throw new InputError(faults[0] ? `${path}, ${faults[0]}` : `${path} holds no prediction.`);
  if (isCut)
    warn?.(`${path} is cut short. Its whole rows are graded, and a case that it lacks counts in no rate.`);
  if (faults.length)
    warn?.(`${path} has ${plural(faults.length, 'row')} with no patch to grade: ${someOf(faults)}`);

  const defaultSolver = basename(path).replace(/\.jsonl?$/i, '');
  const solvers = [...new Set(read.flatMap(({ fault, solver }) => (fault ? [] : (solver ?? defaultSolver))))];
  // A bad row must not introduce a new solver, which would then be missing every other case.
  const solverName = ({ fault, solver }: ParsedPrediction) =>
    !fault
      ? (solver ?? defaultSolver)
      : solvers.find((each) => each === solver || (!solver && solvers.length === 1));
  return read.flatMap((each): ImportedAttempt[] => {
    const { task, place, patch, fault, isMissing } = each;
    const solver = solverName(each);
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

type ParsedPrediction = Partial<Pick<ImportedAttempt, 'task' | 'solver' | 'patch' | 'isMissing'>> & {
  place: string;
  fault?: string;
};

/**
 * An intact row with no patch counts as an omitted case, as in SWE-bench. A damaged row is not held against its
 * solver.
 */
function parsePrediction({ place, key, data, damaged }: JsonRow, isCut: boolean): ParsedPrediction {
  const row = isObject(data) && key !== undefined ? { instance_id: key, ...data } : data;
  const field = (wanted: string) =>
    name.safeParse(
      isObject(row) ? row[wanted] : new RegExp(`"${wanted}"\\s*:\\s*"([^"\\\\]*)"`).exec(damaged ?? '')?.[1],
    ).data;
  const identity = { place, task: field('instance_id') ?? key, solver: MODEL_KEYS.map(field).find(Boolean) };
  if (damaged !== undefined)
    return { ...identity, fault: `${place}, is not JSON${isCut ? ': it is cut short' : ''}.` };
  try {
    return { ...identity, patch: patchBytes(validated(row, `${place},`, Prediction).model_patch ?? '') };
  } catch (error) {
    return { ...identity, isMissing: true, fault: messageOf(error) };
  }
}

/** Restores the bytes that are not UTF-8, which Python's `surrogateescape` writes as lone surrogates. */
const patchBytes = (patch: string): Buffer =>
  Buffer.concat(
    patch
      .split(/([\udc80-\udcff])/u)
      .map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) & 0xff) : Buffer.from(part))),
  );
