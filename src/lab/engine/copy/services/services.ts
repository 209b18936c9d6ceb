import { DATABASES, SERVICES, type ServiceName, type ServicePorts } from '../../../../contract/services.ts';
import { allEnded } from '../../../core/index.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { CopyBench } from '../bench.ts';
import { mongodb } from './mongodb.ts';
import { mysql } from './mysql.ts';
import { postgres } from './postgres.ts';
import { redis } from './redis.ts';
import { Server } from './server.ts';
import type { Service, ServiceAddress, ServiceOwner } from './service.ts';
import { smtp } from './smtp.ts';

const KINDS: Record<ServiceName, Service> = { postgres, mysql, mongodb, redis, smtp };

const inOrder = (names: ServiceName[] = []) => SERVICES.filter((name) => names.includes(name));

/** The lab's variables for these services. If two services set the same name, the earlier in `SERVICES` wins. */
export const serviceVariables = (
  names: ServiceName[] | undefined,
  address: ServiceAddress,
): Record<string, string> =>
  Object.fromEntries(
    inOrder(names)
      .reverse()
      .flatMap((name) => Object.entries(KINDS[name].variables(address))),
  );

/** All the servers of one copy or build. */
export class CopyServices {
  private readonly servers: Server[] = [];

  private constructor(
    readonly ports: ServicePorts,
    readonly env: Record<string, string>,
  ) {}

  /** Starts the services that the host names, on the loopback of `app`. The caller stops them. */
  static beside({ backend, host, job }: CopyBench, app: Sandbox, ports: ServicePorts): Promise<CopyServices> {
    const open = (name: ServiceName) => backend.openTool(name, app);
    return CopyServices.start({ settings: host.file, open, signal: job.signal }, ports);
  }

  static async start(owner: ServiceOwner, ports: ServicePorts): Promise<CopyServices> {
    const names = inOrder(owner.settings.services);
    const services = new CopyServices(ports, serviceVariables(names, { host: '127.0.0.1', ports }));
    try {
      await allEnded(
        names.map(async (name) => {
          const server = new Server(owner, name, KINDS[name], await owner.open(name));
          services.servers.push(server);
          await server.setUp(ports);
        }),
      );
    } catch (error) {
      await services.stop();
      throw error;
    }
    return services;
  }

  get hasDatabase(): boolean {
    return this.servers.some(({ name }) => DATABASES.includes(name));
  }

  async checkpoint(): Promise<void> {
    await allEnded(this.servers.map((server) => server.checkpoint()));
  }

  async reset(): Promise<void> {
    await allEnded(this.servers.map((server) => server.reset()));
  }

  async crashDatabases(): Promise<void> {
    await allEnded(this.servers.filter(({ name }) => DATABASES.includes(name)).map((each) => each.crash()));
  }

  async stop(): Promise<void> {
    await allEnded(this.servers.map((server) => server.stop()));
  }
}
