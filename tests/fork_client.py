"""Takes the place of `python`, and has the server of fork_server.py run the program.

python fork_client.py SOCKET ARGUMENTS_OF_PYTHON
"""

import json
import os
import socket
import sys

if __name__ == "__main__":
    folder = os.getcwd()  # noqa: PTH109  Importing pathlib would slow down every start.
    request = {"arguments": sys.argv[2:], "folder": folder, "environment": dict(os.environ)}
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(sys.argv[1])
        socket.send_fds(connection, [b"\0"], [0, 1, 2])
        connection.sendall(json.dumps(request).encode() + b"\n")
        sys.exit(int(connection.makefile().read()))
