import { useState } from 'react';
import type { ProbeKind } from '../../contract/case.ts';
import type { CaseDetail } from '../../contract/views.ts';
import { Code } from '../editor/Code.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Diff } from '../ui/Diff.tsx';
import { FileList } from './FileList.tsx';

const PROBES: Record<ProbeKind, string> = {
  partial: 'A fix for only some inputs. A check that detects the bug must fail.',
  stub: 'A fake for the reported input. A check that detects the bug must fail.',
  overreach: 'A fix that breaks something beside it. Some check must fail.',
  alternative: 'A right fix, written differently. Every check must pass.',
};

export function Patches({ detail: { bug, fix, probes } }: { detail: CaseDetail }) {
  const parts = [
    ['Bug', 'From clean to buggy.', bug],
    ['Fix', 'From buggy to fixed.', fix],
    ...probes.map(({ id, kind, text }) => [`Probe: ${id}`, PROBES[kind], text]),
  ];
  return (
    <div className="sheet" tabIndex={0}>
      {parts.map(([title, about, patch = '']) => (
        <section key={title}>
          <div className="inline">
            <h2>{title}</h2>
            <span className="muted">{about}</span>
          </div>
          <Diff patch={patch} />
        </section>
      ))}
      {!probes.length && (
        <p className="muted">
          There are no probes yet. Under Edit, change the source into one and capture it.
        </p>
      )}
    </div>
  );
}

export function Checks({ detail: { checks } }: { detail: CaseDetail }) {
  const [path, setPath] = useState<string>();
  const current =
    checks.find((each) => each.path === path) ??
    checks.find((each) => /\.(spec|test)\./.test(each.path)) ??
    checks[0];
  if (!current) {
    return (
      <Blank icon="info" title="There are no checks yet">
        <p>Under Edit, add Playwright tests in checks/.</p>
      </Blank>
    );
  }
  return (
    <div className="files">
      <div className="side">
        <FileList paths={checks.map((each) => each.path)} current={current.path} onSelect={setPath} />
      </div>
      <div className="pane">
        <Code {...current} />
      </div>
    </div>
  );
}
