import { tag, type Markup } from '../../../core/index.ts';
import { baselinePart, digestsPart, facts, runFacts } from '../../bundle/index.ts';
import type { CasePageData } from '../view.ts';
import { absent } from './frame.ts';

/** An import's certificate is rendered from its signed statement, since its own certificate.html is untrusted markup. */
export function certificatePart({ certificate }: CasePageData): Markup {
  if (!certificate) return absent('There is none: only a case that passed admission as it is now has one.');
  const { evidence, signature } = certificate;
  const made = evidence.copies.filter(({ madeByLab }) => madeByLab).map(({ name }) => name);
  const source = signature
    ? tag`The certificate that this case was imported with, for its signer's run of
${evidence.timings.startedAt.slice(0, 10)}. The signature held when this site was written. It proves that nothing
changed, not who signed: compare the signer with a key that you trust.`
    : tag`What a certificate states of this run. This page is not signed: <code>bugwalk export</code> writes the
signed one, which has the same tree ids.`;

  return tag`<p class="soft">${source}</p>
<div class="columns">
<div><h3>How it ran</h3>
${facts([...runFacts(evidence), ['Probes by the lab', made.join(' · ') || 'none']])}</div>
<div><h3>Baseline</h3>
${baselinePart(evidence)}
<h3>Caveats</h3>
${evidence.caveats.map((caveat) => tag`<p>${caveat}</p>`)}</div>
</div>
<h3>Digests (SHA-256)</h3>
${digestsPart(evidence, signature ? { ...signature.digests, Signer: signature.signer } : {})}`;
}
