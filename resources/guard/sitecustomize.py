"""Loaded into every Python process of a local copy that shares the machine's network.

It keeps listeners on loopback, refuses connections to what is not the copy's own, and leads standard ports to
the copy's services. src/runner/network-guard.cts does the same for Node.
"""
import contextlib
import errno
import importlib.machinery
import importlib.util
import json
import os
import re
import socket
import subprocess
import sys
import weakref

HERE = os.path.dirname(os.path.abspath(__file__))
LOOPBACK = re.compile(r"127\.\d+\.\d+\.\d+|::1")
THIS_MACHINE = re.compile(r"|(.+\.)?localhost\.?|(::ffff:)?127\.\d+\.\d+\.\d+|0\.0\.0\.0|::1?", re.I)
INTERNET = (socket.AF_INET, socket.AF_INET6)

with open(os.path.join(HERE, "guard.json")) as file:
    SETTINGS = json.load(file)


def record_of(name):
    """A folder for each port or path, with a file named `<pid> <address>` for each of the copy's listeners there."""
    return os.path.join(HERE, "listening", re.sub(r"[^\w.-]", "_", str(name), flags=re.ASCII))


def touch(path):
    # Tests may mock `open`.
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT))


def remove(path):
    with contextlib.suppress(OSError):
        os.unlink(path)


# By file descriptor, since `ssl` moves one from socket to socket.
ENTRIES = {}
FINALIZERS = weakref.WeakKeyDictionary()


def record(sock, name, address=""):
    entry = os.path.join(record_of(name), "%d %s" % (os.getpid(), address))
    os.makedirs(record_of(name), exist_ok=True)
    touch(entry)
    remove(record_of("taken-%s" % name))
    ENTRIES[sock.fileno()] = os.getpid(), entry
    FINALIZERS[sock] = weakref.finalize(sock, forget, sock.fileno())
    FINALIZERS[sock].atexit = False


def forget(descriptor):
    pid, entry = ENTRIES.pop(descriptor, (None, None))
    # A forked child closes only its own handle on the socket.
    if pid == os.getpid():
        remove(entry)


def is_alive(pid):
    try:
        os.kill(pid, 0)
        if not os.path.isdir("/proc/self"):
            return True
        stat = os.open("/proc/%d/stat" % pid, os.O_RDONLY)
        try:
            return b") Z " not in os.read(stat, 100)
        finally:
            os.close(stat)
    except OSError:
        return False


def listeners_at(name):
    """The addresses at which a live process of the copy listens on this port or path."""
    try:
        entries = [entry.split(" ") for entry in os.listdir(record_of(name))]
    except OSError:
        return []
    return [address for pid, address in entries if is_alive(int(pid))]


def refusal(address):
    message = "Connection refused: %s (Bugwalk lets a copy reach only its own servers)" % (address,)
    return ConnectionRefusedError(errno.ECONNREFUSED, message)


def own_port(host, port, is_udp=False, is_ipv6=False):
    """The port on loopback that a connection may go to."""
    host = os.fsdecode(host)
    if THIS_MACHINE.fullmatch(host) or host == socket.gethostname():
        if not is_udp and str(port) in SETTINGS["ports"]:
            return SETTINGS["ports"][str(port)]
        listeners = listeners_at("udp-%s" % port if is_udp else port)
        if any((address == "::1") == is_ipv6 for address in listeners):
            return int(port)
        if listeners:
            # The same port in the other family may be a stranger's.
            raise refusal("%s:%s" % (host, port))
        if not is_udp and (
            os.environ.get("BUGWALK_BASE_URL") == "http://127.0.0.1:%s" % port
            or subprocess.call(["/bin/sh", os.path.join(HERE, "owns-port.sh"), str(port)]) == 0
        ):
            return int(port)
        if os.path.exists(record_of("taken-%s" % port)):
            # Whatever waits for the copy's server there would be refused until its time ran out.
            sys.exit("This copy could not listen on port %s, because another program does." % port)
    raise refusal("%s:%s" % (host, port))


def route(sock, address):
    if sock.family in INTERNET:
        is_ipv6 = sock.family == socket.AF_INET6 and not os.fsdecode(address[0]).startswith("::ffff:")
        port = own_port(address[0], address[1], sock.type == socket.SOCK_DGRAM, is_ipv6)
        return (address[0], port) + address[2:]
    if sock.family == socket.AF_UNIX:
        path = os.fsdecode(address)
        is_inside = "\0" not in path and any(
            os.path.abspath(path).startswith(folder + "/") for folder in SETTINGS["folders"]
        )
        if not is_inside and not listeners_at(path):
            raise refusal(path)
    return address


def guard_sockets():
    original = socket.socket.__base__

    def bind(self, address):
        if self.family in INTERNET and not LOOPBACK.fullmatch(str(address[0])):
            address = ("127.0.0.1" if self.family == socket.AF_INET else "::1",) + tuple(address[1:])
        try:
            original.bind(self, address)
        except OSError as error:
            if error.errno == errno.EADDRINUSE and self.family in INTERNET and not listeners_at(address[1]):
                touch(record_of("taken-%s" % address[1]))
            raise
        bound = self.getsockname()
        if self.family in INTERNET:
            record(self, "udp-%s" % bound[1] if self.type == socket.SOCK_DGRAM else bound[1], bound[0])
        elif self.family == socket.AF_UNIX:
            record(self, os.fsdecode(bound))

    real_close, real_detach = socket.socket._real_close, socket.socket.detach

    def detach(self):
        if self in FINALIZERS:
            FINALIZERS.pop(self).detach()
        return real_detach(self)

    def close(self, *args):
        if self in FINALIZERS:
            FINALIZERS.pop(self).detach()
        forget(self.fileno())
        real_close(self, *args)

    def connect(self, address):
        original.connect(self, route(self, address))

    def connect_ex(self, address):
        try:
            return original.connect_ex(self, route(self, address))
        except ConnectionRefusedError:
            return errno.ECONNREFUSED

    def audit(event, args):
        """Refuses what goes around the methods above, as gevent's sockets do. A hook cannot change an address."""
        if event in ("socket.connect", "socket.sendto", "socket.sendmsg") and args[1] is not None:
            if route(*args) != args[1]:
                raise refusal(args[1])
        elif event == "socket.bind" and args[0].family in INTERNET:
            if not LOOPBACK.fullmatch(str(args[1][0])) and args[1][0] != "localhost":
                raise PermissionError(errno.EACCES, "Bugwalk lets a copy listen on loopback only")

    socket.socket.bind, socket.socket.connect, socket.socket.connect_ex = bind, connect, connect_ex
    socket.socket._real_close, socket.socket.detach = close, detach
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(audit)


def database_address(error, host, port):
    """For drivers that open their sockets in C. A socket's folder stands for the server on this machine."""
    try:
        return {"host": "127.0.0.1", "port": own_port("" if str(host).startswith("/") else host, port)}
    except ConnectionRefusedError as refused:
        raise error(refused.strerror) from None


def postgres_address(error, given):
    host = given.get("hostaddr") or given.get("host") or os.environ.get("PGHOST", "")
    return database_address(error, host, given.get("port") or os.environ.get("PGPORT", 5432))


def guard_psycopg2(module):
    original = module._connect

    def connect(dsn, *args, **options):
        address = postgres_address(module.OperationalError, module.extensions.parse_dsn(dsn))
        return original(module.extensions.make_dsn(dsn, **address), *args, **options)

    module._connect = connect


def guard_psycopg(module):
    def guarded(original):
        def connect(cls, conninfo="", **options):
            given = module.conninfo.conninfo_to_dict(conninfo)
            given.update((name, value) for name, value in options.items() if value is not None)
            return original(cls, conninfo, **{**options, **postgres_address(module.OperationalError, given)})

        return classmethod(connect)

    for kind in (module.Connection, module.AsyncConnection):
        kind.connect = guarded(kind.connect.__func__)
    module.connect = module.Connection.connect


def guard_mysqlclient(module):
    original = module.Connection.__init__

    def connect(self, host=None, *args, **options):
        options.pop("unix_socket", None)
        port = options.pop("port", None) or os.environ.get("MYSQL_TCP_PORT", 3306)
        address = database_address(module.OperationalError, host or "", port)
        original(self, address["host"], *args, port=address["port"], **options)

    module.Connection.__init__ = connect


def guard_uvloop(module):
    import asyncio

    module.Loop = asyncio.SelectorEventLoop


NATIVE_MODULES = {
    "psycopg2": guard_psycopg2,
    "psycopg": guard_psycopg,
    "MySQLdb.connections": guard_mysqlclient,
    "uvloop": guard_uvloop,
}


class NativeModuleFinder:
    """Guards each of NATIVE_MODULES as soon as it is imported."""

    def find_spec(self, name, path, target=None):
        spec = name in NATIVE_MODULES and importlib.machinery.PathFinder.find_spec(name, path)
        if not spec or not spec.loader:
            return None
        load = spec.loader.exec_module

        def exec_module(module):
            load(module)
            NATIVE_MODULES[name](module)

        spec.loader.exec_module = exec_module
        return spec


def load_next_sitecustomize():
    """Python loads only the first on its path, and the app or the lab may have another."""
    others = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


guard_sockets()
sys.meta_path.insert(0, NativeModuleFinder())
load_next_sitecustomize()
