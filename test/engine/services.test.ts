import { describe, expect, test } from 'vitest';
import { OTHER_SMTP_PORTS, SERVICES, STANDARD_PORTS } from '../../src/contract/services.ts';
import { findServer, serversNeeded } from '../../src/lab/core/toolchain/servers.ts';
import { commandOptions } from '../../src/lab/engine/copy/commands.ts';
import { withCopy, type Copy } from '../../src/lab/engine/copy/copy.ts';
import { httpGet } from '../../src/lab/engine/sandbox/http.ts';
import { lacking, tempDir } from '../support/cli.ts';
import { KINDS, noEngine, sh, withBench } from '../support/sandbox.ts';
import { storesApp } from '../support/stores-app.ts';

const installed = await Promise.all(serversNeeded([...SERVICES]).map(findServer));
const noServers = () => lacking('PostgreSQL, MariaDB, MongoDB and Redis', installed.every(Boolean));

async function stores(copy: Copy, args: string) {
  const { code, text } = await sh(
    copy.sandbox,
    `node src/stores.js ${args}`,
    commandOptions(copy.bench, copy.env),
  );
  expect(code, text).toBe(0);
  return JSON.parse(text);
}

const inEach = (value: unknown) => Object.fromEntries(SERVICES.map((name) => [name, [value, value]]));

for (const kind of KINDS) {
  describe.skipIf(kind === 'docker' ? noEngine() : noServers())(kind, () => {
    test('each service is seeded, survives a crash, and is reset as a whole', async () => {
      const tree = await storesApp();
      const host = {
        tree,
        services: SERVICES,
        databases: ['shop_test'],
        database_users: ['shop-owner'],
        seed: 'node src/stores.js add apple',
      };
      await withBench(kind, tempDir(), host, (bench) =>
        withCopy(bench, { id: 'clean', tree }, async (copy) => {
          await copy.reset();
          await stores(copy, 'add kiwi');
          await stores(copy, 'litter');
          await copy.services.crashDatabases();
          expect(await stores(copy, 'list')).toEqual(inEach(['apple', 'kiwi']));
          expect(await stores(copy, 'hasLitter')).toEqual(inEach(true));

          await copy.reset();
          expect(await stores(copy, 'list')).toEqual(inEach(['apple']));
          expect(await stores(copy, 'hasLitter')).toEqual(inEach(false));

          const reaches = (port: number) =>
            `node -e 'net.connect(${port}, "::1", () => process.exit(0))' && echo ${port}`;
          const ports = [...Object.values(STANDARD_PORTS), ...OTHER_SMTP_PORTS];
          expect((await sh(copy.sandbox, ports.map(reaches).join(';'))).text).toBe(ports.join('\n'));

          const { mailbox } = copy.services.ports;
          const reply = await httpGet(copy.sandbox, mailbox, '/messages', 10_000, bench.job.signal);
          expect(JSON.parse(String(reply?.body))[0]).toEqual({
            to: ['given@example.test', 'hidden@example.test'],
            from: 'shop@example.test',
            subject: 'apple',
            text: expect.stringMatching(/^Grüße\s*$/),
            html: expect.stringContaining('<a href="/v?t=1">Grüße</a>'),
          });
        }),
      );
    });
  });
}
