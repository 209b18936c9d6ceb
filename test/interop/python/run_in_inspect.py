"""Runs a folder of Harbor tasks in Inspect, and prints each sample's score, error and tool output.

The solver is inspect-harbor's oracle, or its default one with a scripted model that sends one shell command.
Inspect's Docker sandbox needs Engine 24, so this has a plain one, on an image that is built already.
"""

import json
import subprocess
import sys

from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.util import ComposeConfig, ExecResult, SandboxEnvironment, sandboxenv
from inspect_harbor import harbor, oracle

tasks, image, *command = sys.argv[1:]


def docker(*args, input=None, timeout=None):
    data = input.encode() if isinstance(input, str) else input or b""
    return subprocess.run(["docker", *args], input=data, capture_output=True, timeout=timeout)


@sandboxenv(name="plain")
class Plain(SandboxEnvironment):
    def __init__(self, container):
        super().__init__()
        self.container = container

    @classmethod
    def config_deserialize(cls, config):
        return ComposeConfig(**config)

    @classmethod
    async def sample_init(cls, task_name, config, metadata):
        service = config.services["default"]
        options = ["--detach", "--init", f"--network={service.network_mode}"]
        started = docker("run", *options, image, *service.command.split())
        started.check_returncode()
        return {"default": cls(started.stdout.decode().strip())}

    @classmethod
    async def sample_cleanup(cls, task_name, config, environments, interrupted):
        for environment in environments.values():
            docker("rm", "--force", environment.as_type(cls).container)

    async def exec(self, cmd, input=None, cwd=None, env=None, user=None, timeout=None, *_, **__):
        options = [f"--env={name}={value}" for name, value in (env or {}).items()]
        options += [f"--{name}={value}" for name, value in {"workdir": cwd, "user": user}.items() if value]
        ran = docker("exec", "--interactive", *options, self.container, *cmd, input=input, timeout=timeout)
        return ExecResult(ran.returncode == 0, ran.returncode, ran.stdout.decode(), ran.stderr.decode())

    async def write_file(self, file, contents, *, user=None):
        script = 'mkdir -p "$(dirname "$0")" && cat >"$0"'
        written = await self.exec(["sh", "-c", script, file], input=contents, user=user)
        assert written.success, written.stderr

    async def read_file(self, file, text=True, *, user=None):
        read = await self.exec(["cat", file], user=user)
        if not read.success:
            raise FileNotFoundError(file)
        return read.stdout if text else read.stdout.encode()


def calling(tool, **arguments):
    output = ModelOutput.for_tool_call("mockllm/model", tool, arguments)
    # With no usage, Inspect would download a tokenizer to count it.
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


replies = [calling("bash", command=command[0]), calling("submit", answer="done")] if command else []
[log] = eval(
    harbor(path=tasks, sandbox_env_name="plain"),
    solver=None if command else oracle(),
    model=get_model("mockllm/model", custom_outputs=replies),
    display="none",
    fail_on_error=False,
)
assert log.samples, log.error
results = [
    {
        "scores": [score.value for score in (sample.scores or {}).values()],
        "explanation": "".join(score.explanation for score in (sample.scores or {}).values()),
        "error": sample.error and sample.error.message,
        "said": "".join(message.text for message in sample.messages if message.role == "tool"),
    }
    for sample in log.samples
]
print(json.dumps(results))
