import type { CaseFiles } from '../../../contract/views.ts';
import { lab } from '../../lab/connection.ts';
import { runAction } from '../../shell/toasts.tsx';
import { count } from '../../ui/words.ts';
import { captureAs } from '../actions.ts';
import type { Meaning } from './meaning.ts';

const MEANINGS: Record<Meaning, string> = {
  bug: 'the bug',
  partial: 'a partial fix',
  stub: 'a stub fix',
  overreach: 'an overreaching fix',
  alternative: 'an alternative fix',
  fix: 'the fix',
};

/** Turns an edit of the app's source into one of the case's patches. */
export function CaptureBar({
  dir,
  files: { uncaptured, paths, planted },
  meaning,
  onMeaning,
}: {
  dir: string;
  files: CaseFiles;
  meaning: Meaning;
  onMeaning: (meaning: Meaning) => void;
}) {
  if (!uncaptured) {
    return (
      <div className="capture inline">
        <span className="wide muted">
          To change the bug or write a probe, get a copy of the app's source.
        </span>
        <button className="small" onClick={() => runAction(() => lab.makeScratch(dir))}>
          Get the source
        </button>
      </div>
    );
  }

  const hasBug = planted || paths.includes('bug.patch');
  const noEditsHint = hasBug
    ? 'The source holds the buggy code. Edit it into a probe, or another bug.'
    : "Make the bug by editing the app's source.";
  return (
    <div className="capture inline">
      <span className={`wide clipped ${uncaptured.length ? '' : 'muted'}`}>
        {uncaptured.length
          ? `${count(uncaptured.length, 'source file has', 'source files have')} edits that no patch holds.`
          : noEditsHint}
      </span>
      <select
        aria-label="What the edit is"
        value={meaning}
        onChange={(event) => onMeaning(event.target.value as Meaning)}
      >
        {Object.entries(MEANINGS).map(([value, words]) => (
          <option key={value} value={value} disabled={!hasBug && value !== 'bug'}>
            as {words}
          </option>
        ))}
      </select>
      <button className="small" onClick={() => runAction(() => captureAs(dir, meaning))}>
        Capture
      </button>
    </div>
  );
}
