"""A real FastDFS tracker, with one group and one storage server for each member.

The tracker refuses storage servers on loopback, so they all run in a network namespace. That needs root.
"""

import os

from tests.servers.processes import free_port, require, run, wait_until

COMMON = {"work_threads": 1, "max_connections": 256, "thread_stack_size": "512KB", "address_family": "IPv4"}


class FastDFS:
    def __init__(self, processes, members):
        self.processes = processes
        self.folder = processes.folder / "fastdfs"
        self._namespace = f"fdfs{os.getpid()}"
        # 198.18.0.0/15 is reserved for tests. The process id keeps two runs apart.
        self._subnet = f"198.18.{os.getpid() % 256}"
        self.host = f"{self._subnet}.2"
        self.tracker = f"{self.host}:22122"
        self.groups = {member: f"group{index}" for index, member in enumerate(members, 1)}

    def __enter__(self):
        require("fdfs_trackerd", "fdfs_storaged", "fdfs_monitor", "ip")
        run("ip", "netns", "add", self._namespace)
        try:
            self._connect_namespace()
            self._start_servers()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for name in ("tracker", *self.groups.values()):
            self.processes.kill(f"fastdfs-{name}")
        run("ip", "netns", "delete", self._namespace)

    def settings(self):
        """Every member's store, as a config file names it."""
        return {
            member: {"kind": "fastdfs", "trackers": [self.tracker], "group": group}
            for member, group in self.groups.items()
        }

    def storage_process(self, member):
        return f"fastdfs-{self.groups[member]}"

    def wait_until_ready(self):
        client = self._configure("client", tracker_server=self.tracker)
        wait_until(
            lambda: run("fdfs_monitor", client, patience=60).count(" ACTIVE") == len(self.groups),
            "the FastDFS storage servers",
            pause=0.5,
        )

    def _connect_namespace(self):
        name = self._namespace
        run("ip", "link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", name)
        run("ip", "address", "add", f"{self._subnet}.1/30", "dev", name)
        run("ip", "link", "set", name, "up")
        run("ip", "-n", name, "address", "add", f"{self.host}/30", "dev", "eth0")
        for device in ("eth0", "lo"):
            run("ip", "-n", name, "link", "set", device, "up")

    def _start_servers(self):
        self._start(
            "fdfs_trackerd",
            "tracker",
            port=22122,
            reserved_storage_space="100MB",
            response_ip_addr_size="IPv6",
        )
        self.processes.wait_for_port("fastdfs-tracker", self.tracker)
        for group in self.groups.values():
            self._start(
                "fdfs_storaged",
                group,
                port=free_port(),
                group_name=group,
                tracker_server=self.tracker,
                store_path0=self.folder / group,
                subdir_count_per_path=2,
                heart_beat_interval=1,
                stat_report_interval=1,
            )
        self.wait_until_ready()

    def _start(self, program, name, **settings):
        config = self._configure(name, bind_addr=self.host, **COMMON, **settings)
        command = ["ip", "netns", "exec", self._namespace, program, config, "--no-daemon", "start"]
        # Killed as it starts, a server leaves an empty pid file, and then refuses to start again.
        pid_file = self.folder / name / "data" / f"{program}.pid"
        self.processes.start(f"fastdfs-{name}", ["sh", "-c", 'rm -f "$0"; exec "$@"', pid_file, *command])

    def _configure(self, name, **settings):
        base = self.folder / name
        base.mkdir(parents=True, exist_ok=True)
        path = self.folder / f"{name}.conf"
        path.write_text(
            "".join(f"{key} = {value}\n" for key, value in {"base_path": base, **settings}.items())
        )
        return path
