// The tiny app, which also counts in Redis and sends mail, at addresses that its code fixes.
import { checksFile, hostFile, SERVER, suiteFile, type Files } from './fixtures.ts';

const NOTIFY = `import { once } from 'node:events';
import { connect } from 'node:net';

/** Sends each line once the one before it is answered, and gives the last answer. */
async function talk(port, lines) {
  const socket = connect(port, 'localhost');
  let answer;
  for (const line of lines) {
    if (line) socket.write(line + '\\r\\n');
    [answer] = await once(socket, 'data');
  }
  socket.destroy();
  return String(answer).trim();
}

export async function notify(response) {
  const count = (await talk(6379, ['INCR notes'])).slice(1);
  const mail = 'Subject: Note ' + count + '\\r\\n\\r\\nHello\\r\\n.';
  await talk(25, ['', 'HELO app', 'MAIL FROM:<app@example.test>', 'RCPT TO:<ann@example.test>', 'DATA', mail]);
  response.end(count);
}
`;

export const mailingApp = (): Files => ({
  'bugwalk.yaml': hostFile({ services: ['redis', 'smtp'] }),
  'src/notify.js': NOTIFY,
  'src/server.js': `import { notify } from './notify.js';\n${SERVER.replace(
    "    if (pathname !== '/items')",
    "    if (pathname === '/notes') return notify(response);\n$&",
  )}`,
  'test/items.test.js': suiteFile(
    "test('counts', async () => assert.equal(await (await fetch(process.env.BASE_URL + '/notes', { method: 'POST' })).text(), '1'));",
  ),
});

/** The added check passes only if Redis and the mailbox were reset since the last round. */
export const MAIL_CHECKS = checksFile(`const messages = process.env.MAILBOX_URL + '/messages';

test('mails a note', async ({ request }) => {
  await request.post('/notes');
  expect(await (await request.get(messages)).json()).toMatchObject([{ to: ['ann@example.test'], subject: 'Note 1' }]);
});`);
