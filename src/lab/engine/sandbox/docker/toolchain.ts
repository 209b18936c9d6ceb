// The lines of an image's set-up script that provide a host's package managers and Python.
import type { HostFile } from '../../../../contract/host.ts';
import {
  fallbackManager,
  lineFor,
  linesIn,
  managerPackageSpec,
  needsPython,
  PYTHON,
  PYTHON_PACKAGES,
  requiredManagers,
  requiredPythonTools,
  shellWord,
} from '../../../core/index.ts';

const TOOLS = '/opt/bugwalk';

/**
 * Installs only what the base lacks. Needs the script's `number` function, and python3 with venv if the host uses
 * Python.
 */
export function toolchainSteps(file: HostFile): string {
  const managers = requiredManagers(file).map((wanted) => {
    const { name, range } = wanted;
    const fitting = range === '*' ? '?*' : `${shellWord(range)} | ${shellWord(range)}.*`;
    const installs = [wanted, fallbackManager(wanted) ?? []]
      .flat()
      .map((each) => `npm install --global --force ${shellWord(managerPackageSpec(each))}`);
    return `case "$(number ${name})" in ${fitting}) ;; *) echo "step: installing ${name}" >&3; ${installs.join(' || ')} ;; esac`;
  });
  return [...managers, ...(needsPython(file) ? pythonSteps(file) : [])].join('\n');
}

function pythonSteps(file: HostFile): string[] {
  const range = file.python ?? '3';
  const line = PYTHON.lineName(lineFor(PYTHON, range) ?? 0);
  const fitting = linesIn(PYTHON, range).filter((minor) => minor < 30);
  // Debian has only one Python version. uv can download another; if that fails, Debian's is used instead.
  const other = `case "$(number python3)" in ${fitting.map((minor) => `3.${minor}.*`).join(' | ') || 'none'}) ;; *)
  echo "step: installing Python ${line}" >&3
  { pip_tool uv uv && UV_PYTHON_INSTALL_DIR=${TOOLS}/python UV_PYTHON_BIN_DIR=${TOOLS}/bin UV_HTTP_RETRIES=1 uv python install ${line} &&
    launcher python3 "$(readlink -f ${TOOLS}/bin/python${line})"; } || true ;;
esac`;
  return [
    `launcher() { rm -f "/usr/local/bin/$1"; printf '#!/bin/sh\\nexec %s "$@"\\n' "$2" >"/usr/local/bin/$1"; chmod 755 "/usr/local/bin/$1"; hash -r; }`,
    `pip_tool() {
  tool=$1; shift
  command -v "$tool" >/dev/null && return
  echo "step: installing $tool" >&3
  python3 -m venv "${TOOLS}/$tool" && "${TOOLS}/$tool/bin/pip" install --quiet --no-cache-dir --retries=1 "$@" &&
    launcher "$tool" "${TOOLS}/$tool/bin/$tool"
}`,
    ...(file.python ? [other] : []),
    '[ "$(number python)" = "$(number python3)" ] || launcher python python3',
    ...requiredPythonTools(file).map((name) => `pip_tool ${name} ${PYTHON_PACKAGES[name].join(' ')}`),
  ];
}

/** Returns script lines that print `name=version` for each tool, and the folder that holds Node's headers. */
export function toolchainReport(file: HostFile): string {
  const names = [...requiredManagers(file).map(({ name }) => name), ...requiredPythonTools(file)];
  return [
    ...names.map((name) => `echo "${name}=$(number ${name})"`),
    ...(needsPython(file) ? ['echo "python=$(number python3)"'] : []),
    'prefix=$(dirname "$(dirname "$(readlink -f "$(command -v node)")")")',
    '[ ! -e "$prefix/include/node/node.h" ] || echo "node_dir=$prefix"',
  ].join('\n  ');
}
