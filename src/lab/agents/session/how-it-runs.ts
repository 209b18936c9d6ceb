import { someOf } from '../../core/index.ts';
import { lintCommands } from '../../engine/index.ts';
import type { Host } from '../../source/index.ts';

/** Returns the part of an agent's task that says how to build, start and test the host. `maxBytes` limits its list of files. */
export function howItRuns(host: Host, maxBytes: number): string {
  const { name, dir, build, start, ready, port, suite, source, services } = host.file;
  const files = [...host.tree.keys()].filter((path) => host.scope.isSource(path)).sort();
  const address = port ? `http://127.0.0.1:${port}` : '$BASE_URL';
  const lint = lintCommands(host);
  return [
    `# The app: ${name}`,
    `It is installed${build ? ' and built' : ''}. PORT, BASE_URL and DATA_DIR are set${services ? `, and so are the variables of its running services (${services.join(', ')})` : ''}.`,
    dir && `Its commands run in /workspace/app/${dir}.`,
    build && `Build, after each edit: ${build}`,
    `Start: ${start}`,
    `To look at it, start it and ask in one command: (${start}) & sleep 2; node -e 'fetch(process.argv[1]).then((r) => r.text()).then(console.log)' "${address}${ready}"`,
    `Suite: ${suite.map(({ command }) => command).join('; ')}`,
    lint.length > 0 && `Lint and types: ${lint.join('; ')}`,
    `Source (${source.join(', ')}): ${someOf(files, Math.floor(maxBytes / 40))}`,
  ]
    .filter(Boolean)
    .join('\n');
}
