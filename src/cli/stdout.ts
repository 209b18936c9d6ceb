import { fstatSync, writeFileSync } from 'node:fs';
import { codeOf, messageOf } from '../lab/api/index.ts';
import { print } from './output.ts';

/** A reader that has gone, as after `| head`, wanted no more. */
const READER_GONE = ['EPIPE', 'ECONNRESET', 'ERR_STREAM_DESTROYED'];

/** Makes a command whose answer was not written whole exit with 3. No failed write cuts its clean-up short. */
export function guardOutput(): void {
  const { stdout, stderr } = process;
  // Node writes each piece to a file with one call, and ignores it if the disk took only a part.
  if (fstatSync(stdout.fd).isFile())
    stdout._write = (chunk: Buffer, _, done) => {
      try {
        writeFileSync(stdout.fd, chunk);
      } catch (error) {
        return done(error as Error);
      }
      done();
    };
  let failure: unknown;
  stdout.on('error', (error) => {
    if (!READER_GONE.includes(codeOf(error) ?? '')) failure ??= error;
  });
  stderr.on('error', () => undefined);
  process.on('exit', () => {
    if (!failure) return;
    print(
      stderr,
      `error: The output was not written whole (${messageOf(failure)}). Make room, or send it elsewhere.`,
    );
    process.exitCode = 3;
  });
}
