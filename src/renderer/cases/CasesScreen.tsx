import './cases.css';
import { useEffect } from 'react';
import { Blank } from '../ui/Blank.tsx';
import logo from '../ui/logo.svg';
import { Notice } from '../ui/Notice.tsx';
import { CaseList, inListOrder } from './CaseList.tsx';
import { CaseView } from './CaseView.tsx';
import { refreshCases, useCases, watchCases } from './store.ts';

function NoCase({ loaded, error }: { loaded: boolean; error: string | null }) {
  if (error !== null) {
    return (
      <Blank icon="warning" title="The cases cannot be listed">
        <pre className="output">{error}</pre>
        <button onClick={() => void refreshCases()}>Try again</button>
      </Blank>
    );
  }
  if (!loaded) return <Blank icon="spinner" title="Opening the lab" />;
  return (
    <Blank icon="grid" title="No cases yet">
      <p>
        Start one with <code>bugwalk new &lt;host&gt;</code>, or bring one in with{' '}
        <code>bugwalk import &lt;export&gt;</code>.
      </p>
    </Blank>
  );
}

export function CasesScreen() {
  const { cases, error, selected } = useCases();
  useEffect(watchCases, []);
  const listed = inListOrder(cases ?? []);
  const current = listed.find(({ dir }) => dir === selected) ?? listed[0];

  // Pinned, so that a case which arrives later does not take the first one's place on screen.
  useEffect(() => {
    if (current) useCases.setState({ selected: current.dir });
  }, [current]);

  return (
    <div className="cases">
      <nav aria-label="Cases">
        <div className="brand">
          <img src={logo} alt="" />
          Bugwalk
        </div>
        {current && <CaseList cases={listed} selected={current.dir} />}
        {current && error !== null && <Notice tone="bad">This list may be out of date. {error}</Notice>}
      </nav>
      <main>
        {current ? <CaseView key={current.dir} item={current} /> : <NoCase loaded={!!cases} error={error} />}
      </main>
    </div>
  );
}
