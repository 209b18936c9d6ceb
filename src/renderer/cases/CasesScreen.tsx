import './cases.css';
import { useEffect } from 'react';
import { runMenuCommand } from '../shell/commands.ts';
import { usePlace } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { askToWriteSite } from './actions.ts';
import { CaseList } from './CaseList.tsx';
import { CaseView } from './CaseView.tsx';
import { useCases } from './store.ts';

function MultipleSelection({ dirs }: { dirs: string[] }) {
  return (
    <Blank icon="grid" title={`${dirs.length} cases are selected`}>
      <p>They run one after another. Only those that have qualified as they are now are exported.</p>
      <div className="inline">
        <button onClick={() => runMenuCommand('forgetCase')}>Take off the list…</button>
        <button onClick={() => runAction(() => askToWriteSite(dirs))}>Site…</button>
        <button onClick={() => runMenuCommand('exportCase')}>Export…</button>
        <button onClick={() => runMenuCommand('quickRun')}>Quick run</button>
        <button className="primary" onClick={() => runMenuCommand('qualify')}>
          Qualify
        </button>
      </div>
    </Blank>
  );
}

export function CasesScreen() {
  const { rows, error, chosen } = useCases();
  const { dir } = usePlace((state) => state.cases);
  const current = (rows?.find((row) => row.dir === dir) ?? rows?.[0])?.dir;

  // Store the default selection, so that a case added later does not replace the one on screen.
  useEffect(() => {
    if (current && current !== dir) usePlace.setState({ cases: { dir: current } });
  }, [current, dir]);

  return (
    <>
      {rows && <CaseList rows={rows} />}
      <main className="screen">
        {rows && error && <Notice tone="bad">The list may be out of date. {error}</Notice>}
        {chosen.length > 1 ? (
          <MultipleSelection dirs={chosen} />
        ) : current ? (
          <CaseView key={current} dir={current} />
        ) : (
          <Pending what="The cases" error={error} />
        )}
      </main>
    </>
  );
}
