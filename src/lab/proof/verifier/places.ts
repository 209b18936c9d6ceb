// Where things are in an exported task's containers. The exporter and the verifier both go by these.

/** The lab's own code and packages. It is where the lab's images have theirs. */
export const CODE_DIR = '/bugwalk';
export const MAIN = 'dist/lab/proof/verifier/main.js';
export const SERVICE_STARTER = 'dist/lab/proof/verifier/start-services.js';

/** The command that gives the agent the host's services, and what it prints once they serve. */
export const START_SERVICES = 'start-services';
export const SERVICES_READY = 'The services are ready.';

/** The agent bundle and the host file, which only root may read. */
export const PUBLIC = `${CODE_DIR}/task`;
/** Where the grader bundle arrives, once the agent has ended. Only root may read it. */
export const SECRET = '/tests';
/** Installs, builds and the sandboxes' own folders. */
export const STATE = '/var/lib/bugwalk';
/** What lets the app's own Playwright find the image's browser. */
export const BROWSERS = '/opt/browsers';
export const BROWSER = `${BROWSERS}/browser`;

export const AGENT_USER = { name: 'agent', uid: 10000 };

export type Evaluator = 'harbor' | 'swebench';

/** The folder in which the agent fixes the app. */
export const WORK: Record<Evaluator, string> = { harbor: '/app', swebench: '/testbed' };

/** Harbor keeps this file with the trial, and carries it to the verifier. */
export const COLLECTED_PATCH = '/logs/artifacts/model.patch';
export const REWARDS = '/logs/verifier';
/** Where SWE-bench's harness puts a prediction. */
export const PREDICTED_PATCH = '/tmp/patch.diff';
