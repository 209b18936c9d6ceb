import { useState } from 'react';
import { type ComparedCalls, type ComparedLine, pieces } from './compare.ts';
import type { Side } from './sides.ts';

const CONTEXT_LINES = 3;
const FIRST_LINES = 30;
const MAX_LINES = 5000;
const MAX_LINE_CHARS = 600;

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' });

export function Requests({ sides, requests }: { sides: Side[]; requests: ComparedCalls[] }) {
  const [toggled, setToggled] = useState<number[]>([]);
  if (!requests.length) return <p className="tl-none tl-padded">This check sent no request to the app.</p>;
  const first = requests.findIndex(({ differs }) => differs);

  return requests.map((request, index) => {
    const isOpen = (index === first) !== toggled.includes(index);
    const toggle = () =>
      setToggled(toggled.includes(index) ? toggled.filter((each) => each !== index) : [...toggled, index]);
    return (
      <div key={index} ref={index === first ? reveal : undefined} className="tl-request">
        <button className="tl-columns" aria-expanded={isOpen} onClick={toggle}>
          {request.calls.map((call, side) => (
            <span key={side} title={call?.url}>
              {call ? (
                <>
                  <b>{call.method}</b> <span className="tl-url">{call.url}</span>{' '}
                  {request.lines[side]?.some(({ mark }) => mark === 'differs') && <mark>differs</mark>}{' '}
                  <small>{call.status ?? 'no reply'}</small>
                </>
              ) : (
                sides[side]?.calls && <mark>not sent</mark>
              )}
            </span>
          ))}
        </button>
        {isOpen && <Exchange request={request} />}
      </div>
    );
  });
}

/** Long exchanges are folded to the lines around their differences. */
function Exchange({ request: { lines, differs } }: { request: ComparedCalls }) {
  const [isWhole, setWhole] = useState(false);
  const shown = lines.map((side) =>
    isWhole ? side.slice(0, MAX_LINES) : folded(side, isMarked(side) ? side : lines.find(isMarked)),
  );
  const canUnfold = shown.flat().some((line) => !line || line.text.length > MAX_LINE_CHARS);
  const varies = shown.flat().some((line) => line?.mark === 'varies');

  return (
    <>
      <div className="tl-columns">
        {shown.map((side, index) => (
          <pre key={index}>
            {side.map((line, at) => (
              <TextLine key={at} line={line} isWhole={isWhole} />
            ))}
          </pre>
        ))}
      </div>
      <p className="tl-foot">
        {(isWhole || canUnfold) && (
          <button className="tl-link" onClick={() => setWhole(!isWhole)}>
            {isWhole ? 'Fold' : 'Show all lines'}
          </button>
        )}
        {!differs && 'The same on each side. '}
        {varies && 'Grey lines also differ between clean and fixed, as ids and times do.'}
      </p>
    </>
  );
}

const isMarked = (lines: ComparedLine[]) => lines.some(({ mark }) => mark === 'differs');

/** Keeps the lines around the marks in `guide`, or else the first lines. Null stands for omitted lines. */
function folded(lines: ComparedLine[], guide: ComparedLine[] | undefined): (ComparedLine | null)[] {
  const kept = lines.map((_, at) =>
    guide ? isMarked(guide.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1)) : at < FIRST_LINES,
  );
  return lines.flatMap((line, at) => (kept[at] ? [line] : at === 0 || kept[at - 1] ? [null] : []));
}

function TextLine({ line, isWhole }: { line: ComparedLine | null; isWhole: boolean }) {
  if (!line) return <span className="tl-line tl-gap">⋯</span>;
  const cut = (text: string) =>
    isWhole || text.length <= MAX_LINE_CHARS ? text : `${text.slice(0, MAX_LINE_CHARS)}…`;
  return (
    <span className={line.mark ? `tl-line tl-${line.mark}` : 'tl-line'}>
      {line.mark === 'differs'
        ? pieces(line).map(({ text, marked }, at) => (marked ? <mark key={at}>{cut(text)}</mark> : cut(text)))
        : cut(line.text) || ' '}
    </span>
  );
}
