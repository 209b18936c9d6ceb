// Accepts any mail from anyone, delivers none, and lists it at GET /messages, oldest first.
import { once, type EventEmitter } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer, type SMTPServerEnvelope } from 'smtp-server';
import type { MailMessage } from '../contract/services.ts';
import type { MailSinkOptions } from './protocol.cts';

const options = JSON.parse(process.argv[2] ?? '{}') as MailSinkOptions;

async function keep(stream: Readable, { mailFrom, rcptTo }: SMTPServerEnvelope): Promise<void> {
  const { from, subject = '', text = '', html = '' } = await PostalMime.parse(await buffer(stream));
  const message: MailMessage = {
    // The envelope names Bcc recipients too.
    to: rcptTo.map(({ address }) => address),
    from: from?.address || (mailFrom ? mailFrom.address : ''),
    subject,
    text,
    html,
  };
  appendFileSync(options.file, `${JSON.stringify(message)}\n`);
}

function smtpServer(port: number, address: string): EventEmitter {
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    authMethods: ['PLAIN', 'LOGIN', 'XOAUTH2'],
    // A client that was offered TLS would refuse the certificate.
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    onAuth: ({ username }, _session, done) => done(null, { user: username || 'anyone' }),
    onData: (stream, { envelope }, done) => void keep(stream, envelope).then(() => done(), done),
  });
  // A client that hangs up is reported as an error of the server.
  return server.on('error', () => undefined).listen(port, address);
}

const httpServer = (port: number, address: string): EventEmitter =>
  createServer(({ method, url = '' }, response) => {
    if (method !== 'GET' || !/^\/messages(\?|$)/.test(url)) return void response.writeHead(404).end();
    const lines = readFileSync(options.file, 'utf8').split('\n').filter(Boolean);
    // A reset restarts this server, which would break a connection that a check kept alive.
    response.writeHead(200, { 'content-type': 'application/json', connection: 'close' });
    response.end(`[${lines.join()}]`);
  }).listen(port, address);

async function main(): Promise<void> {
  for (const address of options.addresses) {
    await once(smtpServer(options.smtpPort, address), 'listening');
    await once(httpServer(options.httpPort, address), 'listening');
    for (const port of options.otherSmtpPorts)
      await once(smtpServer(port, address), 'listening').catch(() => undefined);
  }
  console.log('The mail sink is ready');
}

void main();
