import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createBirpc } from 'birpc';
import type { LabCalls } from '../../src/contract/calls.ts';
import { packagePath } from '../../src/lab/core/util/package.ts';
import { MAX_COMMAND_MS, type CommandJson, type SoakWorkspace } from './workspace.ts';

/** Options for Node that make a lab process report its memory. */
export const REPORT_MEMORY = ['--import', new URL('report-memory.js', import.meta.url).href];

/** The resources that the lab process holds between two jobs. */
export interface ResourceUsage {
  heap: number;
  rss: number;
  descriptors: number;
  /** The descriptors that are sockets: ports, leases and connections. */
  sockets: number;
}

/** The lab process of the desktop app, called as its window calls it. */
export class LabProcess {
  readonly calls: LabCalls;
  private readonly child: ChildProcess;
  private running = 0;

  constructor(readonly workspace: SoakWorkspace) {
    const child = (this.child = fork(packagePath('dist', 'cli', 'child.js'), {
      env: workspace.env,
      execArgv: ['--expose-gc', ...REPORT_MEMORY],
    }));
    workspace.children.add(child);
    const calls = createBirpc<LabCalls>(
      {},
      {
        post: (message: string) => child.send(message),
        on: (onMessage) =>
          void child.on('message', (message: string | { running?: number }) =>
            typeof message === 'string'
              ? onMessage(message)
              : (this.running = message.running ?? this.running),
          ),
        serialize: JSON.stringify,
        deserialize: JSON.parse,
        timeout: MAX_COMMAND_MS,
      },
    );
    child.on('exit', () => calls.$close(new Error('The lab process has ended.')));
    this.calls = calls;
  }

  /** Returns once the job has ended and cleaned up. */
  async admit(dir: string, sandbox: 'local' | 'docker' = 'local'): Promise<CommandJson> {
    const id = await this.calls.startQualification({ case: dir, quick: false, sandbox });
    for (let seq = 0; ; await sleep(200)) {
      const { job, events } = await this.calls.followJob(id, seq);
      seq = events.at(-1)?.seq ?? seq;
      if (job.status !== 'running' && !this.running) return job.result as CommandJson;
    }
  }

  /** Measured after a garbage collection. */
  async measure(): Promise<ResourceUsage> {
    const { child } = this;
    const memory = await new Promise<NodeJS.MemoryUsage>((resolve) => {
      child.on('message', function listen({ memory }: { memory?: NodeJS.MemoryUsage }) {
        if (!memory) return;
        child.off('message', listen);
        resolve(memory);
      });
      child.kill('SIGUSR2');
    });
    const open = readdirSync(`/proc/${child.pid}/fd`).flatMap((fd) => {
      try {
        return readlinkSync(`/proc/${child.pid}/fd/${fd}`);
      } catch {
        return [];
      }
    });
    return {
      heap: memory.heapUsed + memory.external,
      rss: memory.rss,
      descriptors: open.length,
      sockets: open.filter((target) => target.startsWith('socket:')).length,
    };
  }

  /** The largest resident size so far. */
  peakBytes(): number {
    return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${this.child.pid}/status`, 'utf8'))?.[1]);
  }

  async close(): Promise<void> {
    const exit = once(this.child, 'exit');
    this.child.disconnect();
    await exit;
  }
}
