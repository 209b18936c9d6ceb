import type { MatrixCell } from '../../../../contract/matrix/cells.ts';
import type { MatrixRow } from '../../../../contract/matrix/matrix.ts';
import { EXPECTED, observedWords, progressWords, toneOf } from '../../../../contract/matrix/words.ts';
import { tag, type Markup } from '../../../core/index.ts';
import type { CasePageData } from '../view.ts';
import { absent } from './frame.ts';

/** With more checks than this, a cell takes two lines. */
const FIT_ON_ONE_LINE = 4;

const groupOf = ({ copy }: MatrixRow) =>
  ['clean', 'buggy', 'fixed'].includes(copy.state) ? copy.state : 'probe';

export function matrixPart({ shown, status }: CasePageData): Markup {
  if (!shown) return absent('The case has not run as it is now.');
  const { checks, rows } = shown.matrix;
  if (rows.length === 0) return absent('The run stopped before any copy of the case was made.');
  const groups = [...new Set(rows.map(groupOf))].map((group) => rows.filter((row) => groupOf(row) === group));

  return tag`<p class="soft">${status === 'signed' ? 'As the signed certificate states it. ' : ''}A row is a fresh
copy of the app. A cell gives what was observed, then what was expected. The suite's figures count tests, and the
checks' count rounds. Partial, stub and overreach copies hold wrong fixes; an alternative holds a right one.</p>
<div class="scroll" role="region" aria-label="Copies by checks" tabindex="0"><table class="matrix${checks.length > FIT_ON_ONE_LINE ? ' many' : ''}">
<thead><tr><th scope="col">Copy</th><th scope="col">suite <small>the host's own tests</small></th>
${checks.map(
  ({ title, detects }) =>
    tag`<th scope="col">${title} <small>${detects ? 'detects the bug' : 'control'}</small></th>`,
)}</tr></thead>
${groups.map((group) => tag`<tbody>${group.map(rowPart)}</tbody>`)}
</table></div>`;
}

const rowPart = (row: MatrixRow) => tag`
<tr><th scope="row"><div>${row.copy.id} <small>${progressWords(row)}</small></div></th>
${row.cells.map((cell) => cellPart(cell, row))}</tr>`;

const cellPart = (cell: MatrixCell, row: MatrixRow) =>
  tag`<td class="${toneOf(cell)}"><b>${observedWords(cell, row)}</b> ${
    cell.expected ? tag`<small>${cell.met === false ? 'but ' : ''}${EXPECTED[cell.expected]}</small>` : ''
  }</td>`;
