export type Variables = Record<string, string>;

/** A command line that one of the app's own files runs. */
export interface SeenCommand {
  /** The file that holds it. */
  origin: string;
  dir: string;
  /** May have several lines. */
  script: string;
  env: Variables;
}

/** What the app's CI, container and task files say about how it is built, started and tested. */
export interface SetupEvidence {
  commands: SeenCommand[];
  /** The commands that start the app. */
  starts: SeenCommand[];
  /** The container images that the app runs on or beside, such as `postgres:16`. */
  images: string[];
  /** The versions that the app is tested on. */
  node: string[];
  python: string[];
  /** The variables that a compose file gives the app's own container. */
  env: Variables[];
  /** The paths of the containers' health checks. */
  healthPaths: string[];
}

export type PartialEvidence = Partial<SetupEvidence>;
