import { useState } from 'react';
import type { CaseSummary } from '../../contract/calls.ts';
import { Blank } from '../ui/Blank.tsx';
import { arrowKeys } from '../ui/keys.ts';
import { Notice } from '../ui/Notice.tsx';
import { ExportButton } from './ExportButton.tsx';
import { QualificationPane } from './qualification/QualificationPane.tsx';
import { Report } from './Report.tsx';
import { RunButtons } from './RunButtons.tsx';
import type { Told } from './store.ts';

const TABS = ['Qualification', 'Report'] as const;

function Qualifications({ item: { problem, last } }: { item: CaseSummary }) {
  if (problem !== null) {
    return (
      <Blank icon="warning" title="This case cannot be read">
        <pre className="output">{problem}</pre>
        <p>Mend the file, and the case shows here again.</p>
      </Blank>
    );
  }
  if (last) return <QualificationPane key={last.job} last={last} />;
  return (
    <Blank icon="grid" title="This case has not run here yet">
      <p>
        <b>Qualify</b> runs the suite and the checks on fresh copies of the app: clean, buggy, fixed, and one
        for each probe. A case that qualifies can be exported.
      </p>
      <p>
        <b>Quick run</b> takes one clean, one buggy and one fixed copy. Use it for drafts.
      </p>
    </Blank>
  );
}

export function CaseView({ item }: { item: CaseSummary }) {
  const [tab, setTab] = useState<(typeof TABS)[number]>('Qualification');
  const [told, tell] = useState<Told | null>(null);

  return (
    <>
      <header className="case-header">
        <div className="naming">
          <h1 title={item.title}>{item.title || item.name}</h1>
          <p title={item.dir}>{[item.name, item.host, item.kind].filter(Boolean).join(' · ')}</p>
        </div>
        <ExportButton item={item} tell={tell} />
        <RunButtons item={item} tell={tell} onStarted={() => setTab('Qualification')} />
      </header>
      <div role="tablist" onKeyDown={arrowKeys('tab', TABS.length)}>
        {TABS.map((name) => (
          <div
            key={name}
            role="tab"
            aria-selected={name === tab}
            tabIndex={name === tab ? 0 : -1}
            onFocus={() => setTab(name)}
          >
            {name}
          </div>
        ))}
      </div>
      {told && (
        <Notice tone={told.tone} onDismiss={() => tell(null)}>
          {told.text}
        </Notice>
      )}
      <section role="tabpanel" aria-label={tab}>
        {tab === 'Report' ? <Report dir={item.dir} /> : <Qualifications item={item} />}
      </section>
    </>
  );
}
