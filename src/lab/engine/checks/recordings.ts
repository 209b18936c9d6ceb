import { z } from 'zod';
import { Exchange } from '../../../contract/observations.ts';
import { LIMITS, type Store } from '../../core/index.ts';
import type { RoundRecording } from '../executor/protocol.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { RunnerMessageOf } from './runner.ts';

const TRACE_PATH = /^test-results\/[^./\\][^/\\]*\/trace\.zip$/;

/** Stores a check's traffic, screenshots and trace as blobs. No verdict rests on any of them. */
export async function keepRecordings(
  { blobs }: Pick<Store, 'blobs'>,
  sandbox: Sandbox,
  { exchanges, screenshots, trace = '' }: RunnerMessageOf<'result'>,
): Promise<{ traffic?: string; screenshots?: string[]; trace?: string }> {
  const zip = TRACE_PATH.test(trace) ? await sandbox.get(trace, LIMITS.reportBytes) : undefined;
  const pictures = await Promise.all(screenshots.map((each) => blobs.put(Buffer.from(each, 'base64'))));
  return {
    ...(exchanges.length && { traffic: await blobs.put(JSON.stringify(exchanges)) }),
    ...(pictures.length && { screenshots: pictures }),
    ...(zip && { trace: await blobs.put(zip) }),
  };
}

/** Returns the requests and replies of one check in a round. */
export async function readTraffic(
  { blobs }: Pick<Store, 'blobs'>,
  recording: RoundRecording | undefined,
  check: string,
): Promise<Exchange[]> {
  const hash = recording?.checks.find(({ id }) => id === check)?.traffic;
  return hash ? z.array(Exchange).parse(JSON.parse(String(await blobs.get(hash)))) : [];
}
