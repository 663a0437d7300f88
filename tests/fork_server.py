"""Starts Python programs as forks of a process that has already imported the large libraries.

In a small study, Snakemake and its jobs spend most of their time on imports. A fork skips those.
It still is a process of its own, which runs the real script with the caller's arguments, folder,
environment variables and standard streams.

A fork is no descendant of its caller, and it cannot show what a program imports. Tests of signals
and of imports therefore start Python in the ordinary way.
"""

import atexit
import gc
import importlib.util
import itertools
import json
import os
import runpy
import select
import shlex
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from tuneworth.core.extensions import SCRIPTS
from tuneworth.core.start_up import collect_garbage_rarely
from tuneworth.store.source_code import reachable_statements

PRELOADED_MODULES = [
    "lightgbm",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_pdf",
    "matplotlib.figure",
    "optuna",
    "pandas",
    "sklearn.compose",
    "sklearn.ensemble",
    "snakemake.cli",
    "snakemake_executor_plugin_slurm",
    "tuneworth.cli",
    "tuneworth.pipeline.plan",
]
# TensorFlow takes as long as all the others, so it is imported only once a job needs it.
NETWORK_MODULES = ["tensorflow", "keras"]
# This variable tells a fork to import tuneworth again, from a copy that a test has edited.
REIMPORT = "FORK_SERVER_REIMPORT"
READY = "The server is ready.\n"


def run_forked(arguments, *, env=os.environ, scripts=SCRIPTS, **options):
    """Do what `subprocess.run([sys.executable, *arguments], ...)` does, but in a fork.

    If the program runs Snakemake, its jobs are forks too. `scripts` is the folder that holds the
    tuneworth package which the program imports.
    """
    env = {**env, **forking_variables(scripts)}
    return subprocess.run([*_client_command(), *arguments], env=env, **options)


def forking_variables(scripts=SCRIPTS):
    """Return the environment variables under which the `python` in Snakemake's jobs is a fork."""
    return {
        "BASH_FUNC_python%%": f'() {{ {shlex.join(_client_command())} "$@"; }}',
        REIMPORT: "" if scripts == SCRIPTS else "yes",
    }


def _client_command():
    client = Path(__file__).with_name("fork_client.py")
    return [sys.executable, "-I", "-S", str(client), _start_server()]


@cache
def _start_server():
    """Start the server, which ends with this process, and return the path of its socket."""
    folder = tempfile.TemporaryDirectory()
    address = str(Path(folder.name, "socket"))
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        server = subprocess.Popen(
            [sys.executable, __file__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            pass_fds=[listener.fileno()],
            cwd=folder.name,
            env=os.environ | {"PYTHONPATH": str(SCRIPTS), "KERAS_BACKEND": "tensorflow"},
        )
    atexit.register(folder.cleanup)
    atexit.register(server.communicate)
    start_up_output = "".join(itertools.takewhile(lambda line: line != READY, server.stdout))
    assert not start_up_output, start_up_output
    return address


def _preload(modules):
    for name in filter(importlib.util.find_spec, modules):  # `make test-lowest` has no extra slurm.
        importlib.import_module(name)
    gc.freeze()  # A fork's garbage collector would otherwise copy the memory of all these modules.


def _parse_the_package():
    """Fill the cache of parsed source code, from which every plan computes its fingerprints."""
    for file in SCRIPTS.glob("tuneworth/**/[!_]*.py"):
        reachable_statements(".".join(file.relative_to(SCRIPTS).with_suffix("").parts))


def _serve(listener):
    """Fork for each client, and send it the fork's exit code.

    This function returns only in a fork, with the client's request and standard streams.
    """
    connections = {}
    while True:
        readable, _, _ = select.select([listener, sys.stdin], [], [], 0.05)
        if sys.stdin in readable:
            os._exit(0)
        if readable:
            connection, _ = listener.accept()
            _, streams, _, _ = socket.recv_fds(connection, 1, 3)
            request = json.loads(connection.makefile().readline())
            if request["arguments"][0].endswith("_networks.py"):
                _preload(NETWORK_MODULES)
            if (pid := os.fork()) == 0:
                for inherited in (listener, connection, *connections.values()):
                    inherited.close()
                return request, streams
            connections[pid] = connection
            for stream in streams:
                os.close(stream)
        _send_exit_codes(connections)


def _send_exit_codes(connections):
    """Answer the clients whose forks have ended. A signal is reported as a shell reports it."""
    while connections and (ended := os.waitpid(-1, os.WNOHANG))[0]:
        pid, status = ended
        code = os.waitstatus_to_exitcode(status)
        with connections.pop(pid) as connection, suppress(BrokenPipeError):
            connection.sendall(b"%d" % (code if code >= 0 else 128 - code))


def _take_the_clients_place(request, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])


def _run(arguments):
    """Run a script, `-m MODULE` or `-c CODE`, as the interpreter's command line does."""
    python_path = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    sys.path[:2] = [str(Path.cwd()), *python_path]
    if os.environ.get(REIMPORT):
        for name in [name for name in sys.modules if name.partition(".")[0] == "tuneworth"]:
            del sys.modules[name]
    # Forks would otherwise share NumPy's global random state, which could hide a missing seed.
    sys.modules["numpy"].random.seed()
    match arguments:
        case ["-m", module, *rest]:
            sys.argv = [module, *rest]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case ["-c", code, *rest]:
            sys.argv = ["-c", *rest]
            exec(code, {"__name__": "__main__"})
        case [script, *_]:
            sys.argv, sys.path[0] = arguments, str(Path(script).resolve().parent)
            runpy.run_path(script, run_name="__main__")


def _main():
    def exit_without_unloading_modules():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(exit_code)

    # Unloading would take longer than many a job. The first handler to be registered runs last.
    exit_code = 1
    atexit.register(exit_without_unloading_modules)
    collect_garbage_rarely()
    _parse_the_package()
    _preload(PRELOADED_MODULES)
    print(READY, end="", flush=True)
    request, streams = _serve(socket.socket(fileno=int(sys.argv[1])))
    _take_the_clients_place(request, streams)
    try:
        _run(request["arguments"])
    except SystemExit as stop:
        exit_code = 1 if isinstance(stop.code, str) else stop.code or 0
        raise
    exit_code = 0


if __name__ == "__main__":
    _main()
