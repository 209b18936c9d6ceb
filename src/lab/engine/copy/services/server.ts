import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICE_TITLES, type ServiceName, type ServicePorts } from '../../../../contract/services.ts';
import { diskFull, MachineError } from '../../../core/index.ts';
import { lastLines } from '../../sandbox/output.ts';
import { runCommand, TIMED_OUT, within } from '../../sandbox/run.ts';
import type { RunningProcess, Sandbox } from '../../sandbox/sandbox.ts';
import type { Service, ServiceContext, ServiceOwner } from './service.ts';

const LIMIT_MS = 120_000;
const ABRUPT_LIMIT_MS = 10_000;
const ENV = { LC_ALL: 'C', TZ: 'UTC' };
/** Linux lists its IPv6 addresses in this file. macOS always has ::1. */
const PRINT_IPV6 = "if [ ! -d /proc/net ] || grep -qs '^0\\{31\\}1 ' /proc/net/if_inet6; then echo ::1; fi";
/**
 * A shell prefix that reads a signal's name from its input, and sends that signal to its own process group, which holds
 * only this command. A recorded pid could have been reused by then. The shell traps the signal, so it ends with the server.
 */
const RELAY_SIGNAL = 'trap : INT QUIT TERM; exec 3<&0; { read -r name <&3 && kill -s "$name" 0; } &';

/**
 * One copy's server, in a sandbox of its own. A reset restarts it on a copy of its checkpointed files, so
 * nothing that a run did is left: no database, user, setting, lock or cache.
 */
export class Server {
  private command = '';
  private running: RunningProcess | undefined;

  constructor(
    private readonly owner: ServiceOwner,
    readonly name: ServiceName,
    private readonly service: Service,
    private readonly sandbox: Sandbox,
  ) {}

  async setUp(ports: ServicePorts): Promise<void> {
    const { owner, service, sandbox } = this;
    const loopback = (await this.shell(PRINT_IPV6)).includes('::1') ? ['127.0.0.1', '::1'] : ['127.0.0.1'];
    const shell = (command: string) => this.shell(command);
    const context: ServiceContext = { settings: owner.settings, sandbox, ports, loopback, shell };
    this.command = await service.setUp(context);
    const running = this.spawn();
    if (service.bootstrap) {
      await this.untilPrinted(running, service.bootstrap.after);
      if ((await within(service.bootstrap.send(context), LIMIT_MS, owner.signal)) === TIMED_OUT)
        throw await this.failure('does not answer', running.output());
    }
    await this.untilPrinted(running, service.ready);
  }

  /** Saves the server's data as the state that `reset` restores. */
  async checkpoint(): Promise<void> {
    const { running } = this;
    if (!(await this.end(this.service.signals?.orderly ?? 'TERM', LIMIT_MS, this.owner.signal)))
      throw await this.failure('did not shut down', running?.output());
    await this.start('cp -pR state checkpoint');
  }

  async reset(): Promise<void> {
    await this.kill();
    await this.start('rm -rf state && cp -pR checkpoint state');
  }

  /** Kills the server, and starts it again on the same files. */
  async crash(): Promise<void> {
    await this.kill();
    await this.start();
  }

  stop(): Promise<void> {
    return this.kill().finally(() => this.sandbox.destroy());
  }

  private start(first?: string): Promise<void> {
    return this.untilPrinted(this.spawn(first), this.service.ready);
  }

  private spawn(first = 'true'): RunningProcess {
    const command = `${RELAY_SIGNAL}\n${first} && ${this.command} </dev/null`;
    return (this.running = this.sandbox.spawn(command, { env: ENV }));
  }

  private async kill(): Promise<void> {
    const signal = this.service.signals?.abrupt;
    if (signal) await this.end(signal, ABRUPT_LIMIT_MS, new AbortController().signal);
    await this.running?.kill();
    this.running = undefined;
  }

  /** Sends a signal, and returns whether the server ended in time. */
  private async end(name: string, limitMs: number, signal: AbortSignal): Promise<boolean> {
    const { running } = this;
    if (!running) return true;
    running.write(`${name}\n`);
    if ((await within(running.exit, limitMs, signal)) === TIMED_OUT) return false;
    await running.kill();
    this.running = undefined;
    return true;
  }

  private async untilPrinted(running: RunningProcess, text: RegExp): Promise<void> {
    const began = performance.now();
    let hasExited = false;
    void running.exit.then(() => (hasExited = true));
    while (!text.test(running.output().toString())) {
      const waited = performance.now() - began;
      if (hasExited || waited > LIMIT_MS) throw await this.failure('did not start', running.output());
      await sleep(Math.min(100, 3 + waited / 50));
      this.owner.signal.throwIfAborted();
    }
  }

  private async shell(command: string): Promise<string> {
    const options = { env: ENV, limitMs: LIMIT_MS, signal: this.owner.signal };
    const { code, output } = await runCommand(this.sandbox, command, options);
    if (code !== 0) throw await this.failure('could not be set up', output);
    return output.toString();
  }

  private async failure(what: string, output: Buffer | string = ''): Promise<MachineError> {
    if ((await this.sandbox.exceededLimits()).disk) return diskFull("a copy's service");
    return new MachineError(
      `The service ${this.name} (${SERVICE_TITLES[this.name]}) ${what}.${lastLines(output)}`,
    );
  }
}
