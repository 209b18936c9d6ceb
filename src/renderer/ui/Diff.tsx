import { parsePatch, type StructuredPatch } from 'diff';
import { Fragment } from 'react';

const KINDS: Record<string, string> = { '+': 'added', '-': 'removed' };
const MAX_PATCH_CHARS = 300_000;

function parsed(patch: string): StructuredPatch[] {
  try {
    return patch.length > MAX_PATCH_CHARS ? [] : parsePatch(patch).filter(({ hunks }) => hunks.length);
  } catch {
    return [];
  }
}

function Hunk({ oldStart, newStart, lines }: StructuredPatch['hunks'][number]) {
  let [before, after] = [oldStart, newStart];
  return lines
    .filter((line) => !line.startsWith('\\'))
    .map((line, index) => (
      <div key={index} className={`line ${KINDS[line[0] ?? ''] ?? ''}`}>
        <i>{line[0] !== '+' && before++}</i>
        <i>{line[0] !== '-' && after++}</i>
        <code>{line}</code>
      </div>
    ));
}

/** A patch that is too large or cannot be parsed is shown as plain text. */
export function Diff({ patch }: { patch: string }) {
  const files = parsed(patch);
  if (!files.length)
    return <pre className="output">{patch.slice(0, MAX_PATCH_CHARS) || 'Nothing is changed.'}</pre>;
  return files.map(({ oldFileName, newFileName, hunks }, index) => (
    <div key={index} className="diff">
      <code className="name">
        {(newFileName === '/dev/null' ? oldFileName : newFileName)?.replace(/^[ab]\//, '')}
      </code>
      {hunks.map((hunk, nth) => (
        <Fragment key={nth}>
          {nth > 0 && <hr />}
          <Hunk {...hunk} />
        </Fragment>
      ))}
    </div>
  ));
}
