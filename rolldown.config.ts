// Builds the lab and the CLI into dist/, one module for each source file. Source imports an area through its index.ts.
// The build points each such import at the module that defines the name, so a command loads only what it uses, and
// the verifier and the sandbox agent can be shipped with only the modules that they import.
import { isAbsolute } from 'node:path';
import { defineConfig } from 'rolldown';

export default defineConfig({
  input: [
    'src/cli/main.ts',
    'src/cli/child.ts',
    'src/lab/engine/sandbox/docker/agent.ts',
    'src/lab/proof/verifier/main.ts',
    'src/lab/proof/verifier/start-services.ts',
  ],
  platform: 'node',
  // The compiler's own helpers are no dependency of ours, so any that it needs is built in.
  external: (id) => !id.startsWith('.') && !isAbsolute(id) && !id.startsWith('@oxc-project/runtime'),
  // No module is imported for its side effects alone, so one whose exports go unused is left out.
  treeshake: { moduleSideEffects: false },
  output: { dir: 'dist', cleanDir: true, preserveModules: true, preserveModulesRoot: 'src' },
});
