import { useEffect, useState } from 'react';
import { duration } from '../../contract/matrix/words.ts';
import { formatUsd } from '../../contract/money.ts';
import type { Inspection } from '../../contract/views.ts';
import { showCase } from '../cases/actions.ts';
import { lab, failureText } from '../lab/connection.ts';
import type { Polled } from '../lab/polled.ts';
import { withPath } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Pending } from '../ui/Pending.tsx';
import { count, timeText } from '../ui/words.ts';
import { sandboxForUntrustedCode } from './actions.ts';
import { Recorded, Replayed } from './Recorded.tsx';

type Verified = Extract<Inspection, { ok: true }>;

function CertificateFacts({ signer, signerName, certificate }: Verified) {
  const { environment, baseline, timings, models, spendUsd, reportApproved } = certificate;
  return (
    <Facts
      of={{
        'Signed by': (
          <>
            {signerName ?? 'A key that you do not know. It shows that nothing has changed, not who signed.'}
            <br />
            <code className="muted">{signer}</code>
          </>
        ),
        Host: `${certificate.host}: ${count(baseline.passed, 'baseline test')}, ${baseline.setAside.length} set aside`,
        Admitted: `${timeText(Date.parse(timings.startedAt))}, in ${duration(timings.totalMs)}; ${environment.sandbox} on ${environment.platform}`,
        Models:
          models.length > 0 &&
          `${models.map(({ id, name }) => id ?? name).join(', ')}, for ${formatUsd(spendUsd)}`,
        Report: reportApproved ? 'A person approved it' : 'No person is on record as approving it',
      }}
    />
  );
}

function VerifiedView({ verified, isImported }: { verified: Verified; isImported?: boolean }) {
  const { dir, isOwn, title, report, certificate } = verified;
  const [replay, setReplay] = useState<string>();
  /** Returns the export's folder, or throws if its contents no longer match what is shown. */
  async function unchangedDir(): Promise<string> {
    const now = await lab.inspectExport(dir);
    if (
      now.ok &&
      now.signer === verified.signer &&
      JSON.stringify(now.certificate) === JSON.stringify(certificate)
    )
      return dir;
    throw new Error('The export has changed since it was verified. Open it again.');
  }
  async function startReplay() {
    const where = isOwn ? {} : await sandboxForUntrustedCode();
    if (where) setReplay(await lab.startReplay({ export: await unchangedDir(), ...where }));
  }
  async function grade(kind: 'file' | 'folder') {
    // A fix is someone else's code, whoever made the case.
    const where = await sandboxForUntrustedCode();
    const title = kind === 'file' ? 'Choose the patch' : 'Choose the folder in which the app was fixed';
    if (where)
      await withPath({ title, kind }, async (fix) =>
        go({ screen: 'jobs', job: await lab.startGrade({ export: await unchangedDir(), fix, ...where }) }),
      );
  }

  return (
    <div className="sheet" tabIndex={0}>
      <section>
        <div className="inline">
          <Badge word="Verified" tone="good" icon="check" />
          <h2 className="wide clipped">{title}</h2>
          <button onClick={() => runAction(() => grade('file'))}>Grade a patch…</button>
          <button onClick={() => runAction(() => grade('folder'))}>Grade a folder…</button>
          <button onClick={() => runAction(startReplay)}>Replay</button>
          {!isImported && (
            <button
              className="primary"
              onClick={() =>
                runAction(async () => showCase(await lab.importExport(await unchangedDir()), 'Overview'))
              }
            >
              Import
            </button>
          )}
        </div>
        <CertificateFacts {...verified} />
      </section>
      {replay && <Replayed key={replay} id={replay} certificate={certificate} />}
      <section>
        <h2>Report</h2>
        <pre className="output">{report.trim()}</pre>
      </section>
      <Recorded certificate={certificate} />
    </div>
  );
}

/** Verifies an export, and shows what it holds. Key the component by the path. */
export function ExportView({ path, isImported }: { path: string; isImported?: boolean }) {
  const [{ data, error }, setRead] = useState<Polled<Inspection>>({});
  useEffect(() => {
    lab.inspectExport(path).then(
      (inspection) => setRead({ data: inspection }),
      (thrown: unknown) => setRead({ error: failureText(thrown) }),
    );
  }, [path]);

  if (!data)
    return error ? <Pending what="The export" error={error} /> : <Blank icon="spinner" title="Verifying" />;
  if (data.ok) return <VerifiedView verified={data} isImported={isImported} />;
  return (
    <Blank icon="warning" title="This export does not verify">
      <pre className="output">{data.problems.join('\n')}</pre>
      <p>Nothing in it can be trusted. Get it again from whoever made it.</p>
    </Blank>
  );
}
