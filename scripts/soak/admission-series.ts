import { underLoad } from './cpu-load.ts';
import { leftovers } from './invariants.ts';
import { LabProcess, type ResourceUsage } from './lab-process.ts';
import type { Soak } from './soak.ts';
import { verdictAndCodes, type CommandJson } from './workspace.ts';

/** Admissions one after another in one lab process. `load` and `leaks` add to the same series. */
export class AdmissionSeries {
  private static readonly bySoak = new WeakMap<Soak, AdmissionSeries>();
  readonly admissions: (ResourceUsage & { verdictAndCodes: string; sandbox: string })[] = [];
  readonly labProcess: LabProcess;

  private constructor(private readonly soak: Soak) {
    this.labProcess = new LabProcess(soak.newWorkspace());
  }

  static async of(soak: Soak): Promise<AdmissionSeries> {
    const series = AdmissionSeries.bySoak.get(soak) ?? new AdmissionSeries(soak);
    AdmissionSeries.bySoak.set(soak, series);
    // This loads the Docker client, which would otherwise look like a leak half-way through.
    await series.labProcess.calls.hasEngine();
    return series;
  }

  async admit(dir: string, { inDocker = false, isLoaded = false } = {}): Promise<CommandJson> {
    const { labProcess, soak, admissions } = this;
    const sandbox = inDocker ? 'docker' : 'local';
    const admit = () => labProcess.admit(dir, sandbox);
    const json = await (isLoaded ? underLoad(admit) : admit());
    soak.report(`admission ${admissions.length + 1}`, await leftovers(labProcess.workspace, soak.engine));
    admissions.push({ ...(await labProcess.measure()), verdictAndCodes: verdictAndCodes(json), sandbox });
    console.error(`${soak.part}: admission ${admissions.length}: ${JSON.stringify(admissions.at(-1))}`);
    return json;
  }
}
