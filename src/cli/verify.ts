import { verifyExport } from '../lab/api/index.ts';
import { command, KEY_OPTION, printingResult, type Result } from './command.ts';

export function verificationResult(
  verification: Awaited<ReturnType<typeof verifyExport>>,
  key?: string,
): Result {
  const { ok, signer } = verification;
  if (!verification.ok) {
    const { problems } = verification;
    return {
      json: { ok, signer, problems },
      text: ['does not verify', ...problems].join('\n  '),
      exitCode: 1,
    };
  }
  const trust = key
    ? 'That is the key you gave.'
    : 'Nothing has changed since. To know whose key that is, pass their public key with --key.';
  return {
    json: { ok, signer, problems: [], certificate: verification.certificate },
    text: `verified: signed by ${signer}\n  ${trust}`,
  };
}

export const verifyCommand = command(
  'verify',
  "check an export's digests, signature and bundles, running none of it",
)
  .argument('<export>', 'the folder that `export` wrote')
  .option(...KEY_OPTION)
  .action(
    printingResult(async (dir: string, { key }: { key?: string }) =>
      verificationResult(await verifyExport(dir, key), key),
    ),
  );
