// People unpack a verified bundle with their own tar. Tar programs disagree on unusual headers, so one can find
// an entry where another sees a file's bytes. This lets through only headers that all of them read alike.
const BLOCK = 512;
const BLANK = Buffer.alloc(BLOCK);
const SIZE = { start: 124, end: 136 };
const TYPE = 156;

/** Passes a tar stream on, or throws. */
export async function* plainTar(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pending: Buffer = Buffer.alloc(0);
  /** How many bytes of the current file are still to come. */
  let skip = 0;
  let hasEnded = false;
  for await (const chunk of chunks) {
    pending = Buffer.concat([pending, chunk.subarray(skip)]);
    skip = Math.max(0, skip - chunk.length);
    while (pending.length >= BLOCK) {
      const isBlank = BLANK.equals(pending.subarray(0, BLOCK));
      if (hasEnded && !isBlank) throw new Error('it goes on after its end');
      hasEnded = isBlank;
      const size = isBlank ? 0 : sizeOf(pending);
      const type = pending.toString('latin1', TYPE, TYPE + 1);
      if (type === 'g') throw new Error('it has a global header');
      if (type === 'x' && pending.length < BLOCK + size) break;
      if (type === 'x') checkFields(pending.toString('latin1', BLOCK, BLOCK + size));
      const whole = BLOCK + Math.ceil(size / BLOCK) * BLOCK;
      skip = Math.max(0, whole - pending.length);
      pending = pending.subarray(whole);
    }
    yield chunk;
  }
}

function sizeOf(header: Buffer): number {
  const digits = /^ *([0-7]+)[ \0]*$/.exec(header.toString('latin1', SIZE.start, SIZE.end))?.[1];
  if (digits === undefined) throw new Error('a header is damaged, or it is no tar archive');
  return parseInt(digits, 8);
}

/** Each field of an extended header is `<length> <key>=<value>\n`. */
function checkFields(text: string): void {
  for (let at = 0; at < text.length;) {
    const [, length, key = ''] = /^([1-9]\d*) ([^\s=\0]+)=/.exec(text.slice(at, at + BLOCK)) ?? [];
    at += Number(length);
    if (text[at - 1] !== '\n') throw new Error('an extended header is damaged');
    if (/^(size$|GNU\.sparse\.)/.test(key)) throw new Error('it has a sparse file, or a second size for one');
  }
}
