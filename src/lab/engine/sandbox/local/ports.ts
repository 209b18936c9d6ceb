import { randomInt } from 'node:crypto';
import { connect } from 'node:net';
import { portNamesOf, STANDARD_PORTS, type ServiceName } from '../../../../contract/services.ts';
import { lease, MachineError, tryLease, type Release } from '../../../core/index.ts';
import type { Ports } from '../sandbox.ts';

/** Below the ranges from which systems pick ports for outgoing connections. */
const FREE_RANGE = [20_000, 32_000] as const;

/**
 * Picks a random port. Copies with a private network get one too, so that a reply containing the port is recognised as
 * varying.
 */
export function anyPortBut(others: number[]): number {
  const port = randomInt(...FREE_RANGE);
  return [...others, STANDARD_PORTS.mongodb].includes(port) ? anyPortBut(others) : port;
}

/**
 * Leases ports for a copy that shares the machine's loopback. Copies that need the same fixed port run one at a time.
 */
export async function holdSharedPorts(
  fixed: { app?: number; others: number[] },
  names: ServiceName[] | undefined,
  signal: AbortSignal,
  /** Kills the apps left by killed labs, which still listen on ports whose leases have ended. */
  endOrphans: () => Promise<void>,
): Promise<Ports> {
  const held: Release[] = [];
  const release = () => held.splice(0).forEach((releasePort) => releasePort());

  async function anyFree(): Promise<number> {
    for (;;) {
      const port = anyPortBut([]);
      const releasePort = await tryLease(`port ${port}`);
      if (releasePort) held.push(releasePort);
      if (releasePort && !(await isTaken(port))) return port;
    }
  }

  try {
    // Always in one order, so that two copies cannot each hold a port that the other waits for.
    const wanted = [...new Set([fixed.app ?? [], fixed.others].flat())].sort((a, b) => a - b);
    for (const port of wanted) {
      held.push(await lease([`port ${port}`], signal));
      await endOrphans();
      if (await isTaken(port)) throw portTaken(port);
    }
    const services = { ...STANDARD_PORTS };
    for (const name of portNamesOf(names)) services[name] = await anyFree();
    return { app: fixed.app ?? (await anyFree()), services, release };
  } catch (error) {
    release();
    throw error;
  }
}

export const portTaken = (port: number): MachineError =>
  new MachineError(
    `This host uses the fixed port ${port}, and another program is listening on it. ` +
      'Stop that program: the tests would reach it instead of the copy.',
  );

async function isTaken(port: number): Promise<boolean> {
  const accepts = (host: string) =>
    new Promise<boolean>((resolve) => {
      const socket = connect(port, host, () => resolve(!!socket.destroy())).on('error', () => resolve(false));
    });
  return (await accepts('127.0.0.1')) || accepts('::1');
}
