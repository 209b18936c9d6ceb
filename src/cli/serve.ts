import { labCalls, openLab, packagePath, serveScreens } from '../lab/api/index.ts';
import { loadScreens } from '../web/screens.ts';
import { command, wholeNumber } from './command.ts';
import { print } from './output.ts';

// Unlike the other commands, this one prints its result when it starts, not when it ends.
export const serveCommand = command(
  'serve',
  "serve the app's screens to a browser on this machine, until Ctrl-C",
)
  .option('--port <n>', 'the port on 127.0.0.1 (default: a free one)', wholeNumber(0, 65535))
  .action(async ({ port = 0, json }: { port?: number; json?: boolean }) => {
    const stopped = new Promise((resolve) => {
      for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, resolve);
    });
    const screens = await loadScreens(packagePath('out', 'renderer'));
    const lab = await openLab();
    try {
      const served = await serveScreens(labCalls(lab), screens, port);
      const { url } = served;
      print(process.stdout, json ? JSON.stringify({ url }) : `Open ${url}`);
      print(
        process.stderr,
        'Keep that address to yourself: it can run code as you. Ctrl-C stops the server.',
      );
      await stopped;
      await served.close();
    } finally {
      await lab.close();
    }
  });
