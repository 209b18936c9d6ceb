import type { Editable } from '../../contract/calls.ts';
import { useText } from '../lab/useText.ts';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Code } from './Code.tsx';

export function FileEditor({ what, path, onEdit }: { what: Editable; path: string; onEdit?: () => void }) {
  const { text, saved, theirs, error, edit, resolve } = useText(what);
  if (text === undefined) return <Pending what="The file" error={error} />;
  return (
    <>
      {error && (
        <Notice tone="bad">{`Your edits are kept in this window, but not on disk yet. ${error}`}</Notice>
      )}
      {theirs && (
        <div className="conflict inline warn" role="alert">
          <span className="wide">This file has changed on disk while you were editing it.</span>
          <button className="small" onClick={() => resolve('theirs')}>
            Take theirs
          </button>
          <button className="small" onClick={() => resolve('mine')}>
            Keep mine
          </button>
        </div>
      )}
      <Code
        path={path}
        text={text}
        onChange={saved?.locked ? undefined : (typed) => (edit(typed), onEdit?.())}
      />
      <p className="saving clipped">
        {saved?.locked ??
          (text === saved?.text ? 'Saved as you type. Changes on disk show up here.' : 'Saving…')}
      </p>
    </>
  );
}
