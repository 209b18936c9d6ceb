// Converts between scripts and the steps of a record's file.
import { MARKER, type ExpectedReply, type RecordedStep } from '../../../contract/record.ts';
import {
  Flow,
  Fresh,
  isRecord,
  mapInputs,
  type Json,
  type Leaf,
  type Path,
  type Script,
  type Step,
  type Value,
} from '../../source/index.ts';

function encodeLeaf(leaf: Leaf): Json {
  if (leaf instanceof Fresh) return { [MARKER]: 'unique', text: leaf.text };
  if (!(leaf instanceof Flow)) return leaf;
  return { [MARKER]: 'from', step: leaf.step, path: leaf.path, ...(leaf.prefix && { prefix: leaf.prefix }) };
}

function decode(value: Json): Value {
  if (Array.isArray(value)) return value.map(decode);
  if (!isRecord(value)) return value;
  const { [MARKER]: marker, text, step, path, prefix } = value;
  if (marker === 'unique' && typeof text === 'string') return new Fresh(text);
  if (marker === 'from' && typeof step === 'number' && Array.isArray(path))
    return new Flow(step, path as Path, typeof prefix === 'string' ? prefix : '');
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, decode(each)]));
}

export function recordedStep(step: Step, expect: ExpectedReply): RecordedStep {
  const { id, method, isForm, raw, tail, capture, pauseMs } = step;
  const { path, query, headers, body } = mapInputs(step, (leaf) => encodeLeaf(leaf) as Leaf) as Pick<
    RecordedStep,
    'path' | 'body'
  > &
    Required<Pick<RecordedStep, 'query' | 'headers'>>;
  const unlessEmpty = (part: Record<string, Json>) => (Object.keys(part).length ? part : undefined);
  return {
    id,
    method,
    path,
    query: unlessEmpty(query),
    headers: unlessEmpty(headers),
    body,
    isForm,
    raw,
    tail,
    capture,
    pauseMs,
    expect,
  };
}

export const scriptOfScenario = (scenario: RecordedStep[]): Script =>
  scenario.map(({ path, query = {}, headers = {}, body, ...rest }) => ({
    ...rest,
    ...(decode({ path, query, headers, ...(body !== undefined && { body }) }) as object as Pick<
      Step,
      'path' | 'query' | 'headers' | 'body'
    >),
  }));
