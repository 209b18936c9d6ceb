// Builds the lab and the CLI into dist/. Source imports an area through its index.ts. The build points each such import
// at the module that defines the name, so a program loads only what it uses.
import { isAbsolute } from 'node:path';
import { defineConfig } from 'rolldown';

/** The compiler's own helpers are no dependency of ours, so any that it needs is built in. */
const isPackage = (id: string) =>
  !id.startsWith('.') && !isAbsolute(id) && !id.startsWith('@oxc-project/runtime');

/** Node's own modules, and packages that are native, read their own files, or are loaded only when they are used. */
const LEFT_OUT_OF_CLI =
  /^(node:|(sqlite3|dockerode|openai|ws)(\/|$)|@(apidevtools|ast-grep|modelcontextprotocol|playwright|tavily)\/)/;

/** No module of ours is imported for its side effects alone, so one whose exports go unused is left out. */
const treeshake = {
  moduleSideEffects: (id: string) => (/[\\/]node_modules[\\/]/.test(id) ? undefined : false),
};

export default defineConfig([
  // One module for each source file, so that the verifier and the sandbox agent ship with only those that they import.
  {
    input: [
      'src/cli/child.ts',
      'src/lab/engine/sandbox/docker/agent.ts',
      'src/lab/proof/verifier/main.ts',
      'src/lab/proof/verifier/start-services.ts',
    ],
    platform: 'node',
    external: isPackage,
    treeshake: { moduleSideEffects: false },
    output: { dir: 'dist', cleanDir: true, preserveModules: true, preserveModulesRoot: 'src' },
  },
  // The CLI in a few chunks, with most of its packages: finding and linking hundreds of files would double each start.
  {
    input: 'src/cli/main.ts',
    platform: 'node',
    external: LEFT_OUT_OF_CLI,
    treeshake,
    output: { dir: 'dist/cli', chunkFileNames: 'chunks/[name]-[hash].js' },
  },
]);
