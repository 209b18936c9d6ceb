import { State } from '../case.ts';
import type { Certificate } from '../certificate.ts';
import { SuiteScope } from '../events.ts';
import { expectedOf, judged, suiteCell, tally } from './cells.ts';
import type { Matrix, MatrixRow } from './matrix.ts';

/** Builds the matrix from a certificate. A copy whose state only a later release knows is left out. */
export function certifiedMatrix(certificate: Pick<Certificate, 'checks' | 'copies' | 'record'>): Matrix {
  const checks = certificate.checks
    .map(({ name, role }) => ({ id: name, title: name, detects: role === 'detects' }))
    .sort((a, b) => Number(b.detects) - Number(a.detects));

  const rows = certificate.copies.flatMap((certified): MatrixRow[] => {
    const { name, rounds, suiteRuns } = certified;
    const state = State.safeParse(certified.state).data;
    if (!state) return [];
    const suiteScope = SuiteScope.safeParse(certified.suiteScope).data;
    const copy = { id: name, state, rounds, suite: suiteRuns.length > 0, suiteScope };
    const cells = checks.map((check) => {
      const counts = certified.checks.find((each) => each.name === check.id);
      const observed = tally((outcome) => counts?.[outcome] ?? 0);
      return { expected: expectedOf(state, check), observed, failure: null };
    });
    const suite = suiteCell(copy, suiteRuns.at(-1));
    return [
      {
        copy,
        status: 'ran',
        phase: null,
        rounds,
        cells: [suite, ...judged(copy, cells, !!certificate.record)],
      },
    ];
  });
  return { checks, rows, baseline: null, notes: [] };
}
