import { OTHER_SMTP_PORTS, STANDARD_PORTS } from '../../../../contract/services.ts';
import type { MailSinkOptions } from '../../../../runner/protocol.cts';
import { packagesTree, runnerFile, shellWord, treeOf, type Tree } from '../../../core/index.ts';
import type { Service } from './service.ts';

/** What src/runner/mail-sink requires. */
export const MAIL_PACKAGES = ['smtp-server', 'postal-mime'];

let packages: Promise<Tree> | undefined;

export const smtp: Service = {
  variables: ({ host, ports }) => ({
    SMTP_URL: `smtp://${host}:${ports.smtp}`,
    SMTP_HOST: host,
    SMTP_PORT: String(ports.smtp),
    MAILBOX_URL: `http://${host}:${ports.mailbox}`,
  }),

  async setUp({ sandbox, ports, loopback }) {
    const own = treeOf({ 'mail-sink.cjs': runnerFile('mail-sink.cjs'), 'state/messages.jsonl': '' });
    await sandbox.put([...(await (packages ??= packagesTree(MAIL_PACKAGES))), ...own]);
    const options: MailSinkOptions = {
      file: 'state/messages.jsonl',
      addresses: loopback,
      smtpPort: ports.smtp,
      otherSmtpPorts: ports.smtp === STANDARD_PORTS.smtp ? OTHER_SMTP_PORTS : [],
      httpPort: ports.mailbox,
    };
    return `"$BUGWALK_NODE" mail-sink.cjs ${shellWord(JSON.stringify(options))}`;
  },

  ready: /mail sink is ready/,
};
