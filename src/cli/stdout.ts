import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { codeOf, messageOf } from '../lab/api/index.ts';
import { print } from './output.ts';

/** These mean that the reader closed the pipe, as `| head` does, which is not a failure. */
const READER_GONE = ['EPIPE', 'ECONNRESET', 'ERR_STREAM_DESTROYED'];

/** Exits with 3 if the output could not be written whole. A failed write never interrupts the clean-up. */
export function guardOutput(): void {
  const { stdout, stderr } = process;
  // When stdout is a file, Node writes each chunk with one system call and ignores a short write, as on a full disk.
  // Pipes and terminals are sockets. Asking `fstatSync` would trip a bug in Node: after it has seen a pipe, the next
  // import does not resolve links, and a package that pnpm installed cannot find its own dependencies.
  if (!((stdout as object) instanceof Socket))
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
